package agent

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"continuous-refactoring/internal/text"
)

type claude struct{ root bool }

func (c claude) batchArgs(call Call, extra []string) []string {
	return append([]string{"claude", "-p", "--verbose", "--output-format", "stream-json", "--no-session-persistence"}, c.commonArgs(call, extra)...)
}

func (c claude) interactiveArgs(call Call, extra []string) []string {
	return append([]string{"claude"}, c.commonArgs(call, extra)...)
}

func (c claude) commonArgs(call Call, extra []string) []string {
	args := append([]string{"--model", call.Model, "--effort", string(call.Effort)}, c.access(call.ReadOnly, extra)...)
	if call.ExtraDir != "" && !slices.Contains(args, "bypassPermissions") {
		args = append(args, "--add-dir", call.ExtraDir)
	}
	return args
}

// access gives the permission flags, then extra. The user's own permission mode
// replaces ours when editing, and ours theirs when reading.
func (c claude) access(readOnly bool, extra []string) []string {
	chosen := slices.IndexFunc(extra, func(arg string) bool { return strings.HasPrefix(arg, "--permission-mode") })
	switch {
	case readOnly:
		// Without --tools, a user's rule that allows Bash would let writes through.
		return append([]string{"--permission-mode", "dontAsk", "--tools", "Read,Grep,Glob", "--strict-mcp-config"}, withoutFlag(extra, chosen)...)
	case chosen >= 0:
		return extra
	case c.root: // claude refuses bypassPermissions to root.
		return append([]string{"--permission-mode", "acceptEdits", "--allowedTools", "Bash"}, extra...)
	}
	return append([]string{"--permission-mode", "bypassPermissions"}, extra...)
}

func (claude) newTranscript() transcript {
	t := &claudeTranscript{}
	t.handle = t.read
	return t
}

type claudeTranscript struct {
	jsonLines
	final    *claudeEvent
	finished bool
	// said and apiError come from the latest assistant event that had them.
	said, apiError string
	limited        bool
	resetAt        time.Time
	activity       string
}

type claudeEvent struct {
	Type    string
	Error   string
	Message struct {
		Content []struct {
			Type, Text, Name string
			Input            struct {
				Command string
				File    string `json:"file_path"`
			}
		}
	}
	RateLimit struct {
		Status   string
		ResetsAt float64
	} `json:"rate_limit_info"`

	IsError   bool `json:"is_error"`
	Result    string
	Errors    []string
	APIStatus int      `json:"api_error_status"`
	APIError  string   `json:"api_error"`
	CostUSD   *float64 `json:"total_cost_usd"`
	Usage     struct {
		Input        int64 `json:"input_tokens"`
		CacheRead    int64 `json:"cache_read_input_tokens"`
		CacheWritten int64 `json:"cache_creation_input_tokens"`
		Output       int64 `json:"output_tokens"`
	}
	ModelUsage map[string]struct{ CostBasis string }
}

func (t *claudeTranscript) read(line []byte) {
	var e claudeEvent
	json.Unmarshal(line, &e) // A field of an unexpected type leaves the others filled.
	switch e.Type {
	case "assistant":
		t.apiError, t.finished = e.Error, false
		var said strings.Builder
		for _, block := range e.Message.Content {
			said.WriteString(block.Text)
			if block.Type == "tool_use" {
				t.activity = text.Truncate(block.Name+" "+cmp.Or(block.Input.Command, block.Input.File), 200)
			}
		}
		t.said = cmp.Or(said.String(), t.said)
	case "user":
		t.activity = "thinking"
	case "rate_limit_event":
		if t.limited = e.RateLimit.Status == "rejected"; t.limited && e.RateLimit.ResetsAt > 0 {
			t.resetAt = time.Unix(int64(e.RateLimit.ResetsAt), 0)
		}
	case "result":
		t.final, t.finished = &e, true
	}
}

func (t *claudeTranscript) progress() progress {
	return progress{finished: t.finished, activity: t.activity}
}

func (t *claudeTranscript) result(exit *Failure) (Reply, error) {
	t.flush()
	if t.final == nil {
		return Reply{}, cmp.Or(exit, &Failure{Kind: Failed, Reason: "claude exited without a result"})
	}
	reply := Reply{Text: cmp.Or(t.final.Result, t.said), Usage: t.final.usage()}
	switch {
	case t.final.IsError:
		return Reply{Usage: reply.Usage}, t.failure(exit)
	case exit != nil:
		return reply, exit
	}
	return reply, nil
}

func (e *claudeEvent) usage() Usage {
	usage := Usage{InputTokens: max(e.Usage.Input+e.Usage.CacheRead+e.Usage.CacheWritten, 0), OutputTokens: max(e.Usage.Output, 0), CostUSD: e.CostUSD}
	for _, model := range e.ModelUsage {
		if model.CostBasis == "unknown" { // claude makes up a price for such a model.
			usage.CostUSD = nil
		}
	}
	return usage
}

func (t *claudeTranscript) failure(exit *Failure) *Failure {
	e := t.final
	reason := cmp.Or(e.Result, strings.Join(e.Errors, "; "), "no reason given")
	rateLimited := t.apiError == "rate_limit" || e.APIStatus == 429
	switch {
	case e.APIError == "usage_limit_reached", t.limited && (rateLimited || t.apiError == ""):
		failure := explain(exit, UsageLimit, reason)
		failure.ResetAt = t.resetAt
		return failure
	case t.apiError == "authentication_failed", e.APIStatus == 401, e.APIStatus == 403, e.APIError == "no_credential":
		return explain(exit, Unavailable, reason+" — run `claude auth login`, or check the API key")
	case t.apiError == "billing_error":
		return explain(exit, Unavailable, reason+" — add credit to the account, then run again")
	case t.apiError == "model_not_found", e.APIStatus == 404:
		return explain(exit, Unavailable, reason+modelAdvice)
	case rateLimited, t.apiError == "server_error", e.APIStatus >= 500, e.APIError == "connection_failed":
		return explain(exit, Transient, reason)
	}
	return explain(exit, Failed, "claude failed: "+reason)
}
