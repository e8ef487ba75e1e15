// Package confine owns what the kernel lets a child do. It needs no privilege.
package confine

import (
	"context"
	"os/exec"
	"slices"

	"continuous-refactoring/internal/disk"
)

// Rules hold for a child and all its descendants.
type Rules struct {
	// Write are the directories and files that it may change. Those that do not
	// exist allow nothing.
	Write []string
	// Sealed is for calls that nobody has read. They may read only Read and Write,
	// and cannot open a socket, send a signal, or change a file's mode or owner.
	Sealed bool
	Read   []string
	// AgentHomes is a directory, outside Write, in which an agent may be given a home.
	AgentHomes string
}

// Allowing gives the rules with further places to write to.
func (r Rules) Allowing(paths ...string) *Rules {
	r.Write = slices.Concat(r.Write, paths)
	return &r
}

// Allows reports whether path may be written to.
func (r *Rules) Allows(path string) bool {
	return slices.ContainsFunc(r.Write, func(dir string) bool {
		_, inside := disk.Within(dir, path)
		return inside
	})
}

// Start starts cmd under the rules, or as it is if there are none.
func (r *Rules) Start(cmd *exec.Cmd) error {
	if r == nil {
		return cmd.Start()
	}
	return r.start(cmd)
}

type key struct{}

// With gives a context whose commands are confined, unless rules is nil.
func With(ctx context.Context, rules *Rules) context.Context {
	return context.WithValue(ctx, key{}, rules)
}

// From gives the rules of a context's commands, or nil.
func From(ctx context.Context) *Rules {
	rules, _ := ctx.Value(key{}).(*Rules)
	return rules
}
