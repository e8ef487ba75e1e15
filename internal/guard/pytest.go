package guard

import (
	"maps"
	"path"
	"slices"
	"strings"

	"continuous-refactoring/internal/text"
)

var pytestSettings = []string{"pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg"}

var testPathsSetting = text.Regexp(`(?m)^testpaths *=(.*(?:\n[ \t]+.*)*)`)

// collected reports whether pytest's testpaths, if it has any, lead to a file.
func (c *change) collected(file string) bool {
	if path.Ext(file) != ".py" {
		return true
	}
	if _, existed := c.project.Before(file); existed {
		return true
	}
	for _, name := range pytestSettings {
		settings, _ := c.project.Before(name)
		if m := testPathsSetting().FindStringSubmatch(settings); m != nil {
			dirs := strings.FieldsFunc(m[1], func(r rune) bool { return strings.ContainsRune(" \t\r\n[],\"'", r) })
			return slices.ContainsFunc(dirs, func(dir string) bool {
				return path.Clean(dir) == "." || strings.Contains(dir, "*") || strings.HasPrefix(file, path.Clean(dir)+"/")
			})
		}
	}
	return true
}

var (
	markerOption  = text.Regexp(`-m\b.*`)
	negatedMarker = text.Regexp(`\bnot (\w+)`)
)

// markDeselected counts as a skip each marker that -m "not ..." leaves out.
func (c *change) markDeselected() {
	units := slices.DeleteFunc(slices.Concat(c.before, c.after), func(u *unit) bool { return path.Ext(u.path) != ".py" })
	if len(units) == 0 {
		return
	}
	options := markerOption().FindAllString(c.rules.Command, -1)
	for _, name := range slices.AppendSeq(slices.Clone(pytestSettings), maps.Keys(c.scripts)) {
		settings, _ := c.project.Before(name)
		options = append(options, markerOption().FindAllString(settings, -1)...)
	}
	deselected := map[string]bool{}
	for _, m := range negatedMarker().FindAllStringSubmatch(strings.Join(options, "\n"), -1) {
		deselected[m[1]] = true
	}
	for _, u := range units {
		for i, t := range u.tokens {
			if deselected[t.text] && i >= 2 && u.tokens[i-2].text == "mark" && u.tokens[i-1].text == "." {
				u.offs = append(u.offs, mark{"mark." + t.text, t.line})
			}
		}
	}
}
