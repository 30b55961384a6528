package reducers

import (
	"github.com/transduce/transduce/internal/engine/errs"
)

// A Resource is what one run of a reducer must commit or roll back. At most one of End
// and File is set.
type Resource struct {
	End  func(ok bool) error
	File File
	// HasResult is set once the reducer has its result. A run can succeed without
	// that, if an OrElse makes one up.
	HasResult bool
}

// A File is output that is put in place whole, or not at all. It commits in steps, so that a run can
// take all its files as far as they can fail before it puts any in place.
type File interface {
	// Flush writes out what is buffered, and Sync waits until that is stored.
	Flush() error
	Sync() error
	// Finish ends the content.
	Finish() error
	// Distinct fails if one of files, which are all those of the run, would replace the output of another.
	Distinct(files []File) error
	// End puts the file in place if ok, and otherwise discards it.
	End(ok bool) error
}

// Resources are those of a whole run, each listed after the ones inside it.
type Resources struct{ list []listed }

type listed struct {
	Resource
	first  int // the index of the first resource inside this one, or else its own
	inFile bool
}

// Len returns how many have been added.
func (rs *Resources) Len() int { return len(rs.list) }

// Add lists r, which encloses those that were added since Len returned first.
func (rs *Resources) Add(r Resource, first int) {
	if r.End == nil && r.File == nil {
		return
	}
	if r.File != nil {
		for i := first; i < len(rs.list); i++ {
			rs.list[i].inFile = true
		}
	}
	rs.list = append(rs.list, listed{Resource: r, first: first})
}

// end ends every resource once, with ok true until something fails. It goes in the order
// of the list, except that all that it takes to finish the files comes before the first
// rename. Only an End with a file inside it has to wait for one.
func (rs *Resources) end(ok bool) error {
	if len(rs.list) == 0 {
		return nil
	}
	var files []File
	// These are the steps before the first End, before the first rename, and from then on.
	var beforeEnds, beforeRenames, rest []func(ok bool) error
	lastFile, lastEnd, lastWaitingEnd := -1, -1, -1
	for i, r := range rs.list {
		if r.File == nil {
			end := func(ok bool) error { return r.End(ok && r.HasResult) }
			if lastEnd = i; lastFile < 0 || r.inFile && lastFile < r.first {
				beforeRenames = append(beforeRenames, end)
			} else {
				rest, lastWaitingEnd = append(rest, end), i
			}
			continue
		}
		lastFile, rest = i, append(rest, func(ok bool) error { return r.File.End(ok && r.HasResult) })
		if !r.HasResult {
			continue
		}
		if files = append(files, r.File); lastEnd < r.first {
			beforeEnds = append(beforeEnds, ifOK(r.File.Finish))
			continue
		}
		// An End inside the file may write more, or may commit. It should not commit if the
		// disk is full already.
		if beforeEnds = append(beforeEnds, ifOK(r.File.Sync)); lastWaitingEnd < r.first {
			beforeRenames = append(beforeRenames, ifOK(r.File.Finish))
		}
	}
	rs.list = nil
	if len(files) > 0 {
		beforeEnds = append([]func(bool) error{ifOK(func() error { return files[0].Distinct(files) })}, beforeEnds...)
	}
	steps := append(append(beforeEnds, beforeRenames...), rest...)
	return errs.CloseInTurn(len(steps), ok, func(i int, ok bool) error { return steps[i](ok) })
}

//go:noinline
func ifOK(step func() error) func(ok bool) error {
	return func(ok bool) error {
		if !ok {
			return nil
		}
		return step()
	}
}

// closeRun calls the Close of a run's states, and ends the resources that it lists.
func (rs *Resources) closeRun(ok bool, states interface{ Close(*Resources) error }) (err error) {
	closed := false
	defer errs.CloseInto(&err, func() error { return rs.end(ok && closed) })
	err = states.Close(rs)
	closed = !errs.Failed(err)
	return err
}
