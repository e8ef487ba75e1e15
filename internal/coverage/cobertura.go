package coverage

import (
	"encoding/xml"
	"fmt"
	"path/filepath"
	"strings"

	"continuous-refactoring/internal/disk"
	"continuous-refactoring/internal/text"
)

type cobertura struct {
	root    tree
	sources map[string]bool // absolute directories
	files   hitsByName      // by absolute path, or relative to one of sources
}

// The lines listed under a class's methods are left out: they repeat the
// class's own, or count calls.
type coberturaXML struct {
	XMLName xml.Name `xml:"coverage"`
	Sources []string `xml:"sources>source"`
	Classes []struct {
		Filename string `xml:"filename,attr"`
		Lines    []struct {
			Number string `xml:"number,attr"`
			Hits   string `xml:"hits,attr"`
		} `xml:"lines>line"`
	} `xml:"packages>package>classes>class"`
}

func parseCobertura(source string, root tree) (format, error) {
	var document coberturaXML
	decoder, err := decodeXML(source, &document)
	if err != nil {
		return nil, badXML(err.Error())
	}
	// Reading only the first of several joined reports would lose the rest unseen.
	if strings.Contains(source[decoder.InputOffset():], "<coverage") {
		return nil, badXML("it holds more than one report")
	}
	report := cobertura{root: root, sources: map[string]bool{}, files: hitsByName{}}
	if len(document.Sources) == 0 {
		document.Sources = []string{"."}
	}
	for _, dir := range document.Sources {
		if dir = strings.TrimSpace(dir); !filepath.IsAbs(dir) {
			var names []string
			for _, class := range document.Classes {
				names = append(names, filepath.Join(dir, class.Filename))
			}
			dir = filepath.Join(root.baseOf(names), dir)
		}
		report.sources[root.locate(dir)] = true
	}
	for _, class := range document.Classes {
		if class.Filename == "" {
			continue
		}
		name := filepath.Clean(class.Filename)
		if filepath.IsAbs(name) {
			name = root.locate(name)
		}
		record := report.files.open(name)
		for _, line := range class.Lines {
			if !record.add(line.Number, line.Hits) {
				return nil, badXML(fmt.Sprintf("number=%q hits=%q in %s", line.Number, line.Hits, class.Filename))
			}
		}
	}
	if len(report.files) == 0 {
		return nil, errNoFile
	}
	return report, nil
}

func badXML(detail string) error {
	return fmt.Errorf("it is not valid Cobertura XML (%s); have the tests write one report in that format", text.Ellipsize(text.Line(detail), 160))
}

// lines pairs sources with names only for the file that is asked about, as
// pairing them all would take quadratic time.
func (c cobertura) lines(file string) (map[int]bool, bool) {
	file = c.root.locate(file)
	names := map[string]bool{file: true}
	for dir := range c.sources {
		if name, err := filepath.Rel(dir, file); err == nil && c.files[name] != nil {
			names[name] = true
		}
	}
	var ran hits
	for name := range names {
		if c.files[name] == nil || c.fitsAnother(name, file) {
			continue
		}
		if ran == nil {
			ran = hits{}
		}
		ran.merge(c.files[name])
	}
	return ran, ran != nil
}

// isAmbiguous reports whether the report has a name for file that fits another too.
func (c cobertura) isAmbiguous(file string) bool {
	file = c.root.locate(file)
	for dir := range c.sources {
		if name, err := filepath.Rel(dir, file); err == nil && c.files[name] != nil && c.fitsAnother(name, file) {
			return true
		}
	}
	return false
}

// fitsAnother reports whether name may mean something other than file. The
// format does not say which source a class belongs to.
func (c cobertura) fitsAnother(name, file string) bool {
	for dir := range c.sources {
		if other := disk.From(dir, name); other != file && disk.Exists(other) {
			return true
		}
	}
	return false
}
