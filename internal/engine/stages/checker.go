package stages

// A Checker is what source.Checked asks of the source that steps a Consumer. It travels with the Consumer, and not with
// the Scope, so it reaches only a source whose records come to it one by one, in order and on one goroutine.
type Checker struct {
	// Reject takes the *source.Error of a record that gave no element. Its result is that of a Step.
	Reject  func(bad error) error
	Reading *Reading
}

// Reading tells a Checker of the cursor that is being read.
type Reading struct {
	// Blame adds the position of the element that is being stepped to an error. It is nil if there is none.
	Blame func(err error) error
}

// Behind returns the consumer that steps g, which stands before next, and sends rejected records through it too.
func (g *Gate[T]) Behind(next Consumer[T]) Consumer[T] {
	return Consumer[T]{Step: g.Step, Checker: next.Checker.behind(&g.Err)}
}

// behind returns c, which may be nil, behind the gate that has the given Err.
//
//go:noinline
func (c *Checker) behind(shut *error) *Checker {
	if c == nil {
		return nil
	}
	return &Checker{Reading: c.Reading, Reject: func(bad error) error {
		if *shut == nil {
			*shut = c.Reject(bad)
		}
		return *shut
	}}
}
