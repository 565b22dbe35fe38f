package autoscaler_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation/field"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/autoscaler"
)

// resources takes names and quantities in turn.
func resources(pairs ...string) corev1.ResourceList {
	list := corev1.ResourceList{}
	for i := 0; i < len(pairs); i += 2 {
		list[corev1.ResourceName(pairs[i])] = resource.MustParse(pairs[i+1])
	}
	return list
}

var _ = Describe("Scaling from zero", func() {
	It("formats capacity, labels and taints as the autoscaler reads them", func() {
		capacity := resources("cpu", "2", "memory", "4Gi", "ephemeral-storage", "100Gi", "pods", "1000", "nvidia.com/gpu", "2")
		Expect(autoscaler.ValidateCapacity(field.NewPath("capacity"), capacity)).To(BeEmpty())
		Expect(autoscaler.FromZeroAnnotations(capacity, map[string]string{"b": "", "a": "1"}, []v1.Taint{spotTaint, gpuTaint})).To(Equal(map[string]string{
			"capacity.cluster-autoscaler.kubernetes.io/cpu":            "2",
			"capacity.cluster-autoscaler.kubernetes.io/memory":         "4Gi",
			"capacity.cluster-autoscaler.kubernetes.io/ephemeral-disk": "100Gi",
			"capacity.cluster-autoscaler.kubernetes.io/maxPods":        "1000",
			"capacity.cluster-autoscaler.kubernetes.io/gpu-type":       "nvidia.com/gpu",
			"capacity.cluster-autoscaler.kubernetes.io/gpu-count":      "2",
			"capacity.cluster-autoscaler.kubernetes.io/labels":         "a=1,b=",
			"capacity.cluster-autoscaler.kubernetes.io/taints":         "gpu=true:NoSchedule,spot:NoExecute",
		}))
	})

	It("says nothing that the profile and the pool did not", func() {
		Expect(autoscaler.ValidateCapacity(field.NewPath("capacity"), nil)).To(BeEmpty())
		Expect(autoscaler.FromZeroAnnotations(nil, nil, nil)).To(BeEmpty())
	})

	DescribeTable("refuses", func(capacity corev1.ResourceList, message string) {
		Expect(autoscaler.ValidateCapacity(field.NewPath("capacity"), capacity)).To(ConsistOf(MatchError(MatchRegexp(message))))
	},
		Entry("cpu without memory", resources("cpu", "2"), `capacity\[memory\].*needs both`),
		Entry("zero", resources("cpu", "0", "memory", "1Gi"), `capacity\[cpu\].*above 0`),
		Entry("half a GPU", resources("cpu", "1", "memory", "1Gi", "amd.com/gpu", "500m"), `capacity\[amd.com/gpu\].*whole number`),
		Entry("two kinds of GPU", resources("cpu", "1", "memory", "1Gi", "amd.com/gpu", "1", "nvidia.com/gpu", "1"), `nvidia.com/gpu.*one kind of GPU`),
		Entry("a resource with no annotation", resources("cpu", "1", "memory", "1Gi", "hugepages-2Mi", "1Gi"), `hugepages-2Mi.*no annotation`),
	)
})
