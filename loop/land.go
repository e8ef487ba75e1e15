package loop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"continuous-refactoring/internal/attempt"
	"continuous-refactoring/internal/disk"
	"continuous-refactoring/internal/event"
	"continuous-refactoring/internal/git"
	"continuous-refactoring/internal/text"
	"continuous-refactoring/prompt"
)

const patchLimit = 256 << 20

// Land takes patches, as `git format-patch` writes them, through the whole gate
// and commits each that passes with its own message and author. A path may be a
// directory of them. Those that the branch has already are skipped. If one does
// not land the rest still do, and the error then lists it.
func Land(ctx context.Context, c Config, paths ...string) (Result, error) {
	return within(ctx, c, func(s *session) error {
		if s.ValidationCommand == "" {
			return errors.New("loop: Config needs a Validator or a ValidationCommand")
		}
		scratch, err := os.MkdirTemp("", "continuous-refactoring-land-")
		if err != nil {
			return err
		}
		defer os.RemoveAll(scratch)
		patches, err := s.readPatches(paths, scratch)
		if err != nil {
			return err
		}
		s.Events.Emit(event.Infof(event.WorkPlanned, event.Plan{Actions: len(patches), Workers: 1}, "%d to land", len(patches)))
		if len(patches) == 0 {
			return nil
		}
		// Downloaded patches often lie in the checkout, which is then not clean.
		dirty, err := s.checkout.Uncommitted()
		if s.Isolate = s.Isolate || len(dirty) > 0; err != nil {
			return err
		}
		workers, err := s.hire(ctx, 1)
		if err != nil {
			return err
		}
		return s.landAll(ctx, workers[0], patches)
	})
}

type patch struct {
	git.Mail
	file string
}

func (s *session) readPatches(paths []string, scratch string) (patches []patch, err error) {
	files, err := patchFiles(paths)
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		dir, err := os.MkdirTemp(scratch, "")
		if err != nil {
			return nil, err
		}
		s.checkout.Overlook(file)
		mails, err := s.checkout.ReadMail(file, dir)
		if err != nil || len(mails) == 0 {
			mails = []git.Mail{{}} // It is listed as one that did not land.
		}
		for _, mail := range mails {
			patches = append(patches, patch{mail, file})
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

func (s *session) landAll(ctx context.Context, w *attempt.Worker, patches []patch) error {
	var failed []string
	for i, p := range patches {
		try := at(s.begin(w, i+1, filepath.Base(p.file), "", s.effort("", "", "")), "land", "land")
		err := w.Patiently(ctx, func() error {
			if p.Empty() {
				return w.Report(try, &attempt.Rejection{Decision: prompt.Abandon, Kind: "invalid-patch", Summary: "it is not a patch"})
			}
			_, err := w.Land(ctx, s.patchJob(w, try, p))
			return err
		})
		w.Emit(event.Infof(event.ActionFinished, event.Call{Attempt: i + 1}, ""))
		if r := attempt.Rejected(err); r != nil {
			failed = append(failed, p.file+": "+r.Summary)
		} else if err != nil {
			return err
		}
	}
	if len(failed) > 0 {
		return &workFailed{status: "validation_failed", message: fmt.Sprintf("%d of %d did not land:\n%s", len(failed), len(patches), text.Indent(strings.Join(failed, "\n"), "  "))}
	}
	return nil
}

func (s *session) patchJob(w *attempt.Worker, try attempt.Try, p patch) attempt.Job {
	_, why, _ := strings.Cut(p.Body, "Why:\n")
	why, _, _ = strings.Cut(cmp.Or(why, p.Body, "Landed from a patch."), "\n\n")
	job := attempt.Job{
		Try: try, Subject: cmp.Or(p.Subject, s.CommitPrefix+": "+filepath.Base(p.file)), Body: p.Body, Author: p.Author, Work: "patch",
		About: prompt.Target{Description: p.Subject}, Produce: w.Put(p.Mail, w.Remark(why)),
	}
	if s.MigrationsDir == "" {
		return job
	}
	// The first shard also exports its work on migrations.
	paths := w.Touches(p.Mail)
	live := s.subdir + s.MigrationsDir + "/"
	i := slices.IndexFunc(paths, func(file string) bool { return strings.HasPrefix(file, live) })
	if i < 0 {
		return job
	}
	slug, _, _ := strings.Cut(strings.TrimPrefix(paths[i], live), "/")
	m := s.live(s.Dir).Open(slug)
	if !slices.ContainsFunc(paths, func(file string) bool {
		// A run never records an approval, so no patch may.
		return !strings.HasPrefix(file, live+slug+"/") || path.Base(file) == "gate-changes.json"
	}) {
		job.Records = path.Join(s.MigrationsDir, slug)
	} else if m.Manifest != nil && m.NextPhase() != nil {
		job.Migration, job.Approved = path.Join(s.MigrationsDir, slug), m.ApprovedGateChanges(*m.NextPhase())
	}
	return job
}
