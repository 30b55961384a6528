package rf_test

import (
	"testing"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

func TestARunClaimsAnOutputOnce(t *testing.T) {
	claiming := func(name string) counter { return rf.Claim(name, rf.Sum[int]()) }
	for _, r := range []counter{pair(claiming("a"), claiming("a")), routes(claiming("a"), claiming("a")), rf.Chunked(1, claiming("a"), rf.Sum[int]())} {
		testkit.Says(t, runOn(r, 0, 1), "writing a: ", "twice", "rf.Route")
	}
	testkit.NoError(t, runOn(routes(claiming("a"), claiming("b")), 0, 1))
	once := claiming("a")
	for range 2 {
		testkit.Equal(t, testkit.Must(xf.Fold(t.Context(), source.Range(0, 100), xf.Identity[int](), once)), 4950)
	}
}
