package git

import "strings"

// refStore reads and moves a repository's refs.
type refStore struct{ git runner }

// refs maps the full names of branches, tags and the stash to object ids.
type refs map[string]string

// shortName gives a branch or a tag as people call it.
func shortName(ref string) string {
	return strings.TrimPrefix(strings.TrimPrefix(ref, "refs/heads/"), "refs/tags/")
}

func (r refStore) read() (refs, error) {
	out, err := r.git.run("for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/tags", stashRef)
	found := refs{}
	for _, line := range lines(out) {
		id, name, _ := strings.Cut(line, " ")
		found[name] = id
	}
	return found, err
}

// reflogEntry is one move of a ref.
type reflogEntry struct {
	ID      string `json:"id"`
	Email   string `json:"email"`
	Message string `json:"message"`
	tree    string
}

// reflog lists the recent moves of ref, newest first.
func (r refStore) reflog(ref string) ([]reflogEntry, error) {
	out, err := r.git.run("log", "--walk-reflogs", "--max-count=1000", "--format=%H %T <%ge> %gs", ref, "--")
	var entries []reflogEntry
	for _, line := range lines(out) {
		ids, rest, _ := strings.Cut(line, " <")
		var e reflogEntry
		e.ID, e.tree, _ = strings.Cut(ids, " ")
		e.Email, e.Message, _ = strings.Cut(rest, "> ")
		entries = append(entries, e)
	}
	return entries, err
}

// move sets ref to id, or deletes it for "", if it still is at expected.
func (r refStore) move(ref, id, expected, why string) error {
	args := []string{"update-ref", "--no-deref", "-m", why, ref, id, expected}
	if id == "" {
		args = []string{"update-ref", "--no-deref", "-d", ref, expected}
	}
	_, err := r.git.run(args...)
	return err
}

func (r refStore) stash(in refs) ([]reflogEntry, error) {
	if in[stashRef] == "" {
		return nil, nil
	}
	return r.reflog(stashRef)
}
