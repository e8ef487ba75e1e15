package agent

const (
	// stringEnds is how much is kept at each end of a very long JSON string.
	stringEnds = 512 << 10
	// lineLimit bounds what is left of a line after that.
	lineLimit = 8 << 20
)

// jsonLines splits a stream into lines in bounded memory. It cuts the middle
// out of very long strings, so that an event of any size still parses and an
// answer keeps its last lines.
type jsonLines struct {
	handle func(line []byte)

	line     []byte
	overlong bool
	inString bool
	// escape counts the bytes left of an escape; -1 is just after a backslash.
	escape int
	// start is where the open string began. Cuts fall between escapes: head ends
	// the part kept first, and middle begins the part kept after the next cut.
	start, head, middle int
}

func (j *jsonLines) Write(p []byte) (int, error) {
	for _, b := range p {
		switch {
		case b == '\n':
			j.flush()
		case len(j.line) >= lineLimit:
			j.overlong = true
		default:
			j.line = append(j.line, b)
			j.follow(b)
		}
	}
	return len(p), nil
}

func (j *jsonLines) follow(b byte) {
	switch {
	case j.escape < 0 && b == 'u':
		j.escape = 4
	case j.escape < 0:
		j.escape = 0
	case j.escape > 0:
		j.escape--
	case b == '"':
		j.inString, j.start, j.head, j.middle = !j.inString, len(j.line), 0, 0
	case b == '\\' && j.inString:
		j.escape = -1
	}
	if !j.inString || j.escape != 0 {
		return
	}
	switch length := len(j.line) - j.start; {
	case length >= 3*stringEnds:
		j.line, j.middle = append(j.line[:j.head], j.line[j.middle:]...), 0
	case length >= 2*stringEnds && j.middle == 0:
		j.middle = len(j.line)
	case length >= stringEnds && j.head == 0:
		j.head = len(j.line)
	}
}

// flush handles the line so far, which at the end may lack its newline.
func (j *jsonLines) flush() {
	if len(j.line) > 0 && !j.overlong {
		j.handle(j.line)
	}
	*j = jsonLines{handle: j.handle, line: j.line[:0]}
}
