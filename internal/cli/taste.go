package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"continuous-refactoring/agent"
	"continuous-refactoring/internal/disk"
	"continuous-refactoring/internal/ledger"
	"continuous-refactoring/internal/settle"
	"continuous-refactoring/prompt"
	"continuous-refactoring/state"
)

func taste(in *invocation) error {
	mode, err := in.tasteMode()
	if err != nil {
		return err
	}
	w, err := in.workplace()
	if err != nil {
		return err
	}
	path, err := in.tasteFile(w)
	if err != nil {
		return err
	}
	if mode == "" {
		in.loadTaste(w) // Only for its warning.
		err = ensureTaste(path)
	} else {
		err = in.writeTaste(mode, path)
	}
	if errors.Is(err, errAlreadyCurrent) {
		in.say(in.Stdout, "%v; `%s taste --refine` changes it", err, program)
		return nil
	} else if err == nil {
		in.say(in.Stdout, "%s", path)
	}
	return err
}

func (in *invocation) tasteMode() (string, error) {
	mode := ""
	for name, chosen := range map[string]bool{"interview": in.interview, "refine": in.refine, "upgrade": in.upgrade} {
		if chosen && mode != "" {
			return "", in.usageError("give only one of --interview, --refine and --upgrade")
		} else if chosen {
			mode = name
		}
	}
	switch {
	case in.force && mode != "interview":
		return "", in.usageError("--force goes with --interview")
	case mode == "" && (in.typed("with") || in.typed("model")):
		return "", in.usageError("--with and --model go with --interview, --refine or --upgrade")
	case mode == "interview" || mode == "refine":
		return mode, in.checkAgentFlags()
	}
	return mode, nil
}

func (in *invocation) tasteFile(w *workplace) (string, error) {
	if in.global {
		return w.home.GlobalTaste(), nil
	}
	path, err := in.projectTaste(w)
	if err == nil && path == "" {
		err = fmt.Errorf("%s is not a registered project; run `%s init` there, or use --global", w.dir, program)
	}
	return path, err
}

var errAlreadyCurrent = errors.New("taste already current")

func (in *invocation) writeTaste(mode, path string) error {
	before, err := state.LoadTaste(path)
	switch {
	case err != nil:
		return err
	case mode == "upgrade" && before.Version() > 1:
		return disk.CheckVersion(path, before.Version(), 1)
	case mode == "upgrade" && before.Current():
		return errAlreadyCurrent
	case mode == "interview" && before.Customised() && !in.force:
		return fmt.Errorf("%s has been written already; change it with --refine, or start again with --force, which keeps a backup", path)
	case mode == "interview" && !before.Customised():
		before.Text = ""
	}
	if err := in.checkAgentFlags(); err != nil {
		return err
	}
	cli, err := in.newAgent(in.agent)
	if err == nil && mode == "interview" && before.Text != "" {
		err = in.backUp(path)
	}
	cwd, cwdErr := os.Getwd()
	if err = errors.Join(err, cwdErr, os.MkdirAll(filepath.Dir(path), 0o755)); err != nil {
		return err
	}
	question := prompt.Taste{Mode: mode, File: path, DoneFile: settle.DoneFile(path), Text: before.Text, Version: before.Version()}
	if w, _ := in.workplace(); mode == "refine" && w.checkout != nil {
		const mostLessons = 30
		past, _ := ledger.Read(w.checkout.History, "HEAD") // A repository with no commit has none.
		_, question.Lessons = past.Lessons(mostLessons)
	}
	call := agent.Call{Role: "taste." + mode, Prompt: question.String(), Dir: cwd, ExtraDir: filepath.Dir(path), Model: in.run.Model, Effort: agent.Medium}
	if err := settle.Run(in.ctx, cli.Interactive(in.Stdin, in.Stdout, in.Stderr), call, path); err != nil || mode == "refine" {
		return withAgentsCode(err)
	}
	return makeCurrent(path)
}

// makeCurrent adds the header, if the agent forgot it.
func makeCurrent(path string) error {
	written, err := state.LoadTaste(path)
	if err != nil || written.Current() {
		return err
	}
	builtIn, _ := state.LoadTaste()
	header, _, _ := strings.Cut(builtIn.Text, "\n")
	body := strings.TrimSpace(written.Text)
	if first, rest, _ := strings.Cut(body, "\n"); strings.HasPrefix(first, "taste-scoping-version") {
		body = strings.TrimSpace(rest)
	}
	return disk.WriteFile(path, []byte(header+"\n\n"+body+"\n"), 0o644)
}
