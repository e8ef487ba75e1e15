package source

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// Edit is a file before and after a change. A side is nil where it is absent.
type Edit struct {
	Path     string
	Old, New *string
}

// Project is the tree after a change.
type Project interface {
	// Containing gives the code, tests apart, that has a word in it.
	Containing(word string) []*File
}

// Change is what edits do to code.
type Change struct {
	// Cosmetic says that only comments, layout and documents changed.
	Cosmetic bool
	// Parts are what must run for all of the change to have run.
	Parts []Part
	// Old and New are the files whose code is edited, if they can be read.
	Old, New []*File
}

// Part is a piece of changed code.
type Part struct {
	Path string
	Line int
	// What names it for people, unless it is a whole file.
	What string
	// Functions are those of which any one shows it. If there are none, loading File does.
	Functions []*Function
	// File is nil if no run can show it.
	File *File
}

func (p Part) String() string {
	if p.What == "" {
		return p.Path
	} else if p.Line == 0 {
		return fmt.Sprintf("%s (%s)", p.Path, p.What)
	}
	return fmt.Sprintf("%s (%s:%d)", p.What, p.Path, p.Line)
}

const outsideFunctions = "code outside functions"

// Compare reads a change.
func Compare(edits []Edit, project Project) Change {
	c := Change{Cosmetic: true}
	for _, e := range edits {
		switch old, now := read(e.Path, e.Old), read(e.Path, e.New); {
		case IsDocument(e.Path):
		case LanguageOf(e.Path) == "":
			c.Cosmetic = false
			if e.New != nil || len(project.Containing(path.Base(e.Path))) > 0 {
				c.Parts = append(c.Parts, Part{Path: e.Path})
			}
		case sameCode(old, now):
		default:
			c.Cosmetic, c.Old, c.New = false, appendKnown(c.Old, old), appendKnown(c.New, now)
		}
	}
	was, is := inventoryOf(c.Old), inventoryOf(c.New)
	for _, f := range c.New {
		c.Parts = append(c.Parts, f.changedParts(was, is, project)...)
	}
	for _, f := range c.Old {
		for _, part := range f.removedParts(is, c.New, project) {
			// Whatever shows a function of a file has also shown that it was loaded.
			if part.File == nil || !slices.ContainsFunc(c.Parts, func(p Part) bool { return p.File == part.File }) {
				c.Parts = append(c.Parts, part)
			}
		}
	}
	return c
}

// OnlyCosmetic reports what Compare would, and no more.
func OnlyCosmetic(edits []Edit) bool {
	return !slices.ContainsFunc(edits, func(e Edit) bool { return !IsDocument(e.Path) && !sameCode(read(e.Path, e.Old), read(e.Path, e.New)) })
}

func sameCode(old, now *File) bool {
	return old != nil && now != nil && spelling(old.Language, old.tokens) == spelling(now.Language, now.tokens)
}

func read(path string, content *string) *File {
	if content == nil {
		return nil
	}
	return Read(path, *content)
}

func appendKnown(files []*File, f *File) []*File {
	if f == nil {
		return files
	}
	return append(files, f)
}

// scope is within what code can move and mean the same.
func (f *File) scope() string {
	if f.Language == Go && f.Built() {
		return path.Dir(f.Path) + "/"
	}
	return f.Path
}

type entry struct{ scope, text string }

// inventory is what the edited files hold on one side of a change.
type inventory struct {
	// code has the spellings of functions and statements, and names what they define.
	code, names map[entry]bool
	// order is that of each file's statements.
	order map[string][]string
}

func inventoryOf(files []*File) inventory {
	all := inventory{map[entry]bool{}, map[entry]bool{}, map[string][]string{}}
	for _, f := range files {
		scope := f.scope()
		for _, fn := range f.Functions {
			all.code[entry{scope, fn.spelling()}], all.names[entry{scope, fn.Name}] = true, true
		}
		for _, s := range f.statements {
			spelled := spelling(f.Language, s.tokens)
			all.code[entry{scope, spelled}], all.order[f.Path] = true, append(all.order[f.Path], spelled)
			for _, name := range s.names {
				all.names[entry{scope, name}] = true
			}
		}
	}
	return all
}

func (fn *Function) spelling() string {
	return fn.Top().String() + "\x00" + spelling(fn.File.Language, fn.tokens)
}

