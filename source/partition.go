package source

import (
	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/file/hive"
)

// Partition returns the value of a folder key=value in the input's name, such as "06" for the key month and the name
// sales/month=06/part-0.parquet. It decodes each %XX, and leaves + alone. The key may differ in case, and the innermost
// such folder counts. It is not ok if there is none, or if the value is NULL, which is written __HIVE_DEFAULT_PARTITION__.
//
// To leave out a partition, have the func that you give to [Files] or [ReadEach] return an empty source, as from [Of].
// That input is not opened.
func (in Input) Partition(key string) (value string, ok bool) {
	in.spec("source.Input.Partition").Early.MaySkip()
	folder, ok := hive.Find(in.Name(), key)
	return folder.Value, ok && !folder.IsNull
}

// PartitionFolder returns the name of the folder for a value, such as city=Oslo, which [Input.Partition], Spark, DuckDB and
// pyarrow read back. It escapes as Hive does, so the result is always one name, and no value leads out of the folder
// that holds it. The empty value is written as NULL. It panics if key is empty.
func PartitionFolder(key, value string) string {
	arg.Check(key != "", "source.PartitionFolder", "empty key")
	return hive.Name(key, value)
}
