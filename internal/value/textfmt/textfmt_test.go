package textfmt_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/transduce/transduce/internal/value/textfmt"
)

func same(t *testing.T, got, want []byte) {
	if string(got) != string(want) {
		t.Helper()
		t.Fatalf("got %q, want %q", got, want)
	}
}

func prefix() []byte { return []byte("x") }

func TestNumbersAgreeWithStrconv(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range uint64(30_000) {
		power := uint64(math.Pow10(int(i % 20)))
		for _, n := range []uint64{i, i * 1e4, power, power - 1, 1 << (i % 64), math.MaxUint64, random.Uint64() >> (i % 64)} {
			same(t, textfmt.AppendUint(prefix(), n), strconv.AppendUint(prefix(), n, 10))
			same(t, textfmt.AppendInt(prefix(), -int64(n)), strconv.AppendInt(prefix(), -int64(n), 10))
			f := float64(n) / math.Pow10(random.IntN(10))
			for _, f := range []float64{f, -f, math.Nextafter(f, 1e30)} {
				same(t, textfmt.AppendFloat(prefix(), f, 64), strconv.AppendFloat(prefix(), f, 'f', -1, 64))
			}
			f = float64(float32(f))
			same(t, textfmt.AppendFloat(prefix(), f, 32), strconv.AppendFloat(prefix(), f, 'f', -1, 32))
		}
	}
	for _, f := range []float64{math.NaN(), math.Inf(1), math.Inf(-1), math.MaxFloat64, math.SmallestNonzeroFloat64} {
		same(t, textfmt.AppendFloat(prefix(), f, 64), strconv.AppendFloat(prefix(), f, 'f', -1, 64))
	}
	same(t, textfmt.AppendBool(textfmt.AppendBool(prefix(), true), false), []byte("xtruefalse"))
}

func TestTimesAgreeWithAppendText(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	check := func(at time.Time) {
		got, gotErr := textfmt.AppendTime(prefix(), &at)
		want, wantErr := at.AppendText(prefix())
		same(t, fmt.Append(got, gotErr), fmt.Append(want, wantErr))
	}
	for year := -1; year <= 10_001; year++ {
		for _, month := range []time.Month{time.January, time.March, time.Month(1 + random.IntN(12))} {
			first := time.Date(year, month, 1, 0, 0, 0, 0, time.UTC)
			check(first)
			check(first.Add(-1))
			later := first.Add(time.Duration(random.Int64N(4e15))).Truncate(time.Duration(math.Pow10(random.IntN(10))))
			check(later)
			check(later.In(time.FixedZone("", 1800*(random.IntN(100)-50))))
		}
	}
}

func TestAppendPlainFindsEveryByteInEveryPlace(t *testing.T) {
	for n := range 20 {
		for at := range n {
			for c := range 256 {
				s := strings.Repeat("a", at) + string([]byte{byte(c)}) + strings.Repeat("#", n-at-1)
				got, plain := textfmt.AppendPlain(prefix(), s, ';')
				same(t, got, []byte("x"+s))
				if want := ' ' <= c && c < 0x80 && c != '"' && c != ';'; plain != want {
					t.Fatalf("%q: got %t, want %t", s, plain, want)
				}
			}
		}
	}
}
