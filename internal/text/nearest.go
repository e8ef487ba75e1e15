package text

import "strings"

// Nearest gives the option that word most likely stands for, or "" when none
// is close.
func Nearest(word string, options []string) string {
	word = strings.ReplaceAll(strings.ToLower(Truncate(word, 64)), "_", "-")
	best, bestCost := "", max(len(word)/3, 2)*100+100
	for _, option := range options {
		edits := editDistance(word, option)
		cost := edits * 100
		switch {
		case len(word) >= 2 && strings.HasPrefix(option, word):
			cost = edits
		case len(word) >= 4 && strings.Contains(option, word):
			cost = min(cost, 150+edits)
		}
		if cost < bestCost {
			best, bestCost = option, cost
		}
	}
	return best
}

func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
