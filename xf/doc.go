// Package xf has the stages of a pipeline, the ways to compose them, and the drivers that run them.
//
// # Stages
//
//   - Change each element: [Map], [TryMap], [MapIndexed], [Replace], [Scan].
//   - Leave some out: [Filter], [Remove], [Keep], [KeepIndexed], [Distinct], [DistinctBy], [Dedupe], [DedupeBy],
//     [RandomSample].
//   - Cut off the start or the end: [Take], [TakeWhile], [TakeUntil], [TakeNth], [TakeLast], [Drop], [DropWhile],
//     [DropLast].
//   - Turn one into many: [Mapcat], [MapcatSlice], [MapcatSource], [Cat], [Interpose], [WithOpen].
//   - Make batches (chunks) and groups: [PartitionAll], [PartitionBy], [PartitionBefore], [Window], [GroupAdjacent].
//   - Work by key, time or order: [ByKey], [Reorder], [TimeWindows], [Sessions], [SortBy], [SortFunc].
//   - Look at elements, or handle failures: [Tap], [Check], [Catch].
//   - Write your own: [New], [NewExpanding]. Or do nothing: [Identity].
//
// The stages that compare keys or elements do so as rf.GroupBy does.
//
// # Putting stages together
//
//   - [Comp] joins two stages, [Comp3] three, and so on to [Comp8]. [Chain] joins any number that keep the type.
//   - [CompPull] to [CompPull8] do the same for stages that will be pulled.
//   - [Parallel] spreads one slow stage over several cores, and keeps the order.
//   - [Trace] names the stage and the element in a failure. [Measure] counts and times each stage.
//   - [Eduction] puts stages after a source, and [Before] puts them in front of a reducer.
//
// # Running them
//
//   - [Transduce] runs a source through stages into a reducer, and [TransduceContext] can be cancelled.
//   - [Into] runs them into a slice.
//   - [Fold] runs them on all cores, with the options [Workers] and [Parts].
//   - [Start] lets you feed the elements yourself, as from a callback.
//
// # Two kinds of stage
//
// A [Pullable] emits at most one output for each input, and an [Expanding] may emit any number. The drivers here
// take both kinds. Only a Pullable can be pulled, one element at a time, by source.Through.
//
// A stage is an immutable value. Its state is made anew for each run, so it can serve many runs, even at the same
// time. A stage is stateless if its outputs depend on the current input alone, and only such stages can run on
// several cores. A bad argument, such as a nil func, panics where the stage is built or composed.
//
// # Chains
//
// From Go 1.27 most stages are also methods, as in Map(f).Filter(p).Take(3), and Then adds the others. Some methods are listed with a type
// parameter, as in Take[_ []B](n int). You never write it: call Take(3). It is there because Go compiles a generic
// method only where it is used, which keeps builds short.
package xf
