package compare

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestRerunsPartOnlyOnWhatWasSeenAtASteadySpot(t *testing.T) {
	for seed := range uint64(200) {
		d := dice{rand.New(rand.NewPCG(seed, 0))}
		var lines []string
		for spot := range 1 + d.IntN(5) {
			for range 1 + d.IntN(3) {
				lines = append(lines, fmt.Sprint(spot, " saw ", d.IntN(3)))
			}
		}
		at, changed := d.IntN(len(lines)), slices.Clone(lines)
		changed[at] += "!"
		old, now := strings.Join(lines, "\n"), strings.Join(changed, "\n")

		if parted, found := firstParting(old, now); !found || fmt.Sprint(parted[newSide].spot, " ", parted[newSide].saw) != changed[at] {
			t.Fatalf("%q and %q part at %v", old, now, parted)
		}
		if parted, found := firstParting(old, strings.Join(lines[:at], "\n")); found {
			t.Fatalf("%q parts from its own start at %v", old, parted)
		}
		if parted, found := firstParting(old, strings.Join(slices.Insert(slices.Clone(lines), at, lines[at]), "\n")); found {
			t.Fatalf("%q parts at %v from itself with line %d twice", old, parted, at)
		}
		noisy := &test{noisy: map[int]bool{}}
		noisy.overlook(old, now)
		if parted, found := firstParting(noisy.steady(old), noisy.steady(now)); found || len(noisy.noisy) != 1 {
			t.Fatalf("%q and %q part at %v, with the noisy spots %v", old, now, parted, noisy.noisy)
		}
	}
}
