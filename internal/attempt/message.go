package attempt

import (
	"cmp"
	"slices"
	"strings"

	"continuous-refactoring/internal/text"
	"continuous-refactoring/prompt"
)

const (
	remarkLength  = 240
	subjectLength = 200
)

// Remark makes an agent's words fit for a commit message or a log line.
func (w *Worker) Remark(words string) string {
	kept := slices.DeleteFunc(strings.Split(words, "\n"), func(line string) bool { return strings.Contains(line, "codex exec") })
	line := w.pipeline.masker.Mask(text.Line(strings.Join(kept, "\n")))
	return strings.TrimSpace(text.Truncate(text.HidePaths(line, w.checkout.Root), remarkLength))
}

// usable gives the remark, or "" if it is one of the fillers that say nothing.
func (w *Worker) usable(words string, fillers ...string) string {
	remark := w.Remark(words)
	if slices.Contains(append(fillers, "none", "n/a", "na"), strings.ToLower(strings.TrimRight(remark, ". "))) {
		return ""
	}
	return remark
}

func (w *Worker) rationale(status prompt.Status, answer string) string {
	beforeBlock, _, _ := strings.Cut(answer, "BEGIN_CONTINUOUS_REFACTORING_STATUS")
	return cmp.Or(
		w.usable(status.Rationale),
		w.usable(status.Summary, "ready to commit", "validated refactor ready to commit"),
		w.usable(text.Truncate(beforeBlock, 16*remarkLength)),
		"The agent gave no reason.")
}

func (w *Worker) gaveUp(status prompt.Status) *Rejection {
	return &Rejection{
		Decision: status.Decision, Recommendation: status.Recommendation, Phase: w.Remark(status.Phase),
		Kind:    cmp.Or(w.usable(status.FailureKind), KindAgentDecided),
		Summary: cmp.Or(w.usable(status.Summary), "the agent answered "+string(status.Decision)),
		Focus:   w.usable(status.Focus), AgentSaid: status.Decision,
	}
}

func (l *landing) subject() string { return text.Ellipsize(text.Line(l.job.Subject), subjectLength) }

func (l *landing) message() string {
	if l.job.Author != nil {
		return text.Printable(l.job.Subject + "\n\n" + l.job.Body + "\n")
	}
	message := l.subject() + "\n\nWhy:\n" + inert(l.rationale) + "\n"
	if len(l.evidence) > 0 {
		message += "\nValidation:\n" + text.Printable(strings.Join(l.evidence, "\n")) + "\n"
	}
	return message
}

// inert keeps a line from being read as the start of a patch when the commit
// travels by mail.
func inert(line string) string {
	for _, start := range []string{"---", "diff -", "Index: ", "From "} {
		if strings.HasPrefix(line, start) {
			return " " + line
		}
	}
	return line
}
