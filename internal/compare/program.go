package compare

import "slices"

// operation is what a step does.
type operation string

const (
	callOp operation = "call"
	newOp  operation = "new"
	getOp  operation = "get"
	setOp  operation = "set"
	// itemOp takes an object out of a list. Its name is the index.
	itemOp operation = "item"
	// copyOp hands an object to the function of Python's copy that it names.
	copyOp operation = "copy"
	// typeOp is no step. Its entry only shows that the name is there.
	typeOp operation = "type"
	// letOp gives a value a name, and alterOp changes a container that has one.
	letOp   operation = "let"
	alterOp operation = "alter"
	// scrambleOp changes all the containers inside it too.
	scrambleOp operation = "scramble"
	// appendOp adds to a slice of Go's, and drops the result.
	appendOp operation = "append"
	// sendOp sends to a channel of Go's.
	sendOp operation = "send"
	// resumeOp takes the rest of an iterator that a step paused.
	resumeOp operation = "resume"
	// leaveOp ends a `with` block of Python's.
	leaveOp operation = "leave"
	// waitOp lets time pass, in the unit of the language's own sleep.
	waitOp operation = "wait"
	// rerunOp runs one of the project's tests, and is all of its program.
	rerunOp operation = "rerun"
	// writeOp gives the sample files their content. The engine does that before the program starts.
	writeOp operation = "write"
)

// step is one statement of a program.
type step struct {
	Op   operation `json:"op"`
	Name string    `json:"name,omitempty"`
	// On is the receiver, or nil.
	On   *value     `json:"on,omitempty"`
	Args []argument `json:"args,omitempty"`
	// Pauses takes only the first item of an iterator. Derived uses a subclass that adds nothing.
	Pauses  bool `json:"pauses,omitempty"`
	Derived bool `json:"derived,omitempty"`
	// Defers takes nothing at all from an iterator or a stream, until a step resumes it.
	Defers bool `json:"defers,omitempty"`
	// Times has the call made so often in all, if it is above 1. Only the last result is seen.
	Times int `json:"times,omitempty"`
	// Counts adds to each number and text that it passes how many of those calls are still to come.
	Counts bool `json:"counts,omitempty"`
	// Lends passes the last arguments to Go as a slice, which is cleared after the step.
	Lends bool `json:"lends,omitempty"`
	// Fills has a scramble put an item in what is empty. In an argument, that would be of a type that
	// the call is not meant for.
	Fills bool `json:"fills,omitempty"`
	// Busy has JavaScript's time pass in the caller's own work, so that no timer fires before the next step.
	Busy bool `json:"busy,omitempty"`
	// Fan is nil but in the last step of a program that is only there for it.
	Fan *fan `json:"fan,omitempty"`
	// Test is nil unless it is a rerun. Its arguments are then the inputs that differ from the test's own.
	Test *test `json:"test,omitempty"`

	entry *entry
	// makes are the types of its results, as far as they are known.
	makes []string
	// asked are the variables of the environment that it read when it last ran, or the inputs of a rerun.
	asked []string
	// wrote is its first result when it last ran, as writtenIn gives that. A long text has only its kind.
	wrote value
	// shown is the start of its account then, if that was of an object or a container.
	shown string
	// isUnsteady marks one on which the old code did not agree with itself. Only whether it fails is compared.
	isUnsteady bool
	// isQuestion marks a call that was added only to look at an object.
	isQuestion bool
	// isTests marks the first step of a program that is as a test has it.
	isTests bool
	// scene is the test that a program's first step comes from, or nil.
	scene *scene
	// lastRun is for a rerun.
	lastRun
}

type argument struct {
	Value value `json:"value"`
	// Keyword is "" for one that is passed by position.
	Keyword string `json:"keyword,omitempty"`

	parameter *parameter
}

// program is a few calls that are made on each side.
type program []step

func (p program) clone() program {
	p = slices.Clone(p)
	for i := range p {
		p[i].Args = slices.Clone(p[i].Args)
	}
	return p
}

