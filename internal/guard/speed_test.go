package guard

import (
	"fmt"
	"strings"
	"testing"
)

// large gives code, and a megabyte of tests and helpers, all named with prefix.
func large(prefix string) (code, tests *string) {
	var c, t strings.Builder
	for i := range 3000 {
		fmt.Fprintf(&c, "func %s%d(n int) int {\n\treturn n + %[2]d\n}\n\n", prefix, i)
		fmt.Fprintf(&t, "func make%s%d() int {\n\treturn %[2]d\n}\n\nfunc Test%[1]s%[2]d(t *testing.T) {\n\tcheck%[1]s(t, Limit)\n", prefix, i)
		for j := range 3 {
			fmt.Fprintf(&t, "\tif got := %s%d(make%[1]s%[2]d()); got != %[3]d+%[1]sBase {\n\t\tt.Errorf(\"got %%v\", got)\n\t}\n", prefix, i, 3*i+j)
		}
		t.WriteString("}\n\n")
	}
	codeText, testText := c.String(), t.String()
	return &codeText, &testText
}

func BenchmarkRenameInAMegabyteOfTests(b *testing.B) {
	oldCode, oldTests := large("Old")
	newCode, newTests := large("New")
	base := map[string]*string{"p.go": oldCode, "p_test.go": oldTests}
	for name, change := range map[string]map[string]*string{
		"with code":   {"p.go": newCode, "p_test.go": newTests},
		"tests alone": {"p_test.go": newTests},
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				inMemory{base, change}.judge("go test", true)
			}
		})
	}
}
