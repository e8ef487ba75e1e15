// Package validation owns the validation command: finding it, and running it.
package validation

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"continuous-refactoring/internal/disk"
	"continuous-refactoring/internal/proc"
	"continuous-refactoring/internal/pystart"
	"continuous-refactoring/internal/text"
)

// Func runs validation in dir, and gives nil for green.
type Func = func(ctx context.Context, dir string, stdout, stderr io.Writer) error

// Shell runs command through the shell, with no input.
func Shell(command string, env []string) (Func, error) {
	args, err := proc.Shell(pystart.KeepingHooks(command))
	if err != nil {
		return nil, fmt.Errorf("validation command: %w", err)
	}
	return func(ctx context.Context, dir string, stdout, stderr io.Writer) error {
		return proc.Run(ctx, proc.Command{Args: args, Dir: dir, Env: env, Stdout: stdout, Stderr: stderr})
	}, nil
}

// Detected is a test command, and the file that suggests it.
type Detected struct{ Command, Evidence string }

// Detect finds the test command of the project in dir, or says why it cannot.
func Detect(dir string) (Detected, error) {
	p := project(dir)
	if evidence := p.uv(); evidence != "" {
		return Detected{"uv run pytest", evidence}, nil
	}
	if makefile := p.first(makefiles...); makefile != "" && testRule().MatchString(p.read(makefile)) {
		return Detected{"make test", makefile}, nil
	}
	found, names := present(
		Detected{"go test ./...", p.first("go.mod")},
		Detected{cmp.Or(p.first(".venv/bin/pytest", "venv/bin/pytest"), p.through("poetry run pytest", "poetry.lock"), "pytest"), p.pytest()},
		Detected{cmp.Or(p.through("pnpm test", "pnpm-lock.yaml"), p.through("yarn test", "yarn.lock"), p.through("bun run test", "bun.lock", "bun.lockb"), "npm test"), p.npm()},
		Detected{"cargo test", p.first("Cargo.toml")},
		Detected{p.wrapped("mvnw", "mvn") + " test", p.first("pom.xml")},
		Detected{p.wrapped("gradlew", "gradle") + " test", p.first("build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts")},
	)
	// These come second, so that none of them makes a project ambiguous that is not without them.
	if justfile := p.first(justfiles...); len(found) != 1 && testRecipe().MatchString(p.read(justfile)) {
		return Detected{"just test", justfile}, nil
	}
	if len(found) == 0 {
		found, names = present(
			p.dotnet(),
			Detected{p.bundled("rspec"), p.matching(".rspec", "spec/*_spec.rb", "spec/*/*_spec.rb")},
			Detected{"bun test", p.first("bun.lock", "bun.lockb")},
		)
	}
	switch len(found) {
	case 0:
		return Detected{}, fmt.Errorf("found no test command in %s (looked for Go, uv, pytest, npm and its like, Cargo, Maven, Gradle, dotnet, rspec, and the test of a Makefile or a justfile); name one with --validation-command", dir)
	case 1:
		return found[0], nil
	}
	return Detected{}, fmt.Errorf("found several test commands: %s; choose with --validation-command, and join several with &&", strings.Join(names, ", "))
}

func present(candidates ...Detected) (found []Detected, names []string) {
	for _, candidate := range candidates {
		if candidate.Evidence != "" {
			found, names = append(found, candidate), append(names, fmt.Sprintf("`%s` (%s)", candidate.Command, candidate.Evidence))
		}
	}
	return found, names
}

var testRecipe = text.Regexp(`(?m)^@?test(?:[ \t]+(?:\*\$?\w+|[*+]?\$?\w+=\S+))*[ \t]*:(?:[^=]|$)`)

var (
	justfiles      = []string{"justfile", "Justfile", ".justfile"}
	makefiles      = []string{"GNUmakefile", "makefile", "Makefile"}
	pytestMentions = []string{"pyproject.toml", "setup.cfg", "tox.ini", "requirements.txt", "requirements-dev.txt"}
)

var testRule = text.Regexp(`(?m)^(?:[\w./%-]+[ \t]+)*test(?:[ \t]+[\w./%-]+)*[ \t]*::?(?:[^=:]|$)`)

type project string

