package suite

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"continuous-refactoring/internal/disk"
	"continuous-refactoring/internal/proc"
	"continuous-refactoring/internal/scratch"
	"continuous-refactoring/internal/source"
	"continuous-refactoring/internal/text"
)

// Request is what to learn from one run.
type Request struct {
	// Watch are the parts of which to tell whether they ran.
	Watch []source.Part
	// Record are the functions whose arguments are to be noted.
	Record []*source.Function
	// Trace are those among them of which to note how Python's tests get there.
	Trace []*source.Function
	// Fresh keeps the runner from repeating results out of its cache.
	Fresh bool
	// Forgive has a runner exit with 0 if all that is wrong is that tests failed, so that the
	// command's later steps run. The list still tells which.
	Forgive bool
}

// plan is a request as the probes read it.
type plan struct {
	// Root is the top of the checkout, and Users that of the user's, if it is another.
	Root    string        `json:"root"`
	Users   string        `json:"users"`
	Records string        `json:"records"`
	Fresh   bool          `json:"fresh"`
	Forgive bool          `json:"forgive"`
	Files   []watchedFile `json:"files"`
	// Overlay has Go's files with a probe in each function, and Probes counts those.
	Overlay string `json:"overlay"`
	Probes  int    `json:"probes"`
}

type watchedFile struct {
	Path      string            `json:"path"`
	Functions []watchedFunction `json:"functions"`
	Changed   bool              `json:"changed"`

	file *source.File
}

// Every function is listed, since one that is not wanted may be inside one that is.
type watchedFunction struct {
	Wanted bool `json:"wanted"`
	// Record asks for its arguments. An arrow function has them only under the names in
	// Parameters.
	Record     bool   `json:"record"`
	Parameters string `json:"parameters"`
	Trace      bool   `json:"trace"`
	Name       string `json:"name"`
	Line       int    `json:"line"`
	Body       [2]int `json:"body"`
	End        [2]int `json:"end"`
}

// record is one line that a probe wrote.
type record struct {
	Test    *Test  `json:"test,omitempty"`
	Status  string `json:"status,omitempty"`
	Ran     *Place `json:"ran,omitempty"`
	Foreign string `json:"foreign,omitempty"`
	Crashed bool   `json:"crashed,omitempty"`
	// Arguments are those of a call at Ran.
	Arguments json.RawMessage `json:"arguments,omitempty"`
	Trace     json.RawMessage `json:"trace,omitempty"`
	Python    string          `json:"python,omitempty"`
	Path      []string        `json:"path,omitempty"`
	Node      string          `json:"node,omitempty"`
}

// Observation is a run that is being watched.
type Observation struct {
	kit  *Kit
	dir  *scratch.Dir
	plan plan
	// running are the Python functions that ran since the last test ended, and shown
	// those that ran in a test that passed.
	running []Place
	shown   map[Place]bool
}

// Observe readies the probes for a run in the checkout at root. users is the user's own.
func (k *Kit) Observe(r Request, root, users string) (o *Observation, err error) {
	o = &Observation{kit: k, shown: map[Place]bool{}, plan: plan{Root: root, Fresh: r.Fresh, Forgive: r.Forgive, Files: watchedFiles(r)}}
	if users != root {
		o.plan.Users = users
	}
	if o.dir, err = scratch.New(); err != nil {
		return nil, err
	}
	o.plan.Records = o.dir.Join("records")
	err = o.writeOverlay()
	encoded, _ := json.Marshal(o.plan)
	if err = errors.Join(err, os.WriteFile(o.plan.Records, nil, 0o600), os.WriteFile(o.dir.Join("plan.json"), encoded, 0o600)); err != nil {
		o.dir.Remove()
		return nil, err
	}
	return o, nil
}

func watchedFiles(r Request) []watchedFile {
	files, index := []watchedFile{}, map[string]int{}
	watch := func(f *source.File) []watchedFunction {
		if _, known := index[f.Path]; !known {
			w := watchedFile{Path: f.Path, Functions: []watchedFunction{}, file: f}
			for _, fn := range f.Functions {
				w.Functions = append(w.Functions, watchedFunction{Name: fn.Name, Line: fn.Line, Body: f.Position(fn.Body), End: f.Position(fn.End)})
			}
			index[f.Path], files = len(files), append(files, w)
		}
		return files[index[f.Path]].Functions
	}
	for _, fn := range r.Record {
		w := &watch(fn.File)[fn.Index]
		w.Wanted, w.Record, w.Trace, w.Parameters = true, true, slices.Contains(r.Trace, fn), argumentsOf(fn)
	}
	for _, part := range r.Watch {
		if part.File != nil {
			watch(part.File)
			files[index[part.File.Path]].Changed = true
		}
		for _, fn := range part.Functions {
			watch(fn.File)[fn.Index].Wanted = true
			files[index[fn.File.Path]].Changed = true
		}
	}
	return files
}

