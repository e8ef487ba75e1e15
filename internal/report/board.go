package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"continuous-refactoring/internal/disk"
	"continuous-refactoring/internal/event"
	"continuous-refactoring/internal/text"
)

// board is what is going on right now.
type board struct {
	plan     event.Plan
	workers  map[int]*occupation
	done     int
	resumeAt time.Time
	ended    bool
}

type occupation struct {
	target, step, doing string
	since               time.Time
}

func (b *board) follow(e event.Event) {
	if b.workers == nil {
		b.workers = map[int]*occupation{}
	}
	worker := b.workers[e.Worker]
	switch detail := e.Detail.(type) {
	case event.Plan:
		b.plan = detail
	case event.Wait:
		b.resumeAt = detail.Until
	case event.End:
		b.ended = true
	case event.Action:
		maps.DeleteFunc(b.workers, func(_ int, o *occupation) bool { return o.target == "" })
		b.workers[e.Worker] = &occupation{target: detail.Target, step: "starting", since: e.Time}
	case event.CallStart:
		if worker != nil {
			worker.step, worker.doing = detail.Role, ""
		}
	}
	switch {
	case e.Name == event.ActionFinished:
		b.done++
		delete(b.workers, e.Worker)
	case e.Name == event.Checking && worker == nil:
		b.workers[e.Worker] = &occupation{step: e.Message, since: e.Time}
	case e.Name == event.Checking:
		worker.step, worker.doing = e.Message, ""
	case e.Name == event.Activity && worker != nil:
		worker.doing = e.Message
	}
}

// lines gives one for each busy worker, then the total.
func (b *board) lines(now time.Time, totals *Totals) (lines []string) {
	for _, number := range slices.Sorted(maps.Keys(b.workers)) {
		o := b.workers[number]
		parts := slices.DeleteFunc([]string{clock(now.Sub(o.since)), text.Ellipsize(o.target, 40), o.step, o.doing}, func(s string) bool { return s == "" })
		lines = append(lines, text.Line(workerLabel(number)+strings.Join(parts, " · ")))
	}
	done := fmt.Sprintf("%d done", b.done)
	if b.plan.Actions > 0 {
		done = fmt.Sprintf("%d of %d done", min(b.done, b.plan.Actions), b.plan.Actions)
	}
	parts := []string{done, fmt.Sprintf("%d landed", len(totals.Commits)), fmt.Sprintf("%d rejected", len(totals.Rejections))}
	if left := b.resumeAt.Sub(now); left > 0 {
		parts = slices.Insert(parts, 0, "resumes in "+clock(left))
	}
	return append(lines, strings.Join(append(parts, b.spend(totals.Usage)...), " · "))
}

func (b *board) spend(usage event.Usage) (parts []string) {
	if b.plan.MaxCostUSD > 0 {
		parts = append(parts, fmt.Sprintf("$%.2f of $%.2f", disk.Value(usage.CostUSD), b.plan.MaxCostUSD))
	} else if usage.CostUSD != nil {
		parts = append(parts, price(usage.CostUSD))
	}
	if b.plan.MaxTokens > 0 {
		parts = append(parts, fmt.Sprintf("%d of %d tokens", usage.Tokens(), b.plan.MaxTokens))
	} else if usage.Tokens() > 0 {
		parts = append(parts, fmt.Sprintf("%d tokens", usage.Tokens()))
	}
	return parts
}

func workerLabel(number int) string {
	if number == 0 {
		return ""
	}
	return fmt.Sprintf("[worker %d] ", number)
}

func clock(d time.Duration) string {
	seconds := int(d.Seconds())
	if seconds >= 3600 {
		return fmt.Sprintf("%d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60)
	}
	return fmt.Sprintf("%d:%02d", seconds/60, seconds%60)
}
