package compare

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"continuous-refactoring/internal/source"
	"continuous-refactoring/internal/text"
)

// A rerun is one of the project's own tests with other constants in it. A test sets up what chance
// never would, such as a server's request or a caller's types. Its verdicts count for nothing: what
// it gets from the two sides is compared.

// rehearsal is the tests that a unit's drivers can rerun.
type rehearsal struct {
	tests []*test
	// inputs are by their keywords, and spots by their numbers.
	inputs map[string]*input
	spots  []spot
	// fileInput gives one for a file that a test has read, or nil.
	fileInput func(t *test, name string) *input
	// reaching are the reruns of the opening that got to the change.
	reaching []program
}

type test struct {
	Number int    `json:"number"`
	Dir    string `json:"dir"`

	entry  *entry
	path   string
	tables []*input
	// isPrivate says that no caller could have written it.
	isPrivate bool
	// noisy are the spots at which the old code does not agree with itself.
	noisy map[int]bool
	of    *rehearsal
}

// excerpt is some code of a test.
type excerpt struct {
	line int
	code string
}

// input is what a rerun may have otherwise than its test.
type input struct {
	excerpt
	role      role
	keyword   string
	own       value
	parameter *parameter
	// rows has the lines of a table's.
	rows []int
	// tries counts the reruns that changed it, and effect adds up how much that changed.
	tries, effect int
}

type role int

const (
	ofConstant role = iota
	// ofTable chooses one row, and ofStatement how often that is run.
	ofTable
	ofStatement
	ofFile
)

// spot is where a test gets a call's results, or has a variable.
type spot struct {
	excerpt
	isCall bool
}

// lastRun is how a rerun went, or the one that it was made from by changing some inputs.
type lastRun struct {
	// way sums up its hits in the changed code, and results all else that the calls did.
	way, results uint32
	took         time.Duration
	changed      []*input
}

func (r *rehearsal) add(t *test, name string) {
	t.Number, t.entry, t.noisy, t.of = len(r.tests), &entry{Op: rerunOp, Name: name}, map[int]bool{}, r
	r.tests = append(r.tests, t)
}

// addInput adds a statement, which its caller may then make another kind of input.
func (r *rehearsal) addInput(number int, at excerpt) *input {
	in := &input{excerpt: at, keyword: strconv.Itoa(number), role: ofStatement, own: countOf(1), parameter: &parameter{Optional: true, shape: &shape{Kind: intKind, closed: true}}}
	r.inputs[in.keyword] = in
	return in
}

func (t *test) rerun(args ...argument) program {
	return program{{Op: rerunOp, Test: t, Args: args, entry: t.entry}}
}

func (in *input) with(v value) argument { return argument{v, in.keyword, in.parameter} }

func countOf(n int) value { return value{Kind: intKind, Text: strconv.Itoa(n)} }

// rerun gives one as a person can make it, and what the sides gave where they part.
func (w writer) rerun(st step, old, now string) (code, oldSaw, newSaw string) {
	r := st.Test.of
	var edits []string
	slices.SortFunc(st.Args, func(a, b argument) int { return cmp.Compare(r.inputs[a.Keyword].line, r.inputs[b.Keyword].line) })
	for _, a := range st.Args {
		edits = append(edits, w.edit(r.inputs[a.Keyword], a.Value))
	}
	code = "<" + st.entry.Name + " in " + st.Test.path + either(edits == nil, "", ", with "+strings.Join(edits, ", and ")) + ">"
	parted, found := firstParting(old, now)
	if !found {
		return code, either(w.language == source.Go, "no panic", "no error"), now
	} else if at := parted[oldSide].spot; at != endOfTest {
		code += fmt.Sprintf("; %s <on line %d>", text.Ellipsize(text.Line(r.spots[at].code), 100), r.spots[at].line)
	}
	return code, parted[oldSide].saw, parted[newSide].saw
}

func (w writer) edit(in *input, v value) string {
	n, _ := strconv.Atoi(v.Text)
	switch in.role {
	case ofTable:
		return fmt.Sprint("only the row on line ", in.rows[n])
	case ofStatement:
		return fmt.Sprintf("line %d %s", in.line, either(n == 0, "left out", "run "+v.Text+" times"))
	case ofFile:
		return w.value(v) + " in " + in.code
	}
	return fmt.Sprintf("%s for %s on line %d", w.value(v), text.Ellipsize(text.Line(in.code), 40), in.line)
}
