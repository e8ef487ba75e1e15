package testenv

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"
)

// Text is something that a test saw, with checks that chain.
type Text struct {
	T       testing.TB
	What, S string
}

func (x Text) fail(format string, args ...any) {
	x.T.Helper()
	shown := x.S
	if len(shown) > 8000 {
		shown = shown[:4000] + "\n[...]\n" + shown[len(shown)-4000:]
	}
	x.T.Fatalf("%s "+format+":\n%s", append(append([]any{x.What}, args...), shown)...)
}

// Is checks the whole text, apart from white space at its ends.
func (x Text) Is(want string) Text {
	x.T.Helper()
	if strings.TrimSpace(x.S) != strings.TrimSpace(want) {
		x.fail("should be\n%s\nbut is", want)
	}
	return x
}

// Has checks that each part is in the text.
func (x Text) Has(parts ...string) Text {
	x.T.Helper()
	for _, part := range parts {
		if !strings.Contains(x.S, part) {
			x.fail("lacks %q", part)
		}
	}
	return x
}

// Lacks checks that no part is in the text.
func (x Text) Lacks(parts ...string) Text {
	x.T.Helper()
	for _, part := range parts {
		if strings.Contains(x.S, part) {
			x.fail("should not have %q", part)
		}
	}
	return x
}

// Find gives the last group of the first match of expr, which must match.
func (x Text) Find(expr string) string {
	x.T.Helper()
	match := regexp.MustCompile(expr).FindStringSubmatch(x.S)
	if match == nil {
		x.fail("does not match %s", expr)
	}
	return match[len(match)-1]
}

// JSON decodes the text, which must be exactly one value.
func (x Text) JSON(into any) {
	x.T.Helper()
	if err := json.Unmarshal([]byte(x.S), into); err != nil {
		x.fail("is not the JSON expected (%v)", err)
	}
}