func (p project) read(name string) string {
	content, _ := disk.ReadText(filepath.Join(string(p), name), 4<<20)
	return content
}

func (p project) first(names ...string) string {
	for _, name := range names {
		if disk.Exists(filepath.Join(string(p), name)) {
			return name
		}
	}
	return ""
}

func (p project) matching(patterns ...string) string {
	for _, pattern := range patterns {
		if matches, _ := fs.Glob(os.DirFS(string(p)), pattern); len(matches) > 0 {
			return matches[0]
		}
	}
	return ""
}

// through gives a command if the project has a lock file of its tool, and the tool is installed.
func (p project) through(command string, locks ...string) string {
	if _, err := exec.LookPath(strings.Fields(command)[0]); err != nil || p.first(locks...) == "" {
		return ""
	}
	return command
}

func (p project) wrapped(wrapper, tool string) string {
	if p.first(wrapper) != "" {
		return "./" + wrapper
	}
	return tool
}

func (p project) bundled(tool string) string {
	if p.first("Gemfile") != "" {
		return "bundle exec " + tool
	}
	return tool
}

func (p project) uv() string {
	if strings.Contains(p.read("pyproject.toml"), "[tool.uv") {
		return "pyproject.toml"
	}
	return p.first("uv.lock", "uv.toml")
}

func (p project) pytest() string {
	for _, name := range pytestMentions {
		if strings.Contains(p.read(name), "pytest") {
			return name
		}
	}
	if name := p.first("pytest.ini", ".pytest.ini", "conftest.py"); name != "" {
		return name
	}
	return p.matching("test_*.py", "*_test.py", "tests/test_*.py", "tests/*_test.py", "test/test_*.py", "tests/*/test_*.py")
}

func (p project) npm() string {
	if testScript(p.read("package.json")) == "" {
		return ""
	}
	return "package.json"
}

func testScript(packageJSON string) string {
	var manifest struct{ Scripts struct{ Test string } }
	json.Unmarshal([]byte(text.Normalize(packageJSON)), &manifest) // An unreadable one suggests nothing.
	if strings.Contains(manifest.Scripts.Test, "no test specified") {
		return ""
	}
	return manifest.Scripts.Test
}

var firstProgram = text.Regexp(`^\s*(?:\w+=[^\s'"]*\s+)*([\w./+-]+)(?:\s|$)`)

// CheckInstalled refuses a command whose first word is plainly no program.
func CheckInstalled(command, dir string) error {
	match := firstProgram().FindStringSubmatch(command)
	if match == nil || strings.Contains(match[0], "PATH=") {
		return nil
	}
	args, err := proc.Shell("command -v " + match[1])
	if err == nil && proc.Run(context.Background(), proc.Command{Args: args, Dir: dir}) != nil {
		return fmt.Errorf("`%s` needs %s, which was not found; install it, or name another command with --validation-command", command, match[1])
	}
	return err
}

// SetupEnv tells a command that prepares another checkout where the user's
// project is.
func SetupEnv(env []string, project string) []string {
	return append(slices.Clip(env), "CONTINUOUS_REFACTORING_MAIN_CHECKOUT="+project)
}

var dotnetTests = text.Regexp(`(?i)Test\.Sdk|MSTest|xunit|NUnit|TUnit|IsTestProject`)

// dotnet refuses a directory of several solutions and projects unless one is named, and
// is green on a project that has no tests.
func (p project) dotnet() Detected {
	solutions, _ := fs.Glob(os.DirFS(string(p)), "*.sln")
	newer, _ := fs.Glob(os.DirFS(string(p)), "*.slnx")
	projects, _ := fs.Glob(os.DirFS(string(p)), "*.??proj")
	solutions = append(solutions, newer...)
	candidates := solutions
	if len(solutions) == 0 {
		candidates = slices.DeleteFunc(slices.Clone(projects), func(name string) bool { return !dotnetTests().MatchString(p.read(name)) })
	}
	switch {
	case len(candidates) != 1:
		return Detected{}
	case len(solutions)+len(projects) > 1:
		return Detected{"dotnet test " + text.ShellQuote("./"+candidates[0]), candidates[0]}
	}
	return Detected{"dotnet test", candidates[0]}
}
