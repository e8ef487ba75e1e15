package validation

import (
	"path"
	"slices"
	"strings"

	"continuous-refactoring/internal/text"
)

// Part is a piece of a project that has a test command of its own.
type Part struct {
	// Dir is "" or ends with a slash.
	Dir, Command string
}

func (p Part) String() string {
	if p.Dir == "" {
		return p.Command
	}
	return "(cd " + text.ShellQuote(p.Dir) + " && " + p.Command + ")"
}

// Reader gives a file of the project, and whether there is one.
type Reader func(path string) (string, bool)

// PartOf finds the nearest directory above a source file that has tests in its language.
func PartOf(file string, read Reader) (Part, bool) {
	for dir := path.Dir(file); !strings.HasPrefix(dir, ".."); dir = path.Dir(dir) {
		part := Part{Dir: strings.TrimPrefix(dir+"/", "./")}
		sources := []string{file}
		// Data, and a manifest, belong to whatever is built beside them.
		if !isCode().MatchString(file) && dir != "." {
			sources = []string{"x.go", "x.js", "x.rs"}
		}
		for _, code := range sources {
			if part.Command = commandFor(code, dir != ".", func(name string) (string, bool) { return read(part.Dir + name) }); part.Command != "" {
				return part, true
			}
		}
		if dir == "." {
			break
		}
	}
	return Part{}, false
}

func commandFor(file string, isNested bool, read Reader) string {
	holds := func(word string, names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool {
			content, exists := read(name)
			return exists && strings.Contains(content, word)
		})
	}
	manifest, _ := read("package.json")
	switch extension, name := path.Ext(file), path.Base(file); {
	case extension == ".go" && holds("", "go.mod"):
		return "go test ./..."
	case extension == ".py" && (holds("pytest", pytestMentions...) || holds("", "pytest.ini", "test_"+name, "tests/test_"+name) || isNested && holds("", "tests")):
		return "pytest"
	case script().MatchString(extension) && testScript(manifest) != "":
		return "npm test"
	case extension == ".rs" && holds("[package]", "Cargo.toml"):
		return "cargo test"
	case (extension == ".java" || extension == ".kt") && holds("", "pom.xml"):
		return "mvn test"
	case (extension == ".java" || extension == ".kt") && holds("", "build.gradle", "build.gradle.kts"):
		return "gradle test"
	}
	return ""
}

var (
	script     = text.Regexp(`^\.([cm]?[jt]sx?|vue|svelte)$`)
	isCode     = text.Regexp(`\.(go|py|[cm]?[jt]sx?|vue|svelte|rs|java|kt)$`)
	workspaces = text.Regexp(`workspaces|-ws\b| -r\b|--recursive|--filter[ =]\S*\*|\b(turbo|lerna|nx)\b`)
	// tools are the words by which a command or a Makefile runs each kind of part.
	tools = map[string]string{"go test ./...": `go\)? test|gotestsum`, "pytest": `pytest|unittest|tox|nox`, "npm test": `npm|npx|yarn|pnpm|bun|node|jest|vitest|mocha`,
		"cargo test": `cargo`, "mvn test": `mvn`, "gradle test": `gradle`}
)

// IsRunBy reports whether the files show that a detected command tests the part.
func (p Part) IsRunBy(command string, read Reader) bool {
	recipes := ""
	if strings.HasPrefix(command, "make ") || strings.HasPrefix(command, "just ") {
		for _, name := range slices.Concat(makefiles, justfiles) {
			content, _ := read(name)
			recipes += content
		}
	}
	if dir := strings.TrimSuffix(p.Dir, "/"); dir != "" && strings.Contains(recipes, dir) {
		return true
	}
	if !text.Regexp(`(?i)` + tools[p.Command])().MatchString(command + "\n" + recipes) {
		return false
	}
	cargo, _ := read("Cargo.toml")
	manifest, _ := read("package.json")
	switch {
	case p.Dir == "":
		return true
	case p.Command == "npm test":
		return workspaces().MatchString(testScript(manifest)+"\n"+recipes) || slices.Contains(strings.Fields(testScript(manifest)), strings.TrimSuffix(p.Dir, "/"))
	case p.Command == "cargo test":
		return strings.Contains(recipes, "--workspace") || strings.Contains(cargo, "[workspace]") && !strings.Contains(cargo, "[package]") && !strings.Contains(cargo, "default-members")
	}
	// Maven and Gradle enter their modules by themselves.
	return p.Command == "mvn test" || p.Command == "gradle test"
}
