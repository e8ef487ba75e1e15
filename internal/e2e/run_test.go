package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"continuous-refactoring/internal/testenv"
)

func TestRunOnceLandsACommit(t *testing.T) {
	each(t, map[string]string{"codex": "codex", "claude": "claude"}, func(r *testenv.Repo, cli string) {
		r.Agent(`echo two >>a.txt; echo new >c.txt; rm b.txt; status commit "merged the twins in $PWD/a.txt"`)
		out := r.Once("--globs a.txt --with " + cli).Exits(0)
		out.Stdout.Find(`\A\[INFO\] run artifacts: /`)
		out.Stdout.Has("\nCommitted: "+r.Sh("git rev-parse HEAD")+"\n", "3 files changed", "1 commit, 0 rejected, 1 agent call, 1100 tokens")
		r.Out("git log -1 --format='%an%n%B'").Is("Test\ncontinuous refactor: merged the twins in <repo>/a.txt\n\nWhy:\nmerged the twins in <repo>/a.txt\n\nValidation:\nsh check.sh\nThe gate is untouched, and no test is switched off.\n" +
			"The list of tests is not known, so only the diff shows that.\nNothing shows that the tests ran: a.txt; b.txt; c.txt.\n\nTarget: a.txt\nEvidence: unchecked")
		r.Call(1, "env").Has("CONTINUOUS_REFACTORING_ROLE=refactor\n", "CONTINUOUS_REFACTORING_CALL_MODEL=stub\n", "CONTINUOUS_REFACTORING_CALL_EFFORT=low\n")
		r.Call(1, "prompt").Has("## Taste", "Giving up is a good answer", "BEGIN_CONTINUOUS_REFACTORING_STATUS", "sh check.sh")
		r.WantClean()
		if info, err := os.Stat(out.Artifacts()); err != nil || info.Mode().Perm() != 0o700 {
			r.T.Fatalf("artifacts: %v, %v", info.Mode(), err)
		}
	})
}

func TestAgentCommandLines(t *testing.T) {
	r := testenv.New(t)
	r.Once("--agent-arg=-c --agent-arg model_provider=x --default-effort high").Exits(0)
	r.Out("tr '\\n' ' ' <../calls/1/args").Is("codex exec --json --ephemeral -m stub -c model_reasoning_effort=high -c approval_policy=never " +
		"-c features.unbounded_connection_retries=false --dangerously-bypass-approvals-and-sandbox -c model_provider=x -")
	r.Once("--with claude").Exits(0)
	access := "bypassPermissions"
	if os.Geteuid() == 0 {
		access = "acceptEdits --allowedTools Bash"
	}
	r.Out("tr '\\n' ' ' <../calls/2/args").Is("claude -p --verbose --output-format stream-json --no-session-persistence --model stub --effort low --permission-mode " + access)
	r.Once("--agent-arg=--sandbox --agent-arg=workspace-write").Exits(0)
	r.Call(3, "args").Has("workspace-write").Lacks("dangerously")
}

func TestAnyCommandCanBeTheAgent(t *testing.T) {
	r := testenv.New(t)
	r.Run(`run-once --with command --agent-command 'grep -c "## Taste" >a.txt && echo counted it' --validation-command true`).Exits(0)
	r.Out("git show --format=%b").Has("counted it", "+1")
	r.Run(`run-once --with command --agent-command no-such-program --validation-command true`).Exits(1).Has("check --agent-command")
}

func TestARedChangeIsSavedAndRolledBack(t *testing.T) {
	r := testenv.New(t)
	r.Agent(`echo broken >>a.txt; printf '\000\001' >'new file.bin'; status commit "all green"`)
	out := r.Once("").Exits(1)
	out.Has("FAIL: a file is broken")
	r.Subjects().Is("start")
	r.WantClean()
	r.File(out.Find(`details: (.*attempt-001-retry-01-validation.md)`)).
		Has(`failure_kind: "validation-failed"`, `decision: "abandon"`, `tests_stdout: "attempt-001/refactor/tests.stdout.log"`, "FAIL: a file is broken").
		Lacks(`summary: "all green`)
	r.File(out.Artifacts() + "/summary.json").Has(`"final_status": "validation_failed"`)
	r.Out("git apply " + out.Stderr.Find(`saved as (\S+\.patch)`) + " && git status --porcelain").Is("M a.txt\n?? \"new file.bin\"")
}

