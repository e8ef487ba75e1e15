package realagents

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"continuous-refactoring/agent"
)

var record = flag.String("record", "", "write opencode's output into this `directory`, as in testdata/transcripts")

// ending is one way in which a call can go.
type ending struct {
	// kind is that of the failure, or empty for the answer "done".
	kind agent.FailureKind
	// says is part of the failure's reason.
	says       string
	play       play
	model, key string
	unplugged  bool
}

// refusal asks for a short wait, which spares the test opencode's own back-off.
func refusal(status int, why apiError) play {
	return play{instead: func(w http.ResponseWriter, _ turn) {
		w.Header().Set("Retry-After-Ms", "200")
		refuse(w, status, why)
	}}
}

func opencodeEndings() map[string]ending {
	edit := []toolCall{opencodeShell("echo two >>a.txt")}
	full := refusal(http.StatusBadRequest, apiError{Type: "invalid_request_error", Code: "context_length_exceeded", Message: "maximum context length is 32768 tokens"})
	var wasFull atomic.Bool
	return map[string]ending{
		"edit":     {play: play{tools: append(edit, toolCall{"task", toolInput{Description: "Help", Prompt: helperCue, Subagent: "general"}}), answer: "done"}},
		"unpriced": {play: play{answer: "done"}, model: "mock/free"},
		"compacted": {play: play{instead: func(w http.ResponseWriter, asked turn) {
			if wasFull.Swap(true) {
				chatAPI{}.say(w, asked, "done")
			} else {
				full.instead(w, asked)
			}
		}}},

		"usage-limit": {kind: agent.UsageLimit, says: "the mock says no", play: play{tools: edit, instead: func(w http.ResponseWriter, _ turn) {
			chatAPI{}.refuseUntil(w, time.Now().Add(3*time.Hour))
		}}},
		"plan-limit": {kind: agent.UsageLimit, says: "mock plan", play: refusal(http.StatusTooManyRequests, apiError{Type: "usage_limit_reached", Message: "mock plan limit", ResetsAt: 2000000000})},

		"auth":          {kind: agent.Unavailable, says: "opencode auth login", key: "dummy-key-that-is-wrong"},
		"logged-out":    {kind: agent.Unavailable, says: "opencode auth login", model: "anthropic/coder"},
		"no-such-model": {kind: agent.Unavailable, says: "mock/nope", model: "mock/nope"},
		"unknown-model": {kind: agent.Unavailable, says: "opencode models", play: refusal(http.StatusNotFound, apiError{Type: "invalid_request_error", Code: "model_not_found", Message: "no model coder"})},
		"quota":         {kind: agent.Unavailable, says: "add credit", play: refusal(http.StatusTooManyRequests, apiError{Type: "insufficient_quota", Code: "insufficient_quota", Message: "mock quota"})},

		"rate-limit": {kind: agent.Transient, says: "mock rate limit", play: refusal(http.StatusTooManyRequests, apiError{Type: "requests", Code: "rate_limit_exceeded", Message: "mock rate limit"})},
		"server":     {kind: agent.Transient, says: "mock server error", play: refusal(http.StatusInternalServerError, apiError{Type: "server_error", Message: "mock server error"})},
		"refused":    {kind: agent.Transient, says: "connect", unplugged: true},
		"drop": {kind: agent.Transient, says: "opencode failed", play: play{instead: func(w http.ResponseWriter, _ turn) {
			w.Header().Set("Content-Type", "text/event-stream")
			fmt.Fprint(w, `data: {"choices":[{"index":0,"delta":{"content":"do"}}]}`+"\n\n")
			http.NewResponseController(w).Flush()
			panic(http.ErrAbortHandler)
		}}},

		"context": {kind: agent.Failed, says: "opencode failed", play: full},
		"length":  {kind: agent.Failed, says: "cut off", play: play{instead: func(w http.ResponseWriter, _ turn) { chatAPI{}.stream(w, "length", `{"content":"do"}`) }}},
	}
}

// The transcripts in testdata come from this test.
func TestOpencodesEndings(t *testing.T) {
	for name, want := range opencodeEndings() {
		t.Run(name, func(t *testing.T) {
			withOpencode(t, func(w world) {
				m := w.mock(w.keyVariable+"="+cmp.Or(want.key, goodKey), play{cue: helperCue, answer: "helped"}, want.play)
				// A model without a price, and a provider without its key.
				w.Env = append(w.Env, fmt.Sprintf(`OPENCODE_CONFIG_CONTENT={"provider": {"mock": {"models": {"free": {}}},
					"anthropic": {"options": {"baseURL": %q}, "models": {"coder": {}}}}}`, m.url))
				if want.unplugged {
					m.stop()
				}
				reply, err := w.call("opencode-"+name, cmp.Or(want.model, "mock/coder"))
				var failure *agent.Failure
				if want.kind == "" && (err != nil || reply.Text != "done") {
					w.t.Errorf("got %q, %v; want done", reply.Text, err)
				} else if want.kind != "" && (!errors.As(err, &failure) || failure.Kind != want.kind || !strings.Contains(failure.Reason, want.says)) {
					w.t.Errorf("got %q, %#v; want a failure of kind %s with %q", reply.Text, err, want.kind, want.says)
				}
			})
		})
	}
}

// call makes one editing call, and with -record keeps its output under name.
func (w world) call(name, model string) (agent.Reply, error) {
	cli, err := agent.New(agent.Options{Name: w.name, Env: w.Env})
	if err != nil {
		w.t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(w.t.Context(), 5*time.Minute)
	defer cancel()
	var stdout strings.Builder
	reply, err := cli.Run(ctx, agent.Call{Prompt: "Edit a.txt.", Dir: w.Dir, Model: model, Effort: agent.Low, Stdout: &stdout})
	if *record != "" {
		neutral := strings.ReplaceAll(stdout.String(), w.Scratch, "/scratch")
		if err := os.WriteFile(filepath.Join(*record, name+".jsonl"), []byte(neutral), 0o644); err != nil {
			w.t.Fatal(err)
		}
	}
	return reply, err
}
