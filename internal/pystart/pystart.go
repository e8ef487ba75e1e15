// Package pystart has every Python of a command run a hook as it starts, with no
// change to the command or to what is installed.
package pystart

import (
	_ "embed"
	"errors"
	"os"
	"path/filepath"
)

//go:embed sitecustomize.py
var siteCustomize []byte

// Install puts the hook in dir, which must then be on PYTHONPATH.
func Install(dir string, hook []byte) error {
	return errors.Join(os.MkdirAll(dir, 0o700),
		os.WriteFile(filepath.Join(dir, "sitecustomize.py"), siteCustomize, 0o600),
		os.WriteFile(filepath.Join(dir, "continuous-refactoring-hook.py"), hook, 0o600))
}
