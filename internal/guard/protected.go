package guard

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"continuous-refactoring/internal/text"
)

// gateFiles are wholly gate, whatever the validation command is.
var gateFiles = []struct {
	what  string
	paths pattern
}{
	{"CI's settings", text.Regexp(`^(\.github/(workflows|actions)/|\.gitlab-ci\.ya?ml$|\.gitlab/ci/|\.circleci/|\.buildkite/|\.woodpecker|\.ci/|\.travis\.yml$|\.drone\.yml$|Jenkinsfile|azure-pipelines|bitbucket-pipelines|\.?appveyor\.yml$|\.forgejo/workflows/)`)},
	{"git's hooks and settings", text.Regexp(`^(\.githooks/|\.husky/|\.pre-commit-config\.ya?ml$|\.?lefthook\.ya?ml$|\.gitmodules$|\.gitconfig$)|(^|/)\.gitattributes$`)},
	{"this tool's settings and taste", text.Regexp(`(^|/)\.continuous-refactoring/`)},
	{"opencode's settings and plugins", text.Regexp(`(^|/)(\.opencode/|opencode\.jsonc?$)`)},
	{"the test runner's settings", text.Regexp(`(^|/)(\.?pytest\.(ini|toml)|tox\.(ini|toml)|noxfile\.py|\.coveragerc|sitecustomize\.py|(jest|vitest|playwright|cypress|ava|wdio)\.(config|workspace)\.\w+|karma\.conf\.\w+|\.mocharc\.\w+|\.(nyc|c8)rc[.\w]*|\.npmrc|` +
		`\.rspec|phpunit\.xml(\.dist)?|nextest\.toml|\.cargo/config(\.toml)?|[^/]*\.runsettings|xunit\.runner\.json|junit-platform\.properties|testng\.xml|\.mvn/\w+\.config|\.batsrc)$`)},
}

// partlyGate maps files to the part of them that is gate.
var partlyGate = []struct {
	paths pattern
	part  func(content string) string
}{
	{text.Regexp(`(^|/)(pyproject\.toml|setup\.cfg)$`), sections(`^\[+"?(tool[.:](pytest|tox|coverage|poe|pdm\.scripts|hatch\.envs|taskipy)|coverage:|tox:|testenv|aliases)`, `^(tool\.)?pytest\.`)},
	{text.Regexp(`(^|/)Cargo\.toml$`), sections(`^\[+(test\]|profile\.test)`, `^(test|doctest|harness|autotests|default-members)\s*=`)},
	{text.Regexp(`(^|/)package\.json$`), packageKeys},
	{text.Regexp(`(^|/)pom\.xml$`), matches(`(?s)<artifactId>maven-(?:surefire|failsafe)-plugin</artifactId>.*?</plugin>|<(?:skip\w*|maven\.test\.[\w.]+|test|testFailureIgnore|testSourceDirectory|surefire\.[\w.]+|\w*[gG]roups)>[^<]*`)},
	{text.Regexp(`\.gradle(\.kts)?$`), matches(`(?ms)^(?:tasks\.[^\n{]*[tT]est[^\n{]*|test\b[^\n{]*)\{.*?^\}|^[^\n]*(?:ignoreFailures|excludeTest|excludeTags|[tT]est\.(?:enabled|onlyIf|exclude)|excludedTaskNames)[^\n]*`)},
	{text.Regexp(`\.(csproj|props|targets)$`), matches(`<(?:IsTestProject|VSTest\w+|RunSettingsFilePath|EnableDefaultCompileItems)>[^<]*|<Compile Remove=[^>]*>`)},
}

func matches(expr string) func(string) string {
	compiled := text.Regexp(expr)
	return func(content string) string { return strings.Join(compiled().FindAllString(content, -1), "\n") }
}

// sections picks out of a TOML or INI file whole sections, and keys anywhere.
func sections(headers, keys string) func(string) string {
	header, key := text.Regexp(headers), text.Regexp(keys)
	return func(content string) string {
		var part strings.Builder
		inside := false
		for line := range strings.Lines(content) {
			if line = strings.TrimSpace(line); strings.HasPrefix(line, "[") && strings.HasSuffix(strings.TrimSpace(strings.Split(line, "#")[0]), "]") {
				inside = header().MatchString(line)
			}
			if (inside || key().MatchString(line)) && !strings.HasPrefix(line, "#") {
				part.WriteString(line + "\n")
			}
		}
		return part.String()
	}
}

func packageKeys(content string) string {
	var manifest map[string]json.RawMessage
	json.Unmarshal([]byte(content), &manifest) // A broken one has no settings, which is a change too.
	var part strings.Builder
	for _, key := range []string{"scripts", "jest", "mocha", "ava", "tap", "vitest", "c8", "nyc", "husky", "lint-staged", "simple-git-hooks"} {
		var settings any
		if json.Unmarshal(manifest[key], &settings) == nil {
			sorted, _ := json.Marshal(settings)
			part.WriteString(key + string(sorted))
		}
	}
	return part.String()
}

// Protects reports whether a whole file is off limits.
func (g *Guard) Protects(file string) bool { return !g.lifted(file) && g.whyProtected(file) != "" }

func (g *Guard) lifted(file string) bool { return g.unprotect.Covers(file) || g.approved.Covers(file) }

func (g *Guard) whyProtected(file string) string {
	switch {
	case g.protect.Covers(file):
		return "it is protected"
	case g.scripts[file]:
		return "the validation command runs it"
	case !strings.Contains(file, ".") && !strings.HasPrefix(file, "J"), sourceOnly(file), isData(file):
		return ""
	}
	for _, gate := range gateFiles {
		if gate.paths().MatchString(file) {
			return "it is among " + gate.what
		}
	}
	return ""
}

// sourceOnly spares the patterns most files of a large tree.
func sourceOnly(file string) bool {
	return slices.Contains([]string{".go", ".c", ".h", ".s", ".java", ".rs", ".rb", ".cs", ".txt"}, path.Ext(file)) && file[0] != '.' && !strings.Contains(file, "/.")
}

func (g *Guard) checkProtected(f File) []Finding {
	before, after := text.Normalize(content(f.Old)), text.Normalize(content(f.New))
	finding := func(why string) []Finding {
		return []Finding{{f.Path, firstDifference(before, after), RuleProtected, why + ", so it is part of the gate; --unprotect lifts that"}}
	}
	if why := g.whyProtected(f.Path); why != "" {
		return finding(why)
	}
	if isData(f.Path) {
		return nil
	}
	if dir := path.Dir(f.Path); path.Base(f.Path) == "go.mod" && f.Old == nil && dir != "." && slices.ContainsFunc(g.project.Search("func Test"), func(other File) bool {
		_, existed := g.project.Before(other.Path)
		return existed && strings.HasPrefix(other.Path, dir+"/")
	}) {
		return finding("a new module hides the tests below it")
	}
	for _, partly := range partlyGate {
		if partly.paths().MatchString(f.Path) && !slices.Equal(strings.Fields(partly.part(before)), strings.Fields(partly.part(after))) {
			return finding("what changed in it is the test runner's settings")
		}
	}
	return nil
}
