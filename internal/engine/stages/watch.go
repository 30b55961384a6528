package stages

// A Watcher is told the name of each stage of a composition, first to last. It returns
// the func that makes a Probe for each binding of that stage.
type Watcher func(stage string) func(r *Hooks) *Probe

// A Probe watches one binding of one stage. The stage's own work falls into sections: from the start of
// a step, or the return of an emit, to the next emit or the end of the step.
type Probe struct {
	In, Out int64
	// Inside is set during a section.
	Inside bool
	// Downstream is the last error that an emit has returned.
	Downstream error
	// Input returns the input of the current step, if AroundStep is set.
	Input func() any

	// AroundStep, if set, makes each step by calling it. AroundHook does that for a flush or a close.
	AroundStep, AroundHook func(call func() error) error
	// Begin is called at the start of the section that brings Countdown to 0. End is called at the end of a section if Timed is set.
	Begin, End func()
	Countdown  int64
	Timed      bool
}

// Enter starts a section.
func (p *Probe) Enter() {
	p.Inside = true
	if p.Countdown--; p.Countdown == 0 {
		p.Begin()
	}
}

// Leave ends a section.
func (p *Probe) Leave() {
	if p.Inside = false; p.Timed {
		p.End()
	}
}

// Watch returns s with each of its stages watched by w. It is compiled for every stage that a program composes, so it is kept small.
//
//go:noinline
func Watch[A, B any](s Stage[A, B], w Watcher) Stage[A, B] {
	if s.Watched != nil {
		watched := s.Watched(w)
		watched.Traits = s.Traits
		return watched
	}
	bind, newProbe := s.Bind, w(s.Name)
	s.Bind = func(r *Hooks, next Consumer[B]) Consumer[A] {
		p, emit := newProbe(r), next.Step
		before := *r
		step := bind(r, Consumer[B]{Step: func(b B) error {
			p.Out++
			p.Leave()
			err := emit(b)
			if err != nil {
				p.Downstream = err
			}
			p.Enter()
			return err
		}}).Step
		p.wrapHooks(r, &before)
		var input A
		p.Input = func() any { return input }
		stepInput := func() error { return step(input) }
		return Consumer[A]{Step: func(a A) error {
			if p.In++; p.AroundStep != nil {
				input = a
				return p.AroundStep(stepInput)
			}
			p.Enter()
			err := step(a)
			p.Leave()
			return err
		}}
	}
	return s
}

// wrapHooks puts AroundHook around the hooks that r has gained.
func (p *Probe) wrapHooks(r, before *Hooks) {
	wrap := func(hook *func() error) {
		call := *hook
		*hook = func() error { return p.AroundHook(call) }
	}
	for i := len(before.flushes); i < len(r.flushes); i++ {
		wrap(&r.flushes[i])
	}
	for i := len(before.closes); i < len(r.closes); i++ {
		wrap(&r.closes[i])
	}
	for i := len(before.readAhead); i < len(r.readAhead); i++ {
		wrap(&r.readAhead[i].emit)
	}
}
