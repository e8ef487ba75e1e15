package agent

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"
)

func TestOpencodesLongWaitEndsTheCallAndKeepsItsUsage(t *testing.T) {
	limited := heard("opencode", recorded(t, "opencode-usage-limit"))
	reply, err := limited.result(nil)
	var failure *Failure
	if !limited.progress().finished || !errors.As(err, &failure) || failure.ResetAt.Unix() != 1798564496 {
		t.Errorf("got %+v", err)
	}
	if u := reply.Usage; u.InputTokens != 700 || u.OutputTokens != 30 || u.CostUSD == nil || *u.CostUSD != 0.09 {
		t.Errorf("got %+v", u)
	}
}

func TestOpencodeIsLeftItsShortWaitsAndItsCommands(t *testing.T) {
	for _, name := range []string{"opencode-rate-limit", "opencode-edit"} {
		first, _, _ := bytes.Cut(recorded(t, name), []byte("\n"))
		if now := heard(name, append(first, '\n')).progress(); !now.waiting || now.finished {
			t.Errorf("%s: got %+v", name, now)
		}
		if now := heard(name, recorded(t, name)).progress(); now.waiting {
			t.Errorf("%s: still waiting at the end", name)
		}
	}
}

func TestOpencodeMayRecoverFromAFullContext(t *testing.T) {
	if reply, err := hear("opencode", recorded(t, "opencode-compacted"), &Failure{Kind: Failed, ExitCode: 1}); err != nil || reply.Text != "done" {
		t.Errorf("got %+v, %v", reply, err)
	}
}

func TestWhatOpencodeTellsTheModelIsNoAnswer(t *testing.T) {
	before, after, _ := bytes.Cut(recorded(t, "opencode-compacted"), []byte(`"synthetic":true`))
	rest, _, _ := bytes.Cut(after, []byte("\n"))
	if reply, err := hear("opencode", slices.Concat(before, []byte(`"synthetic":true`), rest), nil); err != nil || reply.Text != "done" {
		t.Errorf("got %+v, %v", reply, err)
	}
}

func TestAPlansLimitHasItsResetTimeInTheBody(t *testing.T) {
	var failure *Failure
	if _, err := hear("opencode", recorded(t, "opencode-plan-limit"), nil); !errors.As(err, &failure) || failure.Kind != UsageLimit || failure.ResetAt.Unix() != 2000000000 {
		t.Errorf("got %#v", err)
	}
}

func TestOpencodesInlineSettingsKeepTheUsers(t *testing.T) {
	got, err := opencodeSettings(`{"plugin": [["theirs", {}]], "agent": {"mine": {}}, "permission": {"z": "deny", "a": "allow"}}`, "/a b/p.js", true)
	for _, want := range []string{`"plugin":[["theirs",{}],"file:///a%20b/p.js"]`, `"mine":{}`, `{"z":"deny","a":"allow"}`, `{"*":"deny","read":"allow"`} {
		if err != nil || !strings.Contains(got, want) {
			t.Errorf("got %s, %v; want %s in it", got, err, want)
		}
	}
	for _, bad := range []string{"null", "[]", "{} // a comment", `{"plugin": 1}`} {
		if _, err := opencodeSettings(bad, "/p.js", false); err == nil {
			t.Errorf("took %s", bad)
		}
	}
}

func TestOnlyRenewedTokensGoBack(t *testing.T) {
	const old = `{"a": {"type": "oauth", "access": "1", "refresh": "1", "expires": 1}, "b": {"type": "api", "key": "k", "metadata": {"x": "y"}}}`
	for _, c := range []struct {
		from, to string
		want     bool
	}{
		{`"1"`, `"2"`, true},
		{" ", "\n  ", true},
		{`"k"`, `"other"`, false},
		{`"oauth"`, `"wellknown"`, false},
		{`"expires"`, `"enterpriseUrl"`, false},
		{`"b":`, `"https://example.invalid": {"type": "wellknown"}, "b":`, false},
		{old, "{", false},
	} {
		if renewed := strings.ReplaceAll(old, c.from, c.to); renewsOnlyTokens([]byte(old), []byte(renewed)) != c.want {
			t.Errorf("%s: want %t", renewed, c.want)
		}
	}
}
