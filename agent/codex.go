package agent

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	"continuous-refactoring/internal/text"
)

type codex struct{}

func (codex) batchArgs(call Call, extra []string) []string {
	return slices.Concat([]string{
		"codex", "exec", "--json", "--ephemeral", "-m", call.Model, "-c", "model_reasoning_effort=" + string(call.Effort),
		"-c", "approval_policy=never", "-c", "features.unbounded_connection_retries=false",
	}, codexAccess(call, extra), []string{"-"})
}

// Without --no-daemon, codex leaves a server running.
func (codex) interactiveArgs(call Call, extra []string) []string {
	return slices.Concat([]string{"codex", "--no-daemon", "-m", call.Model, "-c", "model_reasoning_effort=" + string(call.Effort)},
		codexAccess(call, extra), []string{"--", call.Prompt})
}

// codexAccess gives the sandbox flags, then extra. codex takes one sandbox
// only: the user's replaces ours when editing, and ours theirs when reading.
func codexAccess(call Call, extra []string) []string {
	chosen := slices.IndexFunc(extra, isSandboxFlag)
	switch {
	case call.ReadOnly:
		return append([]string{"--sandbox", "read-only"}, withoutFlag(extra, chosen)...)
	case chosen >= 0 || slices.ContainsFunc(extra, setsSandboxMode):
		if call.ExtraDir != "" {
			return append([]string{"--add-dir", call.ExtraDir}, extra...)
		}
		return extra
	}
	return append([]string{"--dangerously-bypass-approvals-and-sandbox"}, extra...)
}

func isSandboxFlag(arg string) bool {
	return arg == "-s" || arg == "--sandbox" || strings.HasPrefix(arg, "--sandbox=")
}

func setsSandboxMode(arg string) bool { return strings.Contains(arg, "sandbox_mode=") }

func withoutSandbox(args []string) []string {
	args = withoutFlag(args, slices.IndexFunc(args, isSandboxFlag))
	i := slices.IndexFunc(args, setsSandboxMode)
	if i > 0 && !strings.HasPrefix(args[i], "-") {
		i-- // It is the value of -c.
	}
	return withoutFlag(args, i)
}

func (codex) newTranscript() transcript {
	t := &codexTranscript{running: map[string]bool{}, now: time.Now}
	t.handle = t.read
	return t
}

type codexTranscript struct {
	jsonLines
	now           func() time.Time
	reply         Reply
	running       map[string]bool
	activity      string
	started       bool
	completed     bool
	failed        bool
	failure       string
	sandboxFailed bool
	// items counts the bytes of the turn's steps, and rounds the requests that they took.
	items, rounds int64
}

type codexEvent struct {
	Type string
	Item struct {
		ID, Type, Text, Command, Status string
		Output                          string `json:"aggregated_output"`
	}
	Usage struct {
		Input  int64 `json:"input_tokens"`
		Output int64 `json:"output_tokens"`
	}
	Error struct{ Message string }
}

func (t *codexTranscript) read(line []byte) {
	var e codexEvent
	json.Unmarshal(line, &e) // A field of an unexpected type leaves the others filled.
	t.started = t.started || e.Type != ""
	switch e.Type {
	case "item.started":
		// A to-do list stays open for the whole turn, and is no command.
		if e.Item.Type != "todo_list" && e.Item.Type != "reasoning" && e.Item.Type != "agent_message" {
			t.running[e.Item.ID] = true
		}
		t.activity = text.Truncate(e.Item.Command, 200)
	case "item.completed":
		delete(t.running, e.Item.ID)
		if e.Item.Type != "error" {
			t.items, t.rounds = t.items+int64(len(line)), t.rounds+1
		}
		t.activity = "thinking"
		if e.Item.Type == "agent_message" {
			t.reply.Text = e.Item.Text
		}
		t.sandboxFailed = t.sandboxFailed || e.Item.Status == "failed" && strings.HasPrefix(e.Item.Output, "bwrap:")
	case "turn.completed":
		t.completed = true
		t.reply.Usage = Usage{InputTokens: max(e.Usage.Input, 0), OutputTokens: max(e.Usage.Output, 0)}
	case "turn.failed":
		t.failed, t.failure = true, e.Error.Message
	}
}

