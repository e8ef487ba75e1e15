package suite

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"continuous-refactoring/internal/disk"
	"continuous-refactoring/internal/text"
)

const reportLimit = 256 << 20

// AddReports adds the tests of JUnit XML files, apart from those that a probe told of.
func (l *List) AddReports(paths []string) error {
	probed := map[string]bool{}
	for _, t := range l.All() {
		probed[t.Name] = true
	}
	for _, path := range paths {
		content, err := disk.ReadText(path, reportLimit)
		if err == nil {
			err = l.addJUnit(content, probed)
		}
		if err != nil {
			return fmt.Errorf("cannot read the test report %s: %w; --test-report must match JUnit XML files only", path, err)
		}
	}
	return nil
}

type junitCase struct {
	Name    string      `xml:"name,attr"`
	Class   string      `xml:"classname,attr"`
	Status  string      `xml:"status,attr"`
	Failure *junitFault `xml:"failure"`
	Error   *junitFault `xml:"error"`
	Skipped *struct{}   `xml:"skipped"`
}

type junitFault struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr"`
}

// Reporters enter a build error or a crash as a test, in such words.
var notATest = text.Regexp(`(?i)\[(build|setup) failed\]|^(collection failure|build error|runtime error|test abort|initializationError)$|suite failed to run|crashed while running`)

func (c junitCase) crashed() bool {
	fault := cmp.Or(c.Error, c.Failure)
	return fault != nil && slices.ContainsFunc([]string{c.Name, fault.Message, fault.Type}, notATest().MatchString)
}

func (l *List) addJUnit(content string, probed map[string]bool) error {
	decoder := xml.NewDecoder(strings.NewReader(strings.TrimSpace(content)))
	decoder.CharsetReader = func(_ string, text io.Reader) (io.Reader, error) { return text, nil } // It is decoded already.
	suite, isJUnit := "", false
	for {
		token, err := decoder.Token()
		if err == io.EOF && !isJUnit {
			return errors.New("it has no <testsuite>")
		} else if err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
		start, _ := token.(xml.StartElement)
		if start.Name.Local == "testcase" {
			var c junitCase
			if err := decoder.DecodeElement(&c, &start); err != nil {
				return err
			}
			if t := c.test(suite); !probed[t.Name] {
				l.add(t, c.status())
				l.Crashed = l.Crashed || c.crashed()
			}
		} else if strings.HasPrefix(start.Name.Local, "testsuite") {
			isJUnit = true
			for _, attribute := range start.Attr {
				if attribute.Name.Local == "name" {
					suite = attribute.Value
				}
			}
		}
	}
}

// test takes apart names such as adds(int)[1] and math::tests::adds.
func (c junitCase) test(suite string) Test {
	t := Test{Suite: strings.TrimSpace(cmp.Or(c.Class, suite)), Name: strings.TrimSpace(c.Name)}
	if i := strings.IndexAny(t.Name, "([/"); i > 0 && !strings.Contains(t.Name[:i], " ") {
		t.Name, t.Case = t.Name[:i], strings.TrimPrefix(strings.TrimPrefix(t.Name[i:], "()"), "/")
	}
	if i := strings.LastIndex(t.Name, "::"); i > 0 && !strings.Contains(t.Name, " ") {
		t.Suite, t.Name = t.Suite+" "+t.Name[:i], t.Name[i+2:]
	}
	return t
}

func (c junitCase) status() string {
	switch status := strings.ToLower(c.Status); {
	case c.Failure != nil || c.Error != nil:
		return "failed"
	case c.Skipped != nil || status == "notrun" || status == "disabled" || status == "skipped":
		return "skipped"
	}
	return "passed"
}
