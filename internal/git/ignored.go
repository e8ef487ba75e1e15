package git

import (
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"

	"continuous-refactoring/internal/disk"
)

// wasIgnored reports whether file, or a directory above it, was there and
// ignored before the attempt.
func (s *Snapshot) wasIgnored(file string) bool {
	for i := range len(file) {
		if file[i] == '/' || i == len(file)-1 {
			if _, found := slices.BinarySearch(s.Ignored, file[:i+1]); found {
				return true
			}
		}
	}
	return false
}

// newFiles leaves out the untracked files that only show because an ignore rule
// is gone: those are neither committed nor deleted.
func (s *Snapshot) newFiles(ch *Change, untracked []string) []string {
	return slices.DeleteFunc(untracked, func(file string) bool {
		if s.wasIgnored(file) {
			ch.foul("the attempt stops git from ignoring %s", file)
			return true
		}
		return false
	})
}

// checkIgnoreRules refuses a change that hides a new file behind a new rule,
// because validation would see a file that the commit lacks.
func (s *Snapshot) checkIgnoreRules(ch *Change, changed, ignored []string) error {
	appeared := slices.DeleteFunc(slices.Clone(ignored), s.wasIgnored)
	if len(appeared) == 0 || !slices.ContainsFunc(changed, func(p string) bool { return path.Base(p) == ".gitignore" }) {
		return nil
	}
	// This command refuses literal pathspecs, and "./" keeps a colon from being magic.
	for i := range appeared {
		appeared[i] = "./" + appeared[i]
	}
	out, err := s.checkout.do(command{index: s.index(), stdin: pathList(appeared), args: []string{"--no-literal-pathspecs", "check-ignore", "-z", "--verbose", "--stdin"}})
	if err != nil && exitCode(err) != 1 {
		return err
	}
	for match := range slices.Chunk(records(out), 4) {
		source, rule, file := match[0], match[2], match[3]
		if !slices.Contains(changed, source) {
			continue
		}
		before, _ := s.checkout.run("cat-file", "blob", s.Base+":"+source)
		if !slices.ContainsFunc(lines(before), func(line string) bool { return strings.TrimSpace(line) == rule }) {
			ch.foul("the attempt hides the new %s behind a new rule in %s", strings.TrimPrefix(file, "./"), source)
		}
	}
	return nil
}

func (s *Snapshot) noteIgnored(paths []string) {
	s.Ignored, s.IgnoredIDs = slices.Sorted(slices.Values(paths)), map[string]string{}
	for _, file := range paths {
		if id := s.identify(file); id != "" {
			s.IgnoredIDs[file] = id
		}
	}
}

// identify gives what stays the same when a file's directory is moved, or "".
func (s *Snapshot) identify(file string) string {
	info, err := os.Lstat(s.checkout.Path(file))
	if err != nil {
		return ""
	}
	return fmt.Sprint(info.Name(), " ", info.Sys().(*syscall.Stat_t).Ino, " ", info.ModTime().UnixNano())
}

// bringBackIgnored returns ignored files that were moved along with their
// directory. Under a new path they could be committed, or lost in a restore.
func (s *Snapshot) bringBackIgnored(ch *Change, now status) (moved bool, err error) {
	c := s.checkout
	away := map[string]string{}
	for file, id := range s.IgnoredIDs {
		if !disk.Exists(c.Path(file)) {
			away[id] = file
		}
	}
	if len(away) == 0 {
		return false, nil
	}
	for _, found := range slices.Concat(now.untracked, now.ignored) {
		for ; found != "."; found = path.Dir(path.Clean(found)) {
			home, ours := away[s.identify(found)]
			if !ours {
				continue
			}
			to := c.Path(home)
			if os.MkdirAll(path.Dir(to), 0o777) != nil {
				if to, err = s.keepDir(); err != nil {
					return false, err
				}
				to = path.Join(to, path.Base(home))
			}
			if err := os.Rename(c.Path(found), to); err != nil {
				return false, err
			}
			moved = true
			ch.note("moved the ignored %s, which the attempt had put at %s, to %s", home, found, to)
		}
	}
	return moved, nil
}

// unstashIgnored puts back the ignored files that `git stash --all` took.
func (s *Snapshot) unstashIgnored(stash string) error {
	c := s.checkout
	listing, _ := c.run("ls-tree", "-r", "-z", "--name-only", stash+"^3") // Most entries have no such parent.
	taken := slices.DeleteFunc(records(listing), func(file string) bool { return !s.wasIgnored(file) || disk.Exists(c.Path(file)) })
	if len(taken) == 0 {
		return nil
	}
	_, err := withScratchIndex(func(index string) (string, error) {
		if _, err := c.do(command{index: index, args: []string{"read-tree", stash + "^3"}}); err != nil {
			return "", err
		}
		return c.do(command{index: index, stdin: pathList(taken), args: []string{"checkout-index", "-z", "--stdin"}})
	})
	s.Disturb()
	return err
}

// Ignores reports whether git would ignore a new file at path.
func (c *Checkout) Ignores(path string) bool {
	_, err := c.run("--no-literal-pathspecs", "check-ignore", "--quiet", "--no-index", "./"+path)
	return err == nil
}
