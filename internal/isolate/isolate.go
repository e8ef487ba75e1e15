// Package isolate owns a worker's room: a private checkout, the dependencies that
// it needs, and the surroundings of the programs that run in it.
package isolate

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"continuous-refactoring/internal/confine"
	"continuous-refactoring/internal/disk"
	"continuous-refactoring/internal/git"
	"continuous-refactoring/internal/proc"
	"continuous-refactoring/internal/pystart"
)

// Options describe a room.
type Options struct {
	// Users is the checkout that it stands in for.
	Users *git.Checkout
	// Dir, outside that, is the room's own. Commit is what it starts at.
	Dir, Commit string
	// Mark is put on the commits of agents.
	Mark git.Mark
	// Bare leaves out the dependencies, for a project that installs its own.
	Bare bool
	// Sandbox, if not nil, confines all that runs in the room.
	Sandbox *Sandbox
}

// Room is a worker's private checkout, and the surroundings of what runs in it.
type Room struct {
	*git.Private
	users string
	// brought are the dependencies, by their paths in either checkout.
	brought []string
	// pythonHook is a directory for PYTHONPATH, or "".
	pythonHook string
	// rules are those for programs that only read, or nil; temp is theirs to write to.
	rules *confine.Rules
	temp  string
}

// Open makes a room.
func Open(o Options) (r *Room, err error) {
	r = &Room{users: o.Users.Root}
	root, own := filepath.Join(o.Dir, filepath.Base(o.Users.Root)), filepath.Join(o.Dir, ".driver")
	if o.Sandbox != nil {
		if r.temp, err = os.MkdirTemp(o.Sandbox.temp.Path, ""); err != nil {
			return nil, err
		}
		r.rules = o.Sandbox.rules.Allowing(r.temp)
	}
	if r.Private, err = o.Users.NewPrivate(git.PrivateOptions{Root: root, Own: own, Mark: o.Mark, Rules: r.rules, Temp: r.temp}, o.Commit); err != nil || o.Bare {
		return r, err
	}
	if r.brought, err = bringDependencies(o.Users, root); err != nil {
		return nil, fmt.Errorf("cannot copy the installed dependencies: %w; --worktree-setup can install them instead", err)
	}
	r.pythonHook = filepath.Join(own, "python")
	return r, cmp.Or(pystart.Install(r.pythonHook, editableHook), r.Overlook(r.brought))
}

//go:embed editable.py
var editableHook []byte

// Enter gives the context for a program in the room. Under the sandbox it may
// write to the checkout unless readOnly, and then to also.
func (r *Room) Enter(ctx context.Context, readOnly bool, also ...string) context.Context {
	if r.rules != nil && readOnly {
		ctx = confine.With(ctx, r.rules)
	} else if r.rules != nil {
		ctx = confine.With(ctx, r.rules.Allowing(r.Root).Allowing(also...))
	}
	return proc.Adjusting(ctx, r.adjust)
}

func (r *Room) adjust(env proc.Env) proc.Env {
	// An activated environment names directories that have a copy here.
	for _, name := range []string{"PATH", "VIRTUAL_ENV", "NODE_PATH"} {
		dirs := filepath.SplitList(env.Get(name))
		for i, dir := range dirs {
			if relative, inside := disk.Within(r.users, dir); inside && slices.ContainsFunc(r.brought, func(b string) bool { return strings.HasPrefix(relative+"/", b+"/") }) {
				dirs[i] = filepath.Join(r.Root, relative)
				env = env.With(name, strings.Join(dirs, ":"))
			}
		}
	}
	if r.pythonHook != "" {
		env = pystart.Hook(env, r.pythonHook).With("CONTINUOUS_REFACTORING_USERS_ROOT", r.users).With("CONTINUOUS_REFACTORING_WORKERS_ROOT", r.Root)
	}
	if r.temp != "" {
		env = env.With("TMPDIR", r.temp).With("CLAUDE_CODE_TMPDIR", r.temp).With("JAVA_TOOL_OPTIONS", strings.TrimSpace(`-Djava.io.tmpdir="`+r.temp+`" `+env.Get("JAVA_TOOL_OPTIONS")))
	}
	return env
}
