package compare

import (
	"cmp"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"time"

	"continuous-refactoring/internal/source"
	"continuous-refactoring/internal/text"
)

// This file lets time pass between calls. The drivers' clocks are their own, so that costs no waiting.

var (
	readsClock = text.Regexp(`\btime\.(Now|Since|Until|Sleep|After|Tick|NewTi|time\b)|context\.With(Timeout|Deadline)|monotonic|perf_counter|time_ns|hrtime|\.(utc)?now\(|new Date\(\)|\bset(Timeout|Interval)\b`)
	// isConcurrent matches code of Go's that works with goroutines.
	isConcurrent = text.Regexp(`\bchan\b|sync\.(New)?Cond\b|[\t{;] ?go [\w.]+\(`)
	// waits matches what a test calls to let time pass.
	waits = text.Regexp(`^([sS]leep|delay|tick|advanceTimersByTime)$`)
)

// anyHas takes the files of both sides.
func anyHas(files [2][]*source.File, pattern *regexp.Regexp) bool {
	return slices.ContainsFunc(slices.Concat(files[:]...), func(f *source.File) bool { return pattern.MatchString(f.Content) })
}

// timeUnits are a second, and the time that a step takes, in the numbers of a language's sleep.
var timeUnits = map[source.Language]struct{ second, step int64 }{source.Go: {int64(time.Second), 0}, source.Python: {1, 1}, source.JavaScript: {1000, 10}}

var goDurations = map[string]time.Duration{
	"Nanosecond": time.Nanosecond, "Microsecond": time.Microsecond, "Millisecond": time.Millisecond, "Second": time.Second, "Minute": time.Minute, "Hour": time.Hour,
}

func waitFor(span string) step {
	return step{Op: waitOp, Args: []argument{{Value: value{Kind: intKind, Text: span}, parameter: &parameter{shape: &shape{Kind: intKind, Bits: 56, Unsigned: true}}}}}
}

// wait has step i, or the program's end, come at about the time that one of the program's numbers may stand for.
func (g *generator) wait(i int) bool {
	if !g.leanings.toWaiting || i == 0 {
		return false
	}
	numbers := []string{g.freshInteger(nil)}
	for _, v := range g.scalars {
		numbers = append(numbers, digitRun().FindAllString(v.Text, 3)...)
	}
	units := timeUnits[g.language]
	n, _ := strconv.ParseInt(pick(g.dice, numbers), 10, 56)
	span := new(big.Int).Mul(big.NewInt(n), big.NewInt(either(g.chance(40), units.second*pick(g.dice, []int64{1, 1, 1, 60, 3600}), 1)))
	span.Add(span, big.NewInt(pick(g.dice, []int64{0, 0, 1, -1, n / 2, -n / 2})-units.step*g.Int64N(3)))
	if g.language != source.Go && g.chance(50) {
		span = cmp.Or(g.untilDeadline(i), span)
	}
	s := waitFor("")
	s.Args[0].Value.Text = g.fitted(span, s.Args[0].parameter.shape)
	s.Busy = g.language == source.JavaScript && g.chance(35)
	g.insertAt(i, func() { g.program = append(g.program, s) })
	return true
}

// untilDeadline gives the wait that has step i come just when a span ends that an earlier step passes or
// was passed, or nil.
func (g *generator) untilDeadline(i int) *big.Int {
	units := timeUnits[g.language]
	since := g.IntN(i)
	var spans []int64
	g.program[:since+1].contains(func(v value) bool {
		if n, err := strconv.ParseInt(v.Text, 10, 32); err == nil && isNumber(v) && n > 0 {
			spans = append(spans, n)
		}
		return false
	})
	if spans == nil {
		return nil
	}
	left := spans[len(spans)-1-g.IntN(1+g.IntN(len(spans)))]*either(g.chance(20), units.second, 1) - units.step
	for _, s := range g.program[since+1 : i] {
		if left -= units.step; s.Op == waitOp {
			left -= parseInteger(s.Args[0].Value.Text).Int64() - units.step
		}
	}
	return either(left >= 0, big.NewInt(left), nil)
}
