package git

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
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
	Path     string
	Old, New Entry
}

// Reversed gives the edit that undoes e.
func (e Edit) Reversed() Edit { return Edit{Path: e.Path, Old: e.New, New: e.Old} }

// TreeOf gives the tree of a commit.
func (c *Checkout) TreeOf(commit string) (string, error) {
	if commit == "" {
		_, err := c.Head()
		return "", err
	}
	return c.run("rev-parse", "--verify", commit+"^{tree}")
}

// IsAncestor reports whether descendant has commit in its history.
func (c *Checkout) IsAncestor(commit, descendant string) bool {
	_, err := c.run("merge-base", "--is-ancestor", commit, descendant)
	return err == nil
}

// Diff lists the paths that differ between two trees or commits.
func (c *Checkout) Diff(from, to string) ([]Edit, error) {
	out, err := c.run("diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", from, to)
	if err != nil {
		return nil, err
	}
	var edits []Edit
	for pair := range slices.Chunk(records(out), 2) {
		edits = append(edits, parseEdit(pair[0], pair[1]))
	}
	return edits, nil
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

// Stat is the size of a change.
type Stat struct {
	Files                 []string
	Insertions, Deletions int
}

// Stat measures the change between two trees. A moved file counts only for the
// lines that changed in it.
func (c *Checkout) Stat(from, to string) (Stat, error) {
	out, err := c.run("diff-tree", "-r", "-z", "--numstat", "--find-renames", "--no-ext-diff", "--no-textconv", from, to)
	var stat Stat
	for fields := records(out); len(fields) > 0; fields = fields[1:] {
		parts := strings.SplitN(fields[0], "\t", 3)
		added, _ := strconv.Atoi(parts[0]) // A binary file has "-".
		removed, _ := strconv.Atoi(parts[1])
		stat.Insertions, stat.Deletions = stat.Insertions+added, stat.Deletions+removed
		if parts[2] == "" { // A rename: the old and the new path follow.
			fields = fields[2:]
			parts[2] = fields[0]
		}
		stat.Files = append(stat.Files, parts[2])
	}
	return stat, err
}

// Blobs reads objects by id or by "commit:path". A missing one is left out, and
// so is one over limit bytes.
func (c *Checkout) Blobs(names []string, limit int) (map[string]string, error) {
	blobs := map[string]string{}
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return strings.Contains(name, "\n") })
	if len(names) == 0 {
		return blobs, nil
	}
	err := c.stream(command{args: []string{"cat-file", "--batch"}, stdin: strings.NewReader(strings.Join(names, "\n") + "\n")}, func(out *bufio.Reader) error {
		for _, name := range names {
			header, err := out.ReadString('\n')
			if err != nil {
				return err
			}
			size, err := strconv.Atoi(strings.TrimSpace(header[strings.LastIndex(header, " ")+1:]))
			if err != nil {
				continue // "missing"
			}
			if size <= limit {
				content := make([]byte, size)
				if _, err := io.ReadFull(out, content); err != nil {
					return err
				}
				blobs[name], size = string(content), 0
			}
			if _, err := out.Discard(size + 1); err != nil {
				return err
			}
		}
		return nil
	})
	return blobs, err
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
