package cli

import (
	"path/filepath"
	"strings"

	"continuous-refactoring/internal/disk"
	"continuous-refactoring/internal/text"
	"continuous-refactoring/internal/validation"
)

// teamFlags are those that make init write the settings file.
var teamFlags = []string{"with", "model", "agent-command", "validation-command", "sandbox", "compare"}

// shareSettings writes the settings file if init was given something for it, or
// moved a location that the file names. It says what to do next.
func (in *invocation) shareSettings(w *workplace) error {
	values := map[string]string{}
	for _, name := range teamFlags {
		if in.typed(name) {
			values[name] = strings.TrimSpace(in.sources[name].values[0])
		}
	}
	asked := len(values) > 0
	for name, location := range map[string]string{"live-migrations-dir": w.project.LiveMigrationsDir, "in-repo-taste": w.project.TastePath} {
		if _, shared := w.shared[name]; location != "" && (asked && !shared || shared && in.typed(name)) {
			values[name] = location
		}
	}
	if len(values) == 0 {
		return nil
	}
	if err := saveSettings(w.dir, values); err != nil {
		return err
	}
	in.say(in.Stdout, "Settings file: %s", filepath.Join(w.dir, settingsFile))
	if asked {
		in.sayNextSteps(w)
	}
	return nil
}

func (in *invocation) sayNextSteps(w *workplace) {
	cwd, _ := disk.Resolve(".")
	var paths []string
	for _, file := range []string{settingsFile, w.project.TastePath} {
		if relative, _ := disk.Within(cwd, filepath.Join(w.dir, file)); file != "" {
			paths = append(paths, relative)
		}
	}
	if found, err := validation.Detect(w.dir); in.run.ValidationCommand == "" && err != nil {
		in.warn("%v", err)
	} else if in.run.ValidationCommand == "" {
		in.say(in.Stdout, "Validation: %s (detected from %s)", found.Command, found.Evidence)
	}
	in.say(in.Stdout, "\nCommit the settings, so that your team and CI share them, then make a first\nrefactoring:\n"+
		"  git add %s\n  git commit -m 'Set up %s'\n  %[2]s run-once", text.ShellQuote(paths...), program)
}
