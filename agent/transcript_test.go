package agent

import (
	"encoding/json"
	"errors"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"
)

func hear(name string, stream []byte, exit *Failure) (Reply, error) {
	return heard(name, stream).result(exit)
}

func heard(name string, stream []byte) transcript {
	cli, _, _ := strings.Cut(name, "-")
	t := map[string]dialect{"codex": codex{}, "claude": claude{}, "opencode": opencode{}}[cli].newTranscript()
	t.Write(stream)
	return t
}

func recorded(t testing.TB, name string) []byte {
	stream, err := os.ReadFile("../testdata/transcripts/" + name + ".jsonl")
	if err != nil {
		t.Fatal(err)
	}
	return stream
}

func TestRecordedFailures(t *testing.T) {
	for kind, names := range map[FailureKind]string{
		UsageLimit: "codex-usage-limit claude-usage-limit opencode-usage-limit opencode-plan-limit",
		Unavailable: "codex-auth codex-logged-out codex-quota codex-unknown-model claude-auth claude-logged-out claude-quota claude-unknown-model " +
			"opencode-auth opencode-logged-out opencode-quota opencode-unknown-model opencode-no-such-model",
		Transient: "codex-rate-limit codex-server codex-overloaded codex-drop codex-refused " +
			"claude-rate-limit claude-server claude-overloaded claude-drop claude-refused " +
			"opencode-rate-limit opencode-server opencode-drop opencode-refused",
		Failed: "codex-context codex-prompt-too-large codex-refused-unbounded claude-context claude-budget claude-sigint opencode-context opencode-length",
	} {
		for name := range strings.FieldsSeq(names) {
			// An error result is a failure whatever the exit status.
			for _, exit := range []*Failure{nil, {Kind: Failed, ExitCode: 1}} {
				var failure *Failure
				if _, err := hear(name, recorded(t, name), exit); !errors.As(err, &failure) || failure.Kind != kind {
					t.Errorf("%s: got %#v, want kind %s", name, err, kind)
				}
			}
		}
	}
}

func TestRecordedSuccesses(t *testing.T) {
	for name, want := range map[string]struct {
		text          string
		input, output int64
		priced        bool
	}{
		"codex-warning-item":    {"done", 2400, 100, false},
		"claude-edit":           {"edited a.txt", 2400, 100, true},
		"claude-model-fallback": {"done", 1200, 50, true},
		"opencode-edit":         {"done", 2800, 120, true},
		"opencode-unpriced":     {"done", 700, 30, false},
	} {
		reply, err := hear(name, recorded(t, name), nil)
		if u := reply.Usage; err != nil || reply.Text != want.text || u.InputTokens != want.input || u.OutputTokens != want.output || (u.CostUSD != nil) != want.priced {
			t.Errorf("%s: got %+v, %v", name, reply, err)
		}
	}
	invented := strings.ReplaceAll(string(recorded(t, "claude-edit")), `"costBasis":"list"`, `"costBasis":"unknown"`)
	if reply, _ := hear("claude", []byte(invented), nil); reply.Usage.CostUSD != nil {
		t.Error("took claude's invented price for a real one")
	}
}

func TestResetTimes(t *testing.T) {
	var failure *Failure
	if _, err := hear("claude", recorded(t, "claude-usage-limit"), nil); !errors.As(err, &failure) || failure.ResetAt.Unix() != 1798205404 {
		t.Errorf("claude: got %+v", err)
	}
	now := time.Date(2026, 9, 12, 13, 27, 30, 0, time.FixedZone("", 7200))
	for message, want := range map[string]string{
		"or try again at 1:27 PM.":              "Sep 12 13:27",
		"or try again at 12:05 AM.":             "Sep 13 00:05",
		"Try again at Sep 13th, 2026 10:52 PM.": "Sep 13 22:52",
		"Try again later.":                      "Jan  1 00:00",
	} {
		if got := codexReset(message, now).Format("Jan _2 15:04"); got != want {
			t.Errorf("%q: got %s, want %s", message, got, want)
		}
	}
}

// However long a string is and however the stream is cut up, the line still
// parses and the string keeps both of its ends.
func TestLongStringsKeepTheirEnds(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", `"`, `\`, "\n", "\x01", "é", strings.Repeat("x", 300)}
	for range 4 {
		var long strings.Builder
		for size := random.IntN(5 * stringEnds); long.Len() < size; {
			long.WriteString(pieces[random.IntN(len(pieces))])
		}
		line, _ := json.Marshal([]string{"start" + long.String() + "end", "next"})
		var got []string
		lines := jsonLines{handle: func(line []byte) { json.Unmarshal(line, &got) }}
		for len(line) > 0 {
			n := min(len(line), 1+random.IntN(70000))
			lines.Write(line[:n])
			line = line[n:]
		}
		lines.flush()
		if len(got) != 2 || !strings.HasPrefix(got[0], "start") || !strings.HasSuffix(got[0], "end") || len(got[0]) > 3*stringEnds {
			t.Fatalf("a string of %d bytes did not survive", long.Len())
		}
	}
}

func FuzzStreams(f *testing.F) {
	for _, name := range []string{"codex-usage-limit", "codex-warning-item", "claude-usage-limit", "claude-budget", "opencode-edit", "opencode-quota", "opencode-usage-limit"} {
		f.Add(recorded(f, name))
	}
	f.Fuzz(func(t *testing.T, stream []byte) {
		for _, name := range []string{"codex", "claude", "opencode"} {
			reply, err := hear(name, stream, &Failure{Kind: Failed, ExitCode: 1})
			if o, is := heard(name, append(stream, '\n')).(*opencodeTranscript); is && o.compacted {
				continue // It exits 1 after a full context that it has recovered from.
			}
			if err == nil || strings.ContainsAny(err.Error(), "\x1b\n") || reply.Usage.InputTokens < 0 {
				t.Errorf("%s exited with 1, yet gave %+v, %q", name, reply, err)
			}
		}
	})
}
