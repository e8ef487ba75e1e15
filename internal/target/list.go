package target

import (
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"continuous-refactoring/agent"
	"continuous-refactoring/internal/disk"
	"continuous-refactoring/internal/text"
)

const listLimit = 32 << 20

// readList reads a targets file: one JSON object a line, or one array of them. A bad
// one is skipped, and described in problems.
func readList(file string) (targets []Target, problems []string, err error) {
	source, err := disk.ReadText(file, listLimit)
	if err != nil {
		return nil, nil, fmt.Errorf("--targets: %w", err)
	}
	targets, problems = parseList(source)
	for i, problem := range problems {
		problems[i] = file + ": " + problem
	}
	return targets, problems, nil
}

func parseList(source string) (targets []Target, problems []string) {
	var array []json.RawMessage
	var syntax *json.SyntaxError
	err := json.Unmarshal([]byte(source), &array)
	if firstLine, _, _ := strings.Cut(strings.TrimSpace(source), "\n"); errors.As(err, &syntax) && strings.HasPrefix(firstLine, "[") && !json.Valid([]byte(firstLine)) {
		return nil, []string{fmt.Sprintf("the array is skipped: bad JSON on line %d: %v", 1+strings.Count(source[:max(syntax.Offset-1, 0)], "\n"), err)}
	} else if err == nil {
		for i, entry := range array {
			if target, err := parseLine(string(entry)); err != nil {
				problems = append(problems, fmt.Sprintf("entry %d is skipped: %v", i+1, err))
			} else {
				targets = append(targets, target)
			}
		}
		return targets, problems
	}
	for number, line := range text.NumberedLines(source) {
		if target, err := parseLine(line); err != nil {
			problems = append(problems, fmt.Sprintf("line %d is skipped: %v", number, err))
		} else {
			targets = append(targets, target)
		}
	}
	return targets, problems
}

func parseLine(line string) (Target, error) {
	var fields struct {
		Description string   `json:"description"`
		Files       []string `json:"files"`
		Scoping     *string  `json:"scoping"`
		Model       *string  `json:"model-override"`
		Effort      *string  `json:"effort-override"`
	}
	if err := disk.Decode(line, &fields); err != nil {
		return Target{}, fmt.Errorf("%w; each line must be one JSON object", err)
	}
	t := Target{Description: strings.TrimSpace(fields.Description), Provenance: FromList}
	if t.Description == "" {
		return t, errors.New(`"description" is missing or blank`)
	}
	if len(fields.Files) == 0 || slices.ContainsFunc(fields.Files, func(f string) bool { return strings.TrimSpace(f) == "" }) {
		return t, errors.New(`"files" must list at least one path, and no blank one`)
	}
	for _, file := range fields.Files {
		t.Files = append(t.Files, path.Clean(strings.TrimSpace(file)))
	}
	var err error
	if t.Scope, err = optional("scoping", fields.Scoping); err != nil {
		return t, err
	}
	if t.Model, err = optional("model-override", fields.Model); err != nil || fields.Effort == nil {
		return t, err
	}
	if t.Effort, err = agent.ParseEffort(*fields.Effort); err != nil {
		return t, fmt.Errorf(`"effort-override": %w`, err)
	}
	return t, nil
}

func optional(key string, value *string) (string, error) {
	if value == nil {
		return "", nil
	}
	if strings.TrimSpace(*value) == "" {
		return "", fmt.Errorf("%q is blank; give it a value or leave it out", key)
	}
	return strings.TrimSpace(*value), nil
}
