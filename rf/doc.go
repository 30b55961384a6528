// Package rf has the reducers, which turn a stream of elements into one result or write them out.
//
// # Reducers
//
//   - Count and add up: [Count], [CountBy], [CountDistinct], [Frequencies], [Sum], [SumBy].
//   - Describe numbers: [Mean], [Stats], [Quantile], [Correlation].
//   - Pick elements: [First], [Last], [Min], [MinBy], [MinFunc], [Max], [MaxBy], [MaxFunc], [TopK], [TopKBy].
//   - Test them: [Any], [All].
//   - Keep them: [Collect], [Set], [ToMap], [Join].
//   - Hand them on: [Each], [Send], [WriteJSONLines]. The CSV writers are in source/table.
//   - Write your own: [New], [Try].
//
// # Reducers around other reducers
//
//   - One for each key: [GroupBy], [Groups], [Route].
//   - Several results from one pass: [Struct] with [Field], [Both], [Three].
//   - Each element to one of two: [Partition].
//   - Change the input or the result: [On], [Finish], [TryFinish], [OrElse], and xf.Before.
//   - Commit all or nothing: [ToFile], [ToCompressedFile], [Using], [Claim].
//   - Take elements from all cores, in order: [InOrder], [Chunked], [ChunkedUpTo].
//
// All of these compare keys and distinct elements as [GroupBy] does.
//
// # Running them
//
// [Reduce] runs a reducer over a source, and xf.Transduce puts stages in between. [Reducer.Start] lets you feed the
// elements yourself. A [Reducer] is an immutable value. Its state is made anew for each run, so it can serve many
// runs, even at the same time.
//
// xf.Fold runs a reducer on all cores. It takes every reducer here except [Each], [Send], [Route], and a [New] or
// [Try] without [Reducer.WithCombine]. Put those inside [InOrder].
package rf
