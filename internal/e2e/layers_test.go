package e2e

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"continuous-refactoring/internal/testenv"
)

// layers lists the packages from the top. Each imports only later ones.
var layers = strings.Fields(`. internal/cli internal/report/digest internal/report loop internal/standing internal/settle
	internal/audit internal/attempt internal/queue planning internal/gate internal/lab internal/compare internal/compare/gotests internal/call internal/step internal/reject internal/isolate internal/validation internal/target
	internal/ledger internal/message internal/evidence internal/coverage internal/guard internal/goal internal/suite internal/source internal/secret internal/policy migration state prompt agent internal/git internal/event
	internal/pystart internal/proc internal/confine internal/scratch internal/disk internal/glob internal/text internal/manual`)

func TestPackagesImportOnlyLowerLayers(t *testing.T) {
	t.Parallel()
	list := exec.Command("go", "list", "-deps", "-f", `{{if not .Standard}}{{.ImportPath}} {{join .Imports " "}}{{end}}`, ".")
	list.Dir = testenv.Root()
	out, err := list.Output()
	if err != nil {
		t.Fatal(err)
	}
	depth := func(path string) int {
		if path == "continuous-refactoring" {
			return 0
		}
		return slices.Index(layers, strings.TrimPrefix(path, "continuous-refactoring/"))
	}
	for line := range strings.Lines(string(out)) {
		paths := strings.Fields(line)
		if depth(paths[0]) < 0 {
			t.Errorf("%s has no layer", paths[0])
		}
		for _, imported := range paths[1:] {
			if strings.HasPrefix(imported, "continuous-refactoring/") && depth(imported) <= depth(paths[0]) {
				t.Errorf("%s imports %s, which is not below it", paths[0], imported)
			}
		}
	}
}
