package validation

import (
	"fmt"
	"slices"
	"strings"
)

// Steps splits a command at its outermost &&. It gives nil if that is not all that
// decides whether a later part runs.
func Steps(command string) (steps []string) {
	var quote byte
	start, depth, bare := 0, 0, ""
	for i := 0; i < len(command); i++ {
		switch c := command[i]; {
		case c == '\\' && quote != '\'':
			i++
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '\'' || c == '"' || c == '`':
			quote = c
		case c == '(' || c == '{':
			depth++
		case c == ')' || c == '}':
			depth--
		case depth == 0 && strings.HasPrefix(command[i:], "&&"):
			steps, start = append(steps, command[start:i]), i+2
			i++
		case depth == 0:
			bare += string(c)
		}
	}
	if strings.ContainsAny(strings.TrimSpace(bare), ";\n#") || strings.Contains(bare, "||") || strings.Contains(bare, "[[") {
		return nil
	}
	return append(steps, command[start:])
}

// Forgiving joins steps again, so that the one at index may exit with code.
func Forgiving(steps []string, index, code int) string {
	steps = slices.Clone(steps)
	steps[index] = fmt.Sprintf("{ (%s\n) || [ $? = %d ]; }", " "+steps[index], code)
	return strings.Join(steps, "&&")
}
