package cli

import (
	"embed"
	"maps"
	"slices"
	"strings"

	"continuous-refactoring/internal/manual"
)

// The scripts only pass the words typed so far to `completion words`, so that
// they never go out of date.
//
//go:embed completion.bash completion.zsh completion.fish
var completionScripts embed.FS

var shells = []string{"bash", "zsh", "fish"}

func completion(in *invocation) error {
	if in.operands[0] == "words" {
		for _, candidate := range in.candidates(in.operands[1:]) {
			in.say(in.Stdout, "%s", candidate)
		}
		return nil
	}
	script, err := completionScripts.ReadFile("completion." + in.operands[0])
	if err != nil || len(in.operands) > 1 {
		return in.usageError("completion needs one of bash, zsh and fish%s", hint("", in.operands[0], shells))
	}
	_, err = in.Stdout.Write(script)
	return err
}

// candidates gives what the last of words may be completed to. With none, the
// shell offers files.
func (in *invocation) candidates(words []string) []string {
	if len(words) == 0 {
		return nil
	}
	before, partial := words[:len(words)-1], words[len(words)-1]
	return slices.DeleteFunc(in.possibleAfter(before, partial), func(candidate string) bool { return !strings.HasPrefix(candidate, partial) })
}

func (in *invocation) possibleAfter(before []string, partial string) (possible []string) {
	if next := nextCommandWords(before); len(next) > 0 {
		return next
	}
	c, _, err := findCommand(before)
	if err != nil {
		return nil
	}
	for _, o := range c.optionsOf(&settings{}) {
		switch flag := "--" + o.name; {
		case before[len(before)-1] == flag && o.arg != "":
			return o.value.choices
		case strings.HasPrefix(partial, flag+"="):
			for _, choice := range o.value.choices {
				possible = append(possible, flag+"="+choice)
			}
		default:
			possible = append(possible, flag)
		}
	}
	if strings.HasPrefix(partial, "-") || c.operands == "" {
		return append(possible, "--help")
	}
	return in.possibleOperands(c, before)
}

// nextCommandWords gives the words that continue a command's name.
func nextCommandWords(before []string) []string {
	next := map[string]bool{}
	for _, c := range commands() {
		if words := strings.Fields(c.name); len(words) > len(before) && slices.Equal(words[:len(before)], before) {
			next[words[len(before)]] = true
		}
	}
	return slices.Sorted(maps.Keys(next))
}

func (in *invocation) possibleOperands(c *command, before []string) (possible []string) {
	switch {
	case c.name == "completion":
		return slices.Clone(shells)
	case c.name == "help":
		for _, topic := range manual.Topics() {
			if len(before) == 1 {
				possible = append(possible, topic.Name)
			}
		}
		return slices.Compact(slices.Sorted(slices.Values(append(possible, nextCommandWords(before[1:])...))))
	case strings.Contains(c.operands, "TARGET"):
		in.command, in.operands, in.warnedStale = migrationCommands()[0], []string{""}, true
		if in.inherit() != nil || in.applyAll() != nil {
			return nil
		}
		if live, err := in.live(1); err == nil {
			all, _ := live.List()
			for _, m := range all {
				possible = append(possible, m.Slug)
			}
		}
	}
	return possible
}
