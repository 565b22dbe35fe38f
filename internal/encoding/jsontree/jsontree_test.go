package jsontree_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/tenantry-io/tenantry/internal/encoding/jsontree"
)

type tree = map[string]any

var _ = Describe("editing a tree", func() {
	It("writes through a null, with int64 numbers", func() {
		spec := tree{"a": nil}
		Expect(jsontree.Set(spec, int32(3), "a", "b")).To(Succeed())
		Expect(spec).To(Equal(tree{"a": tree{"b": int64(3)}}))
	})

	It("makes no parent for an empty value", func() {
		spec := tree{}
		Expect(jsontree.Set(spec, []string{}, "a", "b")).To(Succeed())
		Expect(spec).To(BeEmpty())
	})

	It("does not overwrite a value that is in the way", func() {
		Expect(jsontree.Set(tree{"a": "text"}, 1, "a", "b")).To(MatchError("spec.a.b: a must be an object"))
	})

	It("reports a key that the type would drop, and changes nothing", func() {
		spec := tree{"t": tree{"kye": "x"}}
		err := jsontree.Edit(spec, func(t corev1.Toleration) corev1.Toleration { return t }, "t")
		Expect(err).To(MatchError(`spec.t: unknown field "kye"`))
		Expect(spec).To(Equal(tree{"t": tree{"kye": "x"}}))
	})
})