func TestARetrySeesTheFailure(t *testing.T) {
	r := testenv.New(t)
	r.Write("../base.md", "\ufeffOWN RULES\r\n")
	r.Write("../fix.md", "OWN FIX")
	r.Agent(`if [ $N = 1 ]; then echo broken >>a.txt; else echo fine >>a.txt; fi`)
	out := r.Many("--paths a.txt --max-refactors 1 --max-attempts 2 --scope-instruction 'be brief' --refactoring-prompt ../base.md --fix-prompt ../fix.md --commit-message-prefix tidy").Exits(0)
	r.Call(1, "prompt").Has("OWN RULES\n", "## Taste", "BEGIN_CONTINUOUS_REFACTORING_STATUS").Lacks("OWN FIX", "\ufeff")
	r.Call(2, "prompt").Has("Attempt 2", "FAIL: a file is broken", "OWN FIX", "specified paths", "- a.txt", "be brief")
	r.File("a.txt").Is("one\nfine")
	r.Subjects().Is("tidy: specified paths\nstart")
	r.File(out.Artifacts()+"/summary.json").Has(`"retry": 2`, `"decision": "commit"`, `"commit_phase": "refactor"`, `"final_status": "completed"`)
	r.File(out.Artifacts() + "/attempt-001/retry-02/refactor/tests.stdout.log").Has("] <no output>")
}

func TestTheAgentsVerdictIsHonoured(t *testing.T) {
	type want struct {
		decision string
		calls    int
	}
	each(t, map[string]want{"blocked": {"Blocked", 1}, "abandon": {"abandon", 1}, "retry": {"retry\nretry_recommendation: none", 3}}, func(r *testenv.Repo, c want) {
		r.Agent(`echo two >>a.txt; status "` + c.decision + `" "not sure about it"`)
		r.Many("--paths a.txt --max-refactors 1 --max-attempts 3").Exits(0).Has("not sure about it")
		r.WantCalls(c.calls)
		r.Once("").Exits(1)
		r.Subjects().Is("start")
		r.Patches().Has("+two")
		r.WantClean()
	})
}

func TestNoChangeIsNoCommit(t *testing.T) {
	each(t, map[string]string{
		"idle":               "true",
		"commits cancel out": "echo x >>a.txt; git commit -qam x; git revert --no-edit HEAD",
	}, func(r *testenv.Repo, script string) {
		r.Agent(script)
		r.Once("").Exits(0).Has("nothing changed").Lacks("Committed", "files changed")
		r.Subjects().Is("start")
		r.WantClean()
	})
}

func TestFailuresInARowStopTheRun(t *testing.T) {
	r := testenv.New(t)
	r.Agent(`[ $N = 2 ] || { echo "it fell over" >&2; exit 3; }`)
	out := r.Many("--paths a.txt --max-refactors 0 --revisit --max-consecutive-failures 2").Exits(1)
	out.Stderr.Has("2 failed actions in a row", "it fell over")
	r.WantCalls(4)
	r.File(out.Artifacts()+"/summary.json").Has(`"max_consecutive_failures"`, `"agent-exited-nonzero"`)
}

func TestValidationRunsThroughTheShell(t *testing.T) {
	r := testenv.New(t)
	r.Once(`--validation-command 'CI=1 sh -c "test \$CI = 1" && ! read line && echo litter >left.txt && echo more >>b.txt'`).Exits(0)
	r.Out("git show --format= --name-only").Is("a.txt")
	r.WantClean()
	r.Once(`--validation-command 'seq 100; false | tee /dev/null'`).Exits(1).Stderr.Has("baseline is red", "| 61\n", "| 100").Lacks("| 60\n")
	r.Once(`--validation-command 'sleep 600' --timeout 0.2`).Exits(1).Has("timed out after 200ms")
	r.WantCalls(1)
}

func TestValidationIsDetected(t *testing.T) {
	type want struct{ files, says string }
	each(t, map[string]want{
		"uv wins":       {`touch uv.lock go.mod; printf 'test:\n' >Makefile`, "`uv run pytest`"},
		"then make":     {`touch go.mod; printf 'lint test: a.txt\n\t@true\n' >Makefile`, "`make test`"},
		"not variable":  {`touch Cargo.toml; printf 'test := 1\n' >Makefile`, "`cargo test`"},
		"pytest":        {`mkdir tests; touch tests/test_a.py`, "`pytest`"},
		"npm":           {`echo '{"scripts":{"test":"true"}}' >package.json`, "`npm test`"},
		"maven":         {`touch pom.xml`, "`mvn test`"},
		"gradle":        {`touch build.gradle gradlew`, "`./gradlew test`"},
		"ambiguous":     {`touch go.mod Cargo.toml`, "several test commands: `go test ./...` (go.mod), `cargo test` (Cargo.toml)"},
		"just":          {`printf 'test *args:\n  true\n' >justfile`, "`just test`"},
		"just, a part":  {`printf 'test name:\n  true\n' >justfile`, "found no test command"},
		"dotnet, named": {`touch App.sln Tool.csproj`, "`dotnet test ./App.sln`"},
		"dotnet":        {`touch App.sln`, "`dotnet test`"},
		"rspec":         {`touch .rspec Gemfile`, "`bundle exec rspec`"},
		"none":          {`touch README`, "found no test command"},
	}, func(r *testenv.Repo, c want) {
		r.Sh(c.files) // Left uncommitted, so that the run stops before it would need the tool.
		r.Run("run-once --with codex --model stub").Has(c.says)
		r.WantCalls(0)
	})
}

