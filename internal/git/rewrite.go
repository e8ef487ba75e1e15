package git

import (
	"encoding/hex"
	"errors"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"

	"continuous-refactoring/internal/disk"
)

// treeDraft is the private file through which git is handed a tree.
const treeDraft = "tree"

// errNoPlainEdit says that more than the content of a file has changed.
var errNoPlainEdit = errors.New("not a plain edit")

// rewrite gives tree with other versions of some of its files. It spares the usual change
// a `git write-tree`, which starts a process and writes the whole index once more.
// draft is a file that it may overwrite.
func (o *Objects) rewrite(tree string, files map[string]Entry, draft string) (string, error) {
	found, err := o.read(math.MaxInt, tree)
	if err != nil {
		return "", err
	}
	here, below := map[string]Entry{}, map[string]map[string]Entry{}
	for file, entry := range files {
		if dir, rest, nested := strings.Cut(file, "/"); !nested {
			here[file] = entry
		} else if below[dir] == nil {
			below[dir] = map[string]Entry{rest: entry}
		} else {
			below[dir][rest] = entry
		}
	}
	// Each entry is "MODE NAME", a NUL, and an id in bytes.
	content, left, idLength := []byte(found[0].content), len(here)+len(below), len(tree)/2
	for rest := found[0].content; rest != ""; rest = rest[idLength:] {
		var header string
		header, rest, _ = strings.Cut(rest, "\x00")
		mode, name, _ := strings.Cut(header, " ")
		id := content[len(content)-len(rest):][:idLength]
		entry := here[name]
		if inner := below[name]; inner != nil {
			entry.Mode = "40000"
			if entry.ID, err = o.rewrite(hex.EncodeToString(id), inner, draft); err != nil {
				return "", err
			}
		}
		if entry.Mode == mode {
			hex.Decode(id, []byte(entry.ID))
			left--
		}
	}
	if left > 0 {
		return "", errNoPlainEdit
	}
	return o.storeTree(content, draft)
}

func (o *Objects) storeTree(content []byte, draft string) (id string, err error) {
	s := &o.treeWriter
	err = s.serve(func() error {
		file, err := os.OpenFile(draft, os.O_WRONLY|os.O_CREATE, 0o600)
		if err != nil {
			return err
		}
		// Emptying it first would make ext4 flush it on closing.
		_, err = file.Write(content)
		if err := errors.Join(err, file.Truncate(int64(len(content))), file.Close()); err != nil {
			return err
		}
		io.WriteString(s.in, draft+"\n") // A failure shows in the read.
		id, err = s.out.ReadString('\n')
		return err
	})
	return strings.TrimSuffix(id, "\n"), err
}

// countLoose says how many of the versions are stored in a file of their own. Asking git
// would have a partial clone fetch those that it lacks.
func (c *Checkout) countLoose(versions map[string]Entry) (count int) {
	for _, version := range versions {
		if disk.Exists(filepath.Join(c.CommonDir, "objects", version.ID[:2], version.ID[2:])) {
			count++
		}
	}
	return count
}
