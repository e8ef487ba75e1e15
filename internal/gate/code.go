package gate

import (
	"context"
	"slices"

	"continuous-refactoring/internal/compare"
	"continuous-refactoring/internal/git"
	"continuous-refactoring/internal/source"
)

// codeCheck finds the code that a change alters, for later checks to ask about.
var codeCheck = check{of: anyCode, examine: examineCode, conclude: func(Candidate, *Facts, *Verdict) {}}

func examineCode(_ context.Context, c Candidate, l Lab, f *Facts) error {
	f.code = &source.Change{}
	if f.diff.isMaterial == nil || c.Kind == Audit && !c.Policy.Compares() {
		return nil
	}
	project := &projectView{trees: l, before: c.Base, after: c.Tree}
	var code, material []source.Edit
	cosmetic := true
	for _, edit := range slices.DeleteFunc(slices.Clone(c.Edits), func(e git.Edit) bool { return c.ownDocument(e.Path) }) {
		e := source.Edit{Path: edit.Path, Old: project.side(edit.Old), New: project.side(edit.New)}
		if f.diff.isMaterial(edit.Path) {
			material, cosmetic = append(material, e), cosmetic && !source.IsDocument(e.Path)
		} else {
			code = append(code, e)
		}
		cosmetic = cosmetic && (e.Old == nil || e.New == nil || edit.Old.Mode == edit.New.Mode)
	}
	search := &codeSearch{project: project, isMaterial: f.diff.isMaterial, found: map[string][]*source.File{}, files: map[string]*source.File{}}
	*f.code = source.Compare(code, search)
	f.code.Cosmetic = f.code.Cosmetic && cosmetic && source.OnlyCosmetic(material)
	if c.Policy.Compares() {
		f.scope = compare.NewScope(*f.code, search)
	}
	return project.err
}

// codeSearch finds the project's code by a word in it, and reads each file once.
type codeSearch struct {
	project    *projectView
	isMaterial func(string) bool
	found      map[string][]*source.File
	files      map[string]*source.File
}

func (s *codeSearch) Containing(word string) []*source.File {
	const mostSearches = 100
	if found, known := s.found[word]; known || len(s.found) >= mostSearches {
		return found
	}
	s.found[word] = nil
	for _, f := range s.project.Search(word) {
		if s.isMaterial(f.Path) || source.LanguageOf(f.Path) == "" {
			continue
		}
		if s.files[f.Path] == nil {
			s.files[f.Path] = source.Read(f.Path, *f.New)
		}
		s.found[word] = append(s.found[word], s.files[f.Path])
	}
	return s.found[word]
}

func (s *codeSearch) At(path string) *source.File {
	if _, known := s.files[path]; !known {
		s.files[path] = nil
		if content, has := s.project.read(s.project.after + ":" + path); has && !s.isMaterial(path) {
			s.files[path] = source.Read(path, content)
		}
	}
	return s.files[path]
}
