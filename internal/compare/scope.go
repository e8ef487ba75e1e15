package compare

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"continuous-refactoring/internal/source"
	"continuous-refactoring/internal/text"
)

// Scope is the code around a change: what can reach it, by the names that functions use.
type Scope struct {
	change  source.Change
	project Project
	// files are the edited ones and their callers, in the new tree. support defines
	// types that they take.
	files, support []*source.File
	// doors are the paths of those among them that the package's users import.
	doors []string
	// distance is how many calls a name is away from the change.
	distance map[string]int
	// oneSided are the words that only the old code has, or only the new.
	oneSided map[string]bool
}

var languages = []source.Language{source.Go, source.Python, source.JavaScript}

func canCall(f *source.File) bool {
	return f != nil && slices.Contains(languages, f.Language) && !notCallable().MatchString(f.Path) && (f.Language != source.Go || f.Built())
}

// notCallable matches declarations of types, and scripts that do their work when loaded.
var notCallable = text.Regexp(`\.pyi$|[.-]d\.[cm]?ts$|(^|/)(setup|__main__|noxfile|conf)\.py$|\.config\.[cm]?[jt]s$`)

// NewScope gives nil if the change has no code that can be called.
func NewScope(change source.Change, project Project) *Scope {
	s := &Scope{change: change, project: project, distance: map[string]int{}, oneSided: map[string]bool{}}
	s.files = slices.DeleteFunc(slices.Clone(change.New), func(f *source.File) bool { return !canCall(f) })
	if len(s.files) == 0 && !slices.ContainsFunc(change.Old, canCall) {
		return nil
	}
	for _, part := range slices.DeleteFunc(slices.Clone(change.Parts), func(p source.Part) bool { return !canCall(p.File) }) {
		functions := part.Functions
		if len(functions) == 0 {
			functions = part.File.Functions
		}
		for _, fn := range functions {
			s.include(fn.File)
			s.distance[nameOf(fn)] = 0
		}
	}
	s.spread()
	s.addCallers()
	s.addDoors(project)
	s.spread()
	s.addSupport()
	s.findOneSidedWords()
	return s
}

// nameOf gives the name by which other code gets at a function.
func nameOf(fn *source.Function) string {
	if fn = fn.Named(); fn.Owner != "" && (fn.Name == "constructor" || strings.HasPrefix(fn.Name, "__") && strings.HasSuffix(fn.Name, "__")) {
		return fn.Owner
	}
	return fn.Name
}

func (s *Scope) has(f *source.File) bool {
	return slices.ContainsFunc(slices.Concat(s.files, s.support), func(other *source.File) bool { return other.Path == f.Path })
}

func (s *Scope) include(f *source.File) {
	const mostFiles = 40
	if canCall(f) && !s.has(f) && len(s.files) < mostFiles+len(s.change.New) {
		s.files = append(s.files, f)
	}
}

// spread follows uses of the names that reach the change through the files in hand.
func (s *Scope) spread() {
	const farthest = 6
	for d := range farthest {
		isNear := func(word string) bool {
			known, has := s.distance[word]
			return has && known <= d && word != ""
		}
		for _, f := range s.files {
			names := f.NamesFrom(isNear)
			for _, fn := range f.Functions {
				if slices.ContainsFunc(fn.Words(), isNear) {
					names = append(names, nameOf(fn))
				} else if fn.Outer != nil && fn.Outer.IsWrapper && isNear(nameOf(fn)) {
					names = append(names, nameOf(fn.Outer))
				}
			}
			for _, name := range names {
				if known, has := s.distance[name]; !has || known > d+1 {
					s.distance[name] = d + 1
				}
			}
		}
	}
}

// addCallers takes in the files that use what reaches the change, until that is public.
func (s *Scope) addCallers() {
	const rounds, mostNames, mostUsers = 3, 12, 8
	asked := map[string]bool{}
	for range rounds {
		for _, f := range slices.Clone(s.files) {
			for _, fn := range f.Functions {
				name := nameOf(fn)
				_, reaches := s.distance[name]
				if !reaches || asked[name] || len(name) < 2 || len(asked) >= mostNames || f.Language == source.Go && isExported(name) && !isInternal(f) || f.Language == source.Python && name[0] != '_' && !isInternal(f) {
					continue
				}
				asked[name] = true
				users := s.usersOf(name, f)
				for _, user := range users[:min(len(users), mostUsers)] {
					s.include(user)
				}
			}
		}
		s.spread()
	}
}

