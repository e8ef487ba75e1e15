package compare

import (
	"slices"
	"strings"

	"continuous-refactoring/internal/text"
)

// This file takes out of an account what differs between two runs of the same code.

// An address that Go prints after its type may have been cut short, as by a writer that fails.
var accident = text.Regexp(`\)\(0x[0-9a-f]+|0x[0-9a-f]{6,}|0x[0-9A-F]{12}|(\.(?:go|py|[cm]?[jt]sx?))(?::\d+(?::\d+)?|\\?", ?\\?"?line\\?"?[ :]+\d+)`)

var address, padding = text.Regexp(`0x[0-9a-f]{8,}`), text.Regexp(` {2,}`)

// localName matches the functions around one, as Python names them.
var localName = text.Regexp(`[\w.]+\.<locals>\.`)

var namedFile = text.Regexp(`<dir>/[\w./-]+|\b(open|mkdir) \S+: `)

// sideDirs name the sides' directories. They can still be found when code has cut a path up, or changed its case.
var sideDirs = [2]string{"70418290", "70418291"}

// signsOfAccident spare most replies that pattern, which would take half of the search's time.
var signsOfAccident = []string{"0x", ".go:", `.go\"`, ".py", "js:", ".ts:", "mts:", "cts:", "sx:"}

// withoutAccidents takes out paths, addresses and line numbers, which are no behaviour.
func (d *driver) withoutAccidents(s string) string {
	if strings.Contains(s, d.scratch) {
		s = strings.NewReplacer(d.work.path, "<dir>", d.setup.Root, "<repo>", d.args[0], "<program>").Replace(s)
	}
	s = strings.ReplaceAll(s, sideDirs[newSide], sideDirs[oldSide])
	if strings.Contains(s, "<dir>") || strings.Contains(s, "PathError") {
		s = namedFile().ReplaceAllStringFunc(s, func(path string) string { return randomPart().ReplaceAllString(path, "…") })
	}
	// A column is as wide as the address in it, which has more digits in one process than in another.
	if strings.Contains(s, "0x") && address().MatchString(s) {
		s = padding().ReplaceAllString(s, " ")
	}
	if strings.Contains(s, "<locals>") {
		s = localName().ReplaceAllString(s, "")
	}
	if slices.ContainsFunc(signsOfAccident, func(sign string) bool { return strings.Contains(s, sign) }) {
		s = accident().ReplaceAllString(s, "$1…")
	}
	return s
}
