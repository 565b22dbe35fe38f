package autoscaler_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/validate/content"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/autoscaler"
)

var (
	gpuTaint  = v1.Taint{Key: "gpu", Value: "true", Effect: "NoSchedule"}
	spotTaint = v1.Taint{Key: "spot", Effect: "NoExecute"}
)

var _ = Describe("The shape", func() {
	It("does not depend on the order of taints, nor on empty against omitted", func() {
		Expect(autoscaler.Shape("small", nil, []v1.Taint{gpuTaint, spotTaint})).To(Equal(autoscaler.Shape("small", v1.Labels{}, []v1.Taint{spotTaint, gpuTaint})))
	})

	DescribeTable("differs with", func(machineType string, labels v1.Labels, taints []v1.Taint) {
		Expect(autoscaler.Shape(machineType, labels, taints)).NotTo(Equal(autoscaler.Shape("small", v1.Labels{"a": "b"}, []v1.Taint{gpuTaint})))
	},
		Entry("the machine type", "large", v1.Labels{"a": "b"}, []v1.Taint{gpuTaint}),
		Entry("a label's value", "small", v1.Labels{"a": ""}, []v1.Taint{gpuTaint}),
		Entry("a taint's effect", "small", v1.Labels{"a": "b"}, []v1.Taint{{Key: "gpu", Value: "true", Effect: "NoExecute"}}),
	)

	It("is a label value even for the longest machine types, and tells them apart", func() {
		stem := strings.Repeat("a.", 31)
		Expect(content.IsLabelValue(autoscaler.Shape(stem+"x", nil, nil))).To(BeEmpty())
		Expect(autoscaler.Shape(stem+"x", nil, nil)).NotTo(Equal(autoscaler.Shape(stem+"y", nil, nil)))
	})
})
