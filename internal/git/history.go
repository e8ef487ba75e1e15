package git

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"
)

// History answers questions about a repository's commits.
type History struct {
	git     runner
	objects *Objects
}

// Past is a commit in a history.
type Past struct {
	ID string
	// Time is the author's.
	Time    time.Time
	Message string
	// Branch is the revision that led to it. Root says that no parent of it is known.
	Branch string
	Root   bool
	// Edits is nil for a commit that touches more files than were asked for.
	Edits []Edit
	// Renames maps new paths to old ones.
	Renames map[string]string
}

// Walk visits at most count commits that are no merges, from revs back.
func (h History) Walk(revs []string, count, mostEdits int, visit func(Past)) error {
	args := slices.Concat([]string{
		"log", "--max-count=" + strconv.Itoa(count), "--no-merges", "--root", "--raw", "--no-abbrev", "-z", "--find-renames", "-l200",
		"--no-relative", "--format=%x01%H %at %P %S %B",
	}, revs, []string{"--"})
	return h.git.stream(command{args: args}, func(out *bufio.Reader) error {
		var past Past
		next := func() (string, error) {
			record, err := out.ReadString(0)
			return strings.TrimSuffix(record, "\x00"), err
		}
		for edits := 0; ; {
			record, err := next()
			record = strings.TrimPrefix(record, "\n")
			if header, isCommit := strings.CutPrefix(record, "\x01"); isCommit || err != nil {
				if edits > mostEdits {
					past.Edits = nil
				}
				if past.ID != "" {
					visit(past)
				}
				if err == io.EOF {
					return nil
				} else if err != nil {
					return err
				}
				fields := append(strings.SplitN(header, " ", 5), "")
				seconds, _ := strconv.ParseInt(fields[1], 10, 64)
				past, edits = Past{ID: fields[0], Time: time.Unix(seconds, 0), Root: fields[2] == "", Branch: fields[3], Message: fields[4], Renames: map[string]string{}}, 0
			} else if strings.HasPrefix(record, ":") {
				path, _ := next()
				if strings.Contains(record, " R") {
					old := path
					path, _ = next()
					past.Renames[path] = old
				}
				if edits++; edits <= mostEdits {
					past.Edits = append(past.Edits, parseEdit(record, path))
				}
			}
		}
	})
}

// OtherBranches gives the latest local and remote-tracking branches that have a commit since
// then, apart from those at HEAD.
func (h History) OtherBranches(since time.Time) (refs []string, err error) {
	head, err := h.objects.Resolve("HEAD")
	if err != nil {
		return nil, err
	}
	out, err := h.git.run("for-each-ref", "--sort=-committerdate", "--count=1000", "--format=%(committerdate:unix) %(objectname) %(refname) %(symref)", "refs/heads", "refs/remotes")
	for _, line := range lines(out) {
		fields := strings.Fields(line)
		if seconds, _ := strconv.ParseInt(fields[0], 10, 64); len(fields) == 3 && seconds >= since.Unix() && fields[1] != head {
			refs = append(refs, fields[2])
		}
	}
	return refs, err
}

// BranchWith gives the latest branch that has a commit, or "".
func (h History) BranchWith(commit string) string {
	ref, _ := h.git.run("for-each-ref", "--sort=-committerdate", "--count=1", "--format=%(refname)", "--contains="+commit, "refs/heads", "refs/remotes")
	return ref
}

// BranchName gives a branch's ref as people call it.
func BranchName(ref string) string {
	return strings.TrimPrefix(strings.TrimPrefix(ref, "refs/heads/"), "refs/remotes/")
}

// First gives the first commit of HEAD's line.
func (h History) First() string {
	first, _ := h.git.run("rev-list", "--max-parents=0", "--first-parent", "HEAD", "--")
	return first
}

// Shallow reports whether the history has been cut off.
func (h History) Shallow() bool {
	out, _ := h.git.run("rev-parse", "--is-shallow-repository")
	return out == "true"
}

// IsAncestor reports whether descendant has commit in its history.
func (h History) IsAncestor(commit, descendant string) bool {
	_, err := h.git.run("merge-base", "--is-ancestor", commit, descendant)
	return err == nil
}

// Commits gives the commits of a range, oldest first, each followed by its
// parents. A lone revision is that one commit.
func (h History) Commits(spec string) ([][]string, error) {
	args := []string{"rev-list", "--reverse", "--topo-order", "--parents"}
	if !strings.Contains(spec, "..") {
		args = append(args, "--max-count=1")
	}
	out, err := h.git.run(append(args, "--end-of-options", strings.Replace(spec, "...", "..", 1), "--")...)
	if err != nil {
		return nil, fmt.Errorf("%q is not a range of commits (%w); give one like main..HEAD", spec, err)
	}
	var commits [][]string
	for _, line := range lines(out) {
		commits = append(commits, strings.Fields(line))
	}
	return commits, nil
}

// Summary gives `git show --stat` of a commit.
func (h History) Summary(commit string) (string, error) {
	return h.git.run("show", "--stat", "--pretty=medium", "--no-ext-diff", "--no-decorate", commit, "--")
}

// Marked gives the oldest commit with an agent's mark that tips lead to, and that
// from does not. It gives "" if there is none.
func (h History) Marked(mark Mark, from string, tips ...string) (string, error) {
	out, err := h.git.run(slices.Concat([]string{"log", "--reverse", "--format=%H", "--fixed-strings", "--committer=" + mark.email()}, tips, []string{"--not", from, "--"})...)
	oldest, _, _ := strings.Cut(out, "\n")
	return oldest, err
}

// MergeBase gives the latest commit that both have.
func (h History) MergeBase(one, other string) (string, error) {
	return h.git.run("merge-base", one, other)
}