func TestRefusalsComeBeforeAnyCall(t *testing.T) {
	type want struct {
		setup, flags string
		code         int
		says         string
	}
	each(t, map[string]want{
		"dirty":          {"touch stray.txt", "", 1, "stray.txt"},
		"no identity":    {"git config user.useConfigOnly true; rm ~/.gitconfig", "", 1, "git config user.name"},
		"no commit":      {"git update-ref -d refs/heads/main", "", 1, "no commit yet"},
		"no repository":  {"rm -rf .git", "", 1, "not in a git repository"},
		"abbreviation":   {"", "--valid true", 2, "did you mean --validation-command?"},
		"typo":           {"", "--modle x", 2, "did you mean --model?"},
		"effort order":   {"", "--default-effort high --max-allowed-effort low", 2, "is above"},
		"duration":       {"", "--timeout soon", 2, "seconds (90)"},
		"quotes":         {"", `--validation-command 'echo "'`, 2, "check its quotes"},
		"empty command":  {"", `--validation-command ''`, 2, "empty"},
		"no targets":     {"", "--targets gone.jsonl", 2, "gone.jsonl"},
		"no prompt":      {"", "--refactoring-prompt gone.md", 2, "gone.md"},
		"path outside":   {"", "--paths ../home", 2, "outside the repository"},
		"path missing":   {"", "--paths a.txt:gone.txt", 2, "gone.txt does not exist"},
		"large targets":  {"head -c 33554433 /dev/zero >../t", "--targets ../t", 1, "limit of 32 MiB"},
		"large prompt":   {"head -c 262145 /dev/zero >../p", "--refactoring-prompt ../p", 2, "limit of 256 KiB"},
		"large taste":    {"head -c 524289 /dev/zero >$(continuous-refactoring taste --global)", "", 1, "limit of 512 KiB"},
		"large in total": {`printf '{"description":"x","files":["a"],"scoping":"%01048576d"}' 0 >../t`, "--targets ../t", 1, "limit of 1 MiB"},
		"utf-16":         {`printf '\377\376{\000' >../t`, "--targets ../t", 1, "save it as UTF-8"},
	}, func(r *testenv.Repo, c want) {
		r.Sh(c.setup)
		r.Once(c.flags).Exits(c.code).Stderr.Has("Error: ", c.says)
		r.WantCalls(0)
	})
}

func TestAMissingAgentIsNamed(t *testing.T) {
	r := testenv.New(t)
	r.Sh(`mkdir ../bin; ln -s "$(command -v git)" ../bin`)
	r.Env = append(r.Env, "PATH="+r.Path("../bin"))
	r.Once("").Exits(1).Has("codex is not on PATH", "npm install")
}

func TestCommandLine(t *testing.T) {
	r := testenv.New(t)
	r.Run("").Exits(1).Stdout.Has("Usage:")
	r.Run("--version").Exits(0).Stdout.Find(`^continuous-refactoring \d+\.\d+\.\d+`)
	r.Run("run-onse").Exits(2).Stderr.Has("did you mean run-once?")
	r.Run("run -h").Exits(0).Stdout.Has("--max-refactors")
	r.Many("--max-refactors 1").Exits(2).Has("--scope-instruction")
	r.Many("--paths a.txt").Exits(2).Has("--max-refactors")
	r.Many("--paths a.txt --max-refactors -1").Exits(0)
	r.WantCalls(0)
}

