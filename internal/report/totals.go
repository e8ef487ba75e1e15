package report

import (
	"fmt"
	"slices"
	"time"

	"continuous-refactoring/internal/event"
	"continuous-refactoring/internal/text"
)

// Totals is what a run has done and spent so far.
type Totals struct {
	Run        event.Run
	Started    time.Time
	Commits    []event.Commit
	Rejections []event.Rejection
	Unchanged  []event.Nothing
	Flaky      []string
	Usage      event.Usage
	// Sites is nil without a finder.
	Sites *event.Sites
}

func (t *Totals) add(e event.Event) {
	switch detail := e.Detail.(type) {
	case event.Run:
		t.Run, t.Started = detail, e.Time
	case event.Commit:
		t.Commits = append(t.Commits, detail)
	case event.Rejection:
		detail.Output = "" // It is in the stream, and would only grow here.
		t.Rejections = append(t.Rejections, detail)
	case event.Nothing:
		t.Unchanged = append(t.Unchanged, detail)
	case event.Flakes:
		t.Flaky = slices.Compact(slices.Sorted(slices.Values(append(t.Flaky, detail.Tests...))))
	case event.Sites:
		t.Sites = &detail
	case event.CallEnd:
		if detail.Usage != nil {
			t.Usage = t.Usage.Plus(*detail.Usage)
		}
	}
}

func (t *Totals) sentence(now time.Time) string {
	return fmt.Sprintf("done in %s: %s, %d rejected, %s, %s, %s", span(now.Sub(t.Started)),
		text.Count(len(t.Commits), "commit"), len(t.Rejections), text.Count(t.Usage.Calls, "agent call"),
		text.Count(int(t.Usage.Tokens()), "token"), price(t.Usage.CostUSD))
}

func price(usd *float64) string {
	switch {
	case usd == nil:
		return "cost unknown"
	case *usd > 0 && *usd < 0.01:
		return fmt.Sprintf("$%.4f", *usd)
	}
	return fmt.Sprintf("$%.2f", *usd)
}

func span(d time.Duration) string {
	if d < 10*time.Second {
		return fmt.Sprintf("%.1fs", d.Seconds())
	}
	return d.Round(time.Second).String()
}
