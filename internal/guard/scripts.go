package guard

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"continuous-refactoring/internal/text"
)

var (
	wrappers    = strings.Fields(`env time exec nice timeout xvfb-run sudo command uv poetry pipenv bundle run npx then do if ! {`)
	interpreter = text.Regexp(`^(sh|bash|dash|zsh|python[\d.]*|node|ruby|perl|php|pwsh|tsx|ts-node|source|\.)$`)
	configFlags = strings.Fields(`-f -c --file --config --config-file --settings`)
	// gateLike tells a script that checks from one that is checked, which a test
	// script runs too.
	gateLike = text.Regexp(`(?i)(^|[/_.-])(tests?|check|ci|lint|verify|validate|run)([/_.-]|$)`)
	// taskFiles are what a task runner reads.
	taskFiles = map[string][]string{
		"make": {"GNUmakefile", "makefile", "Makefile"}, "gmake": {"GNUmakefile", "makefile", "Makefile"},
		"just": {"justfile", "Justfile", ".justfile"}, "rake": {"Rakefile"}, "task": {"Taskfile.yml", "Taskfile.yaml"},
	}
)

// tracer follows a command to the files that decide what it runs.
type tracer struct {
	project Project
	found   map[string]bool
	visited map[string]bool
}

func scriptsOf(command string, project Project) map[string]bool {
	t := &tracer{project, map[string]bool{}, map[string]bool{}}
	t.follow(command, ".", true)
	return t.found
}

// follow reads shell text. direct says that the user typed it.
func (t *tracer) follow(script, dir string, direct bool) {
	if t.visited[dir+"\x00"+script] || len(t.visited) > 5000 {
		return
	}
	t.visited[dir+"\x00"+script] = true
	for _, words := range shellCommands(strings.ReplaceAll(script, "$MAKE", "make")) {
		for _, word := range words {
			// A quoted word may be a command of its own, as for `sh -c` or `concurrently`.
			if word != script && strings.ContainsAny(word, " ;&|\n(`") {
				t.follow(word, dir, direct)
			}
		}
		for len(words) > 0 && (slices.Contains(wrappers, words[0]) || strings.Contains(words[0], "=") || strings.Trim(words[0], "0123456789ms") == "") {
			words = words[1:]
		}
		if len(words) > 1 && words[0] == "cd" {
			dir = path.Join(dir, words[1])
		} else if len(words) > 0 {
			t.command(strings.TrimLeft(words[0], "@-"), words[1:], dir, direct)
		}
	}
}

func (t *tracer) command(program string, args []string, dir string, direct bool) {
	operands := slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return strings.HasPrefix(arg, "-") })
	for i, arg := range args {
		if flag, value, joined := strings.Cut(arg, "="); joined && strings.HasPrefix(flag, "--") && slices.Contains(configFlags, flag) {
			t.script(dir, value, true)
		} else if i+1 < len(args) && arg == "-C" {
			dir = path.Join(dir, args[i+1])
		} else if i+1 < len(args) && slices.Contains(configFlags, arg) && !slices.Contains([]string{"test", "[", "rm", "grep", "wc", "cmp", "gcc", "cc"}, program) {
			t.script(dir, args[i+1], true)
		}
	}
	switch name := path.Base(program); {
	case taskFiles[name] != nil:
		for _, file := range taskFiles[name] {
			t.tasks(path.Join(dir, file), operands)
		}
	case name == "npm" || name == "yarn" || name == "pnpm" || name == "bun":
		t.packageScripts(dir, operands)
	case interpreter().MatchString(name) && slices.Contains(args, "-c"):
		t.follow(strings.Join(args[slices.Index(args, "-c")+1:], "\n"), dir, direct)
	case interpreter().MatchString(name) && len(operands) > 0 && !slices.ContainsFunc(args, func(arg string) bool { return slices.Contains([]string{"-m", "--test", "-n", "--check"}, arg) }):
		t.script(dir, operands[0], direct)
	case strings.Contains(program, "/"):
		t.script(dir, program, direct)
	}
}

var ownDirectory = text.Regexp(`\$\(dirname (?:-- )?"?\$\{?(?:0|BASH_SOURCE(?:\[0\])?)\}?"?\)|\$\{(?:0|BASH_SOURCE(?:\[0\])?)%/\*\}`)

func (t *tracer) script(dir, name string, direct bool) {
	file := path.Join(dir, name)
	l := languageOf(file)
	isTest := l != nil && testFiles().MatchString(file) && strings.Contains(file, "/") && testDirs().MatchString(file)
	content, exists := t.project.Before(file)
	if _, ending, cut := strings.Cut(name, "/"); !exists && cut && direct && !strings.HasPrefix(file, "../") {
		t.script(dir, ending, direct) // as in $PWD/check.sh
	}
	if !exists || !direct && (isTest || !gateLike().MatchString(file)) {
		return
	}
	if t.found[file] = true; l == nil || l.brackets {
		// A script names others from where it is run, or from where it lies.
		t.follow(content, dir, false)
		t.follow(ownDirectory().ReplaceAllString(content, "."), path.Dir(file), false)
	}
}

var (
	taskRule    = text.Regexp(`(?m)^([^\s#:=][^:=\n]*):(?:([^=\n].*)|)((?:\n[ \t].*|\n#.*)*)`)
	makeInclude = text.Regexp(`(?m)^-?include +(.*)`)
)

// tasks protects a task runner's file, even one yet to be made, and follows the
// recipes that targets lead to.
func (t *tracer) tasks(file string, targets []string) {
	seen := t.found[file]
	t.found[file] = true
	content, _ := t.project.Before(file)
	for _, include := range makeInclude().FindAllStringSubmatch(content, -1) {
		for name := range strings.FieldsSeq(include[1]) {
			if !seen {
				t.tasks(path.Join(path.Dir(file), name), targets)
			}
		}
	}
	rules, followed := taskRule().FindAllStringSubmatch(content, -1), map[int]bool{}
	for grew := true; grew; {
		grew = false
		for i, rule := range rules {
			if !followed[i] && slices.ContainsFunc(strings.Fields(rule[1]), func(name string) bool { return slices.Contains(targets, name) }) {
				followed[i], grew, targets = true, true, append(targets, strings.Fields(rule[2])...)
				t.follow(strings.ReplaceAll(rule[3], "$(MAKE)", "make"), path.Dir(file), false)
			}
		}
	}
}

func (t *tracer) packageScripts(dir string, names []string) {
	var manifest struct{ Scripts map[string]string }
	content, _ := t.project.Before(path.Join(dir, "package.json"))
	json.Unmarshal([]byte(content), &manifest) // A broken one runs nothing.
	for _, name := range names {
		for _, prefix := range []string{"pre", "", "post"} {
			t.follow(manifest.Scripts[prefix+name], dir, false)
		}
	}
}
