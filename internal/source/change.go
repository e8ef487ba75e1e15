package source

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"continuous-refactoring/internal/text"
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
		case IsDocument(e.Path) && !isReadByCode(e.Path, project):
		case LanguageOf(e.Path) == "" || old != nil && IsOpaque(old.Content) || now != nil && IsOpaque(now.Content):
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
		for _, part := range f.removedParts(is, c.New, c.Parts, project) {
			// Whatever shows a function of a file has also shown that it was loaded.
			if part.File == nil || !slices.ContainsFunc(c.Parts, func(p Part) bool { return p.Path == part.Path }) {
				c.Parts = append(c.Parts, part)
			}
		}
	}
	return c
}

var alwaysProse = text.Regexp(`(?i)^(readme|changelog|changes|licen[cs]e|contributing|agents|claude)\b`)

// isReadByCode reports whether a document is a template, a prompt or the like.
func isReadByCode(document string, project Project) bool {
	name := path.Base(document)
	return !alwaysProse().MatchString(name) && slices.ContainsFunc(slices.Concat(project.Containing(name), project.Containing("//go:embed")), func(f *File) bool {
		embeds := strings.HasPrefix(document, strings.TrimPrefix(path.Dir(f.Path)+"/", "./")) && slices.ContainsFunc(f.tokens, func(t token) bool {
			return strings.HasPrefix(t.text, "//go:embed") && (strings.Contains(t.text, name) || strings.Contains(t.text, "*"+path.Ext(name)) || strings.Contains(t.text, path.Base(path.Dir(document))))
		})
		return embeds || f.Language != Lines && slices.ContainsFunc(f.tokens, func(t token) bool { return t.kind == quoted && strings.Contains(t.text, name) })
	})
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
	return fn.Top().String() + "\x00" + spelling(fn.File.Language, fn.place) + spelling(fn.File.Language, fn.tokens)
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
		if s.ofScript {
			parts = append(parts, Part{Path: f.Path, What: "what it does as a program"})
		}
		// A name that now means something else changes the code that uses it.
		names := slices.DeleteFunc(slices.Clone(s.names), func(name string) bool { return !was.names[entry{scope, name}] })
		if users := f.usersOf(names, s.imports, project); len(users) > 0 {
			parts = append(parts, Part{f.Path, s.tokens[0].line, "any use of " + names[0], users, f})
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
		slices.ContainsFunc(f.statements, func(s *statement) bool { return slices.Contains(s.names, name) && !s.imports })
}

// neighbours gives the files, f among them, in which a name of f's may be meant.
func (f *File) neighbours(name string, project Project) []*File {
	others := slices.DeleteFunc(slices.Clone(project.Containing(name)), func(other *File) bool {
		return other.Language != f.Language || other.Path == f.Path || other.Defines(name) ||
			f.Language == Go && path.Dir(other.Path) != path.Dir(f.Path) && !strings.Contains(other.Content, "."+name)
	})
	return append([]*File{f}, others...)
}

func (f *File) usersOf(names []string, inFileOnly bool, project Project) (users []*Function) {
	for _, name := range slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == "_" }) {
		files := []*File{f}
		if !inFileOnly {
			files = f.neighbours(name, project)
		}
		for _, file := range files {
			for _, fn := range file.Functions {
				if (slices.Contains(fn.Words(), name) || fn.Owner == name) && !slices.Contains(users, fn) {
					users = append(users, fn)
				}
			}
		}
	}
	return users
}

var runsUnnamed = text.Regexp(`^(init|constructor|__\w+__|toString|toJSON|valueOf|String|GoString|Format|Error|Unwrap|Is|As|(Unm|M)arshal\w+|Scan|Value|ReadFrom|WriteTo|Close|Flush)$`)

// removedParts gives what the loss of code in f, the old version, may break.
func (f *File) removedParts(is inventory, now []*File, changed []Part, project Project) (parts []Part) {
	scope, successor := f.scope(), &File{Path: f.Path, Language: f.Language}
	if i := slices.IndexFunc(now, func(other *File) bool { return other.Path == f.Path }); i >= 0 {
		successor = now[i]
	}
	lost := func(name string, users []*File) {
		// `list.sort` is something else than a `function sort` that never left its file.
		isKept := f.keepsToItself(name)
		refers := func(user *File) bool { return user.mentionsAlone(name) || !isKept && user.Mentions(name) }
		if i := slices.IndexFunc(users, refers); i >= 0 {
			parts = append(parts, Part{Path: users[i].Path, What: "it still refers to " + name + ", which is gone"})
		}
	}
	var gone []string
	for _, fn := range f.Functions {
		isRewritten := slices.ContainsFunc(changed, func(p Part) bool { return len(p.Functions) == 1 && p.Functions[0].Name == fn.Name })
		if fn.Outer != nil || fn.Name == "" || is.code[entry{scope, fn.spelling()}] || isRewritten {
			continue
		}
		// Without an override, or a method of an interface, other code runs in its place.
		ownerStays := fn.Owner != "" && (is.names[entry{scope, fn.Owner}] || f.Language == Go && len(project.Containing("type "+fn.Owner)) > 0)
		if runsUnnamed().MatchString(fn.Name) && (ownerStays || fn.Name == "init") ||
			ownerStays && f.Language != Go && slices.ContainsFunc(project.Containing(fn.Name), func(other *File) bool { return other.Mentions(fn.Name) }) {
			parts = append(parts, Part{Path: f.Path, What: "what ran " + fn.String() + ", which is gone"})
		} else {
			gone = append(gone, fn.Name)
		}
	}
	for _, s := range f.statements {
		switch names := slices.DeleteFunc(slices.Clone(s.names), func(name string) bool { return is.names[entry{scope, name}] }); {
		case len(s.tokens) == 0 || is.code[entry{scope, spelling(f.Language, s.tokens)}] || len(s.tokens) == 1 && s.tokens[0].is(";"):
		case len(s.names) == 0 && successor.Content != "":
			parts = append(parts, Part{Path: f.Path, What: outsideFunctions, File: successor})
		case s.imports && f.Language == Go:
		case s.imports:
			for _, name := range slices.DeleteFunc(names, func(name string) bool { return !successor.mentionsAlone(name) }) {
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
