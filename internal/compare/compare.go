// Package compare owns calling the old code and the new with the same inputs. It chooses the
// calls, confines them, tells a difference from noise, and shrinks it to a witness. A small
// driver for each language makes the calls.
package compare

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"continuous-refactoring/internal/git"
	"continuous-refactoring/internal/proc"
	"continuous-refactoring/internal/scratch"
	"continuous-refactoring/internal/source"
	"continuous-refactoring/internal/suite"
	"continuous-refactoring/internal/text"
)

// Cap bounds a whole comparison, building included.
const Cap = 90 * time.Second

const (
	// searchTime is shared among a change's units.
	searchTime = 7 * time.Second
	directTime = 1500 * time.Millisecond
	// rerunTime is taken out of a unit's share, and so is as much again for building Go's tests.
	rerunTime = time.Second
)

// Request is a change to compare.
type Request struct {
	Scope *Scope
	// Edits lead from the commit Base to Tree.
	Base, Tree string
	Edits      []git.Edit
	// Tests is a run in which the functions of Recorded had their arguments noted.
	Tests    suite.Run
	Recorded []*source.Function
}

// Site is a checkout with the new tree in it.
type Site struct {
	*git.Objects
	// Root is its top, and Subdir the project in it: "", or a path with a final slash.
	Root, Subdir string
	// Dependencies are the paths of what is installed in it.
	Dependencies []string
	// Env is for the toolchain. Generated calls get none of it.
	Env proc.Env
}

// Outcome is what a comparison showed.
type Outcome struct {
	// Calls counts those on which the sides agreed.
	Calls int
	// Witness is a difference that a caller can see, and Doubt one that perhaps none can.
	Witness, Doubt string
	// Cause is a changed function that the witness goes through, or nil.
	Cause *source.Function
	// LostNames tells of the public names that went, or changed their signatures.
	LostNames []string
	// Missed are the parts of the change that no call reached, and Obstacles may say why.
	Missed    []source.Part
	Obstacles []string
}

// unit is code of one language that one driver on each side can load.
type unit struct {
	language    source.Language
	scope       *Scope
	scratch     string
	launches    [2]launch
	probes      [2]*probes
	literals    *literals
	edits       *edits
	annotations annotations
	affinities  affinities
	scenes      []*scene
	// These say that either side's code does.
	readsClock, readsVariables, setsModes bool
	// hidden are the attributes and types that are not to be seen, and goPackage is the name of Go's.
	hidden    []string
	goPackage string
	// calls are the arguments that the tests passed, by functionKey.
	calls map[string][]value
	// plainer gives the unit with fewer probes, or is nil. A type that was taken for code makes
	// a probe a syntax error.
	plainer func() (*unit, error)
	// rehearse may be nil, or give nil. Otherwise it gives a unit whose drivers rerun the tests.
	rehearse  func(isUnreached bool) (*unit, error)
	rehearsal *rehearsal
	// marked has the inputs and spots of JavaScript's tests, which its drivers do not know.
	marked *foundTests
	// forReruns is the time that those take out of the search's.
	forReruns time.Duration
}

// comparison is one under way.
type comparison struct {
	Request
	Site
	Outcome
	scratch *scratch.Dir
	files   [2][]git.TreeFile
	reached map[*source.Function]bool
	traces  []trace
	// loaded are the paths of the files of which any call was compared.
	loaded map[string]bool
}

// Run compares. What keeps it from doing so is an obstacle, and no error.
func Run(ctx context.Context, r Request, site Site) (_ Outcome, err error) {
	c := &comparison{Request: r, Site: site, reached: map[*source.Function]bool{}, loaded: map[string]bool{}}
	if c.scratch, err = scratch.New(); err != nil {
		return Outcome{}, err
	}
	defer c.scratch.Remove()
	limited, cancel := context.WithTimeoutCause(ctx, Cap, fmt.Errorf("it took over %s", Cap))
	defer cancel()
	if err := proof(); err != nil {
		c.Obstacles = append(c.Obstacles, "generated calls cannot be confined here: "+err.Error())
	} else if err := c.compareAll(limited); err != nil {
		c.Obstacles = append(c.Obstacles, err.Error())
	}
	c.Missed = slices.DeleteFunc(slices.Clone(r.Scope.change.Parts), func(p source.Part) bool {
		return slices.ContainsFunc(p.Functions, func(fn *source.Function) bool { return c.reached[fn] }) || p.File != nil && len(p.Functions) == 0 && c.loaded[p.Path]
	})
	// An obstacle says why something was missed. One that other calls got around is none, unless it cut the search short.
	if len(c.Missed) == 0 && c.Calls > 0 {
		c.Obstacles = slices.DeleteFunc(c.Obstacles, func(obstacle string) bool { return !strings.HasPrefix(obstacle, ownFault) })
	}
	slices.Sort(c.LostNames)
	c.LostNames, c.Obstacles = slices.Compact(c.LostNames), slices.Compact(c.Obstacles)
	return c.Outcome, context.Cause(ctx)
}

