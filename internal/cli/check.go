package cli

import (
	"cmp"
	"maps"
	"path"
	"strings"

	"continuous-refactoring/internal/audit"
	"continuous-refactoring/internal/disk"
	"continuous-refactoring/internal/gate"
	"continuous-refactoring/internal/git"
	"continuous-refactoring/internal/lab"
	"continuous-refactoring/internal/text"
	"continuous-refactoring/internal/validation"
)

// checkResult is what `check --json` prints.
type checkResult struct {
	SchemaVersion int             `json:"schema_version"`
	Checked       int             `json:"checked"`
	Findings      []audit.Finding `json:"findings"`
}

func check(in *invocation) error {
	w, err := in.checkoutWorkplace()
	if err != nil {
		return err
	}
	c := audit.Audit{Checkout: w.checkout, Range: strings.Join(in.operands, "")}
	var finder *lab.Finder
	if in.typed("find") && in.run.Targeting.Find != "" {
		finder = &lab.Finder{Command: in.run.Targeting.Find}
	}
	c.Settings = func(commit string) (audit.Settings, error) {
		settings, err := in.settingsBefore(*w, w.checkout.Subdir(w.dir), commit)
		settings.Finder = finder
		return settings, err
	}
	c.Tell = func(note string) { in.say(in.Stderr, "%s", text.Line(note)) }
	findings, judged, err := c.Run(in.ctx)
	if err != nil {
		return err
	}
	if in.json {
		err = in.printJSON(checkResult{1, judged, append([]audit.Finding{}, findings...)})
	} else {
		for _, finding := range findings {
			in.say(in.Stdout, "%s", text.Line(finding.String()))
		}
		in.say(in.Stderr, "%s in %s", text.Count(len(findings), "finding"), text.Count(judged, "change"))
	}
	if err == nil && len(findings) > 0 {
		return &exitError{code: 1}
	}
	return err
}

// settingsBefore puts the settings file of a commit under the flags and the
// environment, so that a change cannot loosen the rules that judge it.
func (in invocation) settingsBefore(w workplace, subdir, commit string) (audit.Settings, error) {
	name := commit + ":" + path.Join(subdir, settingsFile)
	blobs, err := w.checkout.Objects.Blobs([]string{name}, settingsLimit)
	if err != nil {
		return audit.Settings{}, err
	}
	if w.shared, err = parseSettings(text.Normalize(blobs[name]), w.dir); err != nil {
		return audit.Settings{}, badUsage("%s of commit %s: %w", settingsFile, git.Short(commit), err)
	}
	in.sources = maps.Clone(in.sources)
	in.inheritFrom(w.shared)
	if err := cmp.Or(in.applyAll(), in.protectInputs(&w)); err != nil {
		return audit.Settings{}, err
	}
	if found, err := validation.Detect(w.dir); err == nil {
		in.run.ValidationCommand = cmp.Or(in.run.ValidationCommand, found.Command)
	}
	if !in.given("validation-timeout") {
		in.run.ValidationTimeout = runTimeout
	}
	if !in.typed("compare") {
		in.run.Gate.Compare = ""
	}
	terms := gate.Terms{Policy: in.run.Gate, Command: in.run.ValidationCommand, Subdir: subdir}
	return audit.Settings{Terms: terms, Setup: in.run.WorktreeSetup, Timeout: in.run.ValidationTimeout}, nil
}

// protectInputs adds the files that steer the agent to the gate.
func (in *invocation) protectInputs(w *workplace) error {
	taste, err := in.projectTaste(w)
	for _, file := range []string{taste, in.refactoringPrompt, in.fixPrompt} {
		if resolved, _ := disk.Resolve(file); file != "" {
			if relative, inside := disk.Within(w.dir, resolved); inside {
				in.run.Gate.Protect = append(in.run.Gate.Protect, relative)
			}
		}
	}
	return err
}

// chooseGate checks the gate's flags together, and finds the reviewer.
func (in *invocation) chooseGate(w *workplace) (err error) {
	g := &in.run.Gate
	switch {
	case g.MinCoverage > 0 && g.CoverageFile == "":
		return badUsage("--min-coverage needs --coverage FILE, the report that validation writes")
	case g.MinEvidence == "compared" && !g.Compares():
		return badUsage("--min-evidence compared needs --compare report or refuse")
	case in.reviewWith == "" && in.typed("review-model"):
		return badUsage("--review-model needs --review-with")
	case in.reviewWith == "":
	case in.reviewWith == "command" && in.agent.Command == "":
		return badUsage("--review-with command needs --agent-command, which is then also called in the role review")
	case in.reviewWith != "command" && g.ReviewModel == "":
		return badUsage("--review-with %s needs --review-model", in.reviewWith)
	case in.reviewWith == "codex" && in.run.Limits.CostUSD > 0:
		return badUsage("codex reports no cost, so --max-cost cannot cover its reviews; use --max-tokens")
	default:
		options := in.agent
		if options.Name != in.reviewWith {
			options.Name, options.Args = in.reviewWith, nil
		}
		if g.Reviewer, err = in.newAgent(options); err != nil {
			return err
		}
	}
	if relative, inside := disk.Within(w.dir, disk.From(w.dir, g.CoverageFile)); inside && g.CoverageFile != "" {
		g.CoverageFile = relative // so that each worktree has its own
	}
	return in.protectInputs(w)
}
