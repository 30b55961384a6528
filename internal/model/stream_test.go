package model_test

import (
	"math"

	"github.com/transduce/transduce/rf"
)

// late is the time of whatever happens after the last input, as a flush does.
const late = math.MaxInt

// A stream is the model of a source: all that it would give to a reader that
// never stops. A reader that does stop never learns how the stream ends.
type stream struct {
	values []int
	fault  error // what follows the values, or nil for an ordinary end

	// A time is an index into the input of the first stage. Reducers need times
	// to tell which of two branches fails first.
	times           []int
	faultAt, stopAt int
}

// streamOf returns the stream of some values and then a fault, which may be nil.
func streamOf(values []int, fault error) stream {
	s := stream{values: values, fault: fault, faultAt: late, stopAt: late}
	for i := range values {
		s.times = append(s.times, i)
	}
	return s
}

// cut returns the first n values of s, and then a fault.
func (s stream) cut(n int, fault error) stream {
	s.values, s.times, s.fault = s.values[:n], s.times[:n], fault
	return s
}

// faultBefore returns the fault that a reader meets when it asks for value i.
func (s stream) faultBefore(i int) error {
	if i < len(s.values) {
		return nil
	}
	return s.fault
}

// time returns when value i was emitted.
func (s stream) time(i int) int {
	if i == late {
		return late
	}
	return s.times[i]
}

func (s *stream) emit(values []int, time int) {
	for _, v := range values {
		s.values, s.times = append(s.values, v), append(s.times, time)
	}
}

// A rule is the model of a simple stage. It is given all inputs so far, and
// returns the outputs for the last of them, with nil, a stop or a fault.
type rule func(seen []int) ([]int, error)

// A scope is what the model of a stage needs to know about its surroundings.
type scope struct {
	*choices
	// catch, if set, is what the Catch stages around it make of a failure.
	catch func(error) error
}

// apply returns the stream that a stage makes of in. The flush may be nil.
func (sc scope) apply(in stream, step, flush rule) stream {
	out := stream{stopAt: in.stopAt}
	stopped := false
	for i := 0; i < len(in.values) && !stopped; i++ {
		values, err := step(in.values[:i+1])
		out.emit(values, in.times[i])
		if sc.catch != nil && isFailure(err) {
			err = sc.catch(err)
		}
		if stopped = err == rf.ErrStop; stopped {
			out.stopAt = min(out.stopAt, in.times[i])
		} else if err != nil {
			out.fault, out.faultAt = err, in.times[i]
			return out
		}
	}
	if !stopped && in.fault != nil {
		out.fault, out.faultAt = in.fault, in.faultAt
	} else if flush != nil {
		values, err := flush(in.values)
		out.emit(values, late)
		if err != rf.ErrStop {
			out.fault, out.faultAt = err, late
		}
	}
	return out
}

// choices lets the model give each outcome that the documentation allows. The
// model asks wherever it has a choice, and is run once for each set of answers.
type choices struct {
	answers, counts []int
	asked           int
	// inputEnded is set inside an Until that has ended before the run.
	inputEnded bool
}

// choose returns a number from 0 to n-1.
func (c *choices) choose(n int) int {
	if c.asked == len(c.answers) {
		c.answers, c.counts = append(c.answers, 0), append(c.counts, n)
	}
	c.asked++
	return c.answers[c.asked-1]
}

// next moves on to the next set of answers, and reports whether there is one.
func (c *choices) next() bool {
	c.asked = 0
	for i := len(c.answers) - 1; i >= 0; i-- {
		if c.answers[i]++; c.answers[i] < c.counts[i] {
			c.answers, c.counts = c.answers[:i+1], c.counts[:i+1]
			return true
		}
	}
	return false
}
