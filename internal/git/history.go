package git

import (
	"bufio"
	"io"
	"strconv"
	"strings"
	"time"
)

// Past is a commit in the history of HEAD.
type Past struct {
	ID      string
	Time    time.Time
	Message string
	// Edits is nil for a commit that touches more files than were asked for.
	Edits []Edit
	// Renames maps new paths to old ones.
	Renames map[string]string
}

// History visits at most count commits that are no merges, from rev back.
func (c *Checkout) History(rev string, count, mostEdits int, visit func(Past)) error {
	args := []string{
		"log", "--max-count=" + strconv.Itoa(count), "--no-merges", "--root", "--raw", "--no-abbrev", "-z", "--find-renames", "-l200",
		"--no-relative", "--format=%x01%H %ct %B", rev, "--",
	}
	return c.stream(command{args: args}, func(out *bufio.Reader) error {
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
				fields := append(strings.SplitN(header, " ", 3), "")
				seconds, _ := strconv.ParseInt(fields[1], 10, 64)
				past, edits = Past{ID: fields[0], Time: time.Unix(seconds, 0), Message: fields[2], Renames: map[string]string{}}, 0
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

// Shallow reports whether the history has been cut off.
func (c *Checkout) Shallow() bool {
	out, _ := c.run("rev-parse", "--is-shallow-repository")
	return out == "true"
}

// Attributed gives the paths, relative to dir, that have one of the attributes set.
func (c *Checkout) Attributed(dir string, paths []string, attributes ...string) (map[string]bool, error) {
	full := make([]string, len(paths))
	for i, path := range paths {
		full[i] = dir + path
	}
	out, err := c.do(command{stdin: pathList(full), args: append([]string{"check-attr", "-z", "--stdin"}, attributes...)})
	set := map[string]bool{}
	for fields := strings.Split(out, "\x00"); len(fields) >= 3; fields = fields[3:] {
		if fields[2] == "set" || fields[2] == "true" {
			set[strings.TrimPrefix(fields[0], dir)] = true
		}
	}
	return set, err
}
