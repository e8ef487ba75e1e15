package goal

import (
	"strings"

	"continuous-refactoring/internal/text"
)

var (
	doneHeading = text.Regexp(`(?i)^##\s+done\s+check[\s:#]*$`)
	codeSpan    = text.Regexp("`([^`]+)`")
	noCheck     = text.Regexp("(?i)^[-*`_(\\s]*(none|n/a)\\b")
	sentence    = text.Regexp(`^[A-Z][a-z]*[ ,.]`)
	// partial matches a line of a script that is no whole command.
	partial = text.Regexp(`(?m)[\\|&{(]$|^\s*(if|for|while|until|case)\b|<<`)
)

// DoneCheck gives the command under a phase document's `## Done Check`, or "". It is a code
// block, a code span or a bare line.
func DoneCheck(document string) string {
	var prose, code []string
	inside, fenced := false, false
	for line := range strings.Lines(text.Normalize(document)) {
		switch trimmed := strings.TrimSpace(line); {
		case strings.HasPrefix(trimmed, "```") || strings.HasPrefix(trimmed, "~~~"):
			fenced = !fenced
		case fenced && inside:
			code = append(code, strings.TrimRight(line, " \t\n"))
		case fenced || trimmed == "":
		case strings.HasPrefix(trimmed, "## ") || strings.HasPrefix(trimmed, "##\t"):
			inside = doneHeading().MatchString(trimmed)
		case inside:
			prose = append(prose, trimmed)
		}
	}
	if len(code) > 0 || len(prose) == 0 || noCheck().MatchString(prose[0]) {
		return allOf(code)
	}
	for _, line := range prose {
		if span := codeSpan().FindStringSubmatch(line); span != nil && (len(code) == 0 || strings.HasPrefix(strings.TrimLeft(line, "-* "), "`")) {
			code = append(code, span[1])
		}
	}
	if len(code) == 0 && !sentence().MatchString(prose[0]) {
		code = []string{strings.TrimPrefix(prose[0], "- ")}
	}
	return allOf(code)
}

// allOf has every line pass. A shell would go by the last, and `set -e` ignores `! command`.
func allOf(lines []string) string {
	if script := strings.TrimSpace(strings.Join(lines, "\n")); partial().MatchString(script) {
		return script
	}
	var commands []string
	for _, line := range lines {
		if line = strings.TrimPrefix(strings.TrimSpace(line), "$ "); line != "" && line[0] != '#' {
			commands = append(commands, line)
		}
	}
	for i, command := range commands {
		if len(commands) > 1 && (strings.ContainsAny(command, ";#") || strings.Contains(command, "||")) {
			commands[i] = "{ " + command + "\n}"
		}
	}
	if script := strings.Join(commands, " && "); !noCheck().MatchString(script) {
		return script
	}
	return ""
}
