package cloud_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"gocloud.dev/blob/memblob"

	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/cloud"
	"github.com/transduce/transduce/xf"
)

// spoolFiles returns the sizes of the open files in a folder, whether or not they have a name.
func spoolFiles(folder string) (sizes []int64) {
	for _, descriptor := range must(filepath.Glob("/proc/self/fd/*")) {
		if target, _ := os.Readlink(descriptor); strings.HasPrefix(target, folder) {
			sizes = append(sizes, must(os.Stat(descriptor)).Size())
		}
	}
	return sizes
}

func TestRouteWritesMoreObjectsThanThereAreDescriptors(t *testing.T) {
	keys, temp := 300, t.TempDir()
	if os.Getenv("TRANSDUCE_LONG") == "1" {
		keys = 2000
	}
	t.Setenv("TMPDIR", temp)
	var old syscall.Rlimit
	must(0, syscall.Getrlimit(syscall.RLIMIT_NOFILE, &old))
	must(0, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &syscall.Rlimit{Cur: 256, Max: old.Max}))
	defer func() { must(0, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &old)) }()

	order := rand.New(rand.NewPCG(1, 2)).Perm(3 * keys)
	text := func(i int) string { return strings.Repeat(fmt.Sprintf("%04d:%04d ", i%keys, i), 4567) }
	for _, failure := range []error{os.ErrDeadlineExceeded, nil} {
		s := store{Bucket: memblob.OpenBucket(nil)}
		route := rf.Route(func(text string) string { return text[:4] }, func(key string) rf.Reducer[string, int] {
			return cloud.ToFile(t.Context(), s.Bucket, key, raw)
		})
		texts := xf.TryMap(func(i int) (string, error) {
			if i == order[len(order)-1] {
				return text(i), failure
			}
			return text(i), nil
		})
		_, err := xf.Fold(t.Context(), source.Slice(order), texts, rf.InOrder(route))
		equal(t, err == failure, true)
		equal(t, len(spoolFiles(temp)), 0)
		want := make([]string, keys)
		for _, i := range order {
			want[i%keys] += text(i)
		}
		for key := range want {
			name := fmt.Sprintf("%04d", key)
			if exists := must(s.Exists(t.Context(), name)); exists != (failure == nil) || exists && s.get(name) != want[key] {
				t.Fatalf("after %v, object %s is wrong; it exists: %v", err, name, exists)
			}
		}
	}
}

func TestRunsThatOverlapReuseTheTemporaryFile(t *testing.T) {
	temp, s := t.TempDir(), store{Bucket: memblob.OpenBucket(nil)}
	t.Setenv("TMPDIR", temp)
	streamed, waiting := cloud.ToFile(t.Context(), s.Bucket, "streamed", raw).Start(), cloud.ToFile(t.Context(), s.Bucket, "waiting", raw).Start()
	must(0, streamed.Step(mebibyte))
	must(0, waiting.Step(mebibyte))
	for i := range 5 {
		content := strings.Repeat(fmt.Sprint(i), 1<<20-i)
		must(rf.Reduce(source.Of(content), cloud.ToFile(t.Context(), s.Bucket, "brief", raw)))
		equal(t, s.get("brief") == content, true)
	}
	if sizes := spoolFiles(temp); len(sizes) != 1 || sizes[0] > 2<<20 {
		t.Errorf("got temporary files of the sizes %v, want one of at most 2 MiB", sizes)
	}
	must(streamed.Result())
	must(waiting.Result())
	equal(t, s.get("waiting") == mebibyte, true)
	equal(t, len(spoolFiles(temp)), 0)
}
