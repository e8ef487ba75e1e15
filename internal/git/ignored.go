package git

import (
	"path"
	"slices"
	"strings"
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
