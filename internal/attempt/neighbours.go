package attempt

import (
	"sync"
	"sync/atomic"
)

// neighbours keeps a suite that may need a port or a database to itself from running twice
// at once. Agents run it too, when they like, so that takes waiting for their calls to end.
type neighbours struct {
	suite sync.Mutex
	calls sync.RWMutex
	// begun and ended count the agents' calls.
	begun, ended atomic.Int64
}

func (n *neighbours) duringCall(call func()) {
	n.calls.RLock()
	defer n.calls.RUnlock()
	n.begun.Add(1)
	defer n.ended.Add(1)
	call()
}

// DuringSuite implements lab.Neighbours.
func (n *neighbours) DuringSuite(alone bool, suite func()) (crowded bool) {
	n.suite.Lock()
	defer n.suite.Unlock()
	if alone {
		n.calls.Lock()
		defer n.calls.Unlock()
	}
	over := n.ended.Load()
	suite()
	return n.begun.Load() > over
}