func (p program) asTested() program {
	if len(p) > 0 {
		p[0].isTests = true
	}
	return p
}

// rewritten gives a copy in which change has been applied to every value.
func (p program) rewritten(change func(value) value) program {
	p = p.clone()
	for i := range p {
		if p[i].On != nil {
			on := change(*p[i].On)
			p[i].On = &on
		}
		for j := range p[i].Args {
			p[i].Args[j].Value = p[i].Args[j].Value.rewritten(change)
		}
	}
	return p
}

func (p program) size() (size int) {
	for _, s := range p {
		size += s.size()
	}
	return size
}

func (s step) size() int {
	size := 10 + s.Times/4
	for _, a := range s.Args {
		size += a.Value.size()
	}
	return size
}

func (s step) contains(is func(value) bool) bool {
	return s.On != nil && is(*s.On) || slices.ContainsFunc(s.Args, func(a argument) bool { return a.Value.contains(is) })
}

func (p program) contains(is func(value) bool) bool {
	return slices.ContainsFunc(p, func(s step) bool { return s.contains(is) })
}

// gives names the Go type of one of its results, or is "".
func (s step) gives(result int) string {
	if s.entry == nil || result >= len(s.entry.Types) {
		return ""
	}
	return s.entry.Types[result]
}

func (s step) changesInPlace() bool { return s.Op == alterOp || s.Op == scrambleOp }

func isRef(v value) bool { return v.Kind == refKind }

func isUnknown(v value) bool { return v.Kind == unknownKind }

func refTo(step int) func(value) bool {
	return func(v value) bool { return v.Kind == refKind && v.Step == step }
}

// shifted moves the references to steps from the given one on.
func (p program) shifted(from, by int) program {
	return p.rewritten(func(v value) value {
		if v.Kind == refKind && v.Step >= from {
			v.Step += by
		}
		return v
	})
}

// without drops a step, and those that need it.
func (p program) without(i int) program {
	for j := len(p) - 1; j > i; j-- {
		if j < len(p) && p[j].contains(refTo(i)) {
			p = p.without(j)
		}
	}
	return slices.Delete(p.shifted(i+1, -1), i, i+1)
}

// withoutQuestions drops those at the end.
func (p program) withoutQuestions() program {
	for len(p) > 1 && p[len(p)-1].isQuestion {
		p = p[:len(p)-1]
	}
	return p
}

// keeping gives some of the steps, which must not need the others.
func (p program) keeping(keeps func(i int) bool) (kept program) {
	places := make([]int, len(p))
	for i, s := range p {
		if places[i] = len(kept); keeps(i) {
			kept = append(kept, s)
		}
	}
	return kept.rewritten(func(v value) value {
		if v.Kind == refKind && v.Step < len(p) { // A callback may refer to a step that was cut off.
			v.Step = places[v.Step]
		}
		return v
	})
}

// unsteadySteps has a bit for each.
func (p program) unsteadySteps() (bits uint64) {
	for i, s := range p {
		bits |= uint64(oneIf(s.isUnsteady)) << i
	}
	return bits
}

// isGuess reports whether any argument is of a type that nothing shows to be meant.
func (p program) isGuess() bool {
	return slices.ContainsFunc(p, func(s step) bool {
		return slices.ContainsFunc(s.Args, func(a argument) bool { return a.parameter != nil && a.parameter.guessed && !a.Value.isNone() })
	})
}

// usesVariable reports whether a step is taken on an object that the package keeps, and that earlier
// programs may have changed.
func (p program) usesVariable(s step) bool {
	return s.On != nil && p[s.On.Step].Op == getOp && p[s.On.Step].On == nil
}

// hasCallback reports whether a callback's answer, whose type is a guess, may be to blame.
func (p program) hasCallback() bool {
	return p.contains(func(v value) bool { return v.Kind == funcKind && v.Type == "" })
}

func either[T any](condition bool, ifSo, otherwise T) T {
	if condition {
		return ifSo
	}
	return otherwise
}
