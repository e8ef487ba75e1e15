package goal

import (
	"strings"
	"testing"
)

// Whatever a report says, findings are single lines, in tracked files only.
func FuzzSARIF(f *testing.F) {
	f.Add(`{"version":"2.1.0","runs":[{"originalUriBaseIds":{"A":{"uriBaseId":"A","uri":"x/"}},"artifacts":[{"location":{"index":0}}],"results":[` +
		`{"message":{"text":"a\n\u001b[2J{0}","arguments":["{0}"]},"locations":[{"physicalLocation":{"artifactLocation":{"uri":"file:///C:/w/a.go"}}}]},` +
		`{"locations":[{"physicalLocation":{"artifactLocation":{"index":0,"uriBaseId":"A"}}}]}]}]}`)
	f.Fuzz(func(t *testing.T, source string) {
		found, _ := ParseSARIF(strings.NewReader(source), "/repo", func(file string) bool { return file == "a.go" })
		for file, findings := range found.ByFile {
			if file != "a.go" || strings.ContainsAny(strings.Join(findings, ""), "\n\x1b") {
				t.Errorf("%q: %q", file, findings)
			}
		}
	})
}
