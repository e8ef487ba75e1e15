package loop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"continuous-refactoring/agent"
	"continuous-refactoring/internal/attempt"
	"continuous-refactoring/internal/call"
	"continuous-refactoring/internal/disk"
	"continuous-refactoring/internal/event"
	"continuous-refactoring/internal/gate"
	"continuous-refactoring/internal/git"
	"continuous-refactoring/internal/lab"
	"continuous-refactoring/internal/scratch"
	"continuous-refactoring/internal/suite"
	"continuous-refactoring/internal/target"
	"continuous-refactoring/internal/validation"
	"continuous-refactoring/prompt"
)

// session is a Config with its defaults filled in, and the project that it is about.
type session struct {
	Config
	checkout *git.Checkout
	// repository is what the run knows of the tracked files.
	repository *target.Repository
	terms      gate.Terms
	meter      *call.Meter
	started    time.Time
}

// newSession changes nothing on disk.
func newSession(c Config, events *tally) (*session, error) {
	c.DefaultEffort, c.MaxEffort = cmp.Or(c.DefaultEffort, agent.Low), cmp.Or(c.MaxEffort, agent.XHigh)
	c.CommitPrefix, c.Events = cmp.Or(c.CommitPrefix, "continuous refactor"), events
	if c.Now == nil {
		c.Now = time.Now
	}
	c.RunID = cmp.Or(c.RunID, attempt.NewRunID(c.Now()))
	if c.Validator != nil {
		c.ValidationCommand = cmp.Or(c.ValidationCommand, "the project's own checks")
	}
	c.ScratchDir = cmp.Or(c.ScratchDir, os.TempDir())
	c.Isolate = c.Isolate || c.Sandbox || c.Jobs > 1
	c.NoMigrations = c.NoMigrations || c.Targeting.Shard > 1 || c.Targeting.Find != "" && !c.OnlyMigrations
	if c.Once {
		c.Limits.Actions, c.Limits.Tries = 1, 1
	}
	var err error
	if c.Dir, err = disk.Resolve(c.Dir); err != nil {
		return nil, err
	}
	s := &session{Config: c, started: c.Now()}
	if s.checkout, err = git.Open(c.Dir, c.Env); err != nil {
		return nil, err
	}
	subdir := s.checkout.Subdir(c.Dir)
	s.repository = target.NewRepository(s.checkout, subdir, c.MigrationsDir, c.Now)
	s.terms = gate.Terms{Policy: c.Gate, Command: c.ValidationCommand, Detected: c.ValidationDetected, Subdir: subdir, MigrationsDir: c.MigrationsDir, Taste: c.Taste, Past: s.repository, DoubtsRed: !c.Once}
	if c.Targeting.Find != "" && !c.OnlyMigrations {
		s.terms.Finder = &lab.Finder{Command: c.Targeting.Find}
	}
	s.meter = call.NewMeter(call.Budget{CostUSD: c.Limits.CostUSD, Tokens: c.Limits.Tokens, Duration: c.Limits.Duration, LimitWait: c.Limits.LimitWait}, c.Now, events,
		func() bool { return attempt.StopAsked(s.checkout, c.RunID) })
	for _, output := range []*string{&s.ArtifactsDir, &s.ExportDir} {
		if *output != "" {
			if *output, err = disk.Resolve(*output); err != nil {
				return nil, err
			}
			s.checkout.Overlook(*output)
		}
	}
	return s, nil
}

// within runs work with the checkout locked and recovered, and sums up.
func within(ctx context.Context, c Config, work func(*session, *attempt.Pipeline) error) (Result, error) {
	events := newTally(c)
	s, err := newSession(c, events)
	if err == nil {
		err = s.hold(work)
	}
	return events.result(ctx, err), err
}

func (s *session) hold(work func(*session, *attempt.Pipeline) error) (err error) {
	if s.Store == nil {
		return errors.New("loop: Config.Store is required")
	}
	if s.Sandbox && (s.Validator != nil || inProcess(s.Agent) || inProcess(s.Gate.Reviewer)) {
		return errors.New("loop: Config.Sandbox cannot confine an Agent, Reviewer or Validator that runs in this process; use agent.New and ValidationCommand")
	}
	scratch.Sweep()
	if _, err := s.checkout.CheckVersion(); err != nil {
		return err
	}
	if s.ArtifactsDir == "" {
		logs, err := scratch.New()
		if err != nil {
			return err
		}
		defer logs.Remove()
		s.ArtifactsDir = logs.Path
	}
	if s.ExportDir != "" {
		if err := disk.CheckWritable(s.ExportDir); err != nil {
			return fmt.Errorf("cannot write to the export directory: %w", err)
		}
	}
	probes, err := suite.NewKit(s.checkout.Env())
	if err != nil {
		return err
	}
	defer probes.Close()
	pipeline, err := s.openPipeline(probes)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, pipeline.Close()) }()
	// Only now, since a dead run may have left the checkout in any state.
	if err := cmp.Or(s.checkout.CheckSettled(), s.checkout.CheckCommittable()); err != nil {
		return err
	}
	return work(s, pipeline)
}

func inProcess(a agent.Agent) bool {
	_, isProgram := a.(*agent.CLI)
	return a != nil && !isProgram
}

func (s *session) openPipeline(probes *suite.Kit) (_ *attempt.Pipeline, err error) {
	v := lab.Validation{Command: s.ValidationCommand, Timeout: s.ValidationTimeout, Shown: s.ShowCommandLogs}
	if s.Validator != nil {
		v.Run = s.Validator.Validate
	} else if v.Command != "" {
		if v.Run, err = validation.Shell(v.Command, s.checkout.Env()); err != nil {
			return nil, err
		}
		v.Probes = probes
	}
	v.Users, v.Env = s.checkout.Root, s.checkout.Env()
	return attempt.Open(attempt.Options{
		Checkout: s.checkout, RunID: s.RunID, Artifacts: s.ArtifactsDir, Scratch: s.ScratchDir, ExportDir: s.ExportDir, Sandbox: s.Sandbox, SandboxWrite: s.SandboxWrite,
		Concurrent: s.ConcurrentValidation,
		Agent:      s.Agent, Timeout: s.Timeout, Meter: s.meter, Terms: s.terms, Validation: v,
		Store: s.Store, Events: s.Events, ShowAgentLogs: s.ShowAgentLogs, Now: s.Now,
	})
}

func (s *session) migrates() bool { return s.MigrationsDir != "" && !s.NoMigrations }

// gatePrompt is what an editing agent is told of the gate beforehand.
func (s *session) gatePrompt(approved []string) prompt.Gate {
	g := s.Gate
	return prompt.Gate{
		Validation: s.ValidationCommand, TestEdits: g.TestEdits, Protected: g.Protect, Allowed: slices.Concat(g.Unprotect, approved),
		MaxDiffLines: g.MaxDiffLines, MinCoverage: g.MinCoverage, MinEvidence: g.MinEvidence, Compared: g.Compares(),
	}
}

// usualEffort is that of calls that ask for none.
func (s *session) usualEffort() event.Effort { return s.effort("", "", "") }

// effort settles the tier for calls that ask for wanted, which may be empty.
func (s *session) effort(wanted agent.Effort, source, reason string) event.Effort {
	if wanted == "" {
		wanted, source, reason = s.DefaultEffort, "default", "run default effort"
	}
	e := event.Effort{Requested: string(wanted), Effective: string(wanted), Max: string(s.MaxEffort), Source: source, Reason: reason}
	if e.Capped = wanted.Above(s.MaxEffort); e.Capped {
		e.Effective = e.Max
	}
	return e
}
