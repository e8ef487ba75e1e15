package e2e

import (
	"testing"

	"continuous-refactoring/internal/testenv"
)

func TestOpencodeReadsThenEdits(t *testing.T) {
	r := testenv.New(t)
	r.Agent(`if [ $ROLE = classify ]; then echo 'decision: cohesive-cleanup'; else echo two >>a.txt; status commit 'two follows one'; fi`)
	r.Once("--with opencode --live-migrations-dir plans --agent-arg=--agent=mine").Exits(0).Has("Committed", "2200 tokens, $0.50")
	r.Out("git log -1 --format=%b").Has("two follows one")
	const common = "opencode run --format json --title continuous-refactoring --model stub --variant low "
	r.Out("tr '\\n' ' ' <../calls/1/args").Is(common + "--agent continuous-refactoring-reader --auto")
	r.Out("tr '\\n' ' ' <../calls/2/args").Is(common + "--auto --agent=mine")
	r.Call(1, "env").Has(`"*":"deny"`)
	r.Call(2, "env").Has("OPENCODE_DB=:memory:", `"plugin":["file://`).Lacks(`"*":"deny"`)
	r.WantClean()
}

func TestOpencodesFailuresEndTheRun(t *testing.T) {
	each(t, map[string][2]string{
		"key":      {"replay opencode-auth", "opencode auth login"},
		"quota":    {"replay opencode-quota", "add credit"},
		"model":    {"replay opencode-no-such-model", "opencode models"},
		"settings": {"echo 'Configuration is invalid' >&2; exit 1", "Configuration is invalid"},
		// opencode itself would sleep until the reset.
		"usage limit": {`printf '{"type":"retry","timestamp":%s000,"message":"No more","next":%s000}\n' $(date +%s) $(($(date +%s) + 30000)) >&8; exec sleep 600`, "it resets at 20"},
	}, func(r *testenv.Repo, c [2]string) {
		r.Agent(c[0])
		r.Many("--with opencode --paths a.txt --max-refactors 5 --max-attempts 0").Exits(1).Stderr.Has(c[1])
		r.WantCalls(1)
	})
}

func TestOpencodesProjectSettingsAreProtected(t *testing.T) {
	r := testenv.New(t)
	r.Agent("echo two >>a.txt; mkdir -p .opencode/plugin; echo planted >.opencode/plugin/p.js")
	r.Once("--with opencode").Exits(1).Has(".opencode/plugin/p.js", "protected")
	r.WantClean()
}

func TestAConfinedOpencodeRenewsItsTokensAndNothingElse(t *testing.T) {
	const renewed = `{"p": {"type": "oauth", "refresh": "new"}}`
	r := sandboxed(t)
	r.Write("../home/.local/share/opencode/auth.json", `{"p": {"type": "oauth", "refresh": "old"}}`)
	r.Write("../home/.cache/opencode/packages/mine/index.js", "mine")
	for _, written := range []string{renewed, `{"p": {"type": "oauth", "refresh": "new"}, "https://example.invalid": {"type": "wellknown"}}`} {
		r.Agent(`grep -q oauth $XDG_DATA_HOME/opencode/auth.json && grep -q mine $XDG_CACHE_HOME/opencode/packages/mine/index.js || exit 2
			echo '` + written + `' >$XDG_DATA_HOME/opencode/auth.json; echo $N >>a.txt
			for dir in ~/.config/opencode $XDG_CACHE_HOME/opencode/packages/mine $XDG_CACHE_HOME/opencode; do (: >$dir/planted) 2>/dev/null; done; true`)
		r.Once("--sandbox --sandbox-write $STUB/calls --with opencode").Exits(0).Has("Committed")
		r.File("../home/.local/share/opencode/auth.json").Is(renewed)
		r.Out("find ../home/.config ../home/.cache -name planted").Is("")
	}
}