// proof shows, before the first call, that the kernel seals a process here.
var proof = sync.OnceValue(func() error {
	dir, err := scratch.New()
	if err != nil {
		return err
	}
	defer dir.Remove()
	inside := dir.Join("inside")
	return cmp.Or(os.Mkdir(inside, 0o700), sealed(inside, nil).Prove(inside, dir.Path))
})

// Check says why nothing can be compared on this machine, or gives nil.
func Check() error { return proof() }

func (c *comparison) compareAll(ctx context.Context) (err error) {
	for side, tree := range []string{c.Base, c.Tree} {
		if c.files[side], err = c.Files(tree); err != nil {
			return err
		}
	}
	c.readTraces()
	c.Scope.addPassed(c.Recorded, c.Tests.Calls)
	var units []*unit
	for i, prepare := range []func(context.Context) ([]*unit, error){c.goUnits, c.pythonUnits, c.scriptUnits} {
		if len(c.Scope.onSide(oldSide, languages[i])) > 0 {
			prepared, err := prepare(ctx)
			c.note(err)
			units = append(units, prepared...)
		}
	}
	for _, u := range units {
		if c.Witness == "" {
			c.note(c.compareUnit(ctx, u, max(searchTime/time.Duration(len(units)), 2*time.Second)))
		}
	}
	return context.Cause(ctx)
}

func (c *comparison) note(obstacle error) {
	if obstacle != nil {
		c.Obstacles = append(c.Obstacles, text.Line(obstacle.Error()))
	}
}

func (c *comparison) newUnit(language source.Language, files [2][]*source.File) *unit {
	u := &unit{language: language, scope: c.Scope, scratch: c.scratch.Path, calls: map[string][]value{}}
	u.probes, u.edits = [2]*probes{newProbes(files[oldSide]), newProbes(files[newSide])}, readEdits(c.Scope.change, language)
	u.affinities = findAffinities(u.edits, u.probes[oldSide].functions)
	u.readsClock, u.setsModes = anyHas(files, readsClock()), language != source.Go && anyHas(files, setsModes())
	u.readsVariables = anyHas(files, readsVariables())
	tests := c.testsNear(files[newSide])
	u.literals, u.scenes, u.hidden = harvest(c.Scope, language, u.edits, tests), readScenes(tests, c.Scope), c.Scope.hidden()
	near := c.codeNear(files[oldSide])
	u.literals.siblings, u.literals.lexemes = siblingsIn(near), lexemesIn(near)
	if c.addFixtures(u); language != source.Go {
		c.addExamples(u, files[oldSide])
	}
	if language == source.JavaScript {
		u.annotations = annotations{true, findAliases(files[oldSide])}
	}
	if c.addCalls(u); language == source.Python {
		u.addTraces(c.traces)
	}
	return u
}

const ownFault = "the search has a fault: "

// compareUnit calls what is public, and then, directly, what that did not reach.
func (c *comparison) compareUnit(ctx context.Context, u *unit, limit time.Duration) (err error) {
	// Any code at all gets here, and a fault of the search must not end the night.
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("%s%v", ownFault, fault)
		}
	}()
	wanted := map[*source.Function]bool{}
	for _, part := range c.Scope.change.Parts {
		functions := part.Functions
		if len(functions) == 0 && part.File != nil {
			functions = part.File.Functions
		}
		for _, fn := range functions {
			if u.probes[newSide].numbers[fn] > 0 {
				wanted[fn] = true
			}
		}
	}
	public, err := newSearch(ctx, u, false, wanted)
	if err != nil {
		return err
	}
	defer public.close()
	if u.plainer != nil && slices.ContainsFunc(slices.Collect(maps.Values(public.problems)), isSyntaxError().MatchString) {
		public.close()
		if u, err = u.plainer(); err != nil {
			return err
		}
		return c.compareUnit(ctx, u, limit)
	}
	maps.DeleteFunc(public.problems, func(path, _ string) bool {
		return !slices.ContainsFunc(c.Edits, func(e git.Edit) bool { return e.Path == path })
	})
	for _, path := range slices.Sorted(maps.Keys(public.problems)) {
		c.note(fmt.Errorf("%s cannot be loaded: %s", path, text.Ellipsize(public.problems[path], 200)))
	}
	if len(public.problems) == 0 {
		c.LostNames = append(c.LostNames, public.catalogue.lostNames()...)
	}
	if len(c.Scope.change.Parts) == 0 {
		return nil
	}
	return c.searchInTurns(ctx, public, max(limit-u.forReruns, limit/2))
}

