package compare

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"continuous-refactoring/internal/confine"
	"continuous-refactoring/internal/proc"
	"continuous-refactoring/internal/text"
)

// The caps on generated calls.
const (
	loadLimit = 20 * time.Second
	// stepLimit is short, since a call that takes longer is only dropped. patientLimit
	// is for one that is about to be a witness.
	stepLimit, patientLimit = 500 * time.Millisecond, 2 * time.Second
	// hurriedLimit is for a search in a process that is warm, after warmUp programs.
	hurriedLimit, warmUp = 120 * time.Millisecond, 50
	outputLimit          = 4 << 20
	// Memory in KiB, a file's size in blocks of 512 bytes, and processor time in seconds.
	limits = "ulimit -d 2097152 && ulimit -f 32768 && ulimit -t 120 && ulimit -c 0"
)

// launch is how one side's driver is started.
type launch struct {
	args, env []string
	// reads is all that it may read, besides the system's libraries.
	reads      []string
	setup      setup
	hidesModes bool
}

// setup is the first line that a driver gets.
type setup struct {
	// Events are those that the old code of JavaScript's emits by name.
	Events []string `json:"events,omitempty"`
	// ReadsVariables says that the code of Python or JavaScript uses the environment.
	ReadsVariables bool `json:"readsVariables"`
	// Root is its tree, which is left out of all that is seen.
	Root    string   `json:"root"`
	Modules []module `json:"modules"`
	// Paths are where Python looks for modules.
	Paths  []string `json:"paths"`
	Hidden []string `json:"hidden"`
	// Tree is where tests that are rerun read their files from. For Go it is a copy of the old one.
	Tree string `json:"tree,omitempty"`
	// Tests are the files that are to be rerun, outside Go. Those that are support have only fixtures.
	Tests []module `json:"tests,omitempty"`
	// Direct asks for private functions too.
	Direct bool `json:"direct"`
	// Plain says that no hits are needed, which spares Python the time to add its probes, that Go's
	// os.Exit is to end the process, and that JavaScript's modules load with real chance.
	Plain bool `json:"plain"`
	// RealClock has Go's programs run outside a bubble.
	RealClock bool `json:"realClock"`
	// Described says that the entries are known from an earlier process.
	Described bool `json:"described"`
	// Compiled is what TypeScript or Babel made of each file there, which takes most of a start.
	Compiled map[string]string `json:"compiled,omitempty"`
}

type module struct {
	Path string `json:"path"`
	Name string `json:"name"`
	// Support says that it only serves to make arguments.
	Support   bool             `json:"support"`
	Functions []moduleFunction `json:"functions"`
}

type moduleFunction struct {
	Name  string `json:"name"`
	Line  int    `json:"line"`
	Probe int    `json:"probe"`
}

// request is a program for a driver.
type request struct {
	Steps program `json:"steps"`
	// Quick has what the caller holds looked at only once, after the last step. It also has a step given up
	// once it has passed one probe very often, which costs far less than a stall. Python and JavaScript then
	// draw the same random numbers on both sides.
	Quick bool `json:"quick,omitempty"`
}

// replyMark begins a driver's own lines. Whatever else comes is the code's output.
const replyMark = "\x01\x02"

// reply answers a setup, or one step.
type reply struct {
	// Saw is all that a caller can see of the step.
	Saw string `json:"saw"`
	// Misuse says that the language itself objected, as to an argument of the wrong type. That ends
	// the program. Skipped says that the step was not taken, or with Misuse that it was given up.
	Misuse  bool `json:"misuse"`
	Skipped bool `json:"skipped"`
	// Erred says that it ended in an error, and Failed that it gave nothing to go on with, as with Go's nil.
	// Makes has the types of its results otherwise.
	Erred  bool     `json:"erred"`
	Failed bool     `json:"failed"`
	Makes  []string `json:"makes"`
	// Wording is that error's, whether or not it is in Saw.
	Wording string `json:"wording"`
	// Hits tell of the probes that it passed.
	Hits numbers `json:"hits"`
	// Fan has the results of as many of a fan's calls as there was time for. The language's own objection is "".
	Fan []string `json:"fan"`
	// Asked are the variables of the environment that the code read.
	Asked []string `json:"asked"`
	// Inner is a digest of the objects' private state after a quick program, from Go and JavaScript.
	// It only guides the search.
	Inner uint32 `json:"inner"`

	Found   *foundTests       `json:"found"`
	Process int               `json:"process"`
	Entries []*entry          `json:"entries"`
	Shapes  map[string]*shape `json:"shapes"`
	// Problems say, by path, why a module cannot be loaded.
	Problems map[string]string `json:"problems"`
	Compiled map[string]string `json:"compiled"`

	// died says that the process ended or stalled instead, and leftFiles that the program changed its directory.
	died, leftFiles bool
	took            time.Duration
}

