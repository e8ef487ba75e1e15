package git

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"continuous-refactoring/internal/text"
)

// Search gives the paths of the text files in tree that contain word.
func (c *Checkout) Search(tree, word string) ([]string, error) {
	out, err := c.run("grep", "-l", "-z", "-I", "--fixed-strings", "--no-color", "--no-textconv", "-e", word, tree, "--")
	if exitCode(err) == 1 {
		return nil, nil
	}
	paths := records(out)
	for i, path := range paths {
		paths[i] = strings.TrimPrefix(path, tree+":")
	}
	return paths, err
}

var hunkHeader = text.Regexp(`(?m)^@@ -\S+ \+(\d+)(?:,(\d+))? @@`)

// ChangedLines gives the lines of the new version that an edit adds or alters.
func (c *Checkout) ChangedLines(from, to string, edit Edit) (lines []int, err error) {
	out, err := c.run("diff-tree", "-r", "--patch", "--unified=0", "--inter-hunk-context=0", "--no-ext-diff", "--no-textconv", "--no-renames", from, to, "--", edit.Path)
	for _, hunk := range hunkHeader().FindAllStringSubmatch(out, -1) {
		first, _ := strconv.Atoi(hunk[1])
		count, uncounted := strconv.Atoi(hunk[2])
		if uncounted != nil {
			count = 1
		}
		for line := range count {
			lines = append(lines, first+line)
		}
	}
	return lines, err
}

// Store writes content as a file's version.
func (c *Checkout) Store(content string) (Entry, error) {
	id, err := c.do(command{stdin: strings.NewReader(content), args: []string{"hash-object", "-w", "--stdin"}})
	return Entry{"100644", id}, err
}

// Commits gives the commits of a range, oldest first, each followed by its
// parents. A lone revision is that one commit.
func (c *Checkout) Commits(spec string) ([][]string, error) {
	args := []string{"rev-list", "--reverse", "--topo-order", "--parents"}
	if !strings.Contains(spec, "..") {
		args = append(args, "--max-count=1")
	}
	out, err := c.run(append(args, "--end-of-options", strings.Replace(spec, "...", "..", 1), "--")...)
	if err != nil {
		return nil, fmt.Errorf("%q is not a range of commits (%w); give one like main..HEAD", spec, err)
	}
	var commits [][]string
	for _, line := range lines(out) {
		commits = append(commits, strings.Fields(line))
	}
	return commits, nil
}

// WorkingTree gives the files as they are, as a tree. It changes neither them
// nor the index.
func (c *Checkout) WorkingTree() (string, error) {
	return withScratchIndex(func(index string) (string, error) {
		if err := copyIndex(c.realIndex(), index); err != nil {
			return "", err
		}
		l, err := c.readLayout(index)
		if err == nil {
			err = c.mark(index, l, "--no-")
		}
		if err != nil {
			return "", err
		}
		now, err := c.status(index, "all")
		if err != nil {
			return "", err
		}
		return c.stage(index, append(now.modified, slices.DeleteFunc(now.untracked, func(p string) bool { return strings.HasSuffix(p, "/") })...))
	})
}

// Borrow makes a repository at dir that shares this one's objects, and that this
// one knows nothing of.
func (c *Checkout) Borrow(dir string) (*Checkout, error) {
	if _, err := c.run("-c", "protocol.file.allow=always", "clone", "--quiet", "--shared", "--no-checkout", "--", c.Root, dir); err != nil {
		return nil, err
	}
	return &Checkout{Root: dir, GitDir: dir + "/.git", CommonDir: dir + "/.git", HooksDir: c.HooksDir, env: c.env}, nil
}

// Show makes tree the files of a borrowed repository, on top of commit.
func (c *Checkout) Show(main *Checkout, commit, tree string) error {
	for _, args := range [][]string{{"update-ref", "--no-deref", "HEAD", commit}, {"read-tree", "--reset", "-u", tree}, {"clean", "-fdq"}} {
		if _, err := c.run(args...); err != nil {
			return err
		}
	}
	return c.updateSubmodules(main)
}
