package prompt

import "testing"

func TestParseReview(t *testing.T) {
	for answer, want := range map[string]bool{
		"no findings": true, "I read it all. **No findings.**": true, "- No findings": true,
		"1. Phase 2 is vague.\n2. Otherwise no findings.": false, "- Phase 2 is vague\n- ordering: no findings": false,
		"Finding 1: vague\nno findings": false, "Looks risky.": false,
		"Phase 2 loses data. Otherwise no findings.": false, "No findings except that phase 2 loses data.": false,
		"Phase 2 loses data.\nOtherwise: no findings": false, "**Verdict:** no findings\r\n": true, "No findings. It is sound.": true,
	} {
		if got, err := ParseReview(answer); got != want || err != nil {
			t.Errorf("%q: clear is %t (%v)", answer, got, err)
		}
	}
}

func TestVerdicts(t *testing.T) {
	for _, c := range []struct {
		parse  func(string) (Verdict, error)
		answer string
		want   Verdict
	}{
		{ParseReadyCheck, "ready: no\n **Ready:** YES.", Verdict{"yes", "yes"}},
		{ParseReadyCheck, "ready: no - it is — late", Verdict{"no", "it is — late"}},
		{ParseReadyCheck, "ready: nothing to say", Verdict{}},
		{ParseReadyCheck, "ready: unverifiable — needs fresh test evidence", Verdict{"no", "needs fresh test evidence"}},
		{ParseFinalReview, "final-decision: approve-needs-human — ask", Verdict{"approve-needs-human", "ask"}},
		{ParseFinalReview, "final-decision: approve-auto unless it fails", Verdict{}},
	} {
		if got, err := c.parse(c.answer); got != c.want || (err != nil) != (c.want == Verdict{}) {
			t.Errorf("%q: got %+v, %v", c.answer, got, err)
		}
	}
}

func FuzzTheLastAnswerLineWins(f *testing.F) {
	f.Add("ready: yes\nfinal-decision: approve-auto")
	f.Add("ready: İ\x1b]")
	f.Fuzz(func(t *testing.T, before string) {
		answer := before + "\nready: no — x\nfinal-decision: reject — y\n1. z"
		ready, _ := ParseReadyCheck(answer)
		final, _ := ParseFinalReview(answer)
		if clear, _ := ParseReview(answer); clear || ready != (Verdict{"no", "x"}) || final != (Verdict{"reject", "y"}) {
			t.Errorf("got %+v, %+v, %t", ready, final, clear)
		}
	})
}
