package spill_test

import (
	"syscall"
	"testing"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/merge/spill"
	"github.com/transduce/transduce/source"
)

// A limit on the size of files makes a write fail as it does on a full disk.
func TestAFullFolderIsNamed(t *testing.T) {
	var old syscall.Rlimit
	testkit.NoError(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &old))
	dir := t.TempDir()
	testkit.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1 << 20, Max: old.Max}))
	_, err := collect(spill.SortBy(source.Range(0, 200_000), lastDigit, spill.Memory(1<<20), spill.Dir(dir)))
	testkit.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &old))
	testkit.Is(t, err, syscall.EFBIG, dir, "spill.Dir")
	testkit.Equal(t, testkit.Holding(dir), 0)
}
