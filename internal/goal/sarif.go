package goal

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"

	"continuous-refactoring/internal/disk"
	"continuous-refactoring/internal/text"
)

// OutputLimit bounds a SARIF file, and what a finder prints.
const OutputLimit = 128 << 20

type sarifLog struct {
	Version string
	Runs    []sarifRun
}

type sarifRun struct {
	Tool struct {
		Driver     sarifComponent
		Extensions []sarifComponent
	}
	Invocations []struct{ WorkingDirectory sarifLocation }
	Bases       map[string]sarifLocation `json:"originalUriBaseIds"`
	Artifacts   []struct{ Location sarifLocation }
	Results     []sarifResult
}

type sarifComponent struct {
	Name  string
	Rules []struct {
		ID             string
		MessageStrings map[string]sarifMessage
	}
	GlobalMessageStrings map[string]sarifMessage
}

type sarifLocation struct {
	URI   string
	Base  string `json:"uriBaseId"`
	Index *int
}

type sarifMessage struct {
	Text, Markdown, ID string
	Arguments          []string
}

type sarifResult struct {
	RuleID    string
	RuleIndex *int
	Rule      struct {
		ID            string
		Index         *int
		ToolComponent struct {
			Name  string
			Index *int
		}
	}
	Message   sarifMessage
	Locations []struct {
		PhysicalLocation struct {
			ArtifactLocation sarifLocation
			Region           struct{ StartLine int }
		}
	}
	Kind, BaselineState string
	Suppressions        []struct{ Status string }
}

// ParseSARIF reads the results of all runs. tracked tells the project's files,
// and root is its directory.
func ParseSARIF(source, root string, tracked func(string) bool) (Sites, error) {
	var log sarifLog
	found := Sites{ByFile: map[string][]string{}}
	if err := disk.Decode(source, &log); err != nil {
		return found, err
	}
	if !strings.HasPrefix(log.Version, "2.1") {
		return found, errors.New("it is not SARIF 2.1.0; ask the linter for that format")
	}
	seen := map[string]bool{}
	for _, run := range log.Runs {
		for _, result := range run.Results {
			if !result.open() {
				continue
			}
			file, line := "", 0
			if len(result.Locations) > 0 {
				at := result.Locations[0].PhysicalLocation
				file, line = run.place(run.path(at.ArtifactLocation, 0), root, tracked), at.Region.StartLine
			}
			finding := run.describe(result, line)
			if file == "" {
				found.Unplaced++
			} else if !seen[file+finding] {
				seen[file+finding], found.ByFile[file] = true, append(found.ByFile[file], finding)
			}
		}
	}
	return found, nil
}

// open reports whether a result is a problem that nobody has waved through.
func (r sarifResult) open() bool {
	suppressed := len(r.Suppressions) > 0 && !slices.ContainsFunc(r.Suppressions, func(s struct{ Status string }) bool {
		return s.Status == "rejected" || s.Status == "underReview"
	})
	return !suppressed && r.Kind != "pass" && r.Kind != "notApplicable" && r.BaselineState != "absent"
}

// path follows a location through the run's artifacts and base ids.
func (run sarifRun) path(at sarifLocation, hops int) string {
	const mostHops = 16
	if at.URI == "" && at.Index != nil && *at.Index >= 0 && *at.Index < len(run.Artifacts) && hops < mostHops {
		return run.path(run.Artifacts[*at.Index].Location, hops+1)
	}
	file := at.URI
	if rest, isURL := strings.CutPrefix(file, "file:"); isURL {
		file = "/" + strings.TrimLeft(strings.TrimPrefix(rest, "//localhost"), "/")
	}
	if decoded, err := url.PathUnescape(file); err == nil {
		file = decoded
	}
	file = strings.ReplaceAll(file, `\`, "/")
	if base, known := run.Bases[at.Base]; known && !path.IsAbs(file) && hops < mostHops {
		return path.Join(run.path(base, hops+1), file)
	}
	return file
}

// place tries a relative path from where the linter ran, and then from the project.
func (run sarifRun) place(file, root string, tracked func(string) bool) string {
	for _, invocation := range run.Invocations {
		if dir := run.path(invocation.WorkingDirectory, 0); dir != "" && !path.IsAbs(file) {
			if found := place(path.Join(dir, file), root, tracked); strings.HasSuffix(found, strings.TrimLeft(path.Clean(file), "./")) {
				return found
			}
		}
	}
	return place(file, root, tracked)
}

// place gives the tracked file that a path means, or "". A report from another
// machine has another root, so its longest tracked ending is taken.
func place(file, root string, tracked func(string) bool) string {
	file = path.Clean(file)
	relative, inside := disk.Within(root, disk.From(root, file))
	if inside && !strings.Contains(file, ":/") {
		file = relative
	} else if !path.IsAbs(file) && !strings.Contains(file, ":/") || disk.Exists(file) {
		return "" // It is on this machine, and not in the project.
	}
	for more := true; more; _, file, more = strings.Cut(file, "/") {
		if tracked(file) {
			return file
		} else if inside && !strings.Contains(relative, ":/") {
			break
		}
	}
	return ""
}

func (run sarifRun) describe(r sarifResult, line int) string {
	rule, message := cmp.Or(r.RuleID, r.Rule.ID), cmp.Or(r.Message.Text, r.Message.Markdown)
	component, index := run.Tool.Driver, cmp.Or(r.RuleIndex, r.Rule.Index)
	for i, extension := range run.Tool.Extensions {
		if named := r.Rule.ToolComponent; named.Index != nil && *named.Index == i || named.Name != "" && named.Name == extension.Name {
			component = extension
		}
	}
	for i, known := range component.Rules {
		if known.ID == rule || index != nil && *index == i {
			rule, message = cmp.Or(rule, known.ID), cmp.Or(message, known.MessageStrings[r.Message.ID].Text)
		}
	}
	message = cmp.Or(message, component.GlobalMessageStrings[r.Message.ID].Text)
	// Linters that give no arguments do not double their braces either.
	var arguments []string
	if len(r.Message.Arguments) > 0 || r.Message.ID != "" {
		arguments = []string{"{{", "{", "}}", "}"}
	}
	for i, argument := range r.Message.Arguments {
		arguments = append(arguments, "{"+strconv.Itoa(i)+"}", text.Truncate(argument, 200))
	}
	message = strings.NewReplacer(arguments...).Replace(text.Truncate(message, 1000))
	finding := text.Ellipsize(text.Line(cmp.Or(rule, "finding")+": "+message), 400)
	if line > 0 {
		return fmt.Sprintf("line %d: %s", line, finding)
	}
	return finding
}
