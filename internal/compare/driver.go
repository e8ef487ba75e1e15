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
	"strings"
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
	outputLimit             = 4 << 20
	// Memory in KiB, a file's size in blocks of 512 bytes, and processor time in seconds.
	limits = "ulimit -d 2097152 && ulimit -f 32768 && ulimit -t 120 && ulimit -c 0"
)

// launch is how one side's driver is started.
type launch struct {
	args, env []string
	// reads is all that it may read, besides the system's libraries.
	reads []string
	setup setup
}

// setup is the first line that a driver gets.
type setup struct {
	// Root is its tree, which is left out of all that is seen.
	Root    string   `json:"root"`
	Modules []module `json:"modules"`
	// Paths are where Python looks for modules.
	Paths  []string `json:"paths"`
	Hidden []string `json:"hidden"`
	// Direct asks for private functions too.
	Direct bool `json:"direct"`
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

// replyMark begins a driver's own lines. Whatever else comes is the code's output.
const replyMark = "\x01\x02"

// reply answers a setup, or one step.
type reply struct {
	// Saw is all that a caller can see of the step.
	Saw string `json:"saw"`
	// Misuse says that the language itself objected, as to an argument of the wrong type.
	// Skipped says that the step could not be taken. Either ends the program.
	Misuse  bool `json:"misuse"`
	Skipped bool `json:"skipped"`
	// Failed says that it gave an error, and Makes the types of its results otherwise.
	Failed bool     `json:"failed"`
	Makes  []string `json:"makes"`
	// Hits are the probes that it passed, each times 8 plus a measure of how often.
	Hits []int `json:"hits"`

	Entries []*entry          `json:"entries"`
	Shapes  map[string]*shape `json:"shapes"`
	// Problems say, by path, why a module cannot be loaded.
	Problems map[string]string `json:"problems"`

	// died says that the process ended or stalled instead.
	died bool
}

// driver is a sealed process that takes programs. It is started anew when needed.
type driver struct {
	launch
	ctx     context.Context
	scratch string
	// seed is that of Python's hashes.
	seed int

	work    workDir
	in, out *os.File
	lines   *bufio.Reader
	stop    func()
}

func (d *driver) start() (hello reply, err error) {
	if d.work, err = newWorkDir(d.scratch); err != nil {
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
	env := append([]string{"PATH=/usr/bin:/bin", "HOME=" + d.work.path, "TMPDIR=" + d.work.path, "LANG=C.UTF-8", "TZ=UTC", fmt.Sprint("PYTHONHASHSEED=", d.seed)}, d.env...)
	go func() {
		defer close(ended)
		proc.Run(ctx, proc.Command{Args: append([]string{"/bin/sh", "-c", limits + ` && exec "$@"`, "sh"}, d.args...), Dir: d.work.path, Env: env, Pipes: &childs})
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
	d.send(d.setup)
	if hello = d.receive(loadLimit); hello.died {
		d.close()
		return hello, fmt.Errorf("loading the code %s", text.Ellipsize(text.Line(hello.Saw), 300))
	}
	d.work.changes()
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
func (d *driver) send(message any) {
	d.in.SetWriteDeadline(time.Now().Add(loadLimit))
	json.NewEncoder(d.in).Encode(message)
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
			return reply{Saw: "ends the process: " + text.Line(d.withoutAccidents(text.Truncate(string(output), 200))), died: true}
		}
	}
}

const stalled = "does not end"

var accident = text.Regexp(`0x[0-9a-f]{6,}|(\.(?:go|py|[cm]?[jt]sx?))(?::\d+(?::\d+)?|\\?", line \d+)`)

// withoutAccidents takes out paths, addresses and line numbers, which are no behaviour.
func (d *driver) withoutAccidents(s string) string {
	if strings.Contains(s, d.scratch) {
		s = strings.NewReplacer(d.work.path, "<dir>", d.setup.Root, "<repo>", d.args[0], "<program>").Replace(s)
	}
	if strings.Contains(s, "0x") || strings.Contains(s, ".go:") || strings.Contains(s, ".py") || strings.Contains(s, "s:") {
		s = accident().ReplaceAllString(s, "$1…")
	}
	return s
}

// run gives a reply for each step, up to the one that ended the program.
func (d *driver) run(p program, limit time.Duration) (replies []reply) {
	if d.stop == nil {
		if _, err := d.start(); err != nil {
			return []reply{{Skipped: true}}
		}
	}
	if i := slices.IndexFunc(p, func(s step) bool { return s.Op == writeOp }); i >= 0 {
		d.work.furnish(p[i].Args[0].Value.Text)
		defer d.work.furnish(sampleText)
	}
	d.send(p)
	for range p {
		r := d.receive(limit)
		if replies = append(replies, r); r.died {
			d.close()
			return replies
		} else if r.Misuse || r.Skipped {
			break
		}
	}
	if changes := d.work.changes(); changes != "" {
		replies[len(replies)-1].Saw += ", and left " + d.withoutAccidents(changes)
	}
	return replies
}
