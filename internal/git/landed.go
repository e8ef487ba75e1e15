package git

import "strings"

// Existing gives those of ids, which are full object ids, that name a commit.
func (h History) Existing(ids []string) (map[string]bool, error) {
	out, err := h.git.do(command{
		stdin: strings.NewReader(strings.Join(ids, "\n") + "\n"),
		args:  []string{"cat-file", "--batch-check=%(objectname) %(objecttype)"},
	})
	found := map[string]bool{}
	for _, line := range lines(out) {
		if id, is := strings.CutSuffix(line, " commit"); is {
			found[id] = true
		}
	}
	return found, err
}

// Excerpt gives the whole lines in the first limit bytes of a commit's diff,
// and whether there was more.
func (h History) Excerpt(commit string, limit int) (diff string, cut bool, err error) {
	kept := &headWriter{room: limit}
	_, err = h.git.do(command{stdout: kept, args: []string{
		"diff-tree", "--patch", "--root", "--no-commit-id", "--find-renames", "--unified=3", "--no-ext-diff", "--no-textconv",
		"--src-prefix=a/", "--dst-prefix=b/", "--end-of-options", commit, "--",
	}})
	diff = string(kept.data)
	return diff[:strings.LastIndexByte(diff, '\n')+1], kept.cut, err
}

// headWriter keeps the start of what it is given.
type headWriter struct {
	room int
	data []byte
	cut  bool
}

func (h *headWriter) Write(p []byte) (int, error) {
	n := min(len(p), h.room-len(h.data))
	h.data, h.cut = append(h.data, p[:n]...), h.cut || n < len(p)
	return len(p), nil
}
