package cli

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"continuous-refactoring/internal/manual"
)

func allPages() map[string]string {
	pages := map[string]string{"help": overview(), "help migration": migrationOverview()}
	for _, c := range commands() {
		pages[c.name+" --help"] = c.help()
	}
	for _, topic := range manual.Topics() {
		pages["help "+topic.Name], _ = manual.Page(topic.Name)
	}
	return pages
}

func TestHelpFitsEightyColumns(t *testing.T) {
	for name, page := range allPages() {
		for line := range strings.SplitSeq(page, "\n") {
			if utf8.RuneCountInString(line) > helpWidth {
				t.Errorf("%s: too wide: %s", name, line)
			}
		}
	}
}

func TestEveryFlagIsDocumentedAndUsed(t *testing.T) {
	used := map[string]bool{}
	for _, c := range commands() {
		options := c.optionsOf(&settings{})
		if len(options) != len(c.flags) || len(c.examples) == 0 || c.about == "" {
			t.Errorf("%s names a flag twice or one that is not defined, or lacks its text", c.name)
		}
		for _, o := range options {
			if used[o.name] = true; !strings.HasSuffix(o.help, ".") || (o.arg == "") != (o.value.kind == kindSwitch) {
				t.Errorf("--%s lacks its help", o.name)
			}
		}
	}
	for _, o := range new(settings).options() {
		if !used[o.name] {
			t.Errorf("no command has --%s", o.name)
		}
	}
}

// othersFlags belong to the programs that the manual also mentions.
var othersFlags = strings.Fields(`help version sandbox permission-mode add-dir exit-code oss local-provider head base title body-file
	cov cov-report reporter ignore deselect select exit-zero no-fix ephemeral no-session-persistence effort agent variant pure unshallow what`)

func TestTheManualNamesOnlyFlagsThatExist(t *testing.T) {
	known := slices.Clone(othersFlags)
	for _, o := range new(settings).options() {
		known = append(known, o.name)
	}
	for name, page := range allPages() {
		for _, match := range regexp.MustCompile(`(?:^|[^-])--([a-z][a-z-]*[a-z])`).FindAllStringSubmatch(page, -1) {
			if !slices.Contains(known, match[1]) {
				t.Errorf("%s names --%s", name, match[1])
			}
		}
	}
}

// A settings file is refused, or gives only values that their flags accept.
func FuzzSettings(f *testing.F) {
	f.Add(`{"with": "codex", "globs": ["a", "b"], "timeout": 1e3, "in-repo-taste": true, "model": null}`)
	f.Add(`{"agent-arg": [1], "sleep": {}}`)
	f.Fuzz(func(t *testing.T, content string) {
		set, err := parseSettings(content, "/repo")
		in := &invocation{command: &command{flags: runFlags}, sources: set}
		if err == nil && set != nil {
			if err := in.applyAll(); err != nil {
				t.Error(err)
			}
		}
	})
}
