package coverage

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
)

// jacoco names a file by its package and its base name, so by the end of its path.
type jacoco struct {
	files hitsByName
	// inTree and inReport have the paths of each base name.
	inTree, inReport map[string][]string
}

type jacocoGroup struct {
	Groups   []jacocoGroup `xml:"group"`
	Packages []struct {
		Name  string `xml:"name,attr"`
		Files []struct {
			Name  string `xml:"name,attr"`
			Lines []struct {
				Number  string `xml:"nr,attr"`
				Covered string `xml:"ci,attr"`
			} `xml:"line"`
		} `xml:"sourcefile"`
	} `xml:"package"`
}

func decodeXML(source string, into any) (*xml.Decoder, error) {
	decoder := xml.NewDecoder(strings.NewReader(source))
	// The text is known to be UTF-8, whatever it declares.
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	return decoder, decoder.Decode(into)
}

func parseJaCoCo(source string, root tree) (format, error) {
	var document jacocoGroup
	report := jacoco{hitsByName{}, map[string][]string{}, map[string][]string{}}
	if _, err := decodeXML(source, &document); err != nil {
		return nil, fmt.Errorf("it is not valid JaCoCo XML (%w); have the tests write the report again", err)
	}
	if report.add(document); len(report.files) == 0 {
		return nil, errNoFile
	}
	for name := range report.files {
		report.inReport[path.Base(name)] = append(report.inReport[path.Base(name)], name)
	}
	fs.WalkDir(os.DirFS(root.resolved), ".", func(file string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil
		} else if entry.IsDir() && slices.Contains([]string{".git", "node_modules", "target", "build"}, entry.Name()) && !strings.Contains(file, "src/") {
			return fs.SkipDir
		} else if report.inReport[entry.Name()] != nil {
			report.inTree[entry.Name()] = append(report.inTree[entry.Name()], file)
		}
		return nil
	})
	return report, nil
}

func (j jacoco) add(group jacocoGroup) {
	for _, inner := range group.Groups {
		j.add(inner)
	}
	for _, p := range group.Packages {
		for _, file := range p.Files {
			record := j.files.open(path.Join(p.Name, file.Name))
			for _, line := range file.Lines {
				record.add(line.Number, cmp.Or(line.Covered, "0"))
			}
		}
	}
}

func (j jacoco) lines(file string) (map[int]bool, bool) {
	name := j.nameOf(file)
	if name == "" || j.isAmbiguous(file) {
		return nil, false
	}
	return maps.Clone(j.files[name]), true
}

// nameOf gives the report's name for a file, or "".
func (j jacoco) nameOf(file string) string {
	for name, more := file, true; more; _, name, more = strings.Cut(name, "/") {
		if _, known := j.files[name]; known {
			return name
		}
	}
	// Kotlin's files need not lie in their package's directory.
	if base := path.Base(file); path.Ext(file) == ".kt" && len(j.inReport[base]) == 1 && slices.Equal(j.inTree[base], []string{file}) {
		return j.inReport[base][0]
	}
	return ""
}

// isAmbiguous reports whether another module has a file of the same package and name.
func (j jacoco) isAmbiguous(file string) bool {
	name := j.nameOf(file)
	return name != "" && slices.ContainsFunc(j.inTree[path.Base(file)], func(other string) bool { return other != file && j.nameOf(other) == name })
}
