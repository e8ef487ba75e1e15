package proc

import (
	"errors"
	"fmt"
	"os/exec"
	"strings"
)

// Shell gives the arguments that run command so that a pipeline fails when any
// part of it does. It refuses a command that is empty or does not parse.
func Shell(command string) ([]string, error) {
	if strings.TrimSpace(command) == "" {
		return nil, errors.New("the command is empty")
	}
	shell := []string{"/bin/sh"}
	if bash, err := exec.LookPath("bash"); err == nil {
		shell = []string{bash, "-o", "pipefail"}
	} else if exec.Command("/bin/sh", "-c", "set -o pipefail").Run() == nil {
		shell = append(shell, "-o", "pipefail")
	} else if strings.Contains(strings.ReplaceAll(command, "||", ""), "|") {
		return nil, errors.New("/bin/sh has no pipefail, so a failure inside this pipeline would pass; install bash or drop the pipe")
	}
	if complaint, err := exec.Command(shell[0], "-n", "-c", "--", command).CombinedOutput(); err != nil {
		return nil, fmt.Errorf("the shell cannot parse it (check its quotes): %s", strings.TrimSpace(string(complaint)))
	}
	return append(shell, "-c", "--", command), nil
}
