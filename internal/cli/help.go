package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"continuous-refactoring/internal/manual"
	"continuous-refactoring/internal/text"
)

const helpWidth = 80

func help(in *invocation) error {
	name := strings.Join(in.operands, " ")
	page, found := manual.Page(name)
	for _, c := range commands() {
		if c.name == name && found {
			page = c.help() + "\n" + page
		} else if c.name == name {
			page, found = c.help(), true
		}
	}
	switch {
	case name == "":
		page = overview()
	case name == "migration":
		page = migrationOverview()
	case !found:
		known := commandNames()
		for _, topic := range manual.Topics() {
			known = append(known, topic.Name)
		}
		return badUsage("there is no command or topic %q%s\nRun `%s help` for the list.", name, hint("", name, known), program)
	}
	io.WriteString(in.Stdout, page)
	return nil
}

func overview() string {
	var out strings.Builder
	out.WriteString(wrap(program+" drives a coding agent through small refactorings, and keeps only what your tests prove.", 0))
	fmt.Fprintf(&out, "\nUsage: %s COMMAND [flags]\n       %[1]s --version\n\nCommands:\n", program)
	for _, c := range commands() {
		out.WriteString(row(c.name, c.summary, 21))
	}
	out.WriteString("\nManual (help TOPIC):\n")
	for _, topic := range manual.Topics() {
		out.WriteString(row(topic.Name, topic.Title, 21))
	}
	out.WriteString(examples("run-once --with claude --model opus", "help run"))
	return out.String()
}

func migrationOverview() string {
	out := "Usage: " + program + " migration SUBCOMMAND [flags]\n\n"
	for _, c := range migrationCommands() {
		out += row(strings.TrimPrefix(c.name, "migration "), c.summary, 11)
	}
	return out + examples("migration list", "help migrations")
}

func (c *command) usage() string {
	words := []string{"Usage:", program, c.name, c.operands}
	if len(c.flags) > 0 {
		words = append(words, "[flags]")
	}
	return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
}

func (c *command) help() string { return c.describe(c.about, c.optionsOf(&settings{})) }

// briefHelp has only the flags that most people need.
func (c *command) briefHelp() string {
	if c.common == nil {
		return c.help()
	}
	options := slices.DeleteFunc(c.optionsOf(&settings{}), func(o option) bool { return !slices.Contains(c.common, o.name) })
	brief := *c
	brief.examples = c.examples[:1]
	return brief.describe(c.summary+".", options) + fmt.Sprintf("\n`%s %s --help` shows all %d flags.\n", program, c.name, len(c.flags))
}

func (c *command) describe(about string, options []option) string {
	var out strings.Builder
	out.WriteString(c.usage() + "\n\n" + wrap(about, 0))
	for _, g := range groups {
		heading := "\n" + string(g) + ":\n"
		for _, o := range options {
			if o.group == g {
				out.WriteString(heading + row(strings.TrimSpace("--"+o.name+" "+o.arg), o.help+o.presetNote(), 30))
				heading = ""
			}
		}
	}
	return out.String() + examples(c.examples...)
}

func (o option) presetNote() string {
	preset := o.preset
	if d, err := time.ParseDuration(preset); err == nil && d >= time.Minute {
		preset = strings.TrimSuffix(preset, "0s")
	}
	if preset == "" {
		return ""
	}
	return " (default " + preset + ")"
}

// examples breaks long command lines before a flag, so they can be pasted.
func examples(lines ...string) string {
	out := "\nExamples:\n"
	for _, example := range lines {
		line := "  " + program
		for i, part := range strings.Split(example, " --") {
			if i > 0 {
				part = "--" + part
			}
			if len(line)+len(part)+3 > helpWidth {
				out, line = out+line+" \\\n", "   "
			}
			line += " " + part
		}
		out += line + "\n"
	}
	return out
}

// row sets a term beside its explanation, which starts at column.
func row(term, explanation string, column int) string {
	term = "  " + term
	wrapped := wrap(explanation, column)
	if len(term)+2 > column {
		return term + "\n" + wrapped
	}
	return term + wrapped[len(term):]
}

func wrap(paragraph string, indent int) string {
	return text.Indent(strings.Join(text.Wrap(paragraph, helpWidth-indent, helpWidth-indent), "\n"), strings.Repeat(" ", indent)) + "\n"
}
