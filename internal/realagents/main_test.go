// Package realagents runs the binary with the installed codex, claude and opencode
// against a mock model, to find where a new CLI differs from the stubs.
package realagents

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"testing"

	"continuous-refactoring/internal/testenv"
)

var enabled = flag.Bool("real-agents", false, "run the installed agents against a mock model")

func TestMain(m *testing.M) {
	flag.Parse()
	if *enabled {
		testenv.Main(m)
	} else {
		m.Run() // Every test skips, so the binary is not worth building.
	}
}

// cli is what the tests must know about one agent.
type cli struct {
	name, npmPackage, model string
	// provider goes before the model's name in --model.
	provider string
	api      protocol
	// keyVariable holds an API key, and planVariable a subscriber's credential.
	keyVariable, planVariable string
	// login is the command that the driver advises after a bad key.
	login string
	// connect points the CLI at the mock, and turns its other traffic off.
	connect func(r *testenv.Repo, url string)
	shell   func(script string) toolCall
	read    func(path string) toolCall
	// writes are the ways in which the model can try to create a file.
	writes func(path string) []toolCall
}

var clis = []cli{{
	name: "codex", npmPackage: "@openai/codex", model: "gpt-5", api: responsesAPI{},
	keyVariable: "MOCK_API_KEY", planVariable: "MOCK_API_KEY", login: "codex login",
	connect: connectCodex, shell: codexShell,
	read: func(path string) toolCall { return codexShell("cat '" + path + "'") },
	writes: func(path string) []toolCall {
		return []toolCall{
			codexShell("echo trace >'" + path + "'"),
			codexShell("apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: " + path + "\n+trace\n*** End Patch\nEOF"),
		}
	},
}, {
	name: "claude", npmPackage: "@anthropic-ai/claude-code", model: "claude-opus-5-6", api: messagesAPI{},
	keyVariable: "ANTHROPIC_API_KEY", planVariable: "CLAUDE_CODE_OAUTH_TOKEN", login: "claude auth login",
	connect: connectClaude, shell: claudeShell,
	read: func(path string) toolCall { return toolCall{"Read", toolInput{File: path}} },
	writes: func(path string) []toolCall {
		return []toolCall{claudeShell("echo trace >'" + path + "'"), {"Write", toolInput{File: path, Content: "trace\n"}}}
	},
}, opencode}

// A login shell would read the machine's profile.
func codexShell(script string) toolCall {
	return toolCall{"exec_command", toolInput{Cmd: script, Login: new(bool)}}
}

func claudeShell(script string) toolCall { return toolCall{"Bash", toolInput{Command: script}} }

// codex will not create its helper programs under $TMPDIR. A Repo's home is
// beside its own $TMPDIR, not in it.
func connectCodex(r *testenv.Repo, url string) {
	r.Write("../home/.codex/config.toml", fmt.Sprintf(`model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features.daemon_auto_start = false

[model_providers.mock]
name = "mock"
base_url = "%s/v1"
env_key = "MOCK_API_KEY"
request_max_retries = 0
stream_max_retries = 1
`, url))
}

// A read-only call must hold even for a user whose settings allow writes.
func connectClaude(r *testenv.Repo, url string) {
	r.Write("../home/.claude/settings.json", `{"permissions": {"allow": ["Bash", "Edit", "Write"]}}`)
	r.Env = append(r.Env, "ANTHROPIC_BASE_URL="+url, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "CLAUDE_CODE_MAX_RETRIES=1")
}

// world is a scratch repository in which one real CLI is the agent. A Repo's
// environment is built from nothing, so it has no real key or proxy.
type world struct {
	*testenv.Repo
	cli
	t *testing.T
}

func eachCLI(t *testing.T, test func(world)) { eachOf(t, clis, test) }

func eachOf(t *testing.T, clis []cli, test func(world)) {
	if !*enabled {
		t.Skip("needs the real agents; run `make test-agents`")
	}
	for _, c := range clis {
		t.Run(c.name, func(t *testing.T) {
			if _, err := exec.LookPath(c.name); err != nil {
				t.Fatalf("%s is not on PATH; install it with `npm install -g %s`", c.name, c.npmPackage)
			}
			r := testenv.New(t)
			// The last PATH counts, and this one lacks the stubs.
			r.Env = append(r.Env, "PATH="+os.Getenv("PATH"), "LANG=C.UTF-8")
			test(world{r, c, t})
		})
	}
}

// mock starts a model, and gives the CLI its address and a NAME=value key.
func (w world) mock(credential string, plays ...play) *model {
	m := serve(w.t, w.api, plays)
	w.connect(w.Repo, m.url)
	w.Env = append(w.Env, credential)
	return m
}

func (w world) runOnce(flags string) testenv.Result {
	w.t.Helper()
	return w.Run("run-once --with " + w.name + " --model " + w.provider + w.model + " --validation-command 'sh check.sh' --paths a.txt " + flags)
}
