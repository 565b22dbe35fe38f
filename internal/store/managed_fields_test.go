package store

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint/blueprinttest"
)

var _ = Describe("A cached object's managed fields", func() {
	pool := func(owner, manager, more string) string {
		return fmt.Sprintf(`
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata:
  name: web
  resourceVersion: "7"
  ownerReferences: [{name: shop, uid: "%[1]s"}]
  managedFields: [{manager: %[2]s, fieldsV1: {"f:metadata": {"f:ownerReferences": {'k:{"uid":"%[1]s"}': {}}}} %[3]s}]`, owner, manager, more)
	}
	packed := func(text string) *entry {
		item, err := pack(blueprinttest.Parse[*unstructured.Unstructured](text))
		Expect(err).NotTo(HaveOccurred())
		return item.(*entry)
	}

	DescribeTable("come back whole", func(owner string) {
		text := pool(owner, "tenantry", "")
		typed, untyped := &clusterv1.MachineDeployment{}, &unstructured.Unstructured{}
		Expect(packed(text).unpack(typed)).To(Succeed())
		Expect(typed).To(Equal(blueprinttest.Parse[*clusterv1.MachineDeployment](text)))
		Expect(packed(text).unpack(untyped)).To(Succeed())
		Expect(untyped).To(Equal(blueprinttest.Parse[*unstructured.Unstructured](text)))
	},
		Entry("with an owner", "0a1b-2c3d"),
		Entry("with an owner whose UID is part of other words", "a"),
		Entry("with an owner that has no UID", ""),
	)

	It("are kept once for objects of different owners and times", func() {
		one, other := packed(pool("0a1b", "tenantry", "")), packed(pool("2c3d", "tenantry", `, time: "2026-01-01T00:00:00Z"`))
		Expect(one.managedFields.json).To(BeIdenticalTo(other.managedFields.json))
	})

	It("are a change by themselves", func() {
		Expect(packed(pool("0a1b", "tenantry", "")).sameAs(packed(pool("0a1b", "kubectl", "")))).To(BeFalse())
	})
})
