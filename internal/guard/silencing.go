package guard

import (
	"path"
	"slices"
	"strings"

	"continuous-refactoring/internal/source"
	"continuous-refactoring/internal/text"
)

// RuleSilenced is broken by a change that hides sites from the finder.
const RuleSilenced = "silenced"

var (
	silencer = text.Regexp(`(?i)(#|//|/\*|<!--)[ \t]*(` +
		`((ruff|flake8): *)?noqa\b|ruff: *(disable|ignore)|nolint|lint:(file-)?ignore|eslint-disable|eslint +[\w@/-]+"?:|(type|pyright|ty): *ignore|mypy:|pylint: *(disable|skip)|` +
		`@ts-(ignore|nocheck|expect-error)|biome-ignore|oxlint-disable|#?nosec\b|nosemgrep|rubocop:disable|shellcheck +disable|go:build +ignore|code generated .*do not edit).*` +
		`|#!?\[allow\(.*|@Suppress(Warnings)?\(.*`)
	finderSettings = text.Regexp(`^(\.?ruff\.toml|\.flake8|\.?mypy\.ini|\.?pylintrc|\.eslint(rc.*|ignore)|eslint\.config\.\w+|eslint-suppressions\.json|staticcheck\.conf|\.golangci\.\w+|` +
		`biome\.jsonc?|\.semgrep.*|\.rubocop.*|\.shellcheckrc|\.?clippy\.toml|\.(git|rg)?ignore|\.gitattributes|\.ripgreprc)$`)
	// linterSection finds a linter's part of a file that holds other settings too.
	linterSection = text.Regexp(`(?m)^\[+(tool[.:])?(ruff|mypy|flake8|pylint|pycodestyle|pyright)\b.*\n(?:[^\[\n].*\n?|\n)*|(?s:"eslint(Config|Ignore)".*)`)
)

// Silencing finds the ways in which a change would make a finder report less, with nothing mended.
func (g *Guard) Silencing(finder string, files []File) (found []Finding) {
	scripts := scriptsOf(finder, g.project)
	had := map[string]int{}
	for _, f := range files {
		for _, mark := range silencer().FindAllString(content(f.Old), -1) {
			had[strings.TrimSpace(mark)]++
		}
	}
	for _, f := range files {
		if g.lifted(f.Path) || source.IsDocument(f.Path) && !isNamedIn(finder, f.Path) {
			continue
		}
		if scripts[f.Path] || steersLinters(f) || isNamedIn(finder, f.Path) {
			found = append(found, Finding{f.Path, 1, RuleSilenced, "it steers the finder, so editing it is no fix; --unprotect lifts that"})
			continue
		}
		now := content(f.New)
		for _, at := range silencer().FindAllStringIndex(now, -1) {
			mark := strings.TrimSpace(now[at[0]:at[1]])
			if had[mark]--; had[mark] < 0 {
				found = append(found, Finding{f.Path, 1 + strings.Count(now[:at[0]], "\n"), RuleSilenced, "`" + text.Ellipsize(mark, 60) + "` hides a site, and mends none"})
				break
			}
		}
	}
	return found
}

// Runs reports whether a command runs a script of the project.
func (g *Guard) Runs(command string) func(file string) bool {
	scripts := scriptsOf(command, g.project)
	return func(file string) bool { return scripts[file] && !g.lifted(file) }
}

func steersLinters(f File) bool {
	sections := func(side *string) []string {
		return strings.Fields(strings.Join(linterSection().FindAllString(content(side), -1), "\n"))
	}
	switch name := path.Base(f.Path); name {
	case "pyproject.toml", "setup.cfg", "tox.ini", "package.json":
		return !slices.Equal(sections(f.Old), sections(f.New))
	default:
		return finderSettings().MatchString(name)
	}
}

// isNamedIn reports whether a file is the value of one of a command's flags.
func isNamedIn(command, file string) bool {
	for _, words := range shellCommands(command) {
		for i, word := range words {
			flag, value, joined := strings.Cut(word, "=")
			if !joined && i > 0 {
				flag, value = words[i-1], word
			}
			if slices.Contains(settingFlags, flag) && strings.HasSuffix("/"+file, "/"+path.Clean(value)) {
				return true
			}
		}
	}
	return false
}

var settingFlags = strings.Fields("-f --file -c --config --config-file --rcfile --exclude-from --ignore-file --ignore-path --rules")
