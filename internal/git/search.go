package git

import (
	"strconv"
	"strings"

	"continuous-refactoring/internal/text"
)

// Search gives the paths of the text files in tree that contain word.
func (o *Objects) Search(tree, word string) ([]string, error) {
	out, err := o.git.run("grep", "-l", "-z", "-I", "--fixed-strings", "--no-color", "--no-textconv", "-e", word, tree, "--")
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
func (o *Objects) ChangedLines(from, to string, edit Edit) (lines []int, err error) {
	out, err := o.git.run("diff-tree", "-r", "--patch", "--unified=0", "--inter-hunk-context=0", "--no-ext-diff", "--no-textconv", "--no-renames", from, to, "--", edit.Path)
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
func (o *Objects) Store(content string) (Entry, error) {
	id, err := o.git.do(command{stdin: strings.NewReader(content), args: []string{"hash-object", "-w", "--stdin"}})
	return Entry{"100644", id}, err
}

// TreeFile is a file, a link or a submodule in a tree. A submodule's Size is -1.
type TreeFile struct {
	Entry
	Path string
	Size int
}

// Files lists all that a tree holds, or that it holds below dirs.
func (o *Objects) Files(tree string, dirs ...string) (files []TreeFile, err error) {
	out, err := o.git.run(append([]string{"ls-tree", "-r", "-l", "-z", "--full-tree", tree, "--"}, dirs...)...)
	for _, record := range records(out) {
		meta, path, _ := strings.Cut(record, "\t")
		fields := strings.Fields(meta)
		size, notBlob := strconv.Atoi(fields[3])
		if notBlob != nil {
			size = -1
		}
		files = append(files, TreeFile{Entry{fields[0], fields[2]}, path, size})
	}
	return files, err
}
