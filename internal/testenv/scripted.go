package testenv

import (
	"context"

	"continuous-refactoring/agent"
	"continuous-refactoring/state"
)

// Scripted is an agent, for tests inside a package, that runs a shell script in
// the call's directory. What that prints is its answer.
type Scripted struct {
	Repo   *Repo
	Script string
}

// Run implements agent.Agent.
func (s Scripted) Run(ctx context.Context, call agent.Call) (agent.Reply, error) {
	cli, err := agent.New(agent.Options{Name: "command", Command: s.Script, Env: s.Repo.Env})
	if err != nil {
		return agent.Reply{}, err
	}
	return cli.Run(ctx, call)
}

// Store registers the repository, and gives its store.
func (r *Repo) Store() *state.Project {
	r.T.Helper()
	project, err := state.Home(r.State("")).Register(r.Dir, "")
	if err != nil {
		r.T.Fatal(err)
	}
	return project
}
