package ledger

import "testing"

func TestAnAccountSaysWhatWasDoneOnce(t *testing.T) {
	for _, c := range [][3]string{
		{"tidy: Rename a to b", "It reads better.", "Rename a to b. It reads better."},
		{"tidy: Rename a to b", "Rename a to b, which reads better.", "Rename a to b, which reads better."},
		{"tidy: Rename a…", "Rename a to b", "Rename a to b"},
		{"tidy: specified paths", "It reads better.", "It reads better."},
		{"tidy: README.md", "It reads better.", "It reads better."},
	} {
		if got := (&Entry{Subject: c[0], Reason: c[1]}).Account(); got != c[2] {
			t.Errorf("%q and %q gave %q", c[0], c[1], got)
		}
	}
}
