package drive

import (
	"math"
	"sync"
)

// leadBytes bounds what the parts of a fold gather ahead of their turn: one that has n parts before it may hold
// leadBytes/n. So the total grows only with the logarithm of the workers, and the parts that are needed soonest get the most.
const leadBytes = 8 << 20

// A lead holds back the parts that are too far ahead of the one whose turn it is. Its zero value has merged none.
type lead struct {
	mu     sync.Mutex
	merged int
	moved  chan struct{} // is closed when merged grows; nil if no part waits
}

// advance gives the next part its turn.
func (l *lead) advance() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.merged++; l.moved != nil {
		close(l.moved)
		l.moved = nil
	}
}

// await waits until the part with the given index may hold so many bytes, and returns how many it then may. It returns 0 once ended is closed.
func (l *lead) await(index, bytes int, ended <-chan struct{}) int {
	for {
		allowed, moved := l.allowance(index, bytes)
		if moved == nil {
			return allowed
		}
		select {
		case <-moved:
		case <-ended:
			return 0
		}
	}
}

// allowance returns how many bytes a part may hold. If those are too few, it also returns what to wait for.
func (l *lead) allowance(index, bytes int) (allowed int, moved <-chan struct{}) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if index == l.merged {
		return math.MaxInt, nil
	} else if allowed = leadBytes / (index - l.merged); allowed >= bytes {
		return allowed, nil
	} else if l.moved == nil {
		l.moved = make(chan struct{})
	}
	return allowed, l.moved
}