func (f *File) changedParts(was, is inventory, project Project) (parts []Part) {
	scope := f.scope()
	changed := slices.DeleteFunc(slices.Clone(f.Functions), func(fn *Function) bool { return was.code[entry{scope, fn.spelling()}] })
	for _, fn := range changed {
		parts = append(parts, Part{f.Path, fn.Line, fn.String(), []*Function{fn}, f})
	}
	needsLoad := f.Language != Go && !slices.Equal(shared(was.order[f.Path], is.order[f.Path]), shared(is.order[f.Path], was.order[f.Path]))
	for _, s := range f.statements {
		if len(s.tokens) == 0 || was.code[entry{scope, spelling(f.Language, s.tokens)}] {
			continue
		}
		needsLoad = true
		if s.isValue && slices.ContainsFunc(s.names, func(name string) bool { return was.names[entry{scope, name}] }) {
			if users := f.usersOf(s.names, project); len(users) > 0 {
				parts = append(parts, Part{f.Path, s.tokens[0].line, "any use of " + s.names[0], users, f})
			}
		}
	}
	if needsLoad && len(parts) == 0 {
		parts = append(parts, Part{Path: f.Path, What: outsideFunctions, File: f})
	}
	return parts
}

// shared gives those of items that others has too.
func shared(items, others []string) []string {
	has := map[string]bool{}
	for _, other := range others {
		has[other] = true
	}
	return slices.DeleteFunc(slices.Clone(items), func(item string) bool { return !has[item] })
}

// Defines reports whether the file has a function, a type or a value of that name.
func (f *File) Defines(name string) bool {
	return slices.ContainsFunc(f.Functions, func(fn *Function) bool { return fn.Name == name }) ||
		slices.ContainsFunc(f.statements, func(s *statement) bool { return slices.Contains(s.names, name) && !s.isImport() })
}

func (s *statement) isImport() bool {
	return slices.ContainsFunc(s.tokens, func(t token) bool { return t.is("import", "require") })
}

// neighbours gives the files, f among them, in which a name of f's may be meant.
func (f *File) neighbours(name string, project Project) []*File {
	others := slices.DeleteFunc(slices.Clone(project.Containing(name)), func(other *File) bool {
		return other.Language != f.Language || other.Path == f.Path || other.Defines(name) ||
			f.Language == Go && path.Dir(other.Path) != path.Dir(f.Path) && !strings.Contains(other.Content, "."+name)
	})
	return append([]*File{f}, others...)
}

func (f *File) usersOf(names []string, project Project) (users []*Function) {
	for _, name := range slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == "_" }) {
		for _, file := range f.neighbours(name, project) {
			for _, fn := range file.Functions {
				if slices.Contains(fn.Words(), name) && !slices.Contains(users, fn) {
					users = append(users, fn)
				}
			}
		}
	}
	return users
}

// removedParts gives what the loss of code in f, the old version, may break.
func (f *File) removedParts(is inventory, now []*File, project Project) (parts []Part) {
	scope, successor := f.scope(), &File{Path: f.Path, Language: f.Language}
	if i := slices.IndexFunc(now, func(other *File) bool { return other.Path == f.Path }); i >= 0 {
		successor = now[i]
	}
	lost := func(name string, users []*File) {
		if i := slices.IndexFunc(users, func(user *File) bool { return user.Mentions(name) }); i >= 0 {
			parts = append(parts, Part{Path: users[i].Path, What: "it still refers to " + name + ", which is gone"})
		}
	}
	var gone []string
	for _, fn := range f.Functions {
		if fn.Outer != nil || is.code[entry{scope, fn.spelling()}] || is.names[entry{scope, fn.Name}] {
			continue
		}
		if runsUnnamed := fn.Name == "init" || strings.HasPrefix(fn.Name, "__") || fn.Name == "constructor"; !runsUnnamed {
			gone = append(gone, fn.Name)
		} else if fn.Owner == "" || is.names[entry{scope, fn.Owner}] {
			parts = append(parts, Part{Path: f.Path, What: fn.String() + " is gone, which ran without being named"})
		}
	}
	for _, s := range f.statements {
		switch names := slices.DeleteFunc(slices.Clone(s.names), func(name string) bool { return is.names[entry{scope, name}] }); {
		case len(s.tokens) == 0 || is.code[entry{scope, spelling(f.Language, s.tokens)}] || len(s.tokens) == 1 && s.tokens[0].is(";"):
		case len(s.names) == 0 && successor.Content != "":
			parts = append(parts, Part{Path: f.Path, What: outsideFunctions, File: successor})
		case s.isImport():
			for _, name := range names {
				lost(name, []*File{successor})
			}
		default:
			gone = append(gone, names...)
		}
	}
	for _, name := range gone {
		if name != "" && !slices.ContainsFunc(project.Containing(name), func(other *File) bool { return other.Defines(name) }) {
			// Where Go builds a file, the compiler has looked for us.
			lost(name, slices.DeleteFunc(successor.neighbours(name, project), func(user *File) bool { return f.Language == Go && (user.Content == "" || user.Built()) }))
		}
	}
	return parts
}
