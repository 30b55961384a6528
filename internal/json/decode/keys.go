package decode

import (
	"github.com/transduce/transduce/internal/json/scan"
	"github.com/transduce/transduce/internal/value/mem"
)

// A key is the text of a key that an object has had, and what it means for a struct.
type key struct {
	words, masks [2]uint64 // the first 16 bytes of text
	text         string    // with its quotes, and then a colon
	field        *field    // nil if it names none
	// One of these has the field's bit, by whether the key is in the field's case. Fields 64 apart share a bit.
	exact, inexact uint64
	next           *key // the key that followed it last time
	sameHash       *key
}

// A keyCache remembers the keys that the objects for one struct type have had. Most objects
// have them in the same order as the last, so that a key is known by one comparison.
type keyCache struct {
	start  key // whose next is the first key
	spare  key // stands for each key that is not remembered
	count  int
	byHash [1 << hashBits]*key
}

const (
	hashBits    = 7
	maxKeys     = 512
	maxKeyBytes = 128
	maxSameHash = 8
)

// noKey matches no text.
var noKey = key{words: [2]uint64{1}}

func (d *decoder) keysOf(p *plan) *keyCache {
	if d.keys[p.index] == nil {
		d.keys[p.index] = &keyCache{start: key{next: &noKey}, spare: key{next: &noKey}}
	}
	return d.keys[p.index]
}

// beginsAt reports whether the text at i has the first 16 bytes of k.
func (k *key) beginsAt(t scan.Text, i int) bool {
	head := t[i : i+16]
	return (head.Word(0)&k.masks[0]^k.words[0])|(head.Word(8)&k.masks[1]^k.words[1]) == 0
}

// endsAt reports whether the text at i has the rest of k.
func (k *key) endsAt(t scan.Text, i int) bool {
	return len(k.text) <= 16 || len(k.text) <= len(t)-i && string(t[i:i+len(k.text)]) == k.text
}

// readKey passes a key and its colon, in an object for the struct p. After a fault the key is one for no field.
func (d *decoder) readKey(t scan.Text, i int, p *plan) (_ *key, end int) {
	cache, escaped := d.keys[p.index], false
	if end = t.Plain(t.Expect(i, '"')); t[end] == '"' {
		end++
	} else if end, escaped = t.StringRest(end); end == t.Fault() {
		return &noKey, end
	}
	quoted := t[i:end]
	end = t.Expect(t.Space(end), ':')

	head := t.Word(i+1) & lowBytes(len(quoted)-1)
	hash := (head + uint64(quoted[len(quoted)-2])<<32 + uint64(len(quoted))) * 0x9e3779b97f4a7c15 >> (64 - hashBits)
	sameHash := 0
	for k := cache.byHash[hash]; k != nil; k = k.sameHash {
		if k.text[:len(k.text)-1] == string(quoted) {
			return k, end
		}
		sameHash++
	}

	k := &cache.spare
	if cache.count < maxKeys && len(quoted) <= maxKeyBytes && sameHash < maxSameHash {
		k = &key{text: string(quoted) + ":", next: &noKey, sameHash: cache.byHash[hash]}
		for j := range min(len(k.text), 16) {
			k.words[j/8] |= uint64(k.text[j]) << (j % 8 * 8)
			k.masks[j/8] |= 0xff << (j % 8 * 8)
		}
		cache.byHash[hash] = k
		cache.count++
	} else {
		k.words = noKey.words
	}
	field, exact := p.fieldFor(mem.String(d.unquote(quoted, escaped)))
	if k.field, k.exact, k.inexact = field, 0, 0; exact {
		k.exact = 1 << (field.number % 64)
	} else if field != nil {
		k.inexact = 1 << (field.number % 64)
	}
	return k, end
}

// lowBytes returns the mask of the first n bytes of a word.
func lowBytes(n int) uint64 { return 1<<uint(8*n) - 1 }

// unquote returns what a valid string stands for, which lasts until the next call.
func (d *decoder) unquote(quoted []byte, escaped bool) []byte {
	inside := quoted[1 : len(quoted)-1]
	if !escaped {
		return inside
	}
	d.scratch = scan.AppendUnescaped(d.scratch[:0], inside)
	return d.scratch
}
