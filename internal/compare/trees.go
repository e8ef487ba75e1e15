package compare

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"continuous-refactoring/internal/disk"
	"continuous-refactoring/internal/git"
	"continuous-refactoring/internal/guard"
	"continuous-refactoring/internal/proc"
	"continuous-refactoring/internal/source"
	"continuous-refactoring/internal/text"
)

// What is copied for Python and JavaScript. Larger files are data that no import needs.
const largestFile, mostFiles, mostBytes = 2 << 20, 50000, 512 << 20

func (c *comparison) read(files []git.TreeFile) (map[string]string, error) {
	var ids []string
	for _, f := range files {
		ids = append(ids, f.ID)
	}
	return c.Blobs(ids, largestFile)
}

// sources reads those of a side's files that match.
func (c *comparison) sources(side, most int, matches func(path string) bool) (files []*source.File) {
	found := slices.DeleteFunc(slices.Clone(c.files[side]), func(f git.TreeFile) bool { return !f.Regular() || f.Size > largestFile || !matches(f.Path) })
	found = found[:min(len(found), most)]
	blobs, _ := c.read(found) // What cannot be read is missed by the build.
	for _, f := range found {
		if file := source.Read(f.Path, blobs[f.ID]); file != nil {
			files = append(files, file)
		}
	}
	return files
}

// codeNear gives some files of the old tree, and a few more from their directories.
func (c *comparison) codeNear(files []*source.File) []*source.File {
	const most = 16
	return slices.Concat(files, c.sources(oldSide, most, func(other string) bool {
		isBeside := slices.ContainsFunc(files, func(f *source.File) bool {
			return path.Dir(f.Path) == path.Dir(other) && path.Ext(f.Path) == path.Ext(other)
		})
		return isBeside && !guard.IsTestByName(other) && !slices.ContainsFunc(files, func(f *source.File) bool { return f.Path == other })
	}))
}

// testsNear gives the old tests that seem to be about some files: those beside them or named after them,
// and outside Go those that name most of what reaches the change.
func (c *comparison) testsNear(files []*source.File) []*source.File {
	const most, mostRead = 40, 400
	if len(files) == 0 {
		return nil
	}
	language, nearness := files[0].Language, map[string]int{}
	tests := slices.DeleteFunc(slices.Clone(c.files[oldSide]), func(test git.TreeFile) bool {
		if source.LanguageOf(test.Path) != language || !guard.IsTestByName(test.Path) {
			return true
		}
		nearness[test.Path] = 1000 * oneIf(slices.ContainsFunc(files, func(f *source.File) bool {
			name := strings.TrimLeft(strings.TrimSuffix(path.Base(f.Path), path.Ext(f.Path)), "_")
			return path.Dir(test.Path) == path.Dir(f.Path) || language != source.Go && strings.Contains(test.Path, name)
		}))
		return language == source.Go && nearness[test.Path] == 0
	})
	nearerFirst := func(a, b git.TreeFile) int { return nearness[b.Path] - nearness[a.Path] }
	if len(tests) > most {
		slices.SortStableFunc(tests, nearerFirst)
		tests = tests[:min(len(tests), mostRead)]
		blobs, _ := c.read(tests) // One that cannot be read names nothing.
		for _, test := range tests {
			nearness[test.Path] += c.Scope.nearnessOfCalls(blobs[test.ID])
		}
		slices.SortStableFunc(tests, nearerFirst)
		tests = slices.DeleteFunc(tests[:most], func(test git.TreeFile) bool { return nearness[test.Path] == 0 })
	}
	return c.sources(oldSide, most, func(file string) bool {
		return slices.ContainsFunc(tests, func(test git.TreeFile) bool { return test.Path == file })
	})
}

// export copies a side's tree, and gives its top. The checkout itself will not do, since it
// may hold ignored secrets. replaced has other content for some files.
func (c *comparison) export(side int, name string, replaced map[string]string) (string, error) {
	root := c.scratch.Join(name, sideDirs[side])
	files, total := slices.DeleteFunc(slices.Clone(c.files[side]), func(f git.TreeFile) bool { return f.Size > largestFile || f.Size < 0 || !filepath.IsLocal(f.Path) }), 0
	for _, f := range files {
		total += f.Size
	}
	if len(files) > mostFiles || total > mostBytes {
		return "", fmt.Errorf("the repository is over the limit of %d files or %s for a copy", mostFiles, disk.Size(mostBytes))
	}
	if err := os.MkdirAll(root, 0o700); err != nil {
		return "", err
	}
	tree, err := os.OpenRoot(root)
	if err != nil {
		return "", err
	}
	defer tree.Close()
	for batch := range slices.Chunk(files, 200) {
		blobs, err := c.read(batch)
		for _, f := range batch {
			content, isReplaced := replaced[f.Path]
			if !isReplaced {
				content = blobs[f.ID]
			}
			if err == nil {
				err = tree.MkdirAll(path.Dir(f.Path), 0o700)
			}
			if err == nil && f.Regular() {
				err = tree.WriteFile(f.Path, []byte(content), 0o600)
			} else if err == nil {
				err = tree.Symlink(content, f.Path)
			}
		}
		if err != nil {
			return "", err
		}
	}
	c.linkDependencies(tree)
	return root, nil
}

// installed gives the real places of the dependencies, which the calls may read.
func (c *comparison) installed() (dirs []string) {
	for _, dependency := range c.Dependencies {
		if real, err := filepath.EvalSymlinks(filepath.Join(c.Root, dependency)); err == nil {
			dirs = append(dirs, real)
		}
	}
	return dirs
}

// linkDependencies leaves it to an import to say what is missing.
func (c *comparison) linkDependencies(tree *os.Root) {
	var link func(dependency string)
	link = func(dependency string) {
		from := filepath.Join(c.Root, dependency)
		real, _ := filepath.EvalSymlinks(from)
		member, inside := disk.Within(c.Root, real)
		switch name := path.Base(dependency); {
		case real == "":
		case name == "node_modules" || name[0] == '@':
			entries, _ := os.ReadDir(from)
			tree.MkdirAll(dependency, 0o700)
			for _, entry := range entries {
				link(path.Join(dependency, entry.Name()))
			}
		case inside && real != from && !strings.Contains(member, "node_modules"): // A workspace's own package.
			tree.Symlink(filepath.Join(tree.Name(), member), dependency)
		default:
			tree.Symlink(real, dependency)
		}
	}
	for _, dependency := range c.Dependencies {
		link(dependency)
	}
}

// toolchain gives the parts of an installation that a program in its bin needs.
func toolchain(prefix string) (parts []string) {
	for _, part := range []string{"bin", "lib", "lib64", "ssl", "share/zoneinfo", "pyvenv.cfg"} {
		parts = append(parts, filepath.Join(prefix, part))
	}
	return parts
}

// tool runs a program of the toolchain, which runs none of the project's code.
func (c *comparison) tool(ctx context.Context, dir string, args ...string) (string, error) {
	var stdout strings.Builder
	stderr := text.Tail{Limit: 1 << 20}
	if err := proc.Run(ctx, proc.Command{Args: args, Dir: dir, Env: c.Env, Stdout: &stdout, Stderr: &stderr}); err != nil {
		return stderr.String(), err
	}
	return strings.TrimSpace(stdout.String()), nil
}
