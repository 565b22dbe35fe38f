package cache_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint/cache"
)

var _ = Describe("a cache", func() {
	var computed []string
	var c *cache.Cache[string]
	get := func(size int, keys ...string) {
		for _, key := range keys {
			Expect(c.Get(cache.KeyOf([]byte(key)), func() (string, int) {
				computed = append(computed, key)
				return "of " + key, size
			})).To(Equal("of " + key))
		}
	}
	BeforeEach(func() { computed, c = nil, cache.New[string](25_000) })

	It("evicts the least recently used entry when it is full", func() {
		get(10_000, "a", "b", "a", "c", "a", "c", "b")
		Expect(computed).To(HaveExactElements("a", "b", "c", "b"))
	})

	It("does not keep a value that is larger than itself, nor evict others for it", func() {
		get(10_000, "a")
		get(30_000, "huge", "huge")
		get(10_000, "a")
		Expect(computed).To(HaveExactElements("a", "huge", "huge"))
	})

	It("tells apart parts that join to the same text", func() {
		Expect(cache.KeyOf([]byte("ab"), []byte("c"))).NotTo(Equal(cache.KeyOf([]byte("a"), []byte("bc"))))
	})
})
