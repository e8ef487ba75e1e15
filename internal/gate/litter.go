package gate

import (
	"path"
	"slices"
	"strings"

	"continuous-refactoring/internal/git"
	"continuous-refactoring/internal/glob"
	"continuous-refactoring/internal/guard"
	"continuous-refactoring/internal/text"
)

// litterOf gives globs for the new files that a run left.
func litterOf(left []git.Edit, project *projectView) glob.Set {
	var globs []string
	for _, edit := range left {
		if edit.Old != (git.Entry{}) {
			continue
		}
		top := edit.Path
		for dir := path.Dir(top); dir != "."; dir = path.Dir(dir) {
			if !project.has(dir) {
				top = dir
			}
		}
		// A cache such as __pycache__ appears wherever there is code.
		if name := path.Base(top); top != edit.Path && strings.ContainsAny(name[:1], "._") {
			top = "**/" + name
		}
		if !slices.Contains(globs, top) {
			globs = append(globs, top)
		}
	}
	return glob.Compile(globs...)
}

var (
	// leftover matches what editors, patch and the runtimes leave wherever they work.
	leftover = text.Regexp(`\.(orig|rej|bak|backup|sw[nop]|pyc|pyo|tsbuildinfo)$|~$|(^|/)(\.DS_Store|nohup\.out|\.coverage|\.eslintcache|\.#[^/]*|#[^/]*#)$|` +
		`(^|/)(__pycache__|\.(pytest|mypy|ruff)_cache|\.nyc_output|node_modules|[^/]*\.egg-info)/`)
	// product matches what builds and runs write, which tests may also have as data.
	product      = text.Regexp(`\.(log|log\.\d+|old|tmp|o|obj|a|so|dylib|dll|exe|class|test|out|prof|pprof|coverprofile|pid)$|^[^/]*\.(patch|diff)$|(^|/)([\w-]*output\.txt|coverage\.(xml|txt|html)|lcov\.info|core)$|(^|/)(htmlcov|target/(debug|release|classes))/`)
	machineCode  = []string{"\x7fELF", "\xcf\xfa\xed\xfe", "\xca\xfe\xba\xbe"}
	outputFolder = text.Regexp(`^(.*/)?(dist|build|out|coverage)/`)
	dataFolder   = text.Regexp(`(?i)(^|/)(test[_-]?data|_*fixtures?_*|golden|_*snapshots_*|resources|data)/`)
)

// Litter gives the new files that are no part of the work, and stay out of its commit.
func (t Terms) Litter(trees Trees, base string, edits []git.Edit) ([]git.Edit, error) {
	project, lifted, moved := &projectView{trees: trees, before: base}, t.lifted(nil), map[string]bool{}
	for _, e := range edits {
		moved[e.Old.ID] = e.New == git.Entry{}
	}
	// A package may have the name of a folder for output. Other code then refers to it.
	isMeant := func(folder, file string) bool {
		return path.Ext(file) == ".go" || path.Ext(file) == ".py" || slices.ContainsFunc(edits, func(e git.Edit) bool {
			return !strings.HasPrefix(e.Path, folder) && strings.Count(content(project.side(e.New)), path.Base(folder)) > strings.Count(content(project.side(e.Old)), path.Base(folder))
		})
	}
	isLitter := func(e git.Edit) bool {
		if t.Baseline != nil && t.Baseline.litter.Covers(e.Path) || leftover().MatchString(e.Path) {
			return true
		}
		if folder := outputFolder().FindString(e.Path); folder != "" && !project.has(path.Clean(folder)) && !isMeant(folder, e.Path) {
			return true
		}
		if guard.IsSource(e.Path) || !e.New.Regular() {
			return false
		}
		content := *project.side(e.New)
		isTooLargeToRead := content == e.New.ID
		isProgram := slices.ContainsFunc(machineCode, func(magic string) bool { return strings.HasPrefix(content, magic) }) || isTooLargeToRead && e.New.Mode == "100755"
		return (product().MatchString(e.Path) || isProgram) && !dataFolder().MatchString(e.Path) || t.Secrets.IsCopy(content) || t.secretIn(e.Path+"\n"+content, project) != nil
	}
	litter := slices.DeleteFunc(slices.Clone(edits), func(e git.Edit) bool {
		return e.Old != git.Entry{} || moved[e.New.ID] || lifted.Covers(e.Path) || !isLitter(e)
	})
	return litter, project.err
}

// lifted matches the paths that the user, or a plan that they approved, lets through.
func (t Terms) lifted(approved []string) glob.Set {
	rules := t.rules(approved)
	return glob.Compile(slices.Concat(rules.Unprotect, rules.Approved)...)
}
