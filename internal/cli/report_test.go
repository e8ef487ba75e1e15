package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"continuous-refactoring/internal/disk"
	"continuous-refactoring/internal/report"
	"continuous-refactoring/state"
)

func TestWriteReportsWritesBothForms(t *testing.T) {
	dir := t.TempDir()
	home, err := state.DefaultHome(func(string) string { return dir })
	if err != nil {
		t.Fatal(err)
	}
	w := &workplace{home: home, dir: dir}
	project, err := w.store()
	if err == nil {
		err = disk.CopyFile("../../testdata/formats/run-v1.jsonl", filepath.Join(report.RunsDir(project.Dir()), "sample.jsonl"))
	}
	if err == nil {
		err = new(invocation).writeReports(w, "sample", dir)
	}
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{"report.html": "<h1>1 commit landed", "report.md": "## 1 commit landed"} {
		if content, _ := os.ReadFile(filepath.Join(dir, name)); !strings.Contains(string(content), want) {
			t.Errorf("%s lacks %q", name, want)
		}
	}
}
