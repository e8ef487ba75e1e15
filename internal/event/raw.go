package event

import (
	"bytes"
	"strconv"
)

// Raw is a stored event, for reading a few plain fields quickly. A quote inside a string is
// escaped, so no text can pass for a key.
type Raw []byte

// Whole reports whether it was written to its end.
func (r Raw) Whole() bool { return len(r) > 1 && r[0] == '{' && r[len(r)-1] == '}' }

func (r Raw) after(key string) []byte {
	// The search is quickest if it begins with a byte that is rare.
	for rest := []byte(r); ; {
		before, after, found := bytes.Cut(rest, []byte(key+`":`))
		if !found || bytes.HasSuffix(before, []byte(`"`)) && !bytes.HasSuffix(before, []byte(`\"`)) {
			return bytes.TrimLeft(after, " ")
		}
		rest = after
	}
}

// Word gives a number, a literal or a string with no escapes as it is written, or "".
func (r Raw) Word(key string) string {
	value := bytes.TrimPrefix(r.after(key), []byte(`"`))
	return string(value[:max(bytes.IndexAny(value, `",}`), 0)])
}

// Number gives an integer, or 0.
func (r Raw) Number(key string) int {
	n, _ := strconv.Atoi(r.Word(key))
	return n
}

// Object gives the event from an object's start on, or nil.
func (r Raw) Object(key string) Raw {
	if value := r.after(key); bytes.HasPrefix(value, []byte("{")) {
		return value
	}
	return nil
}
