// Package memo keeps what is worked out once for a key. A sync.Map would do, but each package
// that has one compiles all of its generic insides again.
package memo

import "sync"

// A Map keeps a value for each key, for good. The zero value is ready to use, concurrently.
type Map[K comparable, V any] struct {
	mu     sync.RWMutex
	values map[K]V
}

// Get returns the value for key, which build makes if there is none yet. A failure is not kept.
func (m *Map[K, V]) Get(key K, build func() (V, error)) (v V, err error) {
	m.mu.RLock()
	v, ok := m.values[key]
	m.mu.RUnlock()
	if ok {
		return v, nil
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if v, ok = m.values[key]; ok {
		return v, nil
	}
	if v, err = build(); err == nil {
		if m.values == nil {
			m.values = map[K]V{}
		}
		m.values[key] = v
	}
	return v, err
}
