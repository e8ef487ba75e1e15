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

// Account is what an agent says of an edit that it offers.
type Account struct {
	// Summary may be empty.
	Summary, Rationale string
	// Claim, if it says that it changed something, is the likely cause should no file show that.
	Claim string
}

// ReadEdit reads the answer of an agent that was to edit. If it gave up, or may have,
// the error is a *reject.Reason.
func (r Remarks) ReadEdit(answer string) (Account, error) {
	status, hasBlock := prompt.ParseStatus(answer)
	if hasBlock && status.Decision == "" {
		return Account{}, &reject.Reason{Kind: reject.BadAnswer, Output: text.LastLines(answer, 12),
			Summary: "the agent's status block has no decision that can be read; it must be one of commit, retry, abandon and blocked"}
	} else if hasBlock && status.Decision != prompt.Commit {
		status.Phase, status.FailureKind, status.Focus = r.Clean(status.Phase), r.usable(status.FailureKind), r.usable(status.Focus)
		return Account{}, &reject.Reason{
			Kind: reject.AgentDecided, Decision: status.Decision, Agent: &status,
			Summary: cmp.Or(r.usable(status.Summary), "the agent answered "+string(status.Decision)),
		}
	}
	beforeBlock, _, _ := strings.Cut(answer, "BEGIN_CONTINUOUS_REFACTORING_STATUS")
	a := Account{Summary: r.usable(status.Summary, "ready to commit", "validated refactor ready to commit")}
	a.Rationale = cmp.Or(r.usable(status.Rationale), a.Summary, r.usable(text.Truncate(beforeBlock, 16*remarkLength)), "The agent gave no reason.")
	switch said := cmp.Or(a.Summary, r.usable(status.Rationale)); {
	case noChange().MatchString(said):
	case printedEdit().MatchString(answer):
		a.Claim = "it printed the edit, and nothing applied that; the model, or its wrapper, must write the files itself"
	case said != "" || !hasBlock && reportedEdit().MatchString(answer):
		a.Claim = "it may have no tool or permission to write files, or have written outside the checkout"
	}
	return a, nil
}

var (
	noChange     = text.Regexp(`(?i)^\W*(no|nothing|none)\b|\bnothing\b|\bno (\w+ ){0,2}(edit|refactor|cleanup|clean-up|improvement|need|changes? (was|were|is|are|needed|made|required|necessary))|\bmade no\b|\balready\b|\b(left|leave|leaving)\b.*\b(alone|as it is|as is|unchanged)\b|\bnot worth\b|\b(is|looks) (fine|clean|good)\b`)
	printedEdit  = text.Regexp(`(?m)^(\x60{3}(diff|patch)|--- .*\n\+\+\+ |<{7} SEARCH|\*{3} Begin Patch|<tool_call>|<function=)|"name":\s*"(write|edit|apply)\w*"`)
	reportedEdit = text.Regexp(`(?i)\bI(['’]ve| have)? (refactored|extracted|renamed|simplified|replaced|rewrote|updated)\b|\bhere(['’]s| is) the (refactored|updated|new)\b`)
)
