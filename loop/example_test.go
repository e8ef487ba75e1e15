package loop_test

import (
	"context"
	"encoding/json"
	"fmt"
	"go/format"
	"go/parser"
	"go/token"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"

	"continuous-refactoring/agent"
	"continuous-refactoring/loop"
	"continuous-refactoring/state"
)

// formatter is an Agent that needs no model.
type formatter struct{}

func (formatter) Run(_ context.Context, call agent.Call) (agent.Reply, error) {
	path := filepath.Join(call.Dir, "main.go")
	source, err := os.ReadFile(path)
	if err == nil {
		source, err = format.Source(source)
	}
	if err != nil {
		return agent.Reply{}, err
	}
	return agent.Reply{Text: "Formatted main.go."}, os.WriteFile(path, source, 0o644)
}

// parses is a Validator.
type parses struct{}

func (parses) Validate(_ context.Context, dir string, _, _ io.Writer) error {
	_, err := parser.ParseFile(token.NewFileSet(), filepath.Join(dir, "main.go"), nil, 0)
	return err
}

// A program drives the loop with an Agent and a Validator of its own.
func Example() {
	scratch, err := os.MkdirTemp("", "example-")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(scratch)
	repo, env := filepath.Join(scratch, "repo"), []string{"PATH=" + os.Getenv("PATH"), "HOME=" + scratch}
	setup := exec.Command("sh", "-ec", `git init -q repo; cd repo; git config user.name Example; git config user.email example@example.invalid
		echo 'package main;func main(){}' >main.go; git add main.go; git commit -qm start`)
	setup.Dir, setup.Env = scratch, env
	if out, err := setup.CombinedOutput(); err != nil {
		log.Fatalf("%s%v", out, err)
	}

	// The store keeps rejected changes, as patches, outside the repository.
	store, err := state.Home(filepath.Join(scratch, "state")).Register(repo, "")
	if err != nil {
		log.Fatal(err)
	}
	result, err := loop.Run(context.Background(), loop.Config{
		Dir: repo, Env: env, Store: store,
		Agent: formatter{}, Validator: parses{},
		Targeting: loop.Targeting{Paths: []string{"main.go"}},
		Limits:    loop.Limits{Actions: 2},
		OnEvent: func(e loop.Event) {
			var commit struct{ Files []string }
			if e.Name == "committed" && json.Unmarshal(e.JSON, &commit) == nil {
				fmt.Println("changed", commit.Files)
			}
		},
	})
	fmt.Println(result.Outcome, len(result.Commits), err)
	// Output:
	// changed [main.go]
	// committed 1 <nil>
}
