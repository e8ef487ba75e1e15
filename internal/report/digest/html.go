package digest

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"maps"
	"slices"
	"strings"
	"time"

	"continuous-refactoring/internal/git"
	"continuous-refactoring/internal/text"
)

var (
	//go:embed page.html
	pageSource string
	//go:embed page.css
	pageStyle string
)

// openAtFirst is how many commits, and how many rejections, start unfolded.
const openAtFirst = 3

type page struct {
	*Digest
	Style  template.CSS
	Policy string
	Open   int
}

// Lane is one worker's row of the timeline.
type Lane struct {
	Worker int
	Bars   []Bar
}

// Bar places an attempt in its lane, in percentages of the run's time.
type Bar struct {
	*Attempt
	X, Width string
}

// HTML is the report as one page, with the diffs from checkout. Locate comes first.
func (d *Digest) HTML(checkout *git.Checkout) (string, error) {
	d.loadDiffs(checkout)
	layout, err := template.New("page").Parse(pageSource)
	if err != nil {
		return "", err
	}
	// Should escaping ever fail, the policy still lets nothing run or load.
	sum := sha256.Sum256([]byte(pageStyle))
	policy := "default-src 'none'; style-src 'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'; base-uri 'none'; form-action 'none'"
	var out strings.Builder
	err = layout.Execute(&out, page{d, template.CSS(pageStyle), policy, openAtFirst})
	return text.ForLog(out.String()), err
}

// Lanes lays the attempts out by worker.
func (p page) Lanes() (lanes []Lane) {
	whole := float64(max(p.Ended.Sub(p.Started), time.Millisecond))
	bars := map[int][]Bar{}
	for _, a := range p.Attempts {
		width := max(100*float64(a.Ended.Sub(a.Started))/whole, 0.15)
		x := min(100*float64(a.Started.Sub(p.Started))/whole, 100-width)
		// A gap in proportion keeps neighbours apart without hiding thin bars.
		width -= min(width/6, 0.4)
		bars[a.Worker] = append(bars[a.Worker], Bar{a, fmt.Sprintf("%.3f%%", x), fmt.Sprintf("%.3f%%", width)})
	}
	for _, worker := range slices.Sorted(maps.Keys(bars)) {
		lanes = append(lanes, Lane{worker, bars[worker]})
	}
	return lanes
}

// Ticks label the timeline's axis.
func (p page) Ticks() []string { return []string{"0", span(p.Ended.Sub(p.Started) / 2), p.took()} }

// Results lists the results that occur, for the legend.
func (p page) Results() []string {
	return slices.DeleteFunc([]string{"landed", "rejected", "unchanged", "running", "unfinished"}, func(result string) bool {
		return !slices.ContainsFunc(p.Attempts, func(a *Attempt) bool { return a.Result == result })
	})
}

// Tone is the colour of the run's status.
func (p page) Tone() string {
	switch {
	case p.State == "running":
		return "busy"
	case p.State == "crashed" || slices.Contains(stops, p.Outcome):
		return "bad"
	}
	return "calm"
}
