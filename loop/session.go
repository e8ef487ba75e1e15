package loop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"continuous-refactoring/agent"
	"continuous-refactoring/internal/attempt"
	"continuous-refactoring/internal/disk"
	"continuous-refactoring/internal/git"
	"continuous-refactoring/internal/guard"
	"continuous-refactoring/internal/target"
	"continuous-refactoring/internal/validation"
	"continuous-refactoring/prompt"
)

// session is a Config with its defaults filled in, and its hold on the checkout.
type session struct {
	Config
	checkout *git.Checkout
	// subdir is Dir within the checkout: "", or a path with a final slash.
	subdir   string
	pipeline *attempt.Pipeline
	started  time.Time
	// slugs are the names given to new migrations.
	slugs sync.Map
	// faults says, by slug, why a migration's last planning step failed.
	faults sync.Map
	// repository is what the run knows of the tracked files.
	repository *target.Repository
	memory     *target.Memory
}

// newSession changes nothing on disk.
func newSession(c Config) (*session, error) {
	c.DefaultEffort, c.MaxEffort = cmp.Or(c.DefaultEffort, agent.Low), cmp.Or(c.MaxEffort, agent.XHigh)
	c.CommitPrefix = cmp.Or(c.CommitPrefix, "continuous refactor")
	if c.Now == nil {
		c.Now = time.Now
	}
	c.RunID = cmp.Or(c.RunID, attempt.NewRunID(c.Now()))
	if c.Validator != nil {
		c.ValidationCommand = cmp.Or(c.ValidationCommand, "the project's own checks")
	}
	c.ScratchDir = cmp.Or(c.ScratchDir, os.TempDir())
	c.NoMigrations = c.NoMigrations || c.Targeting.Shard > 1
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
	s.subdir = s.checkout.Subdir(c.Dir)
	s.repository = target.NewRepository(s.checkout, s.subdir, s.MigrationsDir)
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
func within(ctx context.Context, c Config, work func(*session) error) (Result, error) {
	events := &tally{next: c.Events}
	c.Events = events
	s, err := newSession(c)
	if err == nil {
		err = s.hold(work)
	}
	return events.result(ctx, err), err
}

func (s *session) hold(work func(*session) error) (err error) {
	if s.Store == nil {
		return errors.New("loop: Config.Store is required")
	}
	if _, err := s.checkout.CheckVersion(); err != nil {
		return err
	}
	if s.ArtifactsDir == "" {
		if s.ArtifactsDir, err = os.MkdirTemp("", "continuous-refactoring-"); err != nil {
			return err
		}
		defer os.RemoveAll(s.ArtifactsDir)
	}
	if s.ExportDir != "" {
		if err := disk.CheckWritable(s.ExportDir); err != nil {
			return fmt.Errorf("cannot write to the export directory: %w", err)
		}
	}
	options, err := s.pipelineOptions()
	if err != nil {
		return err
	}
	if s.pipeline, err = attempt.Open(options); err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, s.pipeline.Close()) }()
	// Only now, since a dead run may have left the checkout in any state.
	if err := cmp.Or(s.checkout.CheckSettled(), s.checkout.CheckCommittable()); err != nil {
		return err
	}
	return work(s)
}

func (s *session) pipelineOptions() (options attempt.Options, err error) {
	options = attempt.Options{
		Checkout: s.checkout, Subdir: s.subdir, RunID: s.RunID, Artifacts: s.ArtifactsDir, Scratch: s.ScratchDir, ExportDir: s.ExportDir,
		Agent: s.Agent, Timeout: s.Timeout,
		Budget:            attempt.Budget{CostUSD: s.Limits.CostUSD, Tokens: s.Limits.Tokens, Duration: s.Limits.Duration, LimitWait: s.Limits.LimitWait},
		ValidationCommand: s.ValidationCommand, ValidationTimeout: s.ValidationTimeout,
		Gate: attempt.Gate{
			Rules: s.rules(), MigrationsDir: s.MigrationsDir, CoverageFile: s.Gate.CoverageFile, MinCoverage: s.Gate.MinCoverage,
			Reviewer: s.Gate.Reviewer, ReviewModel: s.Gate.ReviewModel, Taste: s.Taste, Past: s.repository,
		},
		Store: s.Store, Events: s.Events, ShowAgentLogs: s.ShowAgentLogs, ShowCommandLogs: s.ShowCommandLogs, Now: s.Now,
	}
	switch {
	case s.Validator != nil:
		options.Validate = s.Validator.Validate
	case s.ValidationCommand != "":
		options.Validate, err = validation.Shell(s.ValidationCommand, s.checkout.Env())
	}
	return options, err
}

func (s *session) rules() guard.Rules {
	g := s.Gate
	return guard.Rules{
		Command: s.ValidationCommand, Protect: g.Protect, Unprotect: g.Unprotect, Tests: g.Tests,
		TestEdits: guard.TestEdits(g.TestEdits), MaxDiffLines: g.MaxDiffLines,
	}
}

// gatePrompt is what an editing agent is told of the gate beforehand.
func (s *session) gatePrompt(approved []string) prompt.Gate {
	g := s.Gate
	return prompt.Gate{
		Validation: s.ValidationCommand, TestEdits: g.TestEdits, Protected: g.Protect, Allowed: slices.Concat(g.Unprotect, approved),
		MaxDiffLines: g.MaxDiffLines, MinCoverage: g.MinCoverage,
	}
}
