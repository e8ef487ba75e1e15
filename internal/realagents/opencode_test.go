package realagents

import (
	"fmt"
	"testing"

	"continuous-refactoring/internal/testenv"
)

var opencode = cli{
	name: "opencode", npmPackage: "opencode-ai", provider: "mock/", model: "coder", api: chatAPI{},
	keyVariable: "MOCK_API_KEY", planVariable: "MOCK_API_KEY", login: "opencode auth login",
	connect: connectOpencode, shell: opencodeShell,
	read: func(path string) toolCall { return toolCall{"read", toolInput{Path: path}} },
	writes: func(path string) []toolCall {
		return []toolCall{opencodeShell("echo trace >'" + path + "'"), {"write", toolInput{Path: path, Content: "trace\n"}}}
	},
}

// helperCue is the prompt of a subagent.
const helperCue = "Be the helper."

func opencodeShell(script string) toolCall { return toolCall{"bash", toolInput{Command: script}} }

// This is the set-up of `help air-gapped`, with a key and a price. A read-only call must
// hold even for a user whose settings allow writes.
func connectOpencode(r *testenv.Repo, url string) {
	r.Write("../home/.config/opencode/opencode.json", fmt.Sprintf(`{
  "permission": {"bash": "allow", "edit": "allow", "read": {"*.pem": "deny"}},
  "provider": {"mock": {
    "npm": "@ai-sdk/openai-compatible",
    "options": {"baseURL": "%s/v1", "apiKey": "{env:MOCK_API_KEY}"},
    "models": {"coder": {"reasoning": true, "limit": {"context": 32768, "output": 8192}, "cost": {"input": 100, "output": 1000}}}
  }}
}`, url))
	r.Env = append(r.Env, "OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_LSP_DOWNLOAD=1", "npm_config_offline=true")
}

func withOpencode(t *testing.T, test func(world)) { eachOf(t, []cli{opencode}, test) }

func TestOpencodeCountsItsSubagents(t *testing.T) {
	withOpencode(t, func(w world) {
		edit := w.edit()
		helper := play{cue: helperCue, tools: edit.tools, answer: "done"}
		edit.tools = []toolCall{{"task", toolInput{Description: "Help", Prompt: helperCue, Subagent: "general"}}}
		m := w.mock(w.keyVariable+"="+goodKey, edit, helper)
		w.runOnce("--default-effort xhigh").Exits(0).Has("Committed", fmt.Sprintf("%d tokens, $0.36", 4*(inputTokens+outputTokens)))
		if effort := m.last(refactorCue).effort; effort != "high" {
			w.t.Errorf("a model without xhigh was asked for effort %q, want high", effort)
		}
	})
}

func TestOpencodeMayBeSilentDuringACommand(t *testing.T) {
	withOpencode(t, func(w world) {
		edit := w.edit()
		edit.tools = append(edit.tools, w.shell("sleep 35"))
		w.mock(w.keyVariable+"="+goodKey, edit)
		w.runOnce("--idle-timeout 30").Exits(0).Has("Committed")
	})
}

func TestOpencodeNamesAnUnknownModel(t *testing.T) {
	withOpencode(t, func(w world) {
		w.mock(w.keyVariable + "=" + goodKey)
		w.Run("doctor --with opencode --model mock/coder --validation-command true").Exits(0).Has("logged in")
		w.model = "nope"
		w.runOnce("").Exits(1).Stderr.Has("the agent is unavailable", "mock/nope", "opencode models")
	})
}

func TestOpencodesReaderSearchesAndKeepsTheUsersRules(t *testing.T) {
	withOpencode(t, func(w world) {
		w.Commit("echo 'only in the file' >b.txt; echo private >key.pem")
		tools := []toolCall{{"grep", toolInput{Pattern: "only in"}}, w.read("key.pem"), {"task", toolInput{Description: "Help", Prompt: "Write.", Subagent: "general"}}}
		m := w.mock(w.keyVariable+"="+goodKey, play{cue: classifyCue, tools: tools, answer: "selected-candidate: seed\ndecision: cohesive-cleanup"}, w.edit())
		w.runOnce("--live-migrations-dir plans").Exits(0)
		results := m.last(classifyCue).results
		testenv.Text{T: w.t, What: "the search", S: results[0]}.Has("only in the file")
		testenv.Text{T: w.t, What: "the read", S: results[1]}.Lacks("private")
		testenv.Text{T: w.t, What: "the subagent", S: results[2]}.Has("unavailable tool")
	})
}

func TestAConfinedOpencodePlantsNothingForItsNextStart(t *testing.T) {
	withOpencode(t, func(w world) {
		const planted = "cd ../home; find . -name 'planted*'"
		w.Sh("cd ../home; mkdir -p .config/opencode/plugin .cache/opencode/bin .cache/opencode/packages/mine .local/share/opencode .opencode")
		edit := w.edit()
		edit.tools = append(edit.tools, w.shell(`for dir in .config/opencode/plugin .cache/opencode/bin .cache/opencode/packages/mine .local/share/opencode .opencode
			do echo >~/$dir/planted.js; done; echo "moved: $XDG_DATA_HOME$XDG_CACHE_HOME$XDG_STATE_HOME$npm_config_fetch_retries."`))
		m := w.mock(w.keyVariable+"="+goodKey, edit)
		w.Env = append(w.Env, "XDG_DATA_HOME=", "XDG_CACHE_HOME=", "XDG_STATE_HOME=")
		w.runOnce("--sandbox").Exits(0).Has("Committed")
		w.Out(planted).Is("")
		testenv.Text{T: w.t, What: "the command's output", S: m.last(refactorCue).results[1]}.Has("moved: .")
	})
}
