package agent

import (
	"cmp"
	"encoding/json"
	"time"

	"continuous-refactoring/internal/text"
)

// opencodePatience is the longest wait before a retry that is left to opencode, which
// keeps the work done so far. A longer one is the driver's to announce and to cap.
const opencodePatience = 2 * time.Minute

func (opencode) newTranscript() transcript {
	t := &opencodeTranscript{running: map[string]bool{}}
	t.handle = t.read
	return t
}

type opencodeTranscript struct {
	jsonLines
	usage Usage
	cost  float64
	// said is the text of the latest message that had any.
	said, saidIn string
	// ended is why the latest step did, such as "stop"; it is empty during a step.
	ended    string
	started  bool
	running  map[string]bool
	retrying bool
	activity string
	// failed is what ended the call, and cause the latest error that said more than "see the log".
	failed, cause *opencodeError
	// compacted says that a full context was summarized and the call went on. opencode exits 1 all the same.
	compacted bool
	// limit is a wait beyond opencodePatience.
	limit *Failure
}

// opencodeEvent is one of opencode's, or of opencode_plugin.mjs.
type opencodeEvent struct {
	Type, Message string
	// Timestamp and Next are in Unix milliseconds.
	Timestamp, Next float64
	Error           opencodeError
	Part            struct {
		ID, MessageID, Text, Tool, Reason string
		State                             struct {
			Input struct{ Command, FilePath string }
		}
		// Synthetic marks text from opencode to the model.
		Synthetic bool
		Cost      float64
		// No count includes another.
		Tokens struct {
			Input, Output, Reasoning uint32
			Cache                    struct{ Read, Write uint32 }
		}
	}
}

func (t *opencodeTranscript) read(line []byte) {
	var e opencodeEvent
	json.Unmarshal(line, &e) // A field of an unexpected type leaves the others filled.
	if e.Type == "" {
		return
	}
	t.started, t.retrying = true, e.Type == "retry"
	switch part := e.Part; e.Type {
	case "step_start":
		t.ended = ""
	case "text":
		if part.Synthetic {
			return
		}
		if part.MessageID == t.saidIn {
			part.Text = t.said + "\n" + part.Text
		}
		t.said, t.saidIn = part.Text[max(len(part.Text)-2*stringEnds, 0):], part.MessageID
	case "tool_start":
		if part.Tool != "task" { // A subagent shows its own signs of life.
			t.running[part.ID] = true
		}
		t.activity = text.Truncate(part.Tool+" "+cmp.Or(part.State.Input.Command, part.State.Input.FilePath), 200)
	case "tool_end":
		delete(t.running, part.ID)
		t.activity = "thinking"
	case "step_finish":
		t.ended = cmp.Or(part.Reason, "unknown")
		if t.failed != nil && t.failed.Name == contextOverflow {
			t.failed, t.cause, t.compacted = nil, nil, true
		}
		fallthrough
	case "subagent_step_finish":
		n := part.Tokens
		t.usage.InputTokens += int64(n.Input) + int64(n.Cache.Read) + int64(n.Cache.Write)
		t.usage.OutputTokens += int64(n.Output) + int64(n.Reasoning)
		t.cost += max(part.Cost, 0)
	case "retry":
		t.activity = text.Truncate("retrying: "+e.Message, 200)
		if e.Next-e.Timestamp > float64(opencodePatience.Milliseconds()) {
			t.limit = explain(nil, UsageLimit, e.Message)
			t.limit.ResetAt = time.UnixMilli(int64(e.Next)).Round(time.Second)
		}
	case "session_error":
		t.cause = &e.Error
	case "error":
		if e.Error.Data.Ref == "" || t.cause == nil {
			t.cause = &e.Error
		}
		t.failed = t.cause
	}
}

func (t *opencodeTranscript) progress() progress {
	return progress{finished: t.limit != nil, waiting: len(t.running) > 0 || t.retrying, activity: t.activity}
}

func (t *opencodeTranscript) result(exit *Failure) (Reply, error) {
	t.flush()
	reply := Reply{Usage: t.usage}
	if t.cost > 0 { // opencode gives 0 for a model whose price it lacks.
		reply.Usage.CostUSD = &t.cost
	}
	switch {
	case t.limit != nil:
		return reply, t.limit
	case t.failed != nil:
		return reply, t.failed.failure(exit)
	case exit != nil && exit.ExitCode == 1 && !t.started:
		return reply, explain(exit, Unavailable, exit.Reason+" — check opencode's settings and version, and --agent-arg")
	case exit != nil && !(t.compacted && exit.ExitCode == 1 && t.ended == "stop"):
		return reply, exit
	case t.ended == "":
		return reply, &Failure{Kind: Failed, Reason: "opencode exited without finishing its turn"}
	case t.ended == "length":
		return reply, &Failure{Kind: Failed, Reason: "opencode's answer was cut off at the model's limit of tokens"}
	}
	reply.Text = t.said
	return reply, nil
}
