package merge

import (
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"github.com/transduce/transduce/internal/keyed/keys"
)

// ErrUnsorted is the failure of [Sorted], [Join], [JoinFunc] and [AsOf] on input that is
// out of order. The error that wraps it says which source and which element,
// counted from 1, and gives the line if that source is a file. Package
// merge/spill sorts and joins sources that are in any order.
var ErrUnsorted = errors.New("not sorted")

const byBytes = "sort the input by the bytes of its key, as LC_ALL=C sort does"

// unsorted describes the nth element of an input, whose key is before the last.
func unsorted[K any](input string, nth int, last, key K) error {
	was, is := keys.Text(last), keys.Text(key)
	remedy := "sort it in the order that the merge compares by"
	a, wasNumber := number(was)
	switch b, isNumber := number(is); {
	case reflect.TypeFor[K]().Kind() != reflect.String || was < is: // which is not the order of bytes
	case wasNumber && isNumber && a < b:
		remedy = "these look like numbers sorted as numbers, so compare them as numbers, or " + byBytes
	case strings.ToLower(was) <= strings.ToLower(is):
		remedy = "these look sorted with no regard to case, so compare them that way, or " + byBytes
	default:
		remedy = byBytes
	}
	return fmt.Errorf("%s is %w: its element %d has %.80q after %.80q; %s, or use spill.SortBy or spill.Join, which take any order", input, ErrUnsorted, nth, is, was, remedy)
}

func number(s string) (float64, bool) {
	f, err := strconv.ParseFloat(strings.TrimSpace(s), 64)
	return f, err == nil
}
