package git

import (
	"crypto/sha1"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"continuous-refactoring/internal/disk"
)

// survey is what the file system said of a checkout when its index was last brought up
// to date. It stands in for `git status`, at a quarter of the cost, in the usual case:
// nothing has happened but edits to tracked files. All else it leaves to git.
type survey struct {
	checkout  *Checkout
	sightings []sighting
	// skipped is what git ignored before the survey, and found what git said after it.
	skipped []string
	found   status
	index   disk.Stamp
}

// sighting is what was seen at one path.
type sighting struct {
	path  string
	stamp disk.Stamp
	// doubtful says that the stamp may outlast a write. content is a directory's names,
	// or the hash of a doubtful file.
	doubtful bool
	content  string
}

// look brings the sighting up to date, and reports whether anything was different.
func (seen *sighting) look(now time.Time) (changed bool) {
	before := *seen
	if seen.stamp = disk.StampOf(seen.path); seen.stamp == before.stamp && !seen.doubtful {
		return false
	}
	seen.doubtful, seen.content = seen.stamp.ChangedSince(now), ""
	if seen.stamp.IsDir() {
		seen.content = namesIn(seen.path)
		return !before.stamp.IsDir() || seen.content != before.content
	}
	if seen.doubtful || seen.stamp == before.stamp {
		seen.content = blobID(seen.path, 2*sha1.Size)
	}
	return seen.stamp != before.stamp || seen.content != before.content || seen.content == ""
}

// namesIn ends each name with a NUL, and that of a directory with a slash before it.
func namesIn(dir string) string {
	entries, _ := os.ReadDir(dir) // What cannot be read is as good as empty to git too.
	var names strings.Builder
	for _, entry := range entries {
		if names.WriteString(entry.Name()); entry.IsDir() {
			names.WriteByte('/')
		}
		names.WriteByte(0)
	}
	return names.String()
}

// lookAtAll gives the paths of the sightings that have changed.
func lookAtAll(sightings []sighting) []string {
	const share = 256
	now, changed := time.Now(), make([][]string, len(sightings)/share+1)
	var taken atomic.Int64
	var lookers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), len(changed)) {
		lookers.Go(func() {
			for part := int(taken.Add(1)) - 1; part < len(changed); part = int(taken.Add(1)) - 1 {
				for i := part * share; i < min((part+1)*share, len(sightings)); i++ {
					if sightings[i].look(now) {
						changed[part] = append(changed[part], sightings[i].path)
					}
				}
			}
		})
	}
	lookers.Wait()
	return slices.Concat(changed...)
}

// newSurvey must come before git's own look, so that a write during that shows next time,
// or else have rested since. It stays out of what git ignores, and of other repositories,
// unless they are among tracked.
func newSurvey(c *Checkout, tracked map[string]bool, ignored []string) *survey {
	s := &survey{checkout: c, skipped: ignored}
	skipped := map[string]bool{}
	for _, name := range ignored {
		skipped[name] = true
	}
	level := []sighting{{path: c.Root}}
	for len(level) > 0 {
		lookAtAll(level)
		s.sightings = append(s.sightings, level...)
		var below []sighting
		for _, seen := range level {
			if !seen.stamp.IsDir() {
				continue
			}
			dir, names := s.relative(seen.path), records(seen.content)
			if dir != "." && !tracked[dir] && (slices.Contains(names, ".git") || slices.Contains(names, ".git/")) {
				continue
			}
			for _, name := range names {
				name, isDir := strings.CutSuffix(name, "/")
				if isDir {
					if inner := path.Join(dir, name); name == ".git" || !tracked[inner] && (skipped[inner+"/"] || c.Index.overlooked[inner]) {
						continue
					}
				}
				below = append(below, sighting{path: seen.path + "/" + name})
			}
		}
		level = below
	}
	// These say which branch is checked out, and what is ignored.
	steering := []sighting{
		{path: filepath.Join(c.GitDir, "HEAD")}, {path: filepath.Join(c.GitDir, "reftable/tables.list")},
		{path: filepath.Join(c.CommonDir, "config")}, {path: filepath.Join(c.CommonDir, "info/exclude")},
	}
	lookAtAll(steering)
	s.sightings = append(s.sightings, steering...)
	return s
}

func (s *survey) relative(file string) string {
	if file == s.checkout.Root {
		return "."
	}
	return strings.TrimPrefix(file, strings.TrimSuffix(s.checkout.Root, "/")+"/")
}

// matched gives the survey for the next look, now that index has taken in all that was
// found. It is nil if git has seen more than the survey may have.
func (s *survey) matched(found status, index Index) *survey {
	if s == nil || len(found.untracked) > 0 || !slices.Equal(found.ignored, s.skipped) {
		return nil
	}
	s.found, s.index = found, disk.StampOf(index.file)
	return s
}

// restedSince gives the survey if no file was written since then, by the file system's
// clock. Git may then as well have looked first.
func (s *survey) restedSince(then time.Time) *survey {
	if slices.ContainsFunc(s.sightings, func(seen sighting) bool { return seen.stamp.ChangedSince(then) }) {
		return nil
	}
	return s
}

func (s *survey) dirsChangedSince(then time.Time) (dirs []string) {
	for _, seen := range s.sightings {
		if seen.stamp.IsDir() && seen.stamp.ChangedSince(then) {
			dirs = append(dirs, s.relative(seen.path))
		}
	}
	return dirs
}

// status gives what git would say of index, which holds tree, if the survey can tell.
func (s *survey) status(index Index, tree string) (now status, told bool) {
	if s == nil || disk.StampOf(index.file) != s.index {
		return status{}, false
	}
	now = status{branch: s.found.branch, ignored: s.found.ignored, versions: map[string]Entry{}}
	for _, changed := range lookAtAll(s.sightings) {
		file := s.relative(changed)
		if name := path.Base(file); name == ".gitignore" || name == ".gitattributes" {
			return status{}, false
		}
		// Git knows best whether a file that reads as before has changed.
		stored, err := s.checkout.Objects.Resolve(tree + ":" + file)
		if err != nil || stored == "" {
			return status{}, false
		}
		version := versionOf(changed, len(stored))
		if version.ID == "" || version.ID == stored {
			return status{}, false
		}
		now.modified, now.versions[file] = append(now.modified, file), version
	}
	slices.Sort(now.modified)
	head, err := s.checkout.Objects.Resolve("HEAD")
	now.head = head
	return now, err == nil && head != ""
}

// versionOf gives the entry that a file would have with no filter. Its id may be "".
func versionOf(file string, idLength int) Entry {
	version := Entry{Mode: "100644", ID: blobID(file, idLength)}
	if info, err := os.Lstat(file); err == nil && info.Mode()&0o100 != 0 {
		version.Mode = "100755"
	}
	return version
}
