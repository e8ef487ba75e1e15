package gate

import (
	"cmp"
	"path/filepath"

	"continuous-refactoring/internal/git"
	"continuous-refactoring/internal/guard"
)

// readLimit is the size above which a file is compared but not read.
const readLimit = 2 << 20

// projectView reads a project before and after a change.
type projectView struct {
	trees         Trees
	before, after string
	// err keeps the first failure to read, since a verdict without it is void.
	err error
}

func (p *projectView) read(name string) (string, bool) {
	blobs, err := p.trees.Blobs([]string{name}, readLimit)
	content, ok := blobs[name]
	p.err = cmp.Or(p.err, err)
	return content, ok
}

func (p *projectView) Before(path string) (string, bool) {
	if !filepath.IsLocal(path) { // git would die of it.
		return "", false
	}
	return p.read(p.before + ":" + path)
}

// has reports whether there was a file or a directory at path.
func (p *projectView) has(path string) bool {
	_, there := p.Before(path)
	return there
}

func (p *projectView) Search(word string) (files []guard.File) {
	const mostRead = 200
	paths, err := p.trees.Search(p.after, word)
	p.err = cmp.Or(p.err, err)
	for _, path := range paths[:min(len(paths), mostRead)] {
		content, _ := p.read(p.after + ":" + path)
		files = append(files, guard.File{Path: path, New: &content})
	}
	return files
}

// side gives nil for an absent file, and its id for one that is not read.
func (p *projectView) side(entry git.Entry) *string {
	if entry == (git.Entry{}) {
		return nil
	}
	content, ok := p.read(entry.ID)
	if !ok {
		content = entry.ID
	}
	return &content
}
