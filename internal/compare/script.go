package compare

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"continuous-refactoring/internal/source"
	"continuous-refactoring/internal/text"
)

//go:embed drivers/script/*.cjs
var scriptDriver embed.FS

func (c *comparison) scriptUnits(ctx context.Context) ([]*unit, error) {
	// The one on PATH may be a version manager's shim.
	node, err := c.tool(ctx, c.scratch.Path, cmp.Or(c.Tests.Node, c.Env.Find("node"), "node"), "-p", "process.execPath")
	if err != nil {
		return nil, errors.New("no Node was found")
	}
	script := c.scratch.Join("drivers", "script", "driver.cjs")
	if err := os.CopyFS(c.scratch.Path, scriptDriver); err != nil {
		return nil, err
	}
	u, err := c.scriptUnit(node, script, false)
	if err != nil {
		return nil, err
	}
	u.plainer = func() (*unit, error) { return c.scriptUnit(node, script, true) }
	return []*unit{u}, nil
}

func (c *comparison) scriptUnit(node, script string, blocksOnly bool) (*unit, error) {
	files := [2][]*source.File{c.Scope.onSide(oldSide, source.JavaScript), c.Scope.onSide(newSide, source.JavaScript)}
	u, events := c.newUnit(source.JavaScript, files), eventsIn(files[oldSide])
	var errs [2]error
	onBothSides(func(side int) {
		l, probed := launch{args: []string{node, "--no-warnings", script}}, map[string]string{}
		for _, f := range files[side] {
			probed[f.Path] = u.probes[side].instrumented(f, blocksOnly, exposing(f)...)
			l.setup.Modules = append(l.setup.Modules, module{Path: f.Path, Support: slices.Contains(c.Scope.support, f)})
		}
		l.setup.Root, errs[side] = c.export(side, fmt.Sprint("script-", blocksOnly), probed)
		l.setup.Events = events
		l.setup.Paths = []string{filepath.Join(l.setup.Root, c.Subdir)}
		l.reads = slices.Concat(toolchain(filepath.Dir(filepath.Dir(node))), c.installed(), []string{node, filepath.Dir(script), l.setup.Root})
		u.launches[side] = l
	})
	if err := errors.Join(errs[:]...); err != nil {
		return nil, fmt.Errorf("cannot copy the code: %w", err)
	}
	if tests := c.testsToRerun(u); len(tests) > 0 {
		u.forReruns = 3 * rerunTime / 2
		u.rehearse = func(bool) (*unit, error) { return c.scriptRehearsal(u, tests) }
	}
	return u, nil
}

var emits = text.Regexp(`\.emit\(\s*['"]([a-zA-Z][\w:.-]*)['"]`)

func eventsIn(files []*source.File) (names []string) {
	for _, f := range files {
		for _, m := range emits().FindAllStringSubmatch(f.Content, -1) {
			names = append(names, m[1])
		}
	}
	return names
}

// exposing gives code that hands the driver a module's own functions, for direct calls. Those of a wrapper
// that has no name are there once it has run, which is mostly as the module loads.
func exposing(f *source.File) (code []insertion) {
	for _, fn := range f.Functions {
		if fn.Owner != "" || !plainName().MatchString(fn.Name) || reserved().MatchString(fn.Name) {
			continue
		}
		exposes := fmt.Sprintf(";globalThis.__expose(%q, %q, () => %s);", f.Path, fn.Name, fn.Name)
		if outer := fn.Outer; outer == nil {
			code = append(code, insertion{len(f.Content), "\n" + exposes})
		} else if outer.IsWrapper && outer.Outer == nil && outer.Name == "" && f.Content[outer.Body-1] == '{' {
			code = append(code, insertion{outer.AfterDirectives(), exposes})
		}
	}
	return code
}

// reserved matches the names that a method may have, and a variable may not.
var reserved = text.Regexp(`^(break|case|catch|class|const|continue|default|delete|do|else|enum|export|extends|finally|for|function|if|import|in|instanceof|new|return|super|switch|throw|try|typeof|var|void|while|with|yield|await|let|static|interface|package|private|protected|public|implements)$`)
