package state

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"continuous-refactoring/internal/disk"
	"continuous-refactoring/internal/text"
)

// Failure is a try that did not land, as its snapshot tells it.
type Failure struct {
	// Name is the snapshot's file name, without an extension.
	Name                    string
	RunID, RepoRoot, Target string
	Attempt, Retry          int
	// Role is the call at which the try stopped.
	Role, Phase                    string
	Decision, Recommendation, Kind string
	Summary, Focus                 string
	ValidationCommand              string
	// Patch is the path of the saved change, or "".
	Patch string
	// Output is the end of what the failing step printed.
	Output string
	// Artifacts is the run's directory, and Logs the try's, relative to it.
	Artifacts, Logs string
}

// SavePatch implements Store.
func (p *Project) SavePatch(name string, write func(io.Writer) error) (string, error) {
	path := p.freeName(name, ".patch")
	return path, disk.Stream(path, 0o600, write)
}

// SaveFailure implements Store.
func (p *Project) SaveFailure(f Failure) (string, error) {
	path := p.freeName(f.Name, ".md")
	return path, disk.WriteFile(path, []byte(f.frontMatter(p.UUID)+f.body()), 0o600)
}

func (p *Project) freeName(name, extension string) string {
	path := filepath.Join(p.Dir(), "failures", name+extension)
	for n := 2; disk.Exists(path); n++ {
		path = filepath.Join(p.Dir(), "failures", fmt.Sprintf("%s-%d%s", name, n, extension))
	}
	return path
}

var evidence = []struct{ key, label, heading, file string }{
	{"agent_last_message", "Latest agent message", "Latest Agent Message", "agent-last-message.md"},
	{"agent_stdout", "Agent stdout", "Agent Stdout", "agent.stdout.log"},
	{"agent_stderr", "Agent stderr", "Agent Stderr", "agent.stderr.log"},
	{"tests_stdout", "Tests stdout", "", "tests.stdout.log"},
	{"tests_stderr", "Tests stderr", "", "tests.stderr.log"},
}

// log gives the path of one of the try's logs, or "" if it was not written.
func (f Failure) log(file string) string {
	if f.Logs == "" || !disk.Exists(filepath.Join(f.Artifacts, f.Logs, file)) {
		return ""
	}
	return filepath.Join(f.Logs, file)
}

func (f Failure) frontMatter(uuid string) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	field := func(key string, value any) {
		out.WriteString(key + ": ")
		encoder.Encode(value) // Strings and integers always encode.
	}
	out.WriteString("---\n")
	field("schema_version", 1)
	field("project_uuid", uuid)
	field("repo_root", f.RepoRoot)
	field("run_id", f.RunID)
	field("target", f.Target)
	field("attempt", f.Attempt)
	field("retry", f.Retry)
	field("call_role", f.Role)
	field("phase_reached", f.Phase)
	field("decision", f.Decision)
	field("retry_recommendation", f.Recommendation)
	field("failure_kind", f.Kind)
	field("summary", f.Summary)
	field("validation_command", f.ValidationCommand)
	field("artifact_root", f.Artifacts)
	for _, e := range evidence {
		field(e.key, f.log(e.file))
	}
	return out.String() + "---\n\n"
}

func (f Failure) body() string {
	var out strings.Builder
	fmt.Fprintf(&out, "# Reason for Failure\n\n## What failed\n%s\n\n", f.Summary)
	fmt.Fprintf(&out, "## Why it failed\nThe try stopped at `%s` with `%s`, so the decision was `%s` / `%s`.\n\n", f.Role, f.Kind, f.Decision, f.Recommendation)
	fmt.Fprintf(&out, "## Next step\n%s\n\n## Evidence\n- Run artifacts: %s\n", f.advice(), f.Artifacts)
	for _, e := range evidence {
		fmt.Fprintf(&out, "- %s: %s\n", e.label, cmp.Or(f.log(e.file), "(not available)"))
	}
	if f.Patch != "" {
		fmt.Fprintf(&out, "- Patch: %s\n", f.Patch)
	}
	for _, e := range evidence {
		if e.heading != "" && f.log(e.file) != "" {
			out.WriteString(f.excerpt(e.heading, startOfFile(filepath.Join(f.Artifacts, f.log(e.file)))))
		}
	}
	return out.String() + f.excerpt("Failing Output", f.Output)
}

func (f Failure) advice() string {
	advice := "Look at the evidence and decide; the agent needs a person here."
	switch {
	case strings.HasPrefix(f.Role, "planning."):
		advice = "The step starts again from the migration's published state."
	case f.Decision == "retry":
		advice = "Try the same target again."
	case f.Decision == "abandon":
		advice = "Move on to another target."
	}
	if f.Focus != "" {
		advice += " Focus: " + f.Focus
	}
	if f.Patch != "" {
		advice += "\nTo get the change back, in the repository's root: `git apply " + text.ShellQuote(f.Patch) + "`"
	}
	return advice
}

const excerptLength = 4000

func startOfFile(path string) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	data, _ := io.ReadAll(io.LimitReader(file, 8*excerptLength))
	content := string(data)
	if short := text.Truncate(content, excerptLength); short != content {
		return short + "...[truncated]"
	}
	return content
}

func (f Failure) excerpt(heading, content string) string {
	if strings.TrimSpace(content) == "" {
		return ""
	}
	return fmt.Sprintf("\n### %s\n%s\n", heading, text.Fence("text", text.HidePaths(text.Printable(content), f.RepoRoot)))
}
