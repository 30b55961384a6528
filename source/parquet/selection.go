package parquet

import "slices"

// windowRows is the most rows that a selection tests at a time.
const windowRows = 4 * batchRows

// A selection hides the rows that fail some filter from the readers of a row group. It tests a window of rows where
// they lie in the pages, and then takes the others out of those pages, so that they are never converted.
type selection struct {
	filters []columnFilter
	// A flat column has one entry for each row. So has an unread one, which only a filter needs. The rows
	// of a repeated one may span pages, so they are passed over as the wanted ones are read.
	flat, unread, repeated []*column

	tested  int     // the size of the window
	wanted  []int32 // the places in it of the rows that pass
	passed  int     // how many of its rows the repeated columns are past
	failure error   // of the row after it

	keep   [windowRows]bool
	places [windowRows]int32 // for wanted
	values [windowRows]int32 // for keepOnly
}

// newSelection returns the selection for the columns of a struct, and the further ones that it needs.
func newSelection(filters []filter, columns []*column) (*selection, []*column) {
	s := new(selection)
	for _, c := range columns {
		if c.pages.leaf.rep > 0 {
			s.repeated = append(s.repeated, c)
		} else {
			s.flat = append(s.flat, c)
		}
	}
	for _, by := range filters {
		i := slices.IndexFunc(columns, func(c *column) bool { return c.pages.leaf == by.leaf })
		if i < 0 {
			c := &column{pages: pageReader{leaf: by.leaf}}
			i, columns, s.unread = len(columns), append(columns, c), append(s.unread, c)
		}
		s.filters = append(s.filters, columnFilter{test: by.test, column: columns[i]})
	}
	return s, columns
}

// nextWindow tests from 1 to n more rows. The last window must have been finished.
func (s *selection) nextWindow(n int) error {
	if s.failure != nil {
		return s.failure
	}
	n = min(n, windowRows)
	for _, columns := range [...][]*column{s.unread, s.flat} {
		for _, c := range columns {
			if err := c.load(); err != nil {
				return err
			}
			n = min(n, c.page.left)
		}
	}
	keep := s.keep[:n]
	for row := range keep {
		keep[row] = true
	}
	for i := range s.filters {
		if row, err := s.filters[i].narrow(keep); err != nil {
			keep, s.failure = keep[:row], s.filters[i].column.fail(err)
		}
	}
	count := 0
	for row, kept := range keep {
		if s.places[count] = int32(row); kept {
			count++
		}
	}
	s.tested, s.wanted, s.passed = len(keep), s.places[:count], 0
	for _, c := range s.unread {
		c.discard(s.tested)
	}
	for _, c := range s.flat {
		c.keepOnly(s.wanted, s.tested, s.values[:0])
	}
	if s.tested == 0 {
		return s.failure
	}
	return nil
}

// passTo has the repeated columns pass over the rows before a place in the window. The caller reads the row there.
func (s *selection) passTo(place int) error {
	for _, c := range s.repeated {
		if err := c.discardRows(place - s.passed); err != nil {
			return err
		}
	}
	s.passed = place + 1
	return nil
}

// A columnFilter is a filter at work on its column.
type columnFilter struct {
	*test
	column *column

	// met has the answer for each entry of a dictionary, which is the column's nth. It is nil if some entry cannot be
	// tested, which is an error only for a row that has it.
	met []bool
	nth int
}

// narrow clears keep for those of the next rows that fail. If one cannot be tested, it returns that row.
func (f *columnFilter) narrow(keep []bool) (int, error) {
	page, leaf, dictionary := f.column.page, f.column.pages.leaf, f.column.pages.dictionary
	if page.indices != nil && f.nth != f.column.dictionaries {
		f.testDictionary()
	}
	if page.def == nil && page.indices != nil && f.met != nil { // the commonest case has a loop with no branch
		for row, index := range page.indices[:len(keep)] {
			met := f.met[index]
			keep[row] = keep[row] && met
		}
		return 0, nil
	}
	next := 0 // in the indices or the plain values
	for row, kept := range keep {
		var value []byte
		switch {
		case page.def != nil && page.def[row] < leaf.def:
			keep[row] = false
			continue
		case page.indices == nil:
			width := leaf.width
			if width == 0 {
				width, next = int(le.Uint32(page.plain[next:])), next+4
			}
			value, next = page.plain[next:next+width], next+width
		case f.met != nil:
			keep[row], next = kept && f.met[page.indices[next]], next+1
			continue
		default:
			value, next = dictionary[page.indices[next]], next+1
		}
		if kept {
			var err error
			if keep[row], err = f.meets(value); err != nil {
				return row, err
			}
		}
	}
	return 0, nil
}

func (f *columnFilter) testDictionary() {
	entries := f.column.pages.dictionary
	f.met, f.nth = resize(f.met, len(entries)), f.column.dictionaries
	for i, entry := range entries {
		var err error
		if f.met[i], err = f.meets(entry); err != nil {
			f.met = nil
			return
		}
	}
}

// keepOnly takes all but those at some places out of the next n entries, which the page must have. The
// scratch must have room for a number for each place.
func (c *column) keepOnly(places []int32, n int, scratch []int32) {
	if len(places) == n {
		return
	} else if len(places) == 0 {
		c.discard(n)
		return
	}
	page, leaf := &c.page, c.pages.leaf
	kept, values := places, n // of the values, among which there is no NULL
	if page.def != nil {
		kept, values = scratch, 0
		for place, later := 0, places; place < n; place++ {
			isKept := len(later) > 0 && int(later[0]) == place
			if isKept {
				later = later[1:]
			}
			if page.def[place] >= leaf.def {
				if isKept {
					kept = append(kept, int32(values))
				}
				values++
			}
		}
		page.def = keepNumbers(page.def, places, n)
	}
	if page.left -= n - len(places); page.indices != nil {
		page.indices = keepNumbers(page.indices, kept, values)
	} else {
		page.plain = keepValues(page.plain, leaf.width, kept, values)
	}
}

// keepNumbers moves those at some places to the end of the first n numbers, and returns the slice from there on.
func keepNumbers(numbers, places []int32, n int) []int32 {
	for _, place := range slices.Backward(places) {
		n--
		numbers[n] = numbers[place]
	}
	return numbers[n:]
}

// keepValues is keepNumbers for values in the plain encoding.
func keepValues(data []byte, width int, places []int32, n int) []byte {
	size, passed, rest := 0, 0, data
	for _, place := range places {
		var value []byte
		_, rest = cutValues(rest, width, int(place)-passed)
		value, rest = cutValues(rest, width, 1)
		size, passed = size+copy(data[size:], value), int(place)+1
	}
	_, rest = cutValues(rest, width, n-passed)
	start := len(data) - len(rest) - size
	copy(data[start:], data[:size])
	return data[start:]
}
