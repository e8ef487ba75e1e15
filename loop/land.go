package loop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"continuous-refactoring/internal/attempt"
	"continuous-refactoring/internal/disk"
	"continuous-refactoring/internal/event"
	"continuous-refactoring/internal/git"
	"continuous-refactoring/internal/queue"
	"continuous-refactoring/internal/reject"
	"continuous-refactoring/internal/scratch"
	"continuous-refactoring/internal/text"
)

const patchLimit = 256 << 20

// Land takes patches, as `git format-patch` writes them, through the whole gate
// and commits each that passes with its own message and author. A path may be a
// directory of them. Those that the branch has already are skipped. If one does
// not land the rest still do, and the error then lists it.
func Land(ctx context.Context, c Config, paths ...string) (Result, error) {
	return within(ctx, c, func(s *session, pipeline *attempt.Pipeline) error {
		if s.ValidationCommand == "" {
			return errors.New("loop: Config needs a Validator or a ValidationCommand")
		}
		parts, err := scratch.New()
		if err != nil {
			return err
		}
		defer parts.Remove()
		patches, err := readPatches(s.checkout, paths, parts.Path)
		if err != nil {
			return err
		}
		count := 1
		if s.ConcurrentValidation {
			count = min(cmp.Or(s.Jobs, landingJobs), len(patches))
		}
		s.Events.Emit(event.Infof(event.WorkPlanned, event.Plan{Actions: len(patches), Workers: max(count, 1)}, "%d to land", len(patches)))
		if len(patches) == 0 {
			return nil
		}
		// Downloaded patches often lie in the checkout, which is then not clean.
		dirty, err := s.checkout.Index.Uncommitted()
		if err != nil {
			return err
		}
		s.Isolate = s.Isolate || len(dirty) > 0 || count > 1
		workers, err := startWorkers(ctx, s, pipeline, count)
		if err != nil {
			return err
		}
		return s.unlessBudget(landAll(ctx, s, pipeline, workers, patches))
	})
}

// landingJobs is how many patches are judged at once, if validation allows it and Jobs is 0.
const landingJobs = 4

type patch struct {
	git.Mail
	file string
	// unreadable is why git could not read the file, or nil.
	unreadable error
}

func readPatches(checkout *git.Checkout, paths []string, parts string) (patches []patch, err error) {
	files, err := patchFiles(paths)
	if err != nil {
		return nil, err
	}
	imported := map[string]bool{}
	for _, file := range files {
		if beside := filepath.Dir(file); !imported[beside] {
			imported[beside] = true
			if err := checkout.ImportLFS(beside); err != nil {
				return nil, err
			}
		}
		dir, err := os.MkdirTemp(parts, "")
		if err != nil {
			return nil, err
		}
		checkout.Overlook(file)
		mails, err := checkout.Mailbox.Read(file, dir)
		if err != nil || len(mails) == 0 {
			mails = []git.Mail{{}} // It is listed as one that did not land.
		}
		for _, mail := range mails {
			if !mail.Empty() || !strings.HasSuffix(file, "0000-cover-letter.patch") {
				patches = append(patches, patch{mail, file, err})
			}
		}
	}
	return patches, nil
}

// patchFiles gives files as they are named, and those in directories by name.
func patchFiles(paths []string) (files []string, err error) {
	for _, given := range paths {
		root, err := disk.Resolve(given)
		if err == nil {
			err = filepath.Walk(root, func(path string, info fs.FileInfo, err error) error {
				switch {
				case err != nil || info.IsDir() || path != root && filepath.Ext(path) != ".patch":
				case info.Size() > patchLimit:
					err = fmt.Errorf("%s is over the limit of %s", path, disk.Size(patchLimit))
				default:
					files = append(files, path)
				}
				return err
			})
		}
		if err != nil {
			return nil, fmt.Errorf("cannot read the patches: %w; name files that --export wrote, or their directory", err)
		}
	}
	return files, nil
}

// delivery is a patch in a worker's hands, and what came of it.
type delivery struct {
	patch
	marks     []string
	worker    *attempt.Worker
	done      chan struct{}
	rejection *attempt.Rejection
	err       error
}

func landAll(ctx context.Context, s *session, pipeline *attempt.Pipeline, idle []*attempt.Worker, patches []patch) error {
	sites, err := countSites(ctx, s, idle[0])
	if err != nil {
		return err
	} else if sites != nil {
		defer sites.report(func(string, []string) string { return "no patch that landed mends them" })
	}
	var underWay []*delivery
	var failed []string
	finishOldest := func() {
		d := underWay[0]
		<-d.done
		underWay, idle, err = underWay[1:], append(idle, d.worker), cmp.Or(err, d.err)
		if d.rejection != nil {
			failed = append(failed, d.file+": "+d.rejection.Summary)
		} else if sites != nil && d.err == nil {
			sites.advanced()
		}
	}
	for i, p := range patches {
		d := &delivery{patch: p, marks: p.Marks(), done: make(chan struct{})}
		// A patch is applied to the branch itself, which must have those that it builds on.
		for len(idle) == 0 || slices.ContainsFunc(underWay, d.sharesFiles) {
			finishOldest()
		}
		if err = cmp.Or(err, s.meter.Check()); err != nil {
			break
		}
		d.worker, idle, underWay = idle[0], idle[1:], append(underWay, d)
		go d.land(ctx, action{s, d.worker, i + 1}, pipeline.Reserve())
	}
	for len(underWay) > 0 {
		finishOldest()
	}
	if err == nil && len(failed) > 0 {
		err = &workFailed{status: "validation_failed", message: fmt.Sprintf("%d of %d did not land:\n%s", len(failed), len(patches), text.Indent(strings.Join(failed, "\n"), "  "))}
	}
	return err
}

func (d *delivery) sharesFiles(other *delivery) bool {
	return slices.ContainsFunc(d.marks, func(mark string) bool { return slices.Contains(other.marks, mark) })
}

func (d *delivery) land(ctx context.Context, a action, place *queue.Place) {
	defer close(d.done)
	defer place.Leave(false)
	try := a.beginPlain(filepath.Base(d.file)).As("land", "land")
	defer a.finish()
	if d.Empty() {
		why := "it is not a patch"
		if d.unreadable != nil {
			why += ": " + text.Line(d.unreadable.Error())
		}
		d.rejection, d.err = a.worker.Refuse(try, reject.Reason{Kind: reject.InvalidPatch, Summary: why})
		return
	}
	landed, err := a.land(ctx, try, attempt.Patch{Mail: d.Mail, Subject: a.CommitPrefix + ": " + try.Target, Place: place})
	d.rejection, d.err = landed.Rejection, err
}