var defaultInPattern = text.Regexp(`\s*=[^,}]*`)

// argumentsOf gives JavaScript that lists the arguments of a call from inside it.
func argumentsOf(fn *source.Function) string {
	if fn.File.Language != source.JavaScript || !strings.HasSuffix(strings.TrimRight(fn.File.Content[fn.Start:fn.Body], "{ \t\r\n"), "=>") {
		return "...arguments"
	}
	var names []string
	for _, p := range fn.Parameters() {
		name := defaultInPattern().ReplaceAllString(p.Name, "")
		if p.Rest {
			name = "..." + name
		}
		names = append(names, name)
	}
	return strings.Join(names, ", ")
}

// Writes is the directory that the probes must be allowed to write to.
func (o *Observation) Writes() string { return o.dir.Path }

// RunsTwice reports whether some tests may be run again to see what they reach.
func (o *Observation) RunsTwice() bool { return o.plan.Probes > 0 }

// Adjust puts the probes into a command's environment.
func (o *Observation) Adjust(env proc.Env) proc.Env {
	return o.kit.adjust(env, o.dir.Join("plan.json"))
}

// recordsLimit leaves room for some millions of tests. Past it, nothing is known.
const recordsLimit = 512 << 20

// End gives what the probes saw.
func (o *Observation) End() Run {
	defer o.dir.Remove()
	run := Run{Probed: true, Reached: map[Place]bool{}, Calls: map[Place][]json.RawMessage{}}
	if info, err := os.Lstat(o.plan.Records); err != nil || !info.Mode().IsRegular() || info.Size() > recordsLimit {
		return run
	}
	file, err := os.Open(o.plan.Records)
	if err != nil {
		return run
	}
	defer file.Close()
	lines := bufio.NewScanner(file)
	lines.Buffer(nil, recordsLimit)
	for lines.Scan() {
		var r record
		if json.Unmarshal(lines.Bytes(), &r) == nil { // A process may have died in the middle of one.
			o.note(r, &run)
		}
	}
	slices.Sort(run.Foreign)
	run.Foreign = slices.Compact(run.Foreign)
	return run
}

// discountFailing takes back what only a test that failed is seen to have run. Go's probe
// leaves such tests out by itself, and Node's cannot tell.
func (o *Observation) discountFailing(r record, run *Run) {
	if r.Ran != nil && r.Ran.Function != WholeFile && source.LanguageOf(r.Ran.Path) == source.Python {
		o.running = append(o.running, *r.Ran)
	} else if r.Test != nil && r.Test.Language == source.Python {
		for _, place := range o.running {
			o.shown[place] = o.shown[place] || r.Status == "passed"
			run.Reached[place] = o.shown[place]
		}
		o.running = nil
	}
}

func (o *Observation) note(r record, run *Run) {
	if run.Crashed = run.Crashed || r.Crashed; o.plan.Forgive {
		o.discountFailing(r, run)
	}
	if r.Ran != nil {
		const mostCalls = 700
		if run.Reached[*r.Ran] = true; r.Arguments != nil && len(run.Calls[*r.Ran]) < mostCalls {
			run.Calls[*r.Ran] = append(run.Calls[*r.Ran], r.Arguments)
		}
	}
	const mostTraces = 500
	if r.Trace != nil && len(run.Traces) < mostTraces {
		run.Traces = append(run.Traces, r.Trace)
	}
	if run.Node = cmp.Or(run.Node, r.Node); run.Python == "" {
		run.Python, run.PythonPath = r.Python, r.Path
	}
	if t := r.Test; t != nil {
		if relative, inside := disk.Within(o.plan.Root, t.File); inside && t.File != "" {
			t.File = filepath.ToSlash(relative)
		} else {
			r.Foreign = t.File
		}
		// Each worker's checkout has another path.
		t.Name, t.Case = strings.ReplaceAll(t.Name, o.plan.Root, ""), strings.ReplaceAll(t.Case, o.plan.Root, "")
		run.add(*t, r.Status)
	}
	if relative, inside := disk.Within(o.plan.Users, r.Foreign); inside && o.plan.Users != "" && r.Foreign != "" {
		run.Foreign = append(run.Foreign, filepath.ToSlash(relative))
	}
}
