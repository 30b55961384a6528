package stages

// A Box holds the insides of a public type, which embeds it under an unexported
// alias. The packages of this module can then reach them, and users cannot.
//
// It holds them by a pointer, which keeps small the code that Go generates for each method of the public type.
type Box[V any] struct {
	_      [0]func() // so that users cannot compare it
	inside *V
}

// Boxed is a value that embeds a Box. Embedding it seals an interface.
type Boxed[V any] interface{ unbox() *V }

func (b Box[V]) unbox() *V     { return b.inside }
func (b *Box[V]) box(value *V) { b.inside = value }

// NewBox returns a Box with value inside.
func NewBox[V any](value V) Box[V] { return Box[V]{inside: &value} }

// Unbox returns what is inside b, which must not be changed. For the zero b that is a zero V.
func Unbox[V any](b Boxed[V]) *V {
	if inside := b.unbox(); inside != nil {
		return inside
	}
	return new(V)
}

// Pack returns a B with value inside, for a package other than B's own.
func Pack[B, V any, P interface {
	*B
	box(*V)
}](value V) (b B) {
	P(&b).box(&value)
	return b
}
