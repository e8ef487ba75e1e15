package coverage

import (
	"maps"
	"os"
	"path/filepath"
	"testing"
)

func TestJaCoCoCreditsAFileOnlyWithItsOwnLines(t *testing.T) {
	root := t.TempDir()
	for file, content := range map[string]string{
		"a/src/p/Twin.java": "", "b/src/p/Twin.java": "", "a/src/Flat.kt": "", "a/src/p/One.java": "", "a/target/p/One.java": "",
		"jacoco.xml": `<report name="r"><package name="p"><sourcefile name="Twin.java"><line nr="1" ci="2"/></sourcefile>
			<sourcefile name="Flat.kt"><line nr="1" ci="2"/></sourcefile><sourcefile name="One.java"><line nr="3" mi="2"/></sourcefile></package></report>`,
	} {
		os.MkdirAll(filepath.Dir(filepath.Join(root, file)), 0o755)
		os.WriteFile(filepath.Join(root, file), []byte(content), 0o644)
	}
	report, err := Read(filepath.Join(root, "jacoco.xml"), root)
	if err != nil {
		t.Fatal(err)
	}
	for file, want := range map[string]map[int]bool{"b/src/p/Twin.java": nil, "a/src/Flat.kt": {1: true}, "a/src/p/One.java": {3: false}} {
		if got, known := report.Lines(file); !maps.Equal(got, want) || known != (want != nil) || report.IsAmbiguous(file) == known {
			t.Error(file, got, known)
		}
	}
}
