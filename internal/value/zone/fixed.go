package zone

import (
	"sync"
	"time"
	"weak"
)

type fixedKey struct {
	abbreviation string
	offset       int
}

// fixedZones has the results of Fixed, and does not keep them alive.
var fixedZones struct {
	sync.RWMutex
	made    map[fixedKey]weak.Pointer[time.Location]
	sweepAt int // the size at which those that have been collected are dropped
}

// Fixed is [time.FixedZone] that gives the same pointer for the same zone, so that equal
// times in it are ==.
func Fixed(abbreviation string, offset int) *time.Location {
	all, key := &fixedZones, fixedKey{abbreviation, offset}
	all.RLock()
	location := all.made[key].Value()
	all.RUnlock()
	if location != nil {
		return location
	}
	all.Lock()
	defer all.Unlock()
	if len(all.made) >= all.sweepAt {
		alive := map[fixedKey]weak.Pointer[time.Location]{}
		for key, made := range all.made {
			if made.Value() != nil {
				alive[key] = made
			}
		}
		all.made, all.sweepAt = alive, 2*len(alive)+256
	}
	if location = all.made[key].Value(); location == nil {
		location = time.FixedZone(abbreviation, offset)
		all.made[key] = weak.Make(location)
	}
	return location
}
