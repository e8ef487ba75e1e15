package e2e

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"

	"continuous-refactoring/internal/testenv"
)

// writesTaste is an agent that spoils the terminal's modes and writes content,
// with the digest of claimed.
func writesTaste(content, claimed string) string {
	return fmt.Sprintf(`stty raw -echo isig; file=$(sed -n 's/^1. Write the taste to //p' $PROMPT)
		printf -- '%s' >$file; echo ' sha256: %X' >$file.done; echo $$ >>$STUB/pids; `, content, sha256.Sum256([]byte(claimed)))
}

func TestTasteSessionsOnATerminal(t *testing.T) {
	const mine, stays = "- mine\n", "reach in; exec sleep 600"
	type want struct{ cli, agent, says string }
	each(t, map[string]want{
		"settles":          {"codex", writesTaste(mine, mine) + "trap '' INT; " + stays, "\x1b[<u\x1b[?2004l\x1b[?1004l\x1b[>4m\x1b[?25h\x1b[?1049l\x1b[?1000l\x1b[?1002l\x1b[?1003l\x1b[?1006l"},
		"claude settles":   {"claude", writesTaste(mine, mine) + stays, "taste.md\nexit 0"},
		"opencode settles": {"opencode", writesTaste(mine, mine) + stays, "taste.md\nexit 0"},
		"exits itself":     {"codex", writesTaste(mine, mine) + "exit 5", "exit 5"},
		"quits early":      {"codex", "stty raw; echo $$ >>$STUB/pids", "let it write the file\nexit 1"},
		"wrong digest":     {"codex", writesTaste(mine, "other") + "sleep 2.5", "not what you want\nexit 1"},
		"empty":            {"claude", writesTaste("", "") + "true", "empty; run again\nexit 1"},
		"ctrl-c":           {"claude", writesTaste(mine, "other") + "trap '' INT; " + stays, "exit 130"},
	}, func(r *testenv.Repo, c want) {
		r.Agent(c.agent)
		terminal := r.OnTerminal(`trap : INT; stty -g >../before; continuous-refactoring taste --global --interview --model m --with ` + c.cli + `; echo "exit $?"; stty -g >../after`)
		if c.says == "exit 130" {
			r.Await("in")
			terminal.Type("\x03")
		}
		screen := terminal.Wait().Has(c.says)
		r.File("../after").Is(r.Read("../before"))
		r.Call(1, "env").Has("CALL_EFFORT=medium", "ROLE=taste.interview")
		r.WantDead()
		if c.cli == "claude" {
			screen.Lacks("\x1b[")
		}
		if strings.Contains(screen.S, "exit 0") {
			r.Out("cat " + r.State("global/*")).Is("taste-scoping-version: 1\n\n- mine")
		}
	})
}

func TestTasteModes(t *testing.T) {
	r := testenv.New(t)
	const agent = " --with codex --model m"
	for _, flags := range []string{"--force", agent, "--refine", "--refine --upgrade" + agent} {
		r.Run("taste --global " + flags).Exits(2)
	}
	path := r.State("global/taste.md")
	r.Write(path, "\ufefftaste-scoping-version: 1\r\n- old\r\n")
	r.Run("taste --global --upgrade").Exits(0).Find(`\Ataste already current`)
	r.Run("taste --global --interview" + agent).Exits(1).Has("--force")
	r.WantCalls(0)

	r.Agent(writesTaste("- new\n", "- new\n") + "true")
	r.Run("taste --global --interview --force" + agent).Exits(0).Stdout.Is(path)
	r.File(path + ".bak").Has("- old")
	r.Call(1, "prompt").Has("- old")
	r.Run("taste --global --refine" + agent).Exits(0)
	r.File(path).Is("- new")
	r.Run("taste --global --upgrade" + agent).Exits(0)
	r.File(path).Is("taste-scoping-version: 1\n\n- new")
}

func TestAMigrationReviewOnATerminalIsInteractive(t *testing.T) {
	r := testenv.New(t)
	slug := stage(r, "migrations", "awaiting-review")
	r.Agent("read -r answer; [ $answer = yes ] || exit\n" + planner(""))
	r.OnTerminal("continuous-refactoring migration review " + slug + reviewer + "; echo exit $?").Type("yes\n").Wait().Has("exit 0")
	r.Call(1, "args").Has("--no-daemon", "the owner should confirm <Store> & its “old” name")
	r.Run("migration list --awaiting-review --no-headers").Is("")
}