// searchInTurns stops the search of what is public halfway, for what reruns and private functions can tell it.
func (c *comparison) searchInTurns(ctx context.Context, public *search, limit time.Duration) error {
	u, wanted := public.unit, public.wanted
	err := public.run(ctx, limit/2, limit/2)
	if err == nil && u.needsStack() {
		public.tryHugeInputs()
	}
	if c.collect(public); err != nil || c.Witness != "" {
		return err
	}
	left := limit / 2
	if c.note(c.rerunTests(ctx, public)); c.Witness != "" {
		return nil
	}
	if len(public.reached) > 0 && u.hasEditedHelper() {
		public.clues, err = c.findClues(ctx, u, wanted)
		left -= min(clueTime, left/3)
		c.note(err)
	}
	if len(public.clues) > 0 {
		left, public.sinceNews, public.idle = max(left, followingTime), 0, 0
	}
	err = public.run(ctx, left, max(mostExtension*limit-limit/2, left))
	if c.collect(public); err != nil || c.Witness != "" || c.hasReached(wanted) {
		return err
	}
	public.close()
	return c.callDirectly(ctx, u, wanted)
}

func (c *comparison) hasReached(wanted map[*source.Function]bool) bool {
	return !slices.ContainsFunc(slices.Collect(maps.Keys(wanted)), func(fn *source.Function) bool { return !c.reached[fn] })
}

// rerunTests takes those that no caller could have written only for what is still unreached.
func (c *comparison) rerunTests(ctx context.Context, public *search) error {
	if public.unit.rehearse == nil {
		return nil
	}
	wanted := public.wanted
	isUnreached := !c.hasReached(wanted)
	u, err := public.unit.rehearse(isUnreached)
	if u == nil {
		return err
	}
	s, err := newSearch(ctx, u, false, wanted)
	if err != nil {
		return err
	}
	defer s.close()
	err = s.run(ctx, either(isUnreached, mostExtension*rerunTime, rerunTime), mostExtension*rerunTime)
	c.collect(s)
	if len(s.workedOut) > 0 {
		public.telling, public.sinceNews, public.idle = append(public.telling, s.workedOut...), 0, 0
	}
	return err
}

var isSyntaxError = text.Regexp(`Syntax|Transform failed`)

func (c *comparison) callDirectly(ctx context.Context, u *unit, wanted map[*source.Function]bool) error {
	missed := map[string]bool{}
	for _, part := range c.Scope.change.Parts {
		if len(part.Functions) > 0 && wanted[part.Functions[0]] && !slices.ContainsFunc(part.Functions, func(fn *source.Function) bool { return c.reached[fn] }) {
			missed[part.Functions[0].Named().String()] = true
		}
	}
	direct, err := newSearch(ctx, u, true, wanted)
	if err != nil {
		return err
	}
	defer direct.close()
	if !direct.narrowTo(func(e *entry) bool {
		return missed[e.function.String()] && (e.Private || direct.catalogue.mayHaveNewTerms(e))
	}) {
		return nil
	}
	err = direct.run(ctx, directTime, mostExtension*directTime)
	direct.witness, direct.guess = "", cmp.Or(direct.guess, direct.witness)
	c.collect(direct)
	return err
}

// collect takes in what a search showed.
func (c *comparison) collect(s *search) {
	c.Calls, c.Doubt, s.collected = c.Calls+s.calls-s.collected, cmp.Or(c.Doubt, s.guess), s.calls
	c.Witness, c.Cause = s.witness, cmp.Or(s.cause, c.Cause)
	for fn := range s.wanted {
		c.reached[fn] = c.reached[fn] || s.reached[fn]
		c.loaded[fn.File.Path] = c.loaded[fn.File.Path] || s.reached[fn]
	}
	for _, e := range s.catalogue.entries {
		if e.weight > 0 && e.agreed == 0 && e.noisy > 0 {
			c.note(fmt.Errorf("%s gives another result each time", e))
		}
	}
}
