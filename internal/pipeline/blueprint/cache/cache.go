// Package cache remembers the results of pure functions, within a bound on memory. Keys are derived from content,
// so an entry is never stale. Those of templates, schemas and patched objects take about 64 MiB at most.
// It imports no other package of this module.
package cache

import (
	"crypto/sha256"
	"encoding/binary"
	"sync"

	"k8s.io/utils/lru"
)

// entryOverhead is the memory that an entry takes besides its value.
const entryOverhead = 256

// Key identifies the inputs of a function.
type Key [sha256.Size]byte

// KeyOf hashes the parts, each with its length, so that no two lists have one key.
func KeyOf(parts ...[]byte) Key {
	hash := sha256.New()
	var length [8]byte
	for _, part := range parts {
		binary.BigEndian.PutUint64(length[:], uint64(len(part)))
		hash.Write(length[:])
		hash.Write(part)
	}
	return Key(hash.Sum(nil))
}

// Cache evicts the least recently used entries. It is safe for concurrent use; its values must not be modified.
type Cache[V any] struct {
	mutex          sync.Mutex
	entries        *lru.Cache
	size, capacity int
}

type entry[V any] struct {
	value V
	size  int
}

// New returns a cache of about capacity bytes.
func New[V any](capacity int) *Cache[V] {
	c := &Cache[V]{capacity: capacity}
	c.entries = lru.NewWithEvictionFunc(0, func(_ lru.Key, evicted any) { c.size -= evicted.(entry[V]).size })
	return c
}

// Get returns the value for a key. On a miss it calls compute, which also estimates the value's size in bytes.
func (c *Cache[V]) Get(key Key, compute func() (V, int)) V {
	c.mutex.Lock()
	found, ok := c.entries.Get(key)
	c.mutex.Unlock()
	if ok {
		return found.(entry[V]).value
	}

	value, size := compute()
	size += entryOverhead
	if size > c.capacity {
		return value
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.entries.Remove(key) // Another goroutine may have computed it too.
	c.entries.Add(key, entry[V]{value, size})
	c.size += size
	for c.size > c.capacity {
		c.entries.RemoveOldest()
	}
	return value
}
