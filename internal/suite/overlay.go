package suite

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"continuous-refactoring/internal/source"
)

// writeOverlay gives `go test` copies of the watched files that tell when a function
// is entered. Coverage flags would rebuild and rerun every package.
func (o *Observation) writeOverlay() error {
	overlay := struct{ Replace map[string]string }{map[string]string{}}
	for i, w := range o.plan.Files {
		if w.file.Language != source.Go {
			continue
		}
		probed := o.dir.Join(fmt.Sprintf("probed-%d.go", i))
		overlay.Replace[filepath.Join(o.plan.Root, w.Path)] = probed
		if err := os.WriteFile(probed, []byte(o.withProbes(w, fmt.Sprintf("_probe%d", i))), 0o600); err != nil {
			return err
		}
	}
	if o.plan.Probes == 0 {
		return nil
	}
	o.plan.Overlay = o.dir.Join("overlay.json")
	encoded, _ := json.Marshal(overlay)
	return os.WriteFile(o.plan.Overlay, encoded, 0o600)
}

const goProbe = `

var _ = %[1]s(0, %[2]q)
var %[1]sSeen [%[3]d]uint32

func %[1]s(i int, record string) bool {
	if %[1]sAtomic.LoadUint32(&%[1]sSeen[i]) == 0 && %[1]sAtomic.CompareAndSwapUint32(&%[1]sSeen[i], 0, 1) {
		if f, err := %[1]sOS.OpenFile(%[4]q, %[1]sOS.O_WRONLY|%[1]sOS.O_APPEND, 0); err == nil {
			f.WriteString(record)
			f.Close()
		}
	}
	return true
}
`

// withProbes moves no line, so that tests of line numbers still pass.
func (o *Observation) withProbes(w watchedFile, probe string) string {
	ran := func(function int) string {
		o.plan.Probes++
		line, _ := json.Marshal(record{Ran: &Place{w.Path, function}})
		return string(line) + "\n"
	}
	content, done := w.file.Content, w.file.AfterPackageClause()
	var out strings.Builder
	fmt.Fprintf(&out, `%s; import (%[2]sOS "os"; %[2]sAtomic "sync/atomic")`, content[:done], probe)
	for i, fn := range w.file.Functions {
		if w.Functions[i].Wanted && fn.Body >= done {
			fmt.Fprintf(&out, "%s%s(%d, %q);", content[done:fn.Body], probe, i+1, ran(i))
			done = fn.Body
		}
	}
	fmt.Fprintf(&out, "%s", content[done:])
	fmt.Fprintf(&out, goProbe, probe, ran(WholeFile), len(w.Functions)+1, o.plan.Records)
	return out.String()
}
