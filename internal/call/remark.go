package call

import (
	"cmp"
	"slices"
	"strings"

	"continuous-refactoring/internal/reject"
	"continuous-refactoring/internal/text"
	"continuous-refactoring/prompt"
)

const remarkLength = 240

// Remarks makes an agent's words fit for a commit message or a log line.
type Remarks struct {
	Masker text.Masker
	// Root is the checkout that the agent worked in.
	Root string
}

// Clean gives words as one short line, without secrets or paths of this machine.
func (r Remarks) Clean(words string) string {
	kept := slices.DeleteFunc(strings.Split(words, "\n"), func(line string) bool { return strings.Contains(line, "codex exec") })
	line := r.Masker.Mask(text.Line(strings.Join(kept, "\n")))
	return strings.TrimSpace(text.Truncate(text.HidePaths(line, r.Root), remarkLength))
}

// usable gives the remark, or "" if it is one of the fillers that say nothing.
func (r Remarks) usable(words string, fillers ...string) string {
	remark := r.Clean(words)
	if slices.Contains(append(fillers, "none", "n/a", "na"), strings.ToLower(strings.TrimRight(remark, ". "))) {
		return ""
	}
	return remark
}

// ReadEdit reads the answer of an agent that was to edit. It gives its reason
// for the change or, if it gave up, a *reject.Reason.
func (r Remarks) ReadEdit(answer string) (rationale string, err error) {
	status, _ := prompt.ParseStatus(answer)
	if status.Decision != "" && status.Decision != prompt.Commit {
		status.Phase, status.FailureKind, status.Focus = r.Clean(status.Phase), r.usable(status.FailureKind), r.usable(status.Focus)
		return "", &reject.Reason{
			Kind: reject.AgentDecided, Decision: status.Decision, Agent: &status,
			Summary: cmp.Or(r.usable(status.Summary), "the agent answered "+string(status.Decision)),
		}
	}
	beforeBlock, _, _ := strings.Cut(answer, "BEGIN_CONTINUOUS_REFACTORING_STATUS")
	return cmp.Or(
		r.usable(status.Rationale),
		r.usable(status.Summary, "ready to commit", "validated refactor ready to commit"),
		r.usable(text.Truncate(beforeBlock, 16*remarkLength)),
		"The agent gave no reason."), nil
}
