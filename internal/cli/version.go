package cli

import (
	"runtime/debug"

	"continuous-refactoring/internal/git"
)

const version = "2.0.0" // x-release-please-version

// fullVersion adds the commit, if the binary was built in a checkout.
func fullVersion() string {
	commit, modified := "", ""
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			switch {
			case setting.Key == "vcs.revision":
				commit = git.Short(setting.Value)
			case setting.Key == "vcs.modified" && setting.Value == "true":
				modified = ", modified"
			}
		}
	}
	if commit == "" {
		return version
	}
	return version + " (" + commit + modified + ")"
}
