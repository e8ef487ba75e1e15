package compare

import (
	"cmp"
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"continuous-refactoring/internal/confine"
	"continuous-refactoring/internal/git"
	"continuous-refactoring/internal/source"
	"continuous-refactoring/internal/text"
)

//go:embed drivers/godriver/*.go
var goDriver embed.FS

// The names that the generated code takes in the project.
const (
	driverDir    = "zzcompare"
	registryFile = "zzz_compare.go"
)

// goUnits gives one for each package that is edited, or that calls an internal one.
func (c *comparison) goUnits(ctx context.Context) (units []*unit, err error) {
	const mostPackages = 4
	if c.Env.Find("go") == "" {
		return nil, errors.New("no Go was found")
	}
	var dirs []string
	for _, f := range slices.Concat(c.Scope.onSide(newSide, source.Go), c.Scope.onSide(oldSide, source.Go)) {
		if dir := path.Dir(f.Path); !slices.Contains(dirs, dir) && len(dirs) < mostPackages {
			dirs = append(dirs, dir)
		}
	}
	for i, dir := range dirs {
		// The callers of an internal package matter once its own terms may have changed.
		if !c.isEdited(dir) && i > 1 {
			continue
		}
		u, err := c.goUnit(ctx, dir, c.scratch.Join("go", strconv.Itoa(i)))
		if c.note(err); u != nil {
			units = append(units, u)
		}
	}
	return units, nil
}

func (c *comparison) isEdited(dir string) bool {
	return slices.ContainsFunc(c.Edits, func(e git.Edit) bool { return path.Dir(e.Path) == dir })
}

// packageFiles gives a package's code on one side. The scope's own copies stand for its files.
func (c *comparison) packageFiles(side int, dir string) []*source.File {
	const most = 500
	files := slices.DeleteFunc(c.sources(side, most, func(file string) bool {
		return path.Dir(file) == dir && path.Ext(file) == ".go" && !strings.HasSuffix(file, "_test.go")
	}), func(f *source.File) bool { return !f.Built() })
	for _, known := range c.Scope.onSide(side, source.Go) {
		if i := slices.IndexFunc(files, func(f *source.File) bool { return f.Path == known.Path }); i >= 0 {
			files[i] = known
		}
	}
	return files
}

var moduleLine = text.Regexp(`(?m)^module\s+"?([^\s"]+)`)

// goModule is the one around a package.
type goModule struct{ dir, path, version string }

func (c *comparison) moduleOf(dir string) (goModule, error) {
	for m := (goModule{dir: dir}); ; m.dir = path.Dir(m.dir) {
		manifest, _ := os.ReadFile(filepath.Join(c.Root, m.dir, "go.mod"))
		if line := moduleLine().FindSubmatch(manifest); line != nil {
			m.path, m.version = string(line[1]), languageOf(manifest)
			return m, nil
		} else if m.dir == "." {
			return m, fmt.Errorf("%s is in no Go module", dir)
		}
	}
}

func (m goModule) importPath(dir string) string {
	relative, _ := filepath.Rel(m.dir, dir)
	return path.Join(m.path, relative)
}

func (c *comparison) goUnit(ctx context.Context, dir, scratch string) (*unit, error) {
	m, err := c.moduleOf(dir)
	if err != nil {
		return nil, err
	}
	own := [2][]*source.File{c.packageFiles(oldSide, dir), c.packageFiles(newSide, dir)}
	if len(own[oldSide]) == 0 {
		return nil, nil
	} else if len(own[newSide]) == 0 {
		c.LostNames = append(c.LostNames, "the package "+m.importPath(dir)+" is gone")
		return nil, nil
	}
	var files [2][]*source.File
	for side := range files {
		files[side] = slices.Concat(own[side], slices.DeleteFunc(c.Scope.onSide(side, source.Go), func(f *source.File) bool {
			other, _ := c.moduleOf(path.Dir(f.Path))
			return path.Dir(f.Path) == dir || other != m
		}))
	}
	u := c.newUnit(source.Go, files)
	u.goPackage = own[oldSide][0].Package()
	ownTests := slices.DeleteFunc(slices.Clone(u.literals.tests), func(f *source.File) bool { return path.Dir(f.Path) != dir || !f.Built() })
	additions := slices.Concat(standInsFor(parseAll(own[oldSide])), testsTypes(own[oldSide], ownTests, m.importPath(dir)), []addition{linkedByTests(u.literals.tests)})
	if slices.ContainsFunc(own[oldSide], func(f *source.File) bool { return strings.Contains(f.Content, `"reflect"`) }) {
		for _, line := range callersStructs(u.literals.tests) {
			additions = append(additions, addition{registration: line})
		}
	}
	suppliers := c.suppliersFor(m, dir, own[oldSide], u.edits.before)
	var builds [2]*goBuild
	var errs [2]error
	hasClock, words := u.readsClock || anyHas(files, isConcurrent()), u.edits.wordsAround(own[oldSide])
	onBothSides(func(side int) {
		b := &goBuild{comparison: c, hasClock: hasClock, module: m, dir: dir, scratch: filepath.Join(scratch, sideDirs[side]), replace: map[string]string{}}
		if builds[side], errs[side] = b, b.prepare(side, files[side], u); errs[side] == nil {
			u.launches[side], errs[side] = b.build(ctx, c.newRegistry(side, m, own[side], additions, words), suppliers, "program")
		}
	})
	if err := cmp.Or(errs[:]...); err != nil {
		return nil, fmt.Errorf("%s cannot be built for it: %w", m.importPath(dir), err)
	}
	u.forReruns = either(len(ownTests) > 0, 2*rerunTime, 0)
	u.rehearse = func(isUnreached bool) (*unit, error) { return c.goRehearsal(ctx, u, builds, isUnreached) }
	return u, nil
}