// usersOf gives the files that may mean what one defines by a name.
func (s *Scope) usersOf(name string, f *source.File) []*source.File {
	return slices.DeleteFunc(slices.Clone(s.project.Containing(name)), func(user *source.File) bool {
		isFar := path.Dir(user.Path) != path.Dir(f.Path)
		return user.Language != f.Language || isSample().MatchString(user.Path) || isPlainScript(user) || !user.Mentions(name) ||
			f.Language == source.Go && isFar && (!isExported(name) || !strings.Contains(user.Content, "/"+path.Base(path.Dir(f.Path))+`"`))
	})
}

// isPlainScript reports whether a file of JavaScript's gives callers nothing. It does its work as it loads, which may not end.
func isPlainScript(f *source.File) bool {
	return f.Language == source.JavaScript && !f.Mentions("export") && !f.Mentions("exports")
}

var isSample = text.Regexp(`(^|/)(examples?|bench\w*|docs?|dist|vendor|scripts)/|(^|/)(bench(mark)?s?|example)\.[cm]?[jt]s$`)

var privateName = text.Regexp(`\b(?:private|protected) +(?:(?:readonly|static|async|abstract|override|get|set) +)*(\w+)`)

// Renamed fields and types are left out of what is seen, and so are private ones.
func (s *Scope) findOneSidedWords() {
	var words [2]map[string]bool
	for side, files := range [][]*source.File{s.change.Old, s.change.New} {
		words[side] = map[string]bool{}
		for _, f := range files {
			for _, word := range f.Words() {
				words[side][word] = true
			}
		}
	}
	for side := range words {
		for word := range words[side] {
			s.oneSided[word] = !words[1-side][word]
		}
	}
}

// hidden are the attributes and types that a driver is not to show.
func (s *Scope) hidden() (words []string) {
	for word, is := range s.oneSided {
		if is {
			words = append(words, word)
		}
	}
	return append(words, s.declaredPrivate()...)
}

// declaredPrivate gives the members of TypeScript's that are so only to its compiler.
func (s *Scope) declaredPrivate() (words []string) {
	for _, f := range slices.Concat(s.files, s.support) {
		for _, m := range privateName().FindAllStringSubmatch(f.Content, -1) {
			if f.Language == source.JavaScript {
				words = append(words, m[1])
			}
		}
	}
	return words
}

// Recorded are the functions whose arguments are worth learning from the tests. Go has
// types instead.
func (s *Scope) Recorded() (functions []*source.Function) {
	if s == nil {
		return nil
	}
	for _, f := range slices.Concat(s.files, s.support) {
		owners := map[string]bool{}
		for _, fn := range f.Functions {
			if _, reaches := s.distance[nameOf(fn)]; reaches {
				owners[fn.Named().Owner] = true
			}
		}
		for _, fn := range f.Functions {
			// An object's other methods bring it into the states that matter.
			_, reaches := s.distance[nameOf(fn)]
			isSmall := len(f.Functions) < 60
			isMember := fn == fn.Named() && fn.Owner != "" && (owners[fn.Owner] || nameOf(fn) == fn.Owner) || isSmall && (fn.Outer == nil || f.Language == source.JavaScript && fn.Name != "")
			isBeside := fn.Outer != nil && fn.Outer.IsWrapper && fn.Name != "" && s.nearness(nameOf(fn.Outer)) > 0
			if f.Language != source.Go && (isMember || isBeside || reaches && (fn.Outer == nil || fn.Outer.Outer == nil || fn == fn.Named())) {
				functions = append(functions, fn)
			}
		}
	}
	return functions
}

// RecordedBefore is Recorded for the old tree.
func (s *Scope) RecordedBefore() (functions []*source.Function) {
	wanted := map[string]bool{}
	for _, fn := range s.Recorded() {
		if wanted[functionKey(fn)] = true; !slices.Contains(s.change.New, fn.File) {
			functions = append(functions, fn)
		}
	}
	for _, f := range s.change.Old {
		functions = append(functions, slices.DeleteFunc(slices.Clone(f.Functions), func(fn *source.Function) bool { return !wanted[functionKey(fn)] })...)
	}
	return functions
}

