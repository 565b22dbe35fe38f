package quantities_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/tenantry-io/tenantry/internal/encoding/quantities"
)

var _ = Describe("a quantity", func() {
	DescribeTable("is parsed as Kubernetes parses it", func(text string) {
		Expect(quantities.Parse(text)).To(Equal(resource.MustParse(text)))
	}, Entry(nil, "500m"), Entry(nil, "1234567Ki"), Entry(nil, "8Ei"), Entry(nil, "1e3"), Entry(nil, "1.5E-308"))

	DescribeTable("is refused before it is parsed", func(text string) {
		Expect(quantities.Parse(text)).Error().To(MatchError(quantities.ErrOutOfRange))
	}, Entry(nil, "1e-999999999"), Entry(nil, "1E+999999999"), Entry(nil, "e999999999"), Entry(nil, "1.e1000"),
		Entry("many digits", "1"+strings.Repeat("0", 101)))

	DescribeTable("is compared at once", func(a, b string, want bool) {
		Expect(quantities.Exceeds(resource.MustParse(a), resource.MustParse(b))).To(Equal(want))
	},
		Entry(nil, "8001m", "8", true), Entry(nil, "8000m", "8", false), Entry(nil, "9007199254740993", "9007199254740992", true),
		Entry(nil, "1e999999999", "1", true), Entry(nil, "1", "1e999999999", false), Entry(nil, "0e999999999", "1", false), Entry(nil, "1", "0", true))

	It("is found by the Go type, in lists and embedded structs", func() {
		const text = `{"spec":{"template":{"spec":{"volumes":[{"emptyDir":{"sizeLimit":" 1e-999999999"}}]}}}}`
		Expect(quantities.Unmarshal([]byte(text), &appsv1.Deployment{})).To(
			MatchError(HavePrefix("spec.template.spec.volumes[0].emptyDir.sizeLimit: Invalid value")))
	})

	It("is not taken for one in a field of another type", func() {
		var pod corev1.Pod
		Expect(quantities.Unmarshal([]byte(`{"metadata":{"labels":{"commit":"12e45678"}}}`), &pod)).To(Succeed())
		Expect(pod.Labels).To(HaveKeyWithValue("commit", "12e45678"))
	})

	It("is not parsed where the tree hides it", func() {
		var list corev1.ResourceList
		Expect(quantities.Unmarshal([]byte(`{"cpu":"1e-999999999","cpu":"2","memory":1e-999999999}`), &list)).To(Succeed())
		Expect(list.Cpu().Value()).To(BeEquivalentTo(2))
		Expect(list.Memory().IsZero()).To(BeTrue())
	})
})
