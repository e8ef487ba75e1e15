package git

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"path/filepath"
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

// IsAncestor reports whether descendant has commit in its history.
func (c *Checkout) IsAncestor(commit, descendant string) bool {
	_, err := c.run("merge-base", "--is-ancestor", commit, descendant)
	return err == nil
}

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

// stream hands read the output of cmd as it comes.
func (c *Checkout) stream(cmd command, read func(*bufio.Reader) error) error {
	r, w := io.Pipe()
	cmd.stdout = w
	ended := make(chan error, 1)
	go func() {
		_, err := c.do(cmd)
		w.Close()
		ended <- err
	}()
	readErr := read(bufio.NewReaderSize(r, 64<<10))
	io.Copy(io.Discard, r)
	if err := <-ended; err != nil {
		return err
	}
	return readErr
}

// withScratchIndex lends an index file that starts out empty.
func withScratchIndex(use func(index string) (string, error)) (string, error) {
	dir, err := os.MkdirTemp("", "continuous-refactoring-index-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	return use(filepath.Join(dir, "index"))
}

// Graft gives tree with the new side of each edit in it.
func (c *Checkout) Graft(tree string, edits []Edit) (string, error) {
	if len(edits) == 0 {
		return tree, nil
	}
	var removals, additions strings.Builder
	for _, edit := range edits {
		if edit.New == (Entry{}) {
			fmt.Fprintf(&removals, "0 %s\t%s\x00", edit.Old.ID, edit.Path)
		} else {
			fmt.Fprintf(&additions, "%s %s\t%s\x00", edit.New.Mode, edit.New.ID, edit.Path)
		}
	}
	return withScratchIndex(func(index string) (string, error) {
		if _, err := c.do(command{index: index, args: []string{"read-tree", tree}}); err != nil {
			return "", err
		}
		entries := strings.NewReader(removals.String() + additions.String())
		if _, err := c.do(command{index: index, stdin: entries, args: []string{"update-index", "--replace", "-z", "--index-info"}}); err != nil {
			return "", err
		}
		return c.stage(index, nil)
	})
}
