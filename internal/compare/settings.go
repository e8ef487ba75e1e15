package compare

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"continuous-refactoring/internal/source"
	"continuous-refactoring/internal/text"
)

// This file changes what a package keeps for all its callers, before a program uses it.

var (
	setsSomething = text.Regexp(`(?i)^(set|enable|disable|register|use|configure|reset|add)`)
	assigned      = text.Regexp(`(?m)^\s+(\w+)(?:\[.*\]|\.\w+)? = `)
	topVariable   = text.Regexp(`(?m)^(?:(?:var|let) (\w+)|(\w+)(?::[^=\n]*)? = )`)
)

// configure calls a few of the functions that may set something, or empties a list among the settings.
func (g *generator) configure() {
	setters := g.catalogue.setters
	for range min(len(setters), 1+g.IntN(3)) {
		e := setters[weighted(g.dice, setters, func(e *entry) int { return 1 + 10*oneIf(e.steers) })]
		if g.isWorthCalling(e) && g.call(e, nil, nil, 1) && e.Op == getOp {
			g.program = append(g.program, step{Op: alterOp, On: &value{Kind: refKind, Step: len(g.program) - 1}})
		}
	}
}

// configures is how often, in a hundred, a program is to begin so.
func (c *catalogue) configures(usually int) int {
	return usually * either(slices.ContainsFunc(c.setters, func(e *entry) bool { return e.steers }), 4, 1)
}

func (e *entry) mayConfigure() bool {
	return e.setsVariable() || e.Name == setArguments || e.Owner == "" && (e.Op == setOp || e.Op == callOp && !e.Borrowed && setsSomething().MatchString(e.shortName()))
}

// isConstant reports whether an entry would set a variable of Python's that neither the code nor a test ever sets.
func (c *catalogue) isConstant(e *entry) bool {
	if !e.Setting || c.unit.language != source.Python {
		return false
	}
	setting := regexp.MustCompile(fmt.Sprintf(`\bglobal .*\b%[1]s\b|\b%[2]s\.%[1]s = `, regexp.QuoteMeta(e.shortName()), regexp.QuoteMeta(e.moduleName())))
	return !slices.ContainsFunc(slices.Concat(c.unit.scope.files, c.unit.literals.tests), func(f *source.File) bool { return setting.MatchString(f.Content) })
}

// moduleName gives the last part of it.
func (e *entry) moduleName() string {
	module, _, _ := strings.Cut(e.Name, ":")
	return module[strings.LastIndex(module, ".")+1:]
}

func (c *catalogue) addSetter(e *entry) {
	if edits := c.unit.edits; e.mayConfigure() || e.Setting {
		isRead := e.Setting && slices.Contains(identifier().FindAllString(edits.before, -1), e.shortName()) || e.Name == setArguments && strings.Contains(edits.before, "os.Args")
		e.steers, c.setters = isRead || e.function != nil && edits.readsWhatIsSetBy(e.function), append(c.setters, e)
	}
}

// readsWhatIsSetBy reports whether fn assigns to a variable of its file's that the changed code uses.
func (e *edits) readsWhatIsSetBy(fn *source.Function) bool {
	used := identifier().FindAllString(e.before, -1)
	for _, m := range assigned().FindAllStringSubmatch(fn.File.Content[fn.Body:fn.End], -1) {
		isIt := func(declared []string) bool { return declared[1]+declared[2] == m[1] }
		if slices.Contains(used, m[1]) && slices.ContainsFunc(topVariable().FindAllStringSubmatch(fn.File.Content, -1), isIt) {
			return true
		}
	}
	return false
}