// functionKey is equal for a function in the old tree and the new.
func functionKey(fn *source.Function) string {
	if fn == nil {
		return ""
	}
	namesakes := 0
	for _, other := range fn.File.Functions[:fn.Index] {
		if other.Name == fn.Name && other.String() == fn.String() {
			namesakes++
		}
	}
	return fmt.Sprint(fn.File.Path, " ", fn, " ", namesakes)
}

// onSide gives the scope's files of a language as one tree has them.
func (s *Scope) onSide(side int, language source.Language) []*source.File {
	files := slices.Concat(s.files, s.support)
	if side == oldSide {
		files = append(slices.DeleteFunc(files, func(f *source.File) bool { return slices.Contains(s.change.New, f) }), s.change.Old...)
	}
	// With cyclic imports the order of loading is behaviour, so both sides have the same.
	slices.SortStableFunc(files, func(a, b *source.File) int {
		return cmp.Or(strings.Count(a.Path, "/")-strings.Count(b.Path, "/"), strings.Compare(a.Path, b.Path))
	})
	return slices.DeleteFunc(files, func(f *source.File) bool { return f.Language != language || !canCall(f) })
}

// weight is higher the nearer an entry is to the change, and 0 if it does not seem to reach it.
func (s *Scope) weight(e *entry) int {
	if e.function != nil {
		return max(s.nearness(e.shortName()), s.nearness(nameOf(e.function)))
	}
	return s.nearness(e.shortName())
}

func (s *Scope) nearness(name string) int {
	if d, reaches := s.distance[name]; reaches {
		return 40 / (d + 1)
	}
	return 0
}

// nearnessOfType gives nearness, but with each type as near as its methods are. A method's name may be that of many.
func (s *Scope) nearnessOfType() func(name string) int {
	owners := map[string]int{}
	for _, f := range s.files {
		for _, fn := range f.Functions {
			owners[fn.Owner] = max(owners[fn.Owner], s.nearness(fn.Name))
		}
	}
	return func(name string) int { return max(owners[name], s.nearness(name)) }
}

var calledName = text.Regexp(`\w+\(`)

// nearnessOfCalls adds up that of the names which some code calls.
func (s *Scope) nearnessOfCalls(code string) (sum int) {
	for _, call := range slices.Compact(slices.Sorted(slices.Values(calledName().FindAllString(code, 2000)))) {
		sum += s.nearness(strings.TrimSuffix(call, "("))
	}
	return sum
}

// isEdited reports whether an entry that only the old side has may have been in the change.
func (s *Scope) isEdited(e *entry) bool {
	return slices.ContainsFunc(s.change.Old, func(f *source.File) bool { return f.Mentions(e.shortName()) })
}

func isExported(name string) bool { return name != "" && name[0] >= 'A' && name[0] <= 'Z' }

var (
	internalPath = text.Regexp(`(^|/)(internal/|_[a-zA-Z])`)
	mainModule   = text.Regexp(`(^|/)(index|main|mod)\.\w+$`)
)

// isInternal reports whether only the project itself is meant to use a file.
func isInternal(f *source.File) bool {
	return internalPath().MatchString(f.Path) || f.Language == source.JavaScript && !mainModule().MatchString(f.Path)
}

func (e *entry) isOfMainModule() bool {
	return mainModule().MatchString(e.Name[:max(strings.LastIndex(e.Name, ":"), 0)])
}

// callersAreEdited reports whether an internal function may have changed its terms together
// with those who call it.
func (s *Scope) callersAreEdited(e *entry) bool {
	fn := e.function
	if fn == nil || !isInternal(fn.File) || e.isOfMainModule() {
		return false
	}
	name, isChanged := nameOf(fn), false
	for _, part := range s.change.Parts {
		isChanged = isChanged || slices.ContainsFunc(part.Functions, func(changed *source.Function) bool {
			return changed.File.Path == fn.File.Path && nameOf(changed) == name
		})
	}
	return isChanged && slices.ContainsFunc(s.change.Parts, func(p source.Part) bool {
		isElsewhere := p.Path != fn.File.Path && (fn.File.Language != source.Go || path.Dir(p.Path) != path.Dir(fn.File.Path))
		return isElsewhere && slices.ContainsFunc(p.Functions, func(caller *source.Function) bool { return slices.Contains(caller.Words(), name) })
	})
}
