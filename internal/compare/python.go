package compare

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"continuous-refactoring/internal/disk"
	"continuous-refactoring/internal/git"
	"continuous-refactoring/internal/source"
)

//go:embed drivers/python/*.py drivers/python/zzdriver/*.py
var pythonDriver embed.FS

// interpreter is what a Python says of itself.
type interpreter struct {
	Program         string
	Prefixes, Paths []string
}

func (c *comparison) findPython(ctx context.Context) (py interpreter, err error) {
	const describe = `import json, sys; print(json.dumps({"Program": sys.executable, "Prefixes": [sys.prefix, sys.base_prefix], "Paths": sys.path[1:]}))`
	project := filepath.Join(c.Root, c.Subdir)
	for _, program := range []string{c.Tests.Python, filepath.Join(project, ".venv/bin/python"), filepath.Join(project, "venv/bin/python"), c.Env.Find("python3"), c.Env.Find("python")} {
		if program != "" && disk.Exists(program) {
			if out, err := c.tool(ctx, c.scratch.Path, program, "-c", describe); err == nil && json.Unmarshal([]byte(out), &py) == nil {
				py.Paths = slices.Concat(c.Tests.PythonPath, py.Paths)
				return py, nil
			}
		}
	}
	return py, errors.New("no Python was found")
}

func (c *comparison) pythonUnits(ctx context.Context) ([]*unit, error) {
	py, err := c.findPython(ctx)
	if err != nil {
		return nil, err
	}
	roots, libraries := c.pythonPaths(py)
	script, reads := c.scratch.Join("drivers", "python", "driver.py"), slices.Concat(libraries, c.installed())
	for _, prefix := range py.Prefixes {
		reads = append(reads, toolchain(prefix)...)
	}
	if err := os.CopyFS(c.scratch.Path, pythonDriver); err != nil {
		return nil, err
	}
	files := [2][]*source.File{c.Scope.onSide(oldSide, source.Python), c.Scope.onSide(newSide, source.Python)}
	u := c.newUnit(source.Python, files)
	var errs [2]error
	onBothSides(func(side int) {
		l := launch{args: []string{py.Program, "-B", "-s", script}}
		l.setup.Root, errs[side] = c.export(side, "python", nil)
		sideRoots := slices.Clone(roots)
		for _, f := range files[side] {
			root := c.rootOf(f.Path, roots, side)
			m := module{Path: f.Path, Name: moduleName(f.Path, root), Support: slices.Contains(c.Scope.support, f), Functions: []moduleFunction{}}
			for _, fn := range f.Functions {
				m.Functions = append(m.Functions, moduleFunction{fn.Name, fn.Line, u.probes[side].numbers[fn]})
			}
			l.setup.Modules, sideRoots = append(l.setup.Modules, m), append(sideRoots, root)
		}
		for _, root := range append(sideRoots, c.Subdir) {
			l.setup.Paths = append(l.setup.Paths, filepath.Join(l.setup.Root, root))
		}
		l.setup.Paths, l.reads = append(l.setup.Paths, libraries...), append(slices.Clone(reads), filepath.Dir(script), l.setup.Root)
		u.launches[side] = l
	})
	if err := errors.Join(errs[:]...); err != nil {
		return nil, fmt.Errorf("cannot copy the code: %w", err)
	}
	if tests := c.testsToRerun(u); len(tests) > 0 {
		u.forReruns = rerunTime
		u.rehearse = func(bool) (*unit, error) { return c.pythonRehearsal(u, c.withFixtures(tests), roots), nil }
	}
	return []*unit{u}, nil
}

func moduleName(file, root string) string {
	return strings.ReplaceAll(strings.TrimSuffix(strings.TrimSuffix(strings.TrimPrefix(file, root+"/"), ".py"), "/__init__"), "/", ".")
}

// pythonPaths sorts Python's path into the project's directories, from the top of the tree, and
// those of libraries. Any other may be a home or a checkout, with secrets in it.
func (c *comparison) pythonPaths(py interpreter) (roots, libraries []string) {
	for _, dir := range py.Paths {
		relative, inside := disk.Within(c.Root, dir)
		switch name := filepath.Base(dir); {
		case strings.HasSuffix(name, "-packages") || slices.ContainsFunc(py.Prefixes, func(prefix string) bool { return strings.HasPrefix(dir, filepath.Join(prefix, "lib")) }):
			libraries = append(libraries, dir)
		case inside && !slices.Contains(roots, relative):
			roots = append(roots, relative)
		}
	}
	if src := c.Subdir + "src"; disk.IsDir(filepath.Join(c.Root, src)) && !disk.Exists(filepath.Join(c.Root, src, "__init__.py")) {
		roots = append(roots, src)
	}
	return roots, libraries
}

// rootOf gives the directory from which a file is imported.
func (c *comparison) rootOf(file string, roots []string, side int) string {
	isPackage := func(dir string) bool {
		return slices.ContainsFunc(c.files[side], func(f git.TreeFile) bool { return f.Path == path.Join(dir, "__init__.py") })
	}
	top := path.Dir(file)
	for top != "." && isPackage(top) {
		top = path.Dir(top)
	}
	// A namespace package has no __init__.py.
	for dir := top; top != path.Dir(file) || slices.Contains(roots, path.Clean(c.Subdir)) || path.Base(path.Dir(top)) == "src"; dir = path.Dir(dir) {
		if slices.Contains(roots, dir) {
			return dir
		} else if dir == "." {
			break
		}
	}
	return top
}
