package git

import (
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"
	"time"

	"continuous-refactoring/internal/disk"
)

// UsersIgnored lists what git ignores in the user's checkout, as Index.Ignored does.
func (s *Snapshot) UsersIgnored() ([]string, error) { return slices.Clone(s.files.ignored), nil }

// UsersIgnored is Snapshot's.
func (p *Private) UsersIgnored() ([]string, error) { return p.users.Index.Ignored() }

// wasIgnored reports whether file, or a directory above it, was there and
// ignored before the attempt.
func (f *workingFiles) wasIgnored(file string) bool {
	for i := range len(file) {
		if file[i] == '/' || i == len(file)-1 {
			if _, found := slices.BinarySearch(f.ignored, file[:i+1]); found {
				return true
			}
		}
	}
	return false
}

// newFiles leaves out the untracked files that only show because an ignore rule
// is gone: those are neither committed nor deleted.
func (f *workingFiles) newFiles(ch *Change, untracked []string) []string {
	return slices.DeleteFunc(untracked, func(file string) bool {
		if f.wasIgnored(file) {
			ch.misused("the attempt stops git from ignoring %s", file)
			return true
		}
		return false
	})
}

// checkIgnoreRules refuses a change that hides a new file behind a new rule,
// because validation would see a file that the commit lacks.
func (f *workingFiles) checkIgnoreRules(ch *Change, base string, changed, ignored []string) error {
	appeared := slices.DeleteFunc(slices.Clone(ignored), f.wasIgnored)
	if len(appeared) == 0 || !slices.ContainsFunc(changed, func(p string) bool { return path.Base(p) == ".gitignore" }) {
		return nil
	}
	// This command refuses literal pathspecs, and "./" keeps a colon from being magic.
	for i := range appeared {
		appeared[i] = "./" + appeared[i]
	}
	out, err := f.index.do(command{stdin: pathList(appeared), args: []string{"--no-literal-pathspecs", "check-ignore", "-z", "--verbose", "--stdin"}})
	if err != nil && exitCode(err) != 1 {
		return err
	}
	for match := range slices.Chunk(records(out), 4) {
		source, rule, file := match[0], match[2], match[3]
		if !slices.Contains(changed, source) {
			continue
		}
		before, _ := f.index.run("cat-file", "blob", base+":"+source)
		if !slices.ContainsFunc(lines(before), func(line string) bool { return strings.TrimSpace(line) == rule }) {
			ch.misused("the attempt hides the new %s behind a new rule in %s", strings.TrimPrefix(file, "./"), source)
		}
	}
	return nil
}

func (f *workingFiles) noteIgnored(paths []string) {
	f.ignored, f.ignoredIDs = slices.Sorted(slices.Values(paths)), map[string]string{}
	for _, file := range paths {
		if id := f.identify(file); id != "" {
			f.ignoredIDs[file] = id
		}
	}
	// A file's time may lag the clock by a tick.
	f.began = time.Now().Add(-10 * time.Millisecond)
	f.noteIgnoredDirs()
}

// identify gives what stays the same when a file's directory is moved, or "".
func (f *workingFiles) identify(file string) string {
	info, err := os.Lstat(f.index.path(file))
	if err != nil {
		return ""
	}
	return fmt.Sprint(info.Name(), " ", info.Sys().(*syscall.Stat_t).Ino, " ", info.ModTime().UnixNano())
}

// bringBackIgnored returns ignored files that were moved along with their
// directory. Under a new path they could be committed, or lost in a restore.
func (f *workingFiles) bringBackIgnored(ch *Change, now status) (moved bool, err error) {
	away := map[string]string{}
	for file, id := range f.ignoredIDs {
		if !disk.Exists(f.index.path(file)) {
			away[id] = file
		}
	}
	if len(away) == 0 {
		return false, nil
	}
	for _, found := range slices.Concat(now.untracked, now.ignored) {
		for ; found != "."; found = path.Dir(path.Clean(found)) {
			home, ours := away[f.identify(found)]
			if !ours {
				continue
			}
			to := f.index.path(home)
			if os.MkdirAll(path.Dir(to), 0o777) != nil {
				if to, err = f.keepDir(); err != nil {
					return false, err
				}
				to = path.Join(to, path.Base(home))
			}
			if err := disk.Move(f.index.path(found), to); err != nil {
				return false, err
			}
			moved = true
			ch.note("moved the ignored %s, which the attempt had put at %s, to %s", home, found, to)
		}
	}
	return moved, nil
}

// unstashIgnored puts back the ignored files that `git stash --all` took.
func (f *workingFiles) unstashIgnored(stash string) error {
	listing, _ := f.index.run("ls-tree", "-r", "-z", "--name-only", stash+"^3") // Most entries have no such parent.
	taken := slices.DeleteFunc(records(listing), func(file string) bool { return !f.wasIgnored(file) || disk.Exists(f.index.path(file)) })
	if len(taken) == 0 {
		return nil
	}
	_, err := withScratchIndex(f.index.git, func(index Index) (string, error) {
		if err := index.load(stash + "^3"); err != nil {
			return "", err
		}
		return index.do(command{stdin: pathList(taken), args: []string{"checkout-index", "-z", "--stdin"}})
	})
	f.seen = time.Time{}
	return err
}
