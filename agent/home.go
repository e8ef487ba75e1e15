package agent

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"time"

	"continuous-refactoring/internal/confine"
	"continuous-refactoring/internal/disk"
	"continuous-refactoring/internal/proc"
)

// home is where a CLI keeps its login, settings and logs. It also holds hooks and
// commands that the CLI's next, unconfined, start would run. So a confined CLI gets
// a stand-in, from which only a renewed login goes back.
type home struct {
	// variable names the directory, which is otherwise dir in the user's home.
	variable, dir string
	// below is the CLI's part of a directory that all programs share.
	below string
	login string
	// renews, if set, says whether a changed login may go back.
	renews func(old, renewed []byte) bool
	// settings are globs for files, which are copied, and for directories, which
	// are linked and so can only be read.
	settings []string
	// beside is a file in the user's home that the variable moves into the directory.
	beside string
}

var homes = map[string][]home{
	"codex": {{variable: "CODEX_HOME", dir: ".codex", login: "auth.json", settings: []string{"*.toml", "*.md", "hooks.json", ".env", "rules", "skills", "prompts", "agents"}}},
	"claude": {{variable: "CLAUDE_CONFIG_DIR", dir: ".claude", login: ".credentials.json", beside: ".claude.json",
		settings: []string{".claude.json", "settings*.json", "*.md", "agents", "commands", "hooks", "output-styles", "plugins", "rules", "skills"}}},
	"opencode": {opencodeData, opencodeCache, opencodeState},
}

func (h home) users(env proc.Env) string {
	return filepath.Join(cmp.Or(env.Get(h.variable), filepath.Join(env.Get("HOME"), h.dir)), h.below)
}

// homeTurn is held while a stand-in is made, or a login copied.
var homeTurn sync.Mutex

// enterHome gives the context for a call, which if confined may write to the CLI's
// home. leave must follow the call.
func (c *CLI) enterHome(ctx context.Context) (_ context.Context, leave func(), err error) {
	name, env, leave := c.options.Name, proc.Env(c.options.Env), func() {}
	if confine.From(ctx) == nil {
		return ctx, leave, nil
	}
	if name == "opencode" {
		os.MkdirAll(opencodeConfig.users(env), 0o755) // opencode says so if it is missing.
	}
	for _, h := range homes[name] {
		rules, users := confine.From(ctx), h.users(env)
		// On macOS, codex and claude keep the login in the keychain, under the name of the directory.
		if h.below == "" && (runtime.GOOS == "darwin" || rules.Allows(users)) {
			return confine.With(ctx, rules.Allowing(users, users+".lock", filepath.Join(env.Get("HOME"), cmp.Or(h.beside, h.dir)), filepath.Join(env.Get("HOME"), "Library/Keychains"))), leave, nil
		} else if rules.Allows(users) {
			continue
		}
		root := filepath.Join(rules.AgentHomes, name)
		if h.below != "" {
			root = filepath.Join(rules.AgentHomes, name+"-"+filepath.Base(h.dir))
		}
		standIn := filepath.Join(root, h.below)
		if err := h.makeStandIn(env, root); err != nil {
			leave()
			return nil, nil, fmt.Errorf("cannot make a home for %s in the sandbox: %w", name, err)
		}
		// A rule for the stand-in alone keeps the CLI from putting a link in its place.
		ctx = proc.Adjusting(confine.With(ctx, rules.Allowing(standIn)), func(e proc.Env) proc.Env { return e.With(h.variable, root) })
		if h.login != "" {
			leave = login{filepath.Join(users, h.login), filepath.Join(standIn, h.login), root + ".login", h.renews}.follow()
		}
	}
	return ctx, leave, nil
}

func (h home) makeStandIn(env proc.Env, root string) error {
	homeTurn.Lock()
	defer homeTurn.Unlock()
	if disk.Exists(root) {
		return nil
	}
	users, standIn := h.users(env), filepath.Join(root, h.below)
	err := os.MkdirAll(standIn, 0o700)
	sources := map[string]string{}
	for _, pattern := range h.settings {
		names, _ := fs.Glob(os.DirFS(users), pattern)
		for _, name := range names {
			sources[name] = filepath.Join(users, name)
		}
	}
	if beside := filepath.Join(env.Get("HOME"), h.beside); h.beside != "" && env.Get(h.variable) == "" && disk.Exists(beside) {
		sources[h.beside] = beside
	}
	for name, path := range sources {
		to := filepath.Join(standIn, name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(to), 0o700))
		if info, missing := os.Stat(path); missing == nil && info.IsDir() {
			err = errors.Join(err, os.Symlink(path, to))
		} else if missing == nil {
			err = errors.Join(err, disk.CopyFile(path, to))
		}
	}
	return err
}

// login is a file of credentials: the user's, the stand-in's, and a copy of what
// both held when they last agreed. Renewing a token voids the old one, so whichever
// side has changed must reach the other soon.
type login struct {
	users, standIn, agreed string
	renews                 func(old, renewed []byte) bool
}

// follow keeps them in step until stop is called.
func (l login) follow() (stop func()) {
	l.reconcile()
	ctx, cancel := context.WithCancel(context.Background())
	go func() {
		for proc.Sleep(ctx, time.Second) == nil {
			l.reconcile()
		}
	}()
	return func() {
		cancel()
		l.reconcile()
	}
}

// A failure leaves the files as they were, for the next look.
func (l login) reconcile() {
	homeTurn.Lock()
	defer homeTurn.Unlock()
	users, err := os.ReadFile(l.users)
	if err != nil {
		return
	}
	if agreed, _ := os.ReadFile(l.agreed); !bytes.Equal(users, agreed) {
		if disk.WriteFile(l.standIn, users, 0o600) == nil {
			disk.WriteFile(l.agreed, users, 0o600)
		}
		return
	}
	if info, err := os.Lstat(l.standIn); err != nil || !info.Mode().IsRegular() || info.Size() > 1<<20 {
		return
	}
	renewed, _ := os.ReadFile(l.standIn)
	if l.renews != nil && !l.renews(users, renewed) {
		return
	}
	target, err := filepath.EvalSymlinks(l.users)
	if err == nil && !bytes.Equal(renewed, users) && json.Valid(renewed) && disk.WriteFile(target, renewed, 0o600) == nil {
		disk.WriteFile(l.agreed, renewed, 0o600)
	}
}
