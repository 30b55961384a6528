package mark

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"
)

// This test is inside the package, to reach the portable kernel on any machine.
func TestKernelsAgreeWithALoop(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for size := range 1000 {
		a, b := byte(size), byte(random.Uint32())
		// Neighbours of the marks, and marks with the top bit flipped, are what
		// a word-at-a-time search gets wrong.
		alphabet := []byte{a, b, '\r', '\n', a + 1, b - 1, a ^ 0x80, '\n' ^ 0x80, '\n' + 1, 0, 0xff}
		data, want := make([]byte, size+1)[1:], make([]Block, (size+BlockBytes-1)/BlockBytes)
		for i := range data {
			data[i] = alphabet[random.IntN(len(alphabet))]
			block := &want[i/BlockBytes]
			for mask, is := range map[*uint64]bool{
				&block.Delimiters: data[i] == a, &block.Quotes: data[i] == b, &block.LineEnds: data[i] == '\r' || data[i] == '\n',
				&block.Returns: data[i] == '\r',
			} {
				if is {
					*mask |= 1 << (i % BlockBytes)
				}
			}
		}
		chosen, portable := slices.Repeat([]Block{{1, 1, 1, 1}}, len(want)), make([]Block, size/BlockBytes)
		Find(chosen, data, a, b)
		findByWords(portable, data, a, b)
		for _, last := range []byte{0x7f, 0x80} {
			text := append(bytes.Repeat([]byte{0x7f}, size), last)
			text[size], text[size*7%len(text)] = 0x7f, last
			blocks := make([]Block, size/BlockBytes+1)
			if Find(blocks, text, a, b) != (last < 0x80) || findByWords(blocks, append(text, make([]byte, BlockBytes)...), a, b) != (last < 0x80) {
				t.Fatalf("%q is taken for what it is not", text)
			}
		}
		if !slices.Equal(chosen, want) || !slices.Equal(portable, want[:len(portable)]) {
			t.Fatalf("marks of %q for %q and %q:\nchosen   %x\nportable %x\nwant     %x", data, a, b, chosen, portable, want)
		}
	}
}

func TestPositionsAgreeWithALoop(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for size := range 200 {
		masks, base, want := make([]uint64, size%20), -uint32(size%BlockBytes), []uint32{}
		for i := range masks {
			masks[i] = []uint64{0, ^uint64(0), 1 << 63, random.Uint64(), random.Uint64() & random.Uint64() & random.Uint64()}[random.IntN(5)]
			for bit := range BlockBytes {
				if masks[i]>>bit&1 == 1 {
					want = append(want, base+uint32(i*BlockBytes+bit))
				}
			}
		}
		chosen, portable := Positions(nil, masks, base, size%3 == 0), make([]uint32, len(want)+1)
		positionsByWords(portable, masks, base)
		if !slices.Equal(chosen, want) || !slices.Equal(portable[:len(want)], want) {
			t.Fatalf("positions in %x:\nchosen   %d\nportable %d\nwant     %d", masks, chosen, portable, want)
		}
	}
}
