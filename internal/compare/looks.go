package compare

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// This file compares the accounts of reruns.

// endOfTest is the spot that tells whether a test panicked.
const endOfTest = -1

// look is what a rerun saw at a spot.
type look struct {
	spot int
	saw  string
}

// looksIn reads the account of a rerun, which has a line for each, in the order of their spots.
func looksIn(account string) (looks []look) {
	for line := range strings.SplitSeq(account, "\n") {
		number, saw, _ := strings.Cut(line, " ")
		if n, err := strconv.Atoi(number); err == nil {
			looks = append(looks, look{n, saw})
		}
	}
	return looks
}

func bySpot(account string) map[int][]string {
	seen := map[int][]string{}
	for _, l := range looksIn(account) {
		seen[l.spot] = append(seen[l.spot], l.saw)
	}
	return seen
}

// firstParting gives the first look at which two accounts differ, on each side. How often a spot is passed
// does not count: that follows from what was seen before it, or from private state that a verdict is about.
// Nor does it count how the test goes on where the old code crashes.
func firstParting(old, now string) (parted [2]look, found bool) {
	if old == now {
		return parted, false
	}
	others := bySpot(now)
	for spot, seen := range bySpot(old) {
		if len(seen) != len(others[spot]) && slices.Equal(distinct(seen), distinct(others[spot])) {
			delete(others, spot)
		}
	}
	for _, l := range looksIn(old) {
		if other := others[l.spot]; len(other) > 0 && other[0] != l.saw && !strings.HasPrefix(l.saw, "crash: ") {
			return [2]look{l, {l.spot, other[0]}}, true
		} else if len(other) > 0 {
			others[l.spot] = other[1:]
		}
	}
	return parted, false
}

func distinct(all []string) []string { return slices.Compact(slices.Sorted(slices.Values(all))) }

// steady leaves the noisy spots out of an account.
func (t *test) steady(account string) string {
	if len(t.noisy) == 0 {
		return account
	}
	var kept strings.Builder
	for _, l := range looksIn(account) {
		if !t.noisy[l.spot] {
			fmt.Fprintln(&kept, l.spot, l.saw)
		}
	}
	return kept.String()
}

// overlook takes two accounts that the old code gave of one rerun.
func (t *test) overlook(a, b string) {
	seen := [2]map[int][]string{bySpot(a), bySpot(b)}
	for side := range seen {
		for spot, looks := range seen[side] {
			if !slices.Equal(looks, seen[1-side][spot]) {
				t.noisy[spot] = true
			}
		}
	}
}