// goBuild builds one side's driver. An overlay gives the compiler that side's files, so the
// checkout is not touched and the build cache serves for the rest.
type goBuild struct {
	*comparison
	// hasClock gives the programs one of their own, on which waiting costs nothing.
	hasClock     bool
	module       goModule
	dir, scratch string
	replace      map[string]string
	copies       int
	err          error
}

func (b *goBuild) put(file, content string) {
	b.copies++
	copied := filepath.Join(b.scratch, fmt.Sprint(b.copies, "-", path.Base(file)))
	b.replace[filepath.Join(b.Root, file)], b.err = copied, cmp.Or(b.err, os.WriteFile(copied, []byte(content), 0o600))
}

func (b *goBuild) prepare(side int, files []*source.File, u *unit) error {
	b.err = os.MkdirAll(b.scratch, 0o700)
	for _, edit := range b.Edits {
		if side == oldSide && edit.Old.Regular() {
			blobs, err := b.Blobs([]string{edit.Old.ID}, mostBytes)
			b.put(edit.Path, blobs[edit.Old.ID])
			b.err = cmp.Or(b.err, err)
		} else if side == oldSide && edit.New.Regular() {
			b.replace[filepath.Join(b.Root, edit.Path)] = ""
		}
	}
	for _, f := range files {
		if len(f.Functions) > 0 || environmentReads(f) != nil {
			b.put(f.Path, u.probes[side].instrumented(f, false, insertion{f.AfterPackageClause(), fmt.Sprintf("; import zzdriver %q", b.module.path+"/"+driverDir)}))
		}
	}
	imports := func(importPath string) bool {
		return slices.ContainsFunc(files, func(f *source.File) bool { return strings.Contains(f.Content, strconv.Quote(importPath)) })
	}
	isLeftOut := map[string]bool{"http.go": !imports("net/http"), "image.go": !imports("image"), "clock.go": !b.hasClock, "rerun.go": true, "verdicts.go": true}
	sources, _ := goDriver.ReadDir("drivers/godriver")
	for _, file := range sources {
		b.putDriver(either(isLeftOut[file.Name()], "", file.Name()))
	}
	return b.err
}

// putDriver passes over a name that is "".
func (b *goBuild) putDriver(names ...string) {
	for _, name := range names {
		if content, err := goDriver.ReadFile("drivers/godriver/" + name); err == nil {
			b.put(path.Join(b.module.dir, driverDir, name), string(content))
		}
	}
}

var registryError = text.Regexp(`zzz_compare\.go:(\d+)`)

// build drops each part of the registry that the compiler objects to, such as a generic function
// with a type that its constraint refuses. outside is for the packages that import this one.
func (b *goBuild) build(ctx context.Context, r registry, outside []addition, name string) (launch, error) {
	main, program := b.dir, filepath.Join(b.scratch, name)
	l := launch{args: []string{program}, reads: []string{program}, setup: setup{Root: b.scratch, Paths: []string{b.module.path}}}
	if b.hasClock {
		l.env = []string{"GODEBUG=asynctimerchan=0"} // A bubble refuses the timers of an old module.
	}
	if r.name != "main" {
		// Only from inside the package's directory can an internal one be imported.
		main = path.Join(b.dir, driverDir+"main")
		imports, registrations := []string{importLine("_", b.module.importPath(b.dir)), importLine("zzdriver", b.module.path+"/"+driverDir)}, ""
		for _, a := range outside {
			imports, registrations = append(imports, a.imports...), registrations+a.registration+"\n"
		}
		b.put(main+"/main.go", fmt.Sprintf("package main\n%s\nfunc main() {\n%szzdriver.Serve()\n}\n", strings.Join(imports, "\n"), registrations))
	}
	if sandbox := confine.From(ctx); sandbox != nil {
		ctx = confine.With(ctx, sandbox.Allowing(b.scratch))
	}
	const rounds = 7
	var complaint string
	for range rounds {
		b.put(path.Join(b.dir, registryFile), strings.Join(r.parts, "\n"))
		overlay, _ := json.Marshal(struct{ Replace map[string]string }{b.replace})
		file := filepath.Join(b.scratch, "overlay.json")
		if err := cmp.Or(b.err, os.WriteFile(file, overlay, 0o600)); err != nil {
			return l, err
		}
		var err error
		complaint, err = b.tool(ctx, filepath.Join(b.Root, b.module.dir), b.Env.Find("go"), "build", "-overlay", file, "-buildvcs=false", "-gcflags", b.module.importPath(b.dir)+"=-e",
			"-ldflags=-s -w", "-o", program, b.module.importPath(main))
		refused := registryError().FindAllStringSubmatch(complaint, -1)
		if err == nil || refused == nil {
			break
		}
		lines := make([]int, len(refused))
		for i, m := range refused {
			lines[i], _ = strconv.Atoi(m[1])
		}
		r.drop(lines)
	}
	if complaint = strings.ReplaceAll(complaint, b.scratch, ""); complaint != "" || ctx.Err() != nil {
		return l, cmp.Or(context.Cause(ctx), errors.New(text.Ellipsize(text.HidePaths(text.Line(complaint), b.Root), 300)))
	}
	return l, nil
}
