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
	return slices.Concat([]string{"claude"}, c.commonArgs(call, extra), []string{"--", call.Prompt})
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
	t := &claudeTranscript{helpers: map[string]bool{}, messages: map[string]Usage{}}
	t.handle = t.read
	return t
}

type claudeTranscript struct {
	jsonLines
	final    *claudeEvent
	finished bool
	// helpers are the subagents at work in the background. A result may come before they end.
	helpers map[string]bool
	// cutOff says that one was stopped, and no result has come since.
	cutOff bool
	// messages has the usage of each, by its id, for a call that never gives a result.
	messages map[string]Usage
	// said and apiError come from the latest assistant event that had them.
	said, apiError string
	limited        bool
	resetAt        time.Time
	activity       string
}

type claudeEvent struct {
	Type, Subtype string
	Error, Status string
	Patch         struct{ Status string }
	TaskID        string `json:"task_id"`
	TaskType      string `json:"task_type"`
	Message       struct {
		ID      string
		Usage   claudeUsage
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
	// Usage is that of the main loop, and ModelUsage that of subagents too.
	Usage      claudeUsage
	ModelUsage map[string]struct {
		CostBasis                                                                 string
		InputTokens, OutputTokens, CacheReadInputTokens, CacheCreationInputTokens int64
	}
}

type claudeUsage struct {
	Input        int64 `json:"input_tokens"`
	CacheRead    int64 `json:"cache_read_input_tokens"`
	CacheWritten int64 `json:"cache_creation_input_tokens"`
	Output       int64 `json:"output_tokens"`
}

func (u claudeUsage) total() Usage {
	return Usage{InputTokens: max(u.Input+u.CacheRead+u.CacheWritten, 0), OutputTokens: max(u.Output, 0)}
}

func (t *claudeTranscript) read(line []byte) {
	var e claudeEvent
	json.Unmarshal(line, &e) // A field of an unexpected type leaves the others filled.
	switch e.Type {
	case "assistant":
		t.apiError, t.finished, t.messages[e.Message.ID] = e.Error, false, e.Message.Usage.total()
		var said strings.Builder
		for _, block := range e.Message.Content {
			said.WriteString(block.Text)
			if block.Type == "tool_use" {
				t.activity = text.Truncate(block.Name+" "+cmp.Or(block.Input.Command, block.Input.File), 200)
			}
		}
		t.said = cmp.Or(said.String(), t.said)
	case "system":
		t.readSystem(e)
	case "user":
		t.activity = "thinking"
	case "rate_limit_event":
		if t.limited = e.RateLimit.Status == "rejected"; t.limited && e.RateLimit.ResetsAt > 0 {
			t.resetAt = time.Unix(int64(e.RateLimit.ResetsAt), 0)
		}
	case "result":
		t.final, t.finished, t.cutOff = &e, len(t.helpers) == 0 || e.IsError, false
		clear(t.messages)
	}
}

func (t *claudeTranscript) readSystem(e claudeEvent) {
	switch e.Subtype {
	case "task_started":
		// A command in the background, such as a server, may never end, and edits nothing.
		if !strings.Contains(e.TaskType, "bash") {
			t.helpers[e.TaskID] = true
		}
	case "task_notification", "task_updated":
		status := cmp.Or(e.Status, e.Patch.Status)
		if t.helpers[e.TaskID] && (e.Subtype == "task_notification" || slices.Contains([]string{"completed", "failed", "killed"}, status)) {
			delete(t.helpers, e.TaskID)
			t.finished, t.cutOff = false, t.final != nil && (status == "stopped" || status == "killed")
		}
	case "init", "thinking_tokens": // Another turn has begun.
		t.finished = false
	}
}

func (t *claudeTranscript) progress() progress {
	return progress{finished: t.finished, activity: t.activity}
}

func (t *claudeTranscript) result(exit *Failure) (Reply, error) {
	t.flush()
	var reply Reply
	if t.final != nil {
		reply = Reply{Text: cmp.Or(t.final.Result, t.said), Usage: t.final.usage()}
	}
	for _, usage := range t.messages {
		reply.Usage.InputTokens, reply.Usage.OutputTokens = reply.Usage.InputTokens+usage.InputTokens, reply.Usage.OutputTokens+usage.OutputTokens
	}
	if t.final == nil {
		return reply, cmp.Or(exit, &Failure{Kind: Failed, Reason: "claude exited without a result"})
	}
	switch {
	case t.final.IsError:
		return Reply{Usage: reply.Usage}, t.failure(exit)
	case t.cutOff || len(t.helpers) > 0:
		return Reply{Usage: reply.Usage}, cmp.Or(exit, &Failure{Kind: Failed, Reason: "claude ended before its subagent had finished"})
	case exit != nil:
		return reply, exit
	}
	return reply, nil
}

func (e *claudeEvent) usage() Usage {
	usage, all := e.Usage.total(), Usage{}
	usage.CostUSD = e.CostUSD
	for _, model := range e.ModelUsage {
		all.InputTokens += model.InputTokens + model.CacheReadInputTokens + model.CacheCreationInputTokens
		all.OutputTokens += model.OutputTokens
		usage.InputTokens, usage.OutputTokens = max(usage.InputTokens, all.InputTokens), max(usage.OutputTokens, all.OutputTokens)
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
		return explain(exit, Unavailable, reason+creditAdvice)
	case t.apiError == "model_not_found", e.APIStatus == 404:
		return explain(exit, Unavailable, reason+modelAdvice)
	case rateLimited, t.apiError == "server_error", e.APIStatus >= 500, e.APIError == "connection_failed":
		return explain(exit, Transient, reason)
	case (t.apiError != "" || e.APIStatus != 0 || e.APIError != "") && t.apiError != "max_output_tokens" && !aboutThePrompt().MatchString(reason):
		return explain(exit, Transient, reason)
	}
	return explain(exit, Failed, "claude failed: "+reason)
}