const calledBackWith = ", and called back with "

func (r reply) calledBack() bool { return strings.Contains(r.Saw, calledBackWith) }

// spill is a fault of Go's code that no caller will miss.
const spill = ", and wrote past the end of an argument"

// looksLike takes the new code's reply. It passes over an error that one side raises by itself, in the very words of the language's own.
func (r reply) looksLike(now reply) bool {
	return r.Saw == now.Saw || r.Wording == now.Wording && r.withoutWording() == now.withoutWording() || strings.Replace(r.Saw, spill, "", 1) == now.Saw
}

func (r reply) withoutWording() string { return strings.Replace(r.Saw, r.Wording, "", 1) }

func (r reply) isGivenUp() bool { return r.Skipped && r.Misuse }

// numbers come as one text with commas, since a list costs encoding/json several times as much.
type numbers []int

func (n *numbers) UnmarshalText(list []byte) error {
	*n = make(numbers, 0, len(list)/4)
	for item := range bytes.SplitSeq(list, []byte(",")) {
		if number, err := strconv.Atoi(string(item)); err == nil {
			*n = append(*n, number)
		}
	}
	return nil
}

// driver is a sealed process that takes programs. It is started anew when needed.
type driver struct {
	launch
	ctx     context.Context
	scratch string
	// seed is that of Python's hashes.
	seed int
	zone string

	work workDir
	// leftBubble says that Go's runtime has ended a process for using one program's channel or timer in another.
	leftBubble bool
	process    int
	// ready is when that had started, and isConfigured says that a program may have set something in it for good.
	ready        time.Time
	startTook    time.Duration
	isConfigured bool
	// served counts the programs that the process has run.
	served  int
	in, out *os.File
	lines   *bufio.Reader
	stop    func()
}

func (d *driver) start() (hello reply, err error) {
	began := time.Now()
	if d.work, err = newWorkDir(d.scratch, d.hidesModes); err != nil {
		return hello, err
	}
	var childs [2]*os.File
	if childs[0], d.in, err = os.Pipe(); err != nil {
		return hello, err
	}
	if d.out, childs[1], err = os.Pipe(); err != nil {
		return hello, errors.Join(err, childs[0].Close(), d.in.Close())
	}
	ctx, cancel := context.WithCancel(confine.With(proc.Unadjusted(d.ctx), sealed(d.work.path, d.reads)))
	ended := make(chan struct{})
	env := append([]string{"PATH=/usr/bin:/bin", "HOME=" + d.work.path, "TMPDIR=" + d.work.path, "LANG=C.UTF-8", "TZ=" + d.zone, fmt.Sprint("PYTHONHASHSEED=", d.seed)}, d.env...)
	go func() {
		defer close(ended)
		proc.Run(ctx, proc.Command{Args: append([]string{"/bin/sh", "-c", limits + ` && exec "$@"`, "sh"}, d.args...), Dir: d.work.path, Env: env, Pipes: &childs, Abrupt: true})
		childs[0].Close()
		childs[1].Close()
	}()
	d.lines, d.stop = bufio.NewReaderSize(d.out, 64<<10), func() {
		d.in.Close()
		cancel()
		<-ended
		d.out.Close()
		d.work.remove()
	}
	d.send(encoded(d.setup))
	if hello = d.receive(loadLimit); hello.died {
		d.close()
		return hello, fmt.Errorf("loading the code %s", text.Ellipsize(text.Line(hello.Saw), 300))
	}
	d.work.changes()
	d.process, d.served, d.setup.Described = hello.Process, 0, true
	d.ready, d.startTook, d.isConfigured = time.Now(), time.Since(began), false
	if d.setup.Compiled == nil {
		d.setup.Compiled = hello.Compiled
	}
	return hello, nil
}

func sealed(work string, reads []string) *confine.Rules {
	return &confine.Rules{Sealed: true, Write: []string{work}, Read: reads}
}

