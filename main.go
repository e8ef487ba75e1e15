// Continuous-refactoring drives coding agents through small refactorings, and
// keeps only what the project's tests prove.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"continuous-refactoring/internal/cli"
)

func main() {
	ctx, cancel := context.WithCancelCause(context.Background())
	signals := make(chan os.Signal, 1)
	// The handlers stay for good, so that a second signal cannot cut clean-up short.
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		signal.Notify(signals, syscall.SIGHUP)
	}
	// With a handler, a write to a closed stdout fails instead of killing the run.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	go func() { cancel(cli.Interruption{Signal: (<-signals).(syscall.Signal)}) }()

	os.Exit(cli.Main(ctx, cli.Process{Args: os.Args[1:], Env: os.Environ(), Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}))
}
