package git

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
)

// Objects reads and makes a repository's trees and blobs. It touches no working
// tree, and may be used from several goroutines.
type Objects struct {
	git                        runner
	reader, differ, treeWriter server
	// lastDiff is kept, since one change is listed several times and a large file takes seconds.
	lastDiff atomic.Pointer[treeDiff]
}

type treeDiff struct {
	from, to string
	edits    []Edit
}

func (d *treeDiff) isOf(from, to string) bool { return d != nil && d.from == from && d.to == to }

func newObjects(git runner) *Objects {
	return &Objects{
		git:    git,
		reader: server{git: git, args: []string{"cat-file", "--batch"}},
		differ: server{git: git, args: []string{
			"diff-tree", "--stdin", "-r", "-z", "--raw", "--numstat", "--no-renames", "--no-ext-diff", "--no-textconv", "--ignore-submodules=none",
		}},
		treeWriter: server{git: git, args: []string{"hash-object", "-w", "-t", "tree", "--no-filters", "--stdin-paths"}},
	}
}

// KeepWarm keeps helper processes between calls, until release is called.
func (o *Objects) KeepWarm() (release func()) {
	keep := func(warm bool) {
		o.reader.keep(warm)
		o.differ.keep(warm)
		o.treeWriter.keep(warm)
	}
	keep(true)
	return func() { keep(false) }
}

type object struct {
	// id is "" if there is no such object.
	id, content string
	tooLarge    bool
}

// read gives the objects that names stand for, without the content of those
// over limit bytes.
func (o *Objects) read(limit int, names ...string) ([]object, error) {
	objects := make([]object, len(names))
	s := &o.reader
	return objects, s.serve(func() error {
		asked := 0
		for i, name := range names {
			if i == asked {
				asked += ask(s.in, names[i:])
			}
			if strings.Contains(name, "\n") {
				continue
			}
			header, err := s.out.ReadString('\n')
			if err != nil {
				return err
			}
			size, err := strconv.Atoi(strings.TrimSpace(header[strings.LastIndex(header, " ")+1:]))
			if err != nil {
				continue // "missing" or "ambiguous"
			}
			found := &objects[i]
			found.id, _, _ = strings.Cut(header, " ")
			if found.tooLarge = size > limit; !found.tooLarge {
				content := make([]byte, size)
				if _, err := io.ReadFull(s.out, content); err != nil {
					return err
				}
				found.content, size = string(content), 0
			}
			if _, err := s.out.Discard(size + 1); err != nil {
				return err
			}
		}
		return nil
	})
}

// ask sends as many of names as any pipe holds, since git reads no more while its
// answers wait, and says how many that were.
func ask(git io.Writer, names []string) (count int) {
	const pipeHolds = 512
	var request []byte
	for _, name := range names {
		if count > 0 && len(request)+len(name) >= pipeHolds {
			break
		}
		if count++; !strings.Contains(name, "\n") {
			request = append(append(request, name...), '\n')
		}
	}
	git.Write(request) // A failure shows in the read.
	return count
}

// Resolve gives the object that name stands for, or "" if there is none.
func (o *Objects) Resolve(name string) (string, error) {
	objects, err := o.read(0, name)
	return objects[0].id, err
}

// TreeOf gives the tree of a commit.
func (o *Objects) TreeOf(commit string) (string, error) {
	tree, err := o.Resolve(commit + "^{tree}")
	if err == nil && tree == "" {
		err = fmt.Errorf("git has no commit %q in %s", commit, o.git.dir)
	}
	return tree, err
}

// Blobs reads objects by id or by "commit:path". A missing one is left out, and
// so is one over limit bytes.
func (o *Objects) Blobs(names []string, limit int) (map[string]string, error) {
	objects, err := o.read(limit, names...)
	blobs := map[string]string{}
	for i, found := range objects {
		if found.id != "" && !found.tooLarge {
			blobs[names[i]] = found.content
		}
	}
	return blobs, err
}

// Diff lists the paths that differ between two trees or commits.
func (o *Objects) Diff(from, to string) (edits []Edit, err error) {
	last := o.lastDiff.Load()
	if !last.isOf(from, to) {
		if from, err = o.TreeOf(from); err != nil {
			return nil, err
		}
		if to, err = o.TreeOf(to); err != nil || from == to {
			return nil, err
		}
	}
	if last.isOf(from, to) {
		return slices.Clone(last.edits), nil
	}
	s := &o.differ
	err = s.serve(func() error {
		// git repeats the request, and echoes a line that is none: the dot marks the end.
		io.WriteString(s.in, from+" "+to+"\n.\n")
		if _, err := s.out.ReadString('\n'); err != nil {
			return err
		}
		edits, err = readEdits(s.out)
		return err
	})
	if err == nil {
		o.lastDiff.Store(&treeDiff{from, to, slices.Clone(edits)})
	}
	return edits, err
}

// readEdits reads raw records, then one count record for each, up to a dot.
func readEdits(out *bufio.Reader) (edits []Edit, err error) {
	for counted := 0; ; {
		next, err := out.Peek(1)
		if err != nil {
			return nil, err
		}
		if next[0] == '.' {
			_, err := out.Discard(2)
			return edits, err
		}
		record, err := out.ReadString(0)
		if err != nil {
			return nil, err
		}
		if record[0] == ':' {
			path, err := out.ReadString(0)
			if err != nil {
				return nil, err
			}
			edits = append(edits, parseEdit(record, strings.TrimSuffix(path, "\x00")))
			continue
		}
		counts := strings.SplitN(strings.TrimSuffix(record, "\x00"), "\t", 3)
		for counted < len(edits) && edits[counted].Path != counts[2] {
			counted++
		}
		if counted < len(edits) {
			edits[counted].Insertions, _ = strconv.Atoi(counts[0]) // A binary file has "-".
			edits[counted].Deletions, _ = strconv.Atoi(counts[1])
		}
	}
}
