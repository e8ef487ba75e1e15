package isolate

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"continuous-refactoring/internal/confine"
	"continuous-refactoring/internal/disk"
	"continuous-refactoring/internal/proc"
	"continuous-refactoring/internal/scratch"
)

// Sandbox is what all confined rooms of a run share.
type Sandbox struct {
	rules *confine.Rules
	temp  *scratch.Dir
}

// NewSandbox proves that the kernel confines programs here, or says why not. They
// may also write to extra. own is a directory of the driver's, which they may not.
func NewSandbox(env proc.Env, extra []string, own string) (*Sandbox, error) {
	extra = slices.Clone(extra)
	for i, dir := range extra {
		// A shell leaves the tilde in --sandbox-write=~/x, and so does the settings file.
		if dir == "~" || strings.HasPrefix(dir, "~/") {
			dir = env.Get("HOME") + dir[1:]
		}
		if extra[i], _ = disk.Resolve(dir); !disk.Exists(extra[i]) {
			return nil, fmt.Errorf("--sandbox-write %s does not exist; make it, or correct the path", dir)
		}
	}
	temp, err := scratch.New()
	if err != nil {
		return nil, err
	}
	s := &Sandbox{rules: &confine.Rules{Write: extra, AgentHomes: filepath.Join(own, "agents")}, temp: temp}
	if err = os.MkdirAll(own, 0o700); err == nil {
		err = s.rules.Allowing(temp.Path).Prove(temp.Path, own)
	}
	if err != nil {
		s.Close()
		return nil, fmt.Errorf("the sandbox does not work here: %w. Nothing runs unconfined under --sandbox; leave it out to go without, or narrow --sandbox-write", err)
	}
	return s, nil
}

// TrySandbox tells whether NewSandbox would work, and changes nothing.
func TrySandbox(env proc.Env, extra []string) error {
	own, err := scratch.New()
	if err != nil {
		return err
	}
	defer own.Remove()
	// A run tries its write in the state directory, which /tmp does not cover.
	s, err := NewSandbox(env, slices.DeleteFunc(slices.Clone(extra), func(dir string) bool {
		_, covers := disk.Within(dir, own.Path)
		return covers
	}), own.Path)
	if err == nil {
		s.Close()
	}
	return err
}

// AllowCaches lets programs write to the usual build and package caches.
func (s *Sandbox) AllowCaches(env proc.Env) { s.rules = s.rules.Allowing(caches(env)...) }

// Close removes the rooms' temporary directories.
func (s *Sandbox) Close() { s.temp.Remove() }

// cache is where one tool keeps what it has built or fetched.
type cache struct {
	// program makes it. Without that, a cache is allowed only if it is there.
	program string
	// variable may name another place than path, which is below the home directory,
	// or below the user's cache directory if it has no slash and no dot.
	variable, path string
}

var knownCaches = []cache{
	{"staticcheck", "STATICCHECK_CACHE", "staticcheck"}, {"golangci-lint", "GOLANGCI_LINT_CACHE", "golangci-lint"},
	{"npm", "npm_config_cache", ".npm"}, {"yarn", "YARN_CACHE_FOLDER", "yarn"}, {"", "", ".yarn/berry"}, {"", "COREPACK_HOME", ".cache/node"}, {"", "", "node-gyp"},
	{"pnpm", "", "pnpm"}, {"pnpm", "", ".local/share/pnpm/store"}, {"bun", "BUN_INSTALL_CACHE_DIR", ".bun/install/cache"}, {"deno", "DENO_DIR", "deno"},
	{"pip", "PIP_CACHE_DIR", "pip"}, {"uv", "UV_CACHE_DIR", "uv"}, {"poetry", "POETRY_CACHE_DIR", "pypoetry"}, {"pre-commit", "PRE_COMMIT_HOME", ".cache/pre-commit"},
	{"cargo", "", ".cargo/registry"}, {"cargo", "", ".cargo/git"}, {"", "", ".cargo/.package-cache"}, {"", "", ".cargo/.package-cache-mutate"}, {"", "", ".cargo/.global-cache"},
	{"mvn", "", ".m2/repository"}, {"", "", ".m2/wrapper"}, {"", "", ".gradle/caches"}, {"", "", ".gradle/wrapper"}, {"", "", ".gradle/daemon"}, {"", "", ".gradle/native"}, {"", "", ".gradle/.tmp"},
	{"dotnet", "NUGET_PACKAGES", ".nuget/packages"}, {"ccache", "CCACHE_DIR", "ccache"}, {"sccache", "SCCACHE_DIR", "sccache"},
}

// caches makes those of installed tools, since a rule needs its directory to exist.
// The whole cache directory will not do: shells run scripts from there.
func caches(env proc.Env) (dirs []string) {
	home, base := env.Get("HOME"), cmp.Or(env.Get("XDG_CACHE_HOME"), filepath.Join(env.Get("HOME"), ".cache"))
	if runtime.GOOS == "darwin" {
		base = filepath.Join(home, "Library/Caches")
	}
	allow := func(dir string, make bool) {
		if filepath.IsAbs(dir) && (disk.Exists(dir) || make && os.MkdirAll(dir, 0o755) == nil) {
			dirs = append(dirs, dir)
		}
	}
	for _, c := range knownCaches {
		dir := filepath.Join(home, c.path)
		if !strings.ContainsAny(c.path, "/.") {
			dir = filepath.Join(base, c.path)
		}
		allow(cmp.Or(env.Get(c.variable), dir), c.program != "" && env.Find(c.program) != "")
	}
	for _, dir := range goCaches(env) {
		allow(dir, true)
	}
	return dirs
}

// goCaches asks Go, which also has settings of its own.
func goCaches(env proc.Env) []string {
	var out strings.Builder
	program := env.Find("go")
	if program == "" || proc.Run(context.Background(), proc.Command{Args: []string{program, "env", "GOCACHE", "GOMODCACHE", "GOPATH"}, Dir: "/", Env: env, Stdout: &out}) != nil {
		return nil
	}
	dirs := strings.Split(out.String()+"\n\n", "\n")
	first, _, _ := strings.Cut(dirs[2], ":")
	return []string{dirs[0], dirs[1], filepath.Join(first, "pkg/sumdb")}
}
