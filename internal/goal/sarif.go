package goal

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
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

// sarifRun is what a run's results refer to.
type sarifRun struct {
	Tool struct {
		Driver     sarifComponent
		Extensions []sarifComponent
	}
	Invocations []struct {
		WorkingDirectory    sarifLocation
		ExecutionSuccessful *bool
	}
	Bases     map[string]sarifLocation
	Artifacts []sarifLocation
	// hasNullResults is how SARIF says that an analysis never began. Real linters that found
	// nothing may leave the member out, so that means zero.
	hasNullResults bool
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
			Region           struct{ StartLine, StartColumn int }
		}
	}
	Kind, BaselineState string
	Suppressions        []struct{ Status string }
}

// ParseSARIF reads the results of all runs. tracked tells the project's files, and root is
// its directory. It goes through the log twice, since results may come before what they
// refer to, and are too many to hold.
func ParseSARIF(log io.ReadSeeker, root string, tracked func(string) bool) (Sites, error) {
	found := Sites{ByFile: map[string][]string{}}
	runs := map[int]*sarifRun{}
	version, err := walkSARIF(log, func(s disk.JSONStream, run int, key string) error {
		runs[run] = cmp.Or(runs[run], &sarifRun{})
		return runs[run].read(s, key)
	})
	if err != nil {
		return found, err
	} else if !strings.HasPrefix(version, "2.1") {
		return found, errors.New("it is not SARIF 2.1.0; ask the linter for that format")
	}
	for _, run := range runs {
		found.Incomplete = found.Incomplete || run.failed()
	}
	places, seen := map[sarifLocation]string{}, map[[sha256.Size / 2]byte]bool{}
	_, err = walkSARIF(log, func(s disk.JSONStream, number int, key string) error {
		run := runs[number]
		if clear(places); key == "artifacts" {
			return s.Elements(s.Skip)
		} else if key != "results" || run == nil {
			return s.Skip()
		}
		return s.Elements(func() error {
			var result sarifResult
			if err := s.Decode(&result); err != nil || !result.open() {
				return err
			} else if len(result.Locations) == 0 {
				found.Unplaced++
				return nil
			}
			at := result.Locations[0].PhysicalLocation
			named := run.path(at.ArtifactLocation, 0)
			key := sarifLocation{URI: named, Base: at.ArtifactLocation.Base}
			file, known := places[key]
			if !known {
				file = run.place(key, root, tracked)
				places[key] = file
			}
			finding := run.describe(result, at.Region.StartLine)
			if sum := sha256.Sum256([]byte(file + finding + "\x00" + strconv.Itoa(at.Region.StartColumn))); file == "" {
				found.Unplaced++
			} else if id := [sha256.Size / 2]byte(sum[:]); !seen[id] {
				seen[id], found.ByFile[file] = true, append(found.ByFile[file], finding)
			}
			return nil
		})
	})
	return found, err
}

// walkSARIF has visit read each member of each run.
func walkSARIF(log io.ReadSeeker, visit func(s disk.JSONStream, run int, key string) error) (version string, err error) {
	if _, err := log.Seek(0, io.SeekStart); err != nil {
		return "", err
	}
	s, run := disk.NewJSONStream(log), 0
	err = s.Members(func(key string) error {
		switch key {
		case "version":
			return s.Decode(&version)
		case "runs":
			return s.Elements(func() error {
				run++
				return s.Members(func(key string) error { return visit(s, run, key) })
			})
		}
		return s.Skip()
	})
	return version, cmp.Or(err, s.End())
}

func (run *sarifRun) read(s disk.JSONStream, key string) error {
	switch key {
	case "tool":
		return s.Decode(&run.Tool)
	case "invocations":
		return s.Decode(&run.Invocations)
	case "originaluribaseids":
		return s.Decode(&run.Bases)
	case "results":
		isList, err := s.SkipList()
		run.hasNullResults = !isList
		return err
	case "artifacts":
		return s.Elements(func() error {
			var artifact struct{ Location sarifLocation }
			err := s.Decode(&artifact)
			run.Artifacts = append(run.Artifacts, artifact.Location)
			return err
		})
	}
	return s.Skip()
}

// failed trusts what the invocations say, and without their word the results.
func (run *sarifRun) failed() bool {
	failed := run.hasNullResults
	for _, invocation := range run.Invocations {
		if invocation.ExecutionSuccessful != nil {
			if failed = !*invocation.ExecutionSuccessful; failed {
				break
			}
		}
	}
	return failed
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
		return run.path(run.Artifacts[*at.Index], hops+1)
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

// place tries a relative path from where the linter ran, and then from the project. One with a
// base id that the run declares is tried from the project first. An undeclared id says nothing:
// staticcheck's %SRCROOT% is wherever it ran.
func (run sarifRun) place(at sarifLocation, root string, tracked func(string) bool) string {
	file := at.URI
	if _, isDeclared := run.Bases[at.Base]; isDeclared {
		if found := place(file, root, tracked); found != "" {
			return found
		}
	}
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
		} else if inside && !strings.Contains(relative, ":/") || installed().MatchString(file) {
			break
		}
	}
	return ""
}

// installed matches the start of a dependency's path, whose end is no file of the project.
var installed = text.Regexp(`^(node_modules|vendor|site-packages)/`)

func (run sarifRun) describe(r sarifResult, line int) string {
	rule, message := cmp.Or(r.RuleID, r.Rule.ID), cmp.Or(r.Message.Text, r.Message.Markdown)
	component, index := run.Tool.Driver, cmp.Or(r.RuleIndex, r.Rule.Index)
	for i, extension := range run.Tool.Extensions {
		if named := r.Rule.ToolComponent; named.Index != nil && *named.Index == i || named.Name != "" && named.Name == extension.Name {
			component = extension
		}
	}
	for i, known := range component.Rules {
		if known.ID == rule || message == "" && strings.HasPrefix(rule, known.ID+"/") || index != nil && *index == i {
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
