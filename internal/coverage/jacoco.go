package coverage

import (
	"encoding/xml"
	"fmt"
	"io"
	"maps"
	"path"
	"strings"
)

// jacoco names a file by its package and its base name, so by the end of its path.
type jacoco struct{ files hitsByName }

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

func parseJaCoCo(source string) (format, error) {
	var document jacocoGroup
	report := jacoco{hitsByName{}}
	if _, err := decodeXML(source, &document); err != nil {
		return nil, fmt.Errorf("it is not valid JaCoCo XML (%w); have the tests write the report again", err)
	}
	if report.add(document); len(report.files) == 0 {
		return nil, errNoFile
	}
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
				record.add(line.Number, line.Covered)
			}
		}
	}
}

func (j jacoco) lines(file string) (map[int]bool, bool) {
	for more := true; more; _, file, more = strings.Cut(file, "/") {
		if ran, known := j.files[file]; known {
			return maps.Clone(ran), true
		}
	}
	return nil, false
}
