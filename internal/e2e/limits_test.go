package e2e

import (
	"testing"

	"continuous-refactoring/internal/testenv"
)

// usageLimitFor is claude's recorded usage limit, with a reset that many seconds off.
func usageLimitFor(seconds string) string {
	return `sed "s/1798205404/$(($(date +%s) + ` + seconds + `))/g" $TRANSCRIPTS/claude-usage-limit.jsonl | raw 1`
}

func TestLimitsAreWaitedOutAndSpendNothing(t *testing.T) {
	each(t, map[string][2]string{"usage limit": {"claude", usageLimitFor("0")}, "overload": {"codex", "replay codex-overloaded"}}, func(r *testenv.Repo, c [2]string) {
		r.Agent(`if [ $N = 1 ]; then echo half >>a.txt; ` + c[1] + `; else echo whole >>a.txt; fi`)
		r.Many("--with "+c[0]+" --paths a.txt --max-refactors 1 --max-consecutive-failures 1").Exits(0).Has("the run resumes at", "1 commit, 0 rejected, 2 agent calls")
		r.File("a.txt").Is("one\nwhole")
		r.Patches().Has("+half")
		r.Call(2, "prompt").Is(r.Call(1, "prompt").S)
	})
}

func TestAWaitPastTheCapEndsTheRun(t *testing.T) {
	r := testenv.New(t)
	r.Agent(usageLimitFor("30000"))
	r.Many("--with claude --paths a.txt --max-refactors 3").Exits(1).Stderr.Has("5-hour limit", "it resets at 20", "--max-limit-wait 6h")
	r.Agent("replay codex-usage-limit")
	r.Once("").Exits(1).Stderr.Has("usage limit", "13:27:00")
	r.WantCalls(2)
	r.Agent("replay codex-rate-limit")
	r.Many("--paths a.txt --max-refactors 3 --max-limit-wait 5").Exits(1).Has("429")
	r.WantCalls(4)
}

func TestWhatOnlyAPersonCanMendEndsTheRunAtOnce(t *testing.T) {
	each(t, map[string][3]string{
		"codex key":    {"codex", "codex-auth", "codex login"},
		"codex quota":  {"codex", "codex-quota", "Quota exceeded"},
		"codex model":  {"codex", "codex-unknown-model", "--model"},
		"claude key":   {"claude", "claude-auth 0", "Invalid API key"},
		"claude quota": {"claude", "claude-quota", "add credit"},
		"claude model": {"claude", "claude-unknown-model", "--model"},
	}, func(r *testenv.Repo, c [3]string) {
		r.Agent("replay " + c[1])
		r.Many("--with " + c[0] + " --paths a.txt --max-refactors 5 --max-attempts 0").Exits(1).Stderr.Has(c[2])
		r.WantCalls(1)
	})
}

func TestAQuotedLimitIsNoLimit(t *testing.T) {
	each(t, map[string]string{"codex": "codex", "claude": "claude"}, func(r *testenv.Repo, cli string) {
		r.Agent(`echo two >>a.txt; cat $TRANSCRIPTS/*-usage-limit.jsonl | tee /dev/stderr`)
		r.Once("--with " + cli).Exits(0).Has("Committed")
	})
}

func TestBudgets(t *testing.T) {
	each(t, map[string][3]string{
		"cost":     {"--with claude --max-cost 0.6", "4", "3300 tokens, $0.75"},
		"tokens":   {"--max-tokens 2200", "3", "2200 tokens, cost unknown"},
		"duration": {"--max-duration 1ns", "1", "--max-duration"},
	}, func(r *testenv.Repo, c [3]string) {
		r.Many("--paths a.txt "+c[0]).Exits(0).Has("reached the budget", c[2])
		r.Out("git rev-list --count HEAD").Is(c[1])
	})
}

func TestABudgetAlsoEndsRetries(t *testing.T) {
	r := testenv.New(t)
	r.Agent("echo broken >>a.txt")
	r.Many("--paths a.txt --max-attempts 0 --max-tokens 2000").Exits(0)
	r.WantCalls(2)
}

func TestNoPriceIsInvented(t *testing.T) {
	r := testenv.New(t)
	r.Many("--paths a.txt --max-cost 5").Exits(2).Has("--max-tokens")
	r.Agent(`echo $N >>a.txt; sed 's/"costBasis":"list"/"costBasis":"unknown"/' $TRANSCRIPTS/claude-edit.jsonl | raw`)
	r.Many("--with claude --paths a.txt --max-cost 5").Exits(1).Has("--max-tokens", "cost unknown")
	r.WantCalls(1)
}

func TestAnAPIKeyIsMentionedButNotShown(t *testing.T) {
	r := testenv.New(t)
	r.Once("--with claude").Lacks("billed")
	r.Env = append(r.Env, "ANTHROPIC_API_KEY=sk-abcdefgh")
	r.Once("--with claude").Has("ANTHROPIC_API_KEY is set", "billed by use").Lacks("sk-abcdefgh")
}

func TestStatedLimitsAreRefused(t *testing.T) {
	const sparse = "dd if=/dev/null bs=1048576 "
	each(t, map[string][3]string{
		"jobs":           {"", "run " + testenv.Stubbed + "--jobs 257", "the limit is 256"},
		"patch":          {sparse + "seek=257 of=../big.patch", "land ../big.patch --validation-command true", "limit of 256 MiB"},
		"feedback":       {sparse + "seek=1 of=../big", "migration refine x --file ../big", "limit of 256 KiB"},
		"migration file": {"mkdir -p m/x; " + sparse + "seek=5 of=m/x/manifest.json", "migration list --live-migrations-dir m", "limit of 4 MiB"},
		"diff to review": {"echo 'seq 99999 >>a.txt' >../agent.sh", "run-once " + testenv.Stubbed + "--review-with codex --review-model m", "limit of 400 KiB"},
		"files changed": {`blob=$(git rev-parse HEAD:a.txt); seq -f "100644 $blob 0	many/%g" 20001 | git update-index --index-info; git commit -qm many`,
			"check HEAD", "limit of 20000"},
	}, func(r *testenv.Repo, c [3]string) {
		r.Sh(c[0])
		r.Run(c[1]).Has(c[2])
	})
}
