package guard

import "strings"

// shellCommands splits shell text into commands, and each into its words without
// their quotes. It expands nothing.
func shellCommands(script string) (commands [][]string) {
	var words []string
	var word strings.Builder
	endWord := func() {
		if word.Len() > 0 {
			words = append(words, word.String())
			word.Reset()
		}
	}
	script += "\n"
	for i := 0; i < len(script); i++ {
		switch b := script[i]; {
		case b == '\\' && i+2 < len(script):
			if i++; script[i] != '\n' {
				word.WriteByte(script[i])
			}
		case b == '#' && word.Len() == 0:
			i += strings.IndexByte(script[i:], '\n') - 1
		case b == '"' || b == '\'':
			// A quote that its line does not close may be prose in a here-document.
			line, _, _ := strings.Cut(script[i+1:], "\n")
			if quoted, _, closed := strings.Cut(line, string(b)); closed {
				word.WriteString(quoted)
				i += len(quoted) + 1
			}
		case b == ' ' || b == '\t' || b == '\r':
			endWord()
		case strings.IndexByte(";&|\n()`", b) >= 0:
			if endWord(); len(words) > 0 {
				commands, words = append(commands, words), nil
			}
		default:
			word.WriteByte(b)
		}
	}
	return commands
}
