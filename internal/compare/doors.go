package compare

import (
	"path"
	"slices"
	"strings"

	"continuous-refactoring/internal/source"
	"continuous-refactoring/internal/text"
)

// Project is the tree after a change.
type Project interface {
	source.Project
	// At gives nil if there is no such code.
	At(path string) *source.File
}

var doorNames = map[source.Language][]string{source.Python: {"__init__.py"}, source.JavaScript: {"index.js", "index.ts", "index.mjs"}}

// addDoors takes in the file that a package's users import. What it offers often gets to the change
// through objects and tables, which no name shows.
func (s *Scope) addDoors(project Project) {
	const mostChanged, mostBehind = 4, 4
	for _, f := range slices.Clone(s.files[:min(len(s.files), mostChanged)]) {
		door := doorOf(f, project)
		if door == nil || slices.Contains(s.doors, door.Path) || door.Path == f.Path {
			continue
		}
		s.doors = append(s.doors, door.Path)
		if s.include(door); len(door.Functions) > 0 {
			continue
		}
		behind := slices.DeleteFunc(importsOf(door, project), func(other *source.File) bool { return !s.isUsedBy(other) })
		for _, other := range behind[:min(len(behind), mostBehind)] {
			s.include(other)
			s.doors = append(s.doors, other.Path)
		}
	}
}

// isDoor reports whether an entry is a function that the package itself offers.
func (s *Scope) isDoor(e *entry) bool {
	return e.function != nil && e.Owner == "" && slices.Contains(s.doors, e.function.File.Path)
}

// doorOf gives the outermost in a row of directories that have one, or nil.
func doorOf(f *source.File, project Project) (door *source.File) {
	for dir, misses := path.Dir(f.Path), 0; misses < 2; dir = path.Dir(dir) {
		misses++
		for _, name := range doorNames[f.Language] {
			if found := project.At(path.Join(dir, name)); found != nil {
				door, misses = found, 0
			}
		}
		if dir == "." {
			break
		}
	}
	return door
}

var imported = text.Regexp(`(?m)^from ([\w.]+) import|(?:from |require\()['"](\./[^'"]+)`)

// importsOf gives the files beside a door that it takes names from.
func importsOf(door *source.File, project Project) (files []*source.File) {
	const most = 30
	for _, m := range imported().FindAllStringSubmatch(door.Content, most) {
		name := strings.TrimSuffix(m[2], path.Ext(m[2])) + m[1][strings.LastIndex(m[1], ".")+1:]
		if f := project.At(path.Join(path.Dir(door.Path), name+path.Ext(door.Path))); f != nil {
			files = append(files, f)
		}
	}
	return files
}

// isUsedBy reports whether a file names the module of any in the scope.
func (s *Scope) isUsedBy(user *source.File) bool {
	return slices.ContainsFunc(s.files, func(f *source.File) bool {
		name := strings.TrimSuffix(path.Base(f.Path), path.Ext(f.Path))
		return !slices.Contains(doorNames[f.Language], path.Base(f.Path)) && strings.Contains(user.Content, name)
	})
}
