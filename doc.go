// Package transduce is the overview of a typed transducer library, for data that
// is too big to hold. It has no code of its own; the examples below are recipes.
//
// A run has three parts, and reads from left to right:
//
//	result, err := xf.Transduce(src, stages, reducer)
//
// # Vocabulary
//
// A source is where elements come from: a slice, a file, a channel, a query. See
// packages source, source/table, merge, merge/spill and mmapvec.
//
// A stage, or transducer, turns elements into other elements, and knows nothing
// of where they come from or go. See package xf.
//
// A reducer turns elements into one result, or writes them out. See package rf.
//
// Sources, stages and reducers are immutable values that hold nothing open. A driver, such as xf.Transduce,
// makes a run of them, which has the state and closes what it opened however it ends.
//
// A run is pushed when the source calls the stages, and pulled when the consumer
// asks for each element, as a merge must. An expanding stage, which may emit many
// outputs for one input, can only be pushed: the compiler refuses it on a pull
// path, where those outputs would have to be held.
//
// A run can end early in two ways. A stop (rf.ErrStop) means "enough", and gives
// a result. A failure is any other error, and gives none. Unless the run has
// failed, a flush lets each stage emit what it still holds.
//
// A fold splits a source into parts, runs each on a core of its own, and combines
// the results in order. It takes stages that are stateless, and reducers that can
// combine.
package transduce
