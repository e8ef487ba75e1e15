//go:build go1.21

package godriver

import (
	"math/bits"
	"strconv"
	"sync"
)

var hits struct {
	sync.Mutex
	counts  [1 << 17]uint32
	touched []int
	// hurried says that the program in hand may be given up, and tooLong that its step was.
	hurried, tooLong bool
}

const mostPasses = 50000

// Hit notes that a probe was passed.
func Hit(probe int) {
	probe %= len(hits.counts)
	hits.Lock()
	if hits.counts[probe]++; hits.counts[probe] == 1 {
		hits.touched = append(hits.touched, probe)
	}
	givesUp := hits.hurried && hits.counts[probe]%mostPasses == 0
	hits.tooLong = hits.tooLong || givesUp
	hits.Unlock()
	if givesUp {
		panic("it takes too long")
	}
}

// Bool is a name for the type that the project cannot have taken for something else.
type Bool bool

// Branch notes which way a condition went, and gives 1 for true.
func Branch(yes, no int, condition Bool) int {
	if condition {
		Hit(yes)
		return 1
	}
	Hit(no)
	return 0
}

func hurry(hurried bool) {
	hits.Lock()
	defer hits.Unlock()
	hits.hurried = hurried
}

func takeHits() (_ string, tooLong bool) {
	var taken []byte
	hits.Lock()
	defer hits.Unlock()
	for _, probe := range hits.touched {
		taken = append(strconv.AppendInt(taken, int64(probe*8+min(bits.Len32(hits.counts[probe]), 7)), 10), ',')
		hits.counts[probe] = 0
	}
	tooLong, hits.touched, hits.tooLong = hits.tooLong, hits.touched[:0], false
	return string(taken), tooLong
}
