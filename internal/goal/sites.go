// Package goal owns what a command says of a job: the sites that a finder prints, and the
// check that a phase document names.
package goal

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"continuous-refactoring/internal/disk"
	"continuous-refactoring/internal/text"
)

// Sites are the places where work is left.
type Sites struct {
	// ByFile has one line of text for each, under its path from the project's directory.
	ByFile map[string][]string
	// Unplaced counts those that name no tracked file.
	Unplaced int
	// Incomplete says that the linter reports a failure of its own.
	Incomplete bool
}

// Count is the number of sites in tracked files.
func (s Sites) Count() (n int) {
	for _, sites := range s.ByFile {
		n += len(sites)
	}
	return n
}

// Output is how a command ended.
type Output struct {
	Stdout, Stderr string
	Exit           int
}

// xargsFailed is the exit code of xargs when the tool that it ran gave 1.
const xargsFailed = 123

var (
	colour = text.Regexp(`\x1b\[[0-9;]*[mK]`)
	crash  = text.Regexp(`(?m)^Traceback \(most recent call last\)|^panic: |^\s+at .*:\d+:\d+\)?$|: (command )?not found$|^vet: |^fatal: `)
	// A linter reports a file that it cannot read as one finding, in place of all the others.
	unbuilt  = text.Regexp(`(?m)^\S+:.* \(compile\)$|^(\s+\d+:\d+\s+error\s+|\S+:\d+:\d+: )Parsing error:|^(\S+:\d+:\d+: )?(invalid-syntax|SyntaxError|E902|E999)\b|"ruleId": *"(invalid-syntax|E902|E999)"`)
	position = text.Regexp(`^(\d+)(?::(\d+))?(?::|$)(.*)`)
	// ESLint prints a file's name and then indented rows, and ruff a message and then an arrow.
	// So do rg with --heading and staticcheck's stylish format.
	indentedRow = text.Regexp(`^(?:\s+\(?(\d+)[:,] ?\d+\)?\s+|(\d+):)(.*)`)
	arrow       = text.Regexp(`^\s*--> (.+)`)
	otherJSON   = text.Regexp(`(?m)^\s*\[?\{\s*"`)
	located     = text.Regexp(`^([^\s:]+\.\w+):\d+:`)
)

// Read gives the sites that a finder printed when it ran in root. The error says why its
// output is no answer, so that a crash never counts as zero.
func Read(out Output, root string, tracked func(string) bool) (Sites, error) {
	stdout, stderr := colour().ReplaceAllString(text.Normalize(out.Stdout), ""), colour().ReplaceAllString(text.Normalize(out.Stderr), "")
	if out.Exit != 0 && out.Exit != 1 && out.Exit != xargsFailed {
		return Sites{}, fmt.Errorf("it exited with %d", out.Exit)
	} else if crash().MatchString(stderr) || unbuilt().MatchString(stdout) {
		return Sites{}, errors.New("it crashed, or could not load the code")
	}
	if body := strings.TrimSpace(stdout); strings.HasPrefix(body, "{") && strings.Contains(body, `"runs"`) {
		found, err := ParseSARIF(strings.NewReader(body), root, tracked)
		if err != nil {
			return Sites{}, fmt.Errorf("its SARIF cannot be read: %w", err)
		} else if found.Incomplete {
			return Sites{}, errors.New("its SARIF says that it did not run to the end")
		}
		return found, nil
	}
	r := reader{Sites: Sites{ByFile: map[string][]string{}}, root: root, tracked: tracked, seen: map[[2]string]bool{}}
	r.read(stdout)
	untracked := r.Unplaced
	if len(r.ByFile) == 0 && out.Exit != 0 {
		r.read(stderr) // go vet reports there, among the complaints of anything that failed.
	}
	r.Unplaced = untracked
	switch said := strings.TrimSpace(stdout + stderr); {
	case len(r.ByFile) > 0:
	case r.unknown != "":
		return Sites{}, fmt.Errorf("it names %s, which is not there; have it print paths from the project's directory", r.unknown)
	case r.Unplaced == 0 && !r.sawZero && said != "" && out.Exit != 0, otherJSON().MatchString(said), out.Exit != 0 && strings.TrimSpace(stderr) != "" && r.Unplaced == 0:
		return Sites{}, fmt.Errorf("it exited with %d, and printed no site as path:line: text, a bare path or SARIF", out.Exit)
	}
	return r.Sites, nil
}

type reader struct {
	Sites
	root    string
	tracked func(string) bool
	seen    map[[2]string]bool
	// unknown is a path that was given with a line, and names no file.
	unknown string
	// sawZero says that a file was listed with a count of none, as by grep -c.
	sawZero bool
}

const wholeFile = "the whole file"

func (r *reader) read(output string) {
	var heading, previous string
	for line := range strings.Lines(strings.ReplaceAll(output, "\x00", "\n")) {
		line = strings.TrimRight(line, " \t\n")
		if row := indentedRow().FindStringSubmatch(line); row != nil && heading != "" {
			r.ByFile[heading] = slices.DeleteFunc(r.ByFile[heading], func(site string) bool { return site == wholeFile })
			r.add(heading, row[1]+row[2]+":"+strconv.Itoa(len(r.ByFile[heading]))+": "+row[3])
			continue
		}
		if m := arrow().FindStringSubmatch(line); m != nil {
			line = m[1] + ": " + previous
		}
		file, rest := r.split(line)
		if heading, previous = "", line; file == "" {
			r.skip(line)
		} else if rest == "0" {
			r.sawZero = true
		} else if r.add(file, rest); rest == "" {
			heading = file
		}
	}
}

// split takes the tracked file off the start of a line. Its name may hold a colon.
func (r *reader) split(line string) (file, rest string) {
	const longestPath = 4096
	if quoted, err := strconv.QuotedPrefix(line); err == nil && line[0] == '"' { // As git prints an odd name.
		name, _ := strconv.Unquote(quoted)
		line = name + line[len(quoted):]
	}
	for end := 1; end <= min(len(line), longestPath); end++ {
		if end < len(line) && line[end] != ':' {
			continue
		}
		if name, inside := disk.Within(r.root, disk.From(r.root, path.Clean(line[:end]))); inside && r.tracked(name) {
			return name, line[min(end+1, len(line)):]
		}
	}
	return "", ""
}

func (r *reader) skip(line string) {
	name, _, _ := strings.Cut(line, ":")
	if name != "" && disk.Exists(disk.From(r.root, name)) {
		r.Unplaced++
	} else if m := located().FindStringSubmatch(line); m != nil {
		r.unknown = m[1]
	}
}

func (r *reader) add(file, rest string) {
	site := strings.TrimSpace(rest)
	if m := position().FindStringSubmatch(rest); m != nil {
		if strings.HasPrefix(m[3], " note: ") { // mypy adds these to an error.
			return
		}
		site = strings.TrimSuffix("line "+m[1]+": "+strings.Join(strings.Fields(m[3]), " "), ": ")
		// go vet reports a file again with its tests.
		if r.seen[[2]string{file, rest}] {
			return
		}
		r.seen[[2]string{file, rest}] = true
	} else if site == "" {
		site = wholeFile
	}
	r.ByFile[file] = append(r.ByFile[file], text.Ellipsize(text.Line(site), 400))
}

var sitePlace = text.Regexp(`(?s)^line (\d+)(?:: (.*))?$`)

// Place gives a site's line, or 1, and its text.
func Place(site string) (line int, what string) {
	m := sitePlace().FindStringSubmatch(site)
	if m == nil {
		return 1, site
	}
	line, _ = strconv.Atoi(m[1])
	return line, m[2]
}
