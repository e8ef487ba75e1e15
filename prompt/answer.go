package prompt

import (
	"fmt"
	"slices"
	"strings"

	"continuous-refactoring/internal/text"
)

// Verdict is a one-line answer: a word out of those offered, and a reason.
type Verdict struct{ Word, Reason string }

// lastVerdict finds the last line "key: word — reason" whose word is allowed.
// Letter case and Markdown emphasis do not matter. With strict, nothing but a
// dash and a reason may follow the word.
func lastVerdict(answer, key string, strict bool, allowed ...string) (Verdict, error) {
	for _, line := range slices.Backward(strings.Split(text.Printable(answer), "\n")) {
		name, rest, _ := strings.Cut(line, ":")
		if !strings.EqualFold(strings.Trim(name, decoration), key) {
			continue
		}
		rest = strings.TrimLeft(rest, decoration)
		for _, word := range allowed {
			if len(rest) < len(word) || !strings.EqualFold(rest[:len(word)], word) {
				continue
			}
			after := strings.Trim(rest[len(word):], decoration)
			reason := strings.TrimLeft(after, "—–-")
			endsWord := len(rest) == len(word) || !isWordByte(rest[len(word)])
			if endsWord && (!strict || reason != after || after == "" || after == ".") {
				return Verdict{word, strings.TrimLeft(reason, " \t.,:;")}, nil
			}
		}
	}
	return Verdict{}, fmt.Errorf("the answer has no line `%s: %s`", key, strings.Join(allowed, "` or `"))
}

const decoration = " \t*`"

func isWordByte(b byte) bool {
	return b == '_' || b >= '0' && b <= '9' || b|0x20 >= 'a' && b|0x20 <= 'z'
}
