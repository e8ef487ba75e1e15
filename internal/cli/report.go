package cli

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"continuous-refactoring/internal/disk"
	"continuous-refactoring/internal/report"
	"continuous-refactoring/internal/report/digest"
	"continuous-refactoring/internal/text"
)

type reportSettings struct {
	list           bool
	format, output string
}

func reportCommands() []*command {
	return []*command{{
		name: "report", operands: "[RUN]", summary: "Show what a run did, and what needs a person",
		about: "Shows the latest run, or the one whose id begins with RUN, whether it has finished, is running or has crashed. RUN may also be a directory that --artifacts-dir wrote, on any machine. It calls no agent and changes nothing in the repository.",
		flags: []string{"list", "format", "output", "repo-root"}, standalone: true, run: showReport,
		examples: []string{"report", "report --list", "report --output report.html", "report 20260314 --format markdown"},
	}}
}

func (s *settings) reportOptions() []option {
	r := &s.reporting
	return inGroup(groupCommand,
		option{name: "list", value: switchValue(&r.list), help: "List the runs, latest first, with their yield and cost."},
		option{name: "format", arg: "FORMAT", value: choice(&r.format, "text", "markdown", "html"), help: "text, markdown or html. The default is text, or what the name of --output ends in."},
		option{name: "output", arg: "FILE", value: textValue(&r.output), help: "Write the report to FILE."},
	)
}

var formatOfExtension = map[string]string{".html": "html", ".htm": "html", ".md": "markdown"}

func showReport(in *invocation) error {
	asked := in.reporting
	if asked.list && (len(in.operands) > 0 || asked.output != "" || cmp.Or(asked.format, "text") != "text") {
		return in.usageError("--list prints every run as text, so it takes no RUN, --format or --output")
	}
	w, err := in.workplace()
	if err != nil {
		return err
	}
	if asked.list {
		return in.listRuns(w)
	}
	d, err := in.findRun(w)
	if err == nil {
		err = d.Locate(w.checkout)
	}
	if err != nil {
		return err
	}
	content, err := render(d, w, cmp.Or(asked.format, formatOfExtension[strings.ToLower(filepath.Ext(asked.output))]))
	if err != nil {
		return err
	}
	if asked.output == "" {
		in.Stdout.WriteString(content)
		return nil
	}
	// Written in place, since it may be a pipe or a file that a CI runner holds.
	if err := os.WriteFile(asked.output, []byte(content), 0o666); err != nil {
		return fmt.Errorf("cannot write the report: %w", err)
	}
	return nil
}

func (in *invocation) runs(w *workplace) digest.Runs {
	return digest.Runs{Dir: report.RunsDir(w.project.Dir()), Masker: in.masker}
}

func (in *invocation) listRuns(w *workplace) (err error) {
	var rows []digest.Row
	if w.project != nil {
		rows, err = in.runs(w).List(time.Now())
	}
	lines := []string{digest.ListHeader()}
	for _, row := range rows {
		if row.Err != nil {
			in.warn("%v", row.Err)
		} else {
			lines = append(lines, row.Line)
		}
	}
	in.say(in.Stdout, "%s", strings.Join(lines, "\n"))
	return err
}

// findRun takes the operand for an id first, and else for a directory.
func (in *invocation) findRun(w *workplace) (_ *digest.Digest, err error) {
	var ids []string
	if w.project != nil {
		if ids, err = in.runs(w).IDs(); err != nil {
			return nil, err
		}
	}
	id, err := in.chooseRun(w, ids)
	if err == nil {
		return in.runs(w).Open(id, time.Now())
	} else if len(in.operands) == 0 || !disk.IsDir(in.operands[0]) {
		return nil, err
	}
	d, err := digest.OpenArtifacts(in.operands[0], in.masker, time.Now())
	if d == nil {
		err = &exitError{2, err}
	}
	return d, err
}

// chooseRun only ever gives one of ids, so the operand cannot name a path.
func (in *invocation) chooseRun(w *workplace, ids []string) (string, error) {
	if len(in.operands) == 0 {
		if len(ids) == 0 {
			return "", fmt.Errorf("%s has no runs yet; start one with `%s run-once`", w.dir, program)
		}
		return ids[0], nil
	}
	prefix := in.operands[0]
	if slices.Contains(ids, prefix) {
		return prefix, nil
	}
	matches := slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return prefix == "" || !strings.HasPrefix(id, prefix) })
	switch len(matches) {
	case 0:
		return "", badUsage("there is no run %q in %s\nRun `%s report --list` for their ids.", prefix, w.dir, program)
	case 1:
		return matches[0], nil
	}
	return "", badUsage("%d runs begin with %q; name one of them:\n  %s", len(matches), prefix, text.Some(matches, 10, "\n  "))
}

func render(d *digest.Digest, w *workplace, format string) (string, error) {
	switch format {
	case "html":
		return d.HTML(w.checkout)
	case "markdown":
		return d.Markdown(), nil
	}
	return d.Text(), nil
}

// writeReports writes report.html and report.md for a run into dir.
func (in *invocation) writeReports(w *workplace, runID, dir string) error {
	d, err := in.runs(w).Open(runID, time.Now())
	if err == nil {
		err = d.Locate(w.checkout)
	}
	if err != nil {
		return err
	}
	for name, format := range map[string]string{"report.html": "html", "report.md": "markdown"} {
		content, err := render(d, w, format)
		if err == nil {
			err = disk.WriteFile(filepath.Join(dir, name), []byte(content), 0o600)
		}
		if err != nil {
			return fmt.Errorf("cannot write the report: %w", err)
		}
	}
	return nil
}