func (d *driver) close() {
	if d.stop != nil {
		d.stop()
		d.stop = nil
	}
}

// send leaves it to receive to notice a driver that is gone.
func (d *driver) send(lines []byte) {
	d.in.SetWriteDeadline(time.Now().Add(loadLimit))
	d.in.Write(lines)
}

func encoded(message any) []byte {
	line, _ := json.Marshal(message)
	return append(line, '\n')
}

func (d *driver) receive(limit time.Duration) (r reply) {
	d.out.SetReadDeadline(time.Now().Add(limit))
	var output []byte
	for {
		piece, err := d.lines.ReadSlice('\n')
		output = append(output, piece...)
		if i := bytes.LastIndex(output, []byte(replyMark+"{")); err == nil && i >= 0 && json.Unmarshal(output[i+len(replyMark):], &r) == nil {
			if i > 0 {
				r.Saw += fmt.Sprintf(", and printed %q", output[:i])
			}
			r.Saw = d.withoutAccidents(r.Saw)
			return r
		}
		switch {
		case errors.Is(err, os.ErrDeadlineExceeded):
			return reply{Saw: stalled, died: true}
		case len(output) > outputLimit:
			return reply{Saw: "prints without end", died: true}
		case err != nil && !errors.Is(err, bufio.ErrBufferFull):
			if !d.setup.RealClock && bubbleFault().Match(output) {
				d.leftBubble = true
				d.close()
				return reply{Skipped: true, Misuse: true}
			}
			output, _, _ = bytes.Cut(output, []byte("\ngoroutine ")) // A stack trace is no behaviour.
			return reply{Saw: "ends the process: " + text.Line(d.withoutAccidents(text.Truncate(string(output), 200))), died: true}
		}
	}
}

const stalled = "does not end"

var bubbleFault = text.Regexp(`(?m)^(fatal error|panic): .*synctest`)

func (d *driver) isReady() bool {
	if d.stop != nil {
		return true
	}
	_, err := d.start()
	return err == nil
}

// run gives a reply for each step, up to the one that ended the program.
func (d *driver) run(p program, limit time.Duration) []reply {
	return d.runAlone(p, encoded(request{Steps: p}), limit)
}

func (d *driver) runAlone(p program, line []byte, limit time.Duration) []reply {
	if !d.isReady() {
		return []reply{{Skipped: true, Misuse: true}}
	}
	d.work.furnish(either(slices.ContainsFunc(p, isWrite), p.files(), usualFiles))
	d.send(line)
	replies := d.repliesTo(p, limit)
	if d.stop == nil {
		return replies
	}
	if changes := d.work.changes(); changes != "" {
		replies[len(replies)-1].leftFiles = true
		replies[len(replies)-1].Saw += ", and left " + d.withoutAccidents(changes)
	}
	return replies
}

func isWrite(s step) bool { return s.Op == writeOp }

func (d *driver) repliesTo(p program, limit time.Duration) (replies []reply) {
	d.served++
	for _, s := range p {
		started := time.Now()
		r := d.receive(limit)
		if r.took = time.Since(started); s.Test != nil && !r.died {
			r.Saw = s.Test.steady(r.Saw)
		}
		if replies = append(replies, r); r.died {
			d.close()
		}
		if r.died || r.Misuse {
			break
		}
	}
	return replies
}

// runAll runs programs, whose requests are lines, until one dies or it is too late. It sends the
// first so many at once, so that the driver never waits. They are not expected to touch a file.
func (d *driver) runAll(batch []program, lines [][]byte, piped int, hurries bool, until time.Time) (replies [][]reply) {
	var sending sync.WaitGroup
	defer sending.Wait()
	if piped = either(d.isReady(), piped, 0); piped > 0 {
		d.work.furnish(usualFiles)
		sending.Go(func() { d.send(slices.Concat(lines[:piped]...)) })
	}
	for i, p := range batch {
		if limit := either(hurries && d.served >= warmUp, hurriedLimit, stepLimit); i < piped {
			replies = append(replies, d.repliesTo(p, limit))
		} else {
			replies = append(replies, d.runAlone(p, lines[i], limit))
		}
		if d.stop == nil || time.Now().After(until) {
			d.close()
			return replies
		}
		if i == piped-1 && d.work.changes() != "" {
			return d.runAll(batch, lines, 0, hurries, until)
		}
	}
	return replies
}
