package git

import (
	"fmt"
	"strings"
)

const (
	submoduleMode = "160000"
	absentMode    = "000000"
)

// Entry is a file's version in a tree. The zero value is "absent".
type Entry struct{ Mode, ID string }

// Regular reports whether the entry is a file, not a link or a submodule.
func (e Entry) Regular() bool { return strings.HasPrefix(e.Mode, "100") }

// Edit is how one path differs between two trees.
type Edit struct {
	Path                  string
	Old, New              Entry
	Insertions, Deletions int
}

// Reversed gives the edit that undoes e.
func (e Edit) Reversed() Edit { return Edit{Path: e.Path, Old: e.New, New: e.Old} }

// parseEdit reads git's raw diff format: ":mode mode id id status".
func parseEdit(raw, path string) Edit {
	fields := strings.Fields(strings.TrimPrefix(raw, ":"))
	edit := Edit{Path: path}
	if fields[0] != absentMode {
		edit.Old = Entry{fields[0], fields[2]}
	}
	if fields[1] != absentMode {
		edit.New = Entry{fields[1], fields[3]}
	}
	return edit
}

// Graft gives tree with the new side of each edit in it.
func (o *Objects) Graft(tree string, edits []Edit) (string, error) {
	if len(edits) == 0 {
		return o.TreeOf(tree)
	}
	var removals, additions strings.Builder
	for _, edit := range edits {
		if edit.New == (Entry{}) {
			fmt.Fprintf(&removals, "0 %s\t%s\x00", edit.Old.ID, edit.Path)
		} else {
			fmt.Fprintf(&additions, "%s %s\t%s\x00", edit.New.Mode, edit.New.ID, edit.Path)
		}
	}
	return withScratchIndex(o.git, func(index Index) (string, error) {
		if err := index.load(tree); err != nil {
			return "", err
		}
		entries := strings.NewReader(removals.String() + additions.String())
		if _, err := index.do(command{stdin: entries, args: []string{"update-index", "--replace", "-z", "--index-info"}}); err != nil {
			return "", err
		}
		return index.stage(nil)
	})
}