func TestEveryMatchIsVisitedBeforeAnyRepeats(t *testing.T) {
	each(t, map[string]string{"glob": "--globs 'src/**/*.py'", "bare": "--extensions py", "dot": "--extensions ' .py,'", "star": "--extensions '*.py'", "upper": "--extensions PY --paths a.txt"},
		func(r *testenv.Repo, flags string) {
			r.Commit("mkdir -p src/deep; echo 1 >src/x.py; echo 2 >src/y.py; echo 3 >src/deep/z.py")
			r.Agent(`echo $N >>"$(target)"`)
			r.Many(flags + " --max-refactors 4 --compare off").Exits(0)
			r.Out("git log -3 --skip=1 --format=%s | sort").Is("continuous refactor: src/deep/z.py\ncontinuous refactor: src/x.py\ncontinuous refactor: src/y.py")
			r.WantCalls(4)
		})
}

func TestAGlobThatMatchesNothingCallsNoAgent(t *testing.T) {
	r := testenv.New(t)
	r.Once("--globs '*.rs' --scope-instruction tidy").Exits(0).Has("no tracked file matches --globs *.rs")
	r.Many("--extensions rs --max-refactors 2").Exits(0).Has("no tracked file matches")
	r.WantCalls(0)
}

func TestARepositoryWithoutFilesGetsTheFallbackTarget(t *testing.T) {
	r := testenv.New(t)
	r.Commit("git rm -q *")
	r.Many("--validation-command true --scope-instruction 'start it' --max-refactors 1").Exits(0)
	r.Subjects().Has("continuous refactor: general refactoring")
}

func TestTargetsFile(t *testing.T) {
	r := testenv.New(t)
	r.Write("../t.jsonl", "\ufeff"+strings.Join([]string{
		`{"description":"first","files":["a.txt"],"scoping":"only names","model-override":"big","effort-override":"xhigh"}`, ``,
		`{"description":"no files"}`, `not json`, `{"description":"second","files":["b.txt"],"extra":1}`,
	}, "\r\n"))
	r.Agent(`echo "$CONTINUOUS_REFACTORING_CALL_MODEL $CONTINUOUS_REFACTORING_CALL_EFFORT $(grep -c 'only names' $PROMPT)" >$(target)`)
	r.Many("--targets ../t.jsonl --max-allowed-effort high").Exits(0).Stderr.Has(`warning: ../t.jsonl: line 3 is skipped: "files"`, "line 4 is skipped: bad JSON")
	r.Out("cat a.txt b.txt").Is("big high 1\nstub low 0")
	r.WantCalls(2)
}

func TestPathsAsPeopleTypeThem(t *testing.T) {
	r := testenv.New(t)
	r.Commit("mkdir sub; touch 'sub/with space.txt' ./-dash.txt sub/café.txt")
	r.In("sub").Once(fmt.Sprintf("--paths '../-dash.txt:./with space.txt: %s/sub/café.txt :b.txt'", r.Dir)).Exits(0)
	r.Call(1, "prompt").Has("- -dash.txt\n- sub/with space.txt\n- sub/café.txt\n- b.txt\n")
	r.File("a.txt").Is("one\ntwo")
	r.Once("--paths -dash.txt").Exits(0)
}

func TestALargeTasteReachesTheAgentWhole(t *testing.T) {
	r := testenv.New(t)
	taste := "taste-scoping-version: 1\n" + strings.Repeat("- prefer the plain way\n", 14000) + "- the end"
	r.Write(r.State("global/taste.md"), taste)
	r.Once("").Exits(0)
	r.Call(1, "prompt").Has(taste)
}

func TestEscapeSequencesReachNeitherCommitNorTerminal(t *testing.T) {
	r := testenv.New(t)
	r.Agent(`echo two >>a.txt; printf '\033]0;title\007\033[2Jloud\n' >&2; status commit "$(printf 'red \033[31mtext')"`)
	r.Once("--show-agent-logs").Exits(0).Lacks("\x1b", "\a").Has("loud")
	r.Out("git log -1 --format=%B").Has("red text")
}

func TestSummaryHasThePythonToolsFields(t *testing.T) {
	r := testenv.New(t)
	var ours, theirs struct{ Attempts []map[string]any }
	var top, theirTop map[string]any
	summary := r.File(r.Once("").Exits(0).Artifacts() + "/summary.json")
	recorded := r.File(testenv.Testdata("compat/run/summary.json"))
	summary.JSON(&ours)
	summary.JSON(&top)
	recorded.JSON(&theirs)
	recorded.JSON(&theirTop)
	for _, pair := range [][2]map[string]any{{theirTop, top}, {theirs.Attempts[0], ours.Attempts[0]}} {
		for key := range pair[0] {
			if _, ok := pair[1][key]; !ok {
				t.Errorf("summary.json lacks %q", key)
			}
		}
	}
}
