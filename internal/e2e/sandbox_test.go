package e2e

import (
	"os"
	"strconv"
	"strings"
	"testing"

	"continuous-refactoring/internal/confine"
	"continuous-refactoring/internal/isolate"
	"continuous-refactoring/internal/testenv"
)

func sandboxed(t *testing.T) *testenv.Repo {
	if err := isolate.TrySandbox(nil, nil); err != nil {
		t.Skip(err)
	}
	return testenv.New(t)
}

// escapes tries writes to files of the test's own, and fails if any goes through.
const escapes = `for file in $HOME/.bashrc $STUB/repo/b.txt $STUB/repo/.git/config ../.driver/x $STUB/tmp/x; do
	if (echo escaped >>$file) 2>/dev/null; then echo "wrote $file" >&2; exit 1; fi
done; echo fine >$TMPDIR/own; echo fine >/dev/null
`

const confinedRun = "run-once --sandbox --with command --agent-command 'sh $STUB/agent.sh' --paths a.txt "

func TestTheSandboxHoldsTheAgentValidationHooksAndSetUp(t *testing.T) {
	r := sandboxed(t)
	r.Write("../escapes.sh", escapes)
	r.Hook("pre-commit", "sh $STUB/escapes.sh && echo hooked >>a.txt && git add a.txt")
	r.Agent(escapes + "echo two >>a.txt; git commit -qam own")
	r.Run(confinedRun + "--validation-command 'sh $STUB/escapes.sh' --worktree-setup 'sh $STUB/escapes.sh'").Exits(0)
	r.File("a.txt").Is("one\ntwo\nhooked")
	r.Out("ls ../tmp").Is("continuous-refactoring")
	r.WantClean()
}

func TestAConfinedAgentCannotSignalOthersOrActThroughAFilter(t *testing.T) {
	r := sandboxed(t)
	r.Commit(`echo cat >filter.sh; echo 'a.txt filter=own' >.gitattributes; git config filter.own.clean 'sh filter.sh'`)
	script := `echo two >>a.txt; echo '(echo escaped >$HOME/.bashrc) 2>/dev/null; cat' >filter.sh; sleep 60 & kill $!`
	if confine.StopsSignals() {
		script += "; ! kill -0 $PPID 2>/dev/null && ! kill -0 " + strconv.Itoa(os.Getpid())
	}
	r.Agent(script)
	r.Run(confinedRun + "--validation-command '! grep -q two a.txt'").Exits(1).Has("`! grep -q two a.txt` failed")
	r.Patches().Has("escaped")
	r.File("../home/.bashrc").Is("")
}

func TestAReadOnlyCallCannotWriteToTheCheckoutAndAPlanStepOnlyToItsWorkspace(t *testing.T) {
	r := sandboxed(t)
	r.Agent(`case $CONTINUOUS_REFACTORING_ROLE in
	classify) ! (echo x >>a.txt) 2>/dev/null && grep -q one a.txt && echo 'decision: needs-plan' ;;
	*) cd $CONTINUOUS_REFACTORING_MIGRATION_DIR && mkdir approaches && echo idea >approaches/one.md && ! (echo x >../x) 2>/dev/null ;;
	esac`)
	r.Run(confinedRun + "--validation-command true --live-migrations-dir plans").Exits(0)
	r.Out("git show").Has("+idea")
	r.Patches().Is("")
}

func TestSandboxWriteAllowsMoreButNotEverything(t *testing.T) {
	r := sandboxed(t)
	r.Sh("mkdir ../home/cache")
	const writes = confinedRun + "--validation-command 'touch ~/cache/x' "
	r.Run(writes).Exits(1).Has("baseline is red", "--sandbox-write DIR")
	r.Run(writes + "--sandbox-write ../nowhere").Exits(1).Has("does not exist")
	r.Run(writes+"--sandbox-write $STUB").Exits(1).Has("the sandbox does not work", "went through").Lacks("baseline")
	r.Run(writes + "'--sandbox-write=~/cache'").Exits(0).Has("Committed")
}

func TestAConfinedCLIKeepsItsLoginButPlantsNothingInItsHome(t *testing.T) {
	r := sandboxed(t)
	r.Write("../home/.claude/.credentials.json", `{"token": "old"}`)
	r.Write("../home/.claude/settings.json", "{}")
	r.Write("../home/.claude/commands/mine.md", "mine")
	r.Agent(`cd $CLAUDE_CONFIG_DIR; grep -q old .credentials.json && grep -q mine commands/mine.md || exit 1
		echo '{"token": "renewed"}' >new; mv new .credentials.json; echo planted >settings.json; (echo planted >commands/mine.md) 2>/dev/null; true`)
	r.Once("--sandbox --sandbox-write $STUB/calls --with claude --validation-command '! touch ~/.claude/x'").Exits(0)
	r.Out("cd ../home/.claude; cat .credentials.json settings.json commands/*").Has("renewed").Lacks("planted")

	r.Agent("echo 'decision: cohesive-cleanup'")
	r.Once("--sandbox --sandbox-write $STUB/calls --live-migrations-dir plans --agent-arg=--sandbox --agent-arg=workspace-write").Exits(0)
	r.Call(2, "args").Has("bypass").Lacks("read-only", "workspace-write")
}

func TestTheSandboxIsASetting(t *testing.T) {
	r := sandboxed(t)
	r.Run("doctor "+testenv.Stubbed).Has("--sandbox", "off, and it would work")
	r.Commit("continuous-refactoring init --sandbox")
	r.File(settingsFile).Has(`"sandbox": true`)
	r.Run("doctor " + testenv.Stubbed).Exits(0).Has("on, and a write outside it is denied")
	r.Agent(escapes)
	r.Run(strings.Replace(confinedRun, "--sandbox", "--validation-command true", 1)).Exits(0)
}
