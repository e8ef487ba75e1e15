package git

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
)

// server is a git that answers requests on its stdin. Starting git costs more
// than most questions do, so a run keeps its servers until Close.
type server struct {
	mu  sync.Mutex
	cmd *exec.Cmd
	in  io.WriteCloser
	out *bufio.Reader
}

// KeepWarm keeps helper processes between calls. The caller must Close.
func (c *Checkout) KeepWarm() { c.warm = true }

// Close ends the helper processes.
func (c *Checkout) Close() {
	c.warm = false
	for _, s := range []*server{&c.objects, &c.differ} {
		s.mu.Lock()
		s.stop()
		s.mu.Unlock()
	}
}

func (s *server) stop() {
	if s.cmd != nil {
		s.in.Close()
		io.Copy(io.Discard, s.out)
		s.cmd.Wait()
		s.cmd = nil
	}
}

func (c *Checkout) serve(s *server, args []string, talk func() error) (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.cmd == nil {
		cmd := exec.Command("git", slices.Concat(neutral, args)...)
		cmd.Dir, cmd.Env, cmd.SysProcAttr = c.Root, append(c.Env(), "LC_ALL=C", "GIT_FLUSH=1"), &syscall.SysProcAttr{Setsid: true}
		in, inErr := cmd.StdinPipe()
		out, outErr := cmd.StdoutPipe()
		if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
			return err
		}
		s.cmd, s.in, s.out = cmd, in, bufio.NewReaderSize(out, 64<<10)
	}
	if err = talk(); err != nil || !c.warm {
		s.stop()
	}
	if err != nil {
		return fmt.Errorf("git %s: %w", args[0], err)
	}
	return nil
}

type object struct {
	// id is "" if there is no such object.
	id, content string
	tooLarge    bool
}

// read gives the objects that names stand for, without the content of those
// over limit bytes.
func (c *Checkout) read(limit int, names ...string) ([]object, error) {
	objects := make([]object, len(names))
	s := &c.objects
	return objects, c.serve(s, []string{"cat-file", "--batch"}, func() error {
		for i, name := range names {
			if strings.Contains(name, "\n") {
				continue
			}
			io.WriteString(s.in, name+"\n") // A failure shows in the read.
			header, err := s.out.ReadString('\n')
			if err != nil {
				return err
			}
			size, err := strconv.Atoi(strings.TrimSpace(header[strings.LastIndex(header, " ")+1:]))
			if err != nil {
				continue // "missing" or "ambiguous"
			}
			o := &objects[i]
			o.id, _, _ = strings.Cut(header, " ")
			if o.tooLarge = size > limit; !o.tooLarge {
				content := make([]byte, size)
				if _, err := io.ReadFull(s.out, content); err != nil {
					return err
				}
				o.content, size = string(content), 0
			}
			if _, err := s.out.Discard(size + 1); err != nil {
				return err
			}
		}
		return nil
	})
}

// Resolve gives the object that name stands for, or "" if there is none.
func (c *Checkout) Resolve(name string) (string, error) {
	objects, err := c.read(0, name)
	return objects[0].id, err
}

// TreeOf gives the tree of a commit.
func (c *Checkout) TreeOf(commit string) (string, error) {
	tree, err := c.Resolve(commit + "^{tree}")
	if err == nil && tree == "" {
		err = fmt.Errorf("git has no commit %q in %s", commit, c.Root)
	}
	return tree, err
}

// Blobs reads objects by id or by "commit:path". A missing one is left out, and
// so is one over limit bytes.
func (c *Checkout) Blobs(names []string, limit int) (map[string]string, error) {
	objects, err := c.read(limit, names...)
	blobs := map[string]string{}
	for i, o := range objects {
		if o.id != "" && !o.tooLarge {
			blobs[names[i]] = o.content
		}
	}
	return blobs, err
}

// Diff lists the paths that differ between two trees or commits.
func (c *Checkout) Diff(from, to string) (edits []Edit, err error) {
	if from, err = c.TreeOf(from); err != nil {
		return nil, err
	}
	if to, err = c.TreeOf(to); err != nil {
		return nil, err
	}
	s := &c.differ
	args := []string{"diff-tree", "--stdin", "-r", "-z", "--raw", "--numstat", "--no-renames", "--no-ext-diff", "--no-textconv", "--ignore-submodules=none"}
	err = c.serve(s, args, func() error {
		// git repeats the request, and echoes a line that is none: the dot marks the end.
		io.WriteString(s.in, from+" "+to+"\n.\n")
		if _, err := s.out.ReadString('\n'); err != nil {
			return err
		}
		edits, err = readEdits(s.out)
		return err
	})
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
