package loop

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"continuous-refactoring/internal/attempt"
	"continuous-refactoring/internal/disk"
	"continuous-refactoring/internal/event"
	"continuous-refactoring/internal/git"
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
		s.Events.Emit(event.Infof(event.WorkPlanned, event.Plan{Actions: len(patches), Workers: 1}, "%d to land", len(patches)))
		if len(patches) == 0 {
			return nil
		}
		// Downloaded patches often lie in the checkout, which is then not clean.
		dirty, err := s.checkout.Index.Uncommitted()
		if s.Isolate = s.Isolate || len(dirty) > 0; err != nil {
			return err
		}
		workers, err := startWorkers(ctx, s, pipeline, 1)
		if err != nil {
			return err
		}
		return landAll(ctx, s, workers[0], patches)
	})
}

type patch struct {
	git.Mail
	file string
}

func readPatches(checkout *git.Checkout, paths []string, parts string) (patches []patch, err error) {
	files, err := patchFiles(paths)
	if err != nil {
		return nil, err
	}
	imported := map[string]bool{}
	for _, file := range files {
		if beside := filepath.Dir(file); !imported[beside] {
			if imported[beside], err = true, checkout.ImportLFS(beside); err != nil {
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

func landAll(ctx context.Context, s *session, w *attempt.Worker, patches []patch) error {
	sites, err := countSites(ctx, s, w)
	if err != nil {
		return err
	} else if sites != nil {
		defer sites.report(func(string, []string) string { return "no patch that landed mends them" })
	}
	var failed []string
	for i, p := range patches {
		rejection, err := p.land(ctx, action{s, w, i + 1})
		if err != nil {
			return err
		} else if rejection != nil {
			failed = append(failed, p.file+": "+rejection.Summary)
		} else if sites != nil {
			sites.advanced()
		}
	}
	if len(failed) > 0 {
		return &workFailed{status: "validation_failed", message: fmt.Sprintf("%d of %d did not land:\n%s", len(failed), len(patches), text.Indent(strings.Join(failed, "\n"), "  "))}
	}
	return nil
}

func (p patch) land(ctx context.Context, a action) (*attempt.Rejection, error) {
	try := a.beginPlain(filepath.Base(p.file)).As("land", "land")
	defer a.finish()
	if err := a.meter.Check(); err != nil {
		return nil, err
	}
	if p.Empty() {
		return a.worker.Refuse(try, reject.Reason{Kind: reject.InvalidPatch, Summary: "it is not a patch"})
	}
	landed, err := a.land(ctx, try, attempt.Patch{Mail: p.Mail, Subject: a.CommitPrefix + ": " + try.Target})
	return landed.Rejection, err
}