// estimate is for a turn that did not complete, of which codex reports no usage. Each request
// carries the prompt and, on average, half of the steps.
func (t *codexTranscript) estimate(prompt string) Usage {
	const bytesPerToken = 4
	return Usage{InputTokens: t.rounds * (int64(len(prompt)) + t.items/2) / bytesPerToken}
}

func (t *codexTranscript) progress() progress {
	return progress{finished: t.completed || t.failed, waiting: len(t.running) > 0, activity: t.activity}
}

func (t *codexTranscript) result(exit *Failure) (Reply, error) {
	t.flush()
	switch {
	case t.failed:
		return t.reply, codexFailure(exit, t.failure, t.now())
	case exit != nil && !t.started && codexCannotStart().MatchString(exit.Reason):
		return t.reply, explain(exit, Unavailable, exit.Reason)
	case exit != nil:
		return t.reply, exit
	case !t.completed:
		return t.reply, &Failure{Kind: Failed, Reason: "codex exited without finishing its turn"}
	}
	return t.reply, nil
}

// codex's turn.failed event has only prose, so these patterns stand in for codes.
var (
	codexUsageLimit = text.Regexp(`(?i)hit your usage limit`)
	codexBadKey     = text.Regexp(`(?i)unexpected status 40[13]\b|missing environment variable|(log|sign) in again`)
	// Before its first event codex has only stderr, which no model has had a say in.
	codexCannotStart = text.Regexp(`(?i)login is required|OSS setup failed|cloud requirements`)
	// codexCutShort comes as a lost stream, but the same prompt would meet it again.
	codexCutShort = text.Regexp(`reason: (content_filter|max_output_tokens)`)
	codexQuota    = text.Regexp(`(?i)quota exceeded|spend cap|with your ChatGPT plan|unexpected status 402\b|out of credits`)
	// aboutThePrompt matches the few failures of a service that another target might not meet.
	aboutThePrompt = text.Regexp(`(?i)context (window|length)|(prompt|input|request|message)\b.*too (long|large)|invalid[_ ]prompt|flagged|usage polic|content (filter|polic)|refusal`)
	codexTransient = text.Regexp(`(?i)exceeded retry limit|rate limit exceeded|high demand|at capacity|stream disconnected|connection failed|request timed out|unexpected status (408|429|431|5\d\d)\b`)
	codexBadModel  = text.Regexp(`(?i)\b(no|unknown|invalid|unsupported) model\b|model_not_found|\bmodel\b.*\b(not found|does not exist|not supported)|unexpected status 404\b`)
	codexResetTime = text.Regexp(`(?i)try again at (?:([a-z]{3}) (\d{1,2})(?:st|nd|rd|th)?, (\d{4}) )?(\d{1,2}:\d\d)[ \x{202f}]?([ap]m)`)
)

func codexFailure(exit *Failure, message string, now time.Time) *Failure {
	switch {
	case codexUsageLimit().MatchString(message):
		failure := explain(exit, UsageLimit, message)
		failure.ResetAt = codexReset(message, now)
		return failure
	case codexBadKey().MatchString(message):
		return explain(exit, Unavailable, message+" — run `codex login`, or check the API key")
	case codexQuota().MatchString(message):
		return explain(exit, Unavailable, message+creditAdvice)
	case codexCutShort().MatchString(message):
		return explain(exit, Failed, "codex failed: "+message)
	case codexTransient().MatchString(message):
		return explain(exit, Transient, message)
	case codexBadModel().MatchString(message):
		return explain(exit, Unavailable, message+modelAdvice)
	case aboutThePrompt().MatchString(message):
		return explain(exit, Failed, "codex failed: "+message)
	}
	// Words that we have not seen are likelier the account's or the network's than the target's.
	return explain(exit, Transient, "codex failed: "+message)
}

// codexReset reads a local time that has no zone, and no date if it is today.
func codexReset(message string, now time.Time) time.Time {
	m := codexResetTime().FindStringSubmatch(message)
	if m == nil {
		return time.Time{}
	}
	day := now.Format("Jan 2 2006")
	if m[1] != "" {
		day = strings.Join(m[1:4], " ")
	}
	reset, err := time.ParseInLocation("Jan 2 2006 3:04PM", day+" "+m[4]+strings.ToUpper(m[5]), now.Location())
	if err != nil {
		return time.Time{}
	}
	if m[1] == "" && now.Sub(reset) > time.Hour {
		return reset.AddDate(0, 0, 1)
	}
	return reset
}
