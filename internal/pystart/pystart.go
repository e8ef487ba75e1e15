// Package pystart has every Python of a command run a hook as it starts, with no
// change to the command or to what is installed.
package pystart

import (
	_ "embed"
	"errors"
	"os"
	"path/filepath"

	"continuous-refactoring/internal/proc"
	"continuous-refactoring/internal/text"
)

//go:embed sitecustomize.py
var siteCustomize []byte

// Install puts the hook in dir, for Hook. It may import the package continuous_refactoring_probe from there.
func Install(dir string, hook []byte) error {
	return errors.Join(os.MkdirAll(dir, 0o700),
		os.WriteFile(filepath.Join(dir, "sitecustomize.py"), siteCustomize, 0o600),
		os.WriteFile(filepath.Join(dir, "continuous-refactoring-hook.py"), hook, 0o600))
}

// hooksVariable repeats the hooks' directories, for a command that sets PYTHONPATH anew.
const hooksVariable = "CONTINUOUS_REFACTORING_PYTHON_HOOKS"

// Hook gives the environment in which the hook in dir runs.
func Hook(env proc.Env, dir string) proc.Env {
	return env.Prepending("PYTHONPATH", dir).Prepending(hooksVariable, dir)
}

var settingPath = text.Regexp(`(^|[\s;&(])PYTHONPATH=([^\s;&~])`)

// KeepingHooks gives a shell command that does what command does, and keeps the hooks
// where that sets PYTHONPATH.
func KeepingHooks(command string) string {
	return settingPath().ReplaceAllString(command, `${1}PYTHONPATH=$${`+hooksVariable+`:+$$`+hooksVariable+`:}$2`)
}
