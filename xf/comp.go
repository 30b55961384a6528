package xf

import "github.com/transduce/transduce/internal/engine/stages"

// Comp returns the stage that passes each output of t1 to t2. It takes stages of
// either kind, and its result can only be pushed: to pull, use [CompPull].
func Comp[A, B, C any](t1 Transducer[A, B], t2 Transducer[B, C]) Transducer[A, C] {
	const fn = "xf.Comp"
	return asExpanding(then(fn, stages.StageOf(fn, t1), t2))
}

// then is stages.Compose with a second stage that was passed to fn.
func then[A, B, C any](fn string, s stages.Stage[A, B], t sealed[B, C]) stages.Stage[A, C] {
	return stages.Compose(s, stages.StageOf(fn, t))
}

// Comp3 is [Comp] for three stages.
func Comp3[A, B, C, D any](t1 Transducer[A, B], t2 Transducer[B, C], t3 Transducer[C, D]) Transducer[A, D] {
	const fn = "xf.Comp3"
	return asExpanding(then(fn, then(fn, stages.StageOf(fn, t1), t2), t3))
}

// Comp4 is [Comp] for four stages.
func Comp4[A, B, C, D, E any](
	t1 Transducer[A, B], t2 Transducer[B, C], t3 Transducer[C, D], t4 Transducer[D, E],
) Transducer[A, E] {
	const fn = "xf.Comp4"
	return asExpanding(then(fn, then(fn, then(fn, stages.StageOf(fn, t1), t2), t3), t4))
}

// Comp5 is [Comp] for five stages.
func Comp5[A, B, C, D, E, F any](
	t1 Transducer[A, B], t2 Transducer[B, C], t3 Transducer[C, D], t4 Transducer[D, E],
	t5 Transducer[E, F],
) Transducer[A, F] {
	const fn = "xf.Comp5"
	return asExpanding(then(fn, then(fn, then(fn, then(fn, stages.StageOf(fn, t1), t2), t3), t4), t5))
}

// Comp6 is [Comp] for six stages.
func Comp6[A, B, C, D, E, F, G any](
	t1 Transducer[A, B], t2 Transducer[B, C], t3 Transducer[C, D], t4 Transducer[D, E],
	t5 Transducer[E, F], t6 Transducer[F, G],
) Transducer[A, G] {
	const fn = "xf.Comp6"
	front := then(fn, then(fn, then(fn, stages.StageOf(fn, t1), t2), t3), t4)
	return asExpanding(then(fn, then(fn, front, t5), t6))
}

// Comp7 is [Comp] for seven stages.
func Comp7[A, B, C, D, E, F, G, H any](
	t1 Transducer[A, B], t2 Transducer[B, C], t3 Transducer[C, D], t4 Transducer[D, E],
	t5 Transducer[E, F], t6 Transducer[F, G], t7 Transducer[G, H],
) Transducer[A, H] {
	const fn = "xf.Comp7"
	front := then(fn, then(fn, then(fn, stages.StageOf(fn, t1), t2), t3), t4)
	return asExpanding(then(fn, then(fn, then(fn, front, t5), t6), t7))
}

// Comp8 is [Comp] for eight stages.
func Comp8[A, B, C, D, E, F, G, H, I any](
	t1 Transducer[A, B], t2 Transducer[B, C], t3 Transducer[C, D], t4 Transducer[D, E],
	t5 Transducer[E, F], t6 Transducer[F, G], t7 Transducer[G, H], t8 Transducer[H, I],
) Transducer[A, I] {
	const fn = "xf.Comp8"
	front := then(fn, then(fn, then(fn, stages.StageOf(fn, t1), t2), t3), t4)
	return asExpanding(then(fn, then(fn, then(fn, then(fn, front, t5), t6), t7), t8))
}

// Chain is [Comp] for any number of stages that keep the element type. With
// none it is [Identity].
func Chain[T any](ts ...Transducer[T, T]) Transducer[T, T] {
	const fn = "xf.Chain"
	if len(ts) == 0 {
		ts = []Transducer[T, T]{Identity[T]()}
	}
	chain := stages.StageOf(fn, ts[0])
	for _, t := range ts[1:] {
		chain = then(fn, chain, t)
	}
	return asExpanding(chain)
}

// CompPull is [Comp] for stages that can be pulled, and its result can be pulled too. It is a function of
// its own because Go cannot compute "Pullable if both operands are" in a result type.
func CompPull[A, B, C any](t1 Pullable[A, B], t2 Pullable[B, C]) Pullable[A, C] {
	const fn = "xf.CompPull"
	return asPullable(then(fn, stages.StageOf(fn, t1), t2))
}

// CompPull3 is [CompPull] for three stages.
func CompPull3[A, B, C, D any](t1 Pullable[A, B], t2 Pullable[B, C], t3 Pullable[C, D]) Pullable[A, D] {
	const fn = "xf.CompPull3"
	return asPullable(then(fn, then(fn, stages.StageOf(fn, t1), t2), t3))
}

// CompPull4 is [CompPull] for four stages.
func CompPull4[A, B, C, D, E any](
	t1 Pullable[A, B], t2 Pullable[B, C], t3 Pullable[C, D], t4 Pullable[D, E],
) Pullable[A, E] {
	const fn = "xf.CompPull4"
	return asPullable(then(fn, then(fn, then(fn, stages.StageOf(fn, t1), t2), t3), t4))
}

// CompPull5 is [CompPull] for five stages.
func CompPull5[A, B, C, D, E, F any](
	t1 Pullable[A, B], t2 Pullable[B, C], t3 Pullable[C, D], t4 Pullable[D, E],
	t5 Pullable[E, F],
) Pullable[A, F] {
	const fn = "xf.CompPull5"
	return asPullable(then(fn, then(fn, then(fn, then(fn, stages.StageOf(fn, t1), t2), t3), t4), t5))
}

// CompPull6 is [CompPull] for six stages.
func CompPull6[A, B, C, D, E, F, G any](
	t1 Pullable[A, B], t2 Pullable[B, C], t3 Pullable[C, D], t4 Pullable[D, E],
	t5 Pullable[E, F], t6 Pullable[F, G],
) Pullable[A, G] {
	const fn = "xf.CompPull6"
	front := then(fn, then(fn, then(fn, stages.StageOf(fn, t1), t2), t3), t4)
	return asPullable(then(fn, then(fn, front, t5), t6))
}

// CompPull7 is [CompPull] for seven stages.
func CompPull7[A, B, C, D, E, F, G, H any](
	t1 Pullable[A, B], t2 Pullable[B, C], t3 Pullable[C, D], t4 Pullable[D, E],
	t5 Pullable[E, F], t6 Pullable[F, G], t7 Pullable[G, H],
) Pullable[A, H] {
	const fn = "xf.CompPull7"
	front := then(fn, then(fn, then(fn, stages.StageOf(fn, t1), t2), t3), t4)
	return asPullable(then(fn, then(fn, then(fn, front, t5), t6), t7))
}

// CompPull8 is [CompPull] for eight stages.
func CompPull8[A, B, C, D, E, F, G, H, I any](
	t1 Pullable[A, B], t2 Pullable[B, C], t3 Pullable[C, D], t4 Pullable[D, E],
	t5 Pullable[E, F], t6 Pullable[F, G], t7 Pullable[G, H], t8 Pullable[H, I],
) Pullable[A, I] {
	const fn = "xf.CompPull8"
	front := then(fn, then(fn, then(fn, stages.StageOf(fn, t1), t2), t3), t4)
	return asPullable(then(fn, then(fn, then(fn, then(fn, front, t5), t6), t7), t8))
}
