package store

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint/blueprinttest"
)

func TestStore(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "store")
}

var _ = Describe("A cached Machine", func() {
	const needed = `
apiVersion: cluster.x-k8s.io/v1beta2
kind: Machine
metadata: {namespace: a, name: b, uid: c, resourceVersion: "7", labels: {d: e}, deletionTimestamp: "2026-01-01T00:00:00Z", ownerReferences: [{name: f}]}
spec: {clusterName: shop, version: v1.35.0, providerID: "cloud://b"}
status: {conditions: [{type: NodeReady, status: "True"}]}`
	packed := func(patch string) *entry {
		item, err := pack(blueprinttest.Patched[*unstructured.Unstructured](needed, patch))
		Expect(err).NotTo(HaveOccurred())
		return item.(*entry)
	}

	It("keeps all that the limit, the downgrade guard, turns and bootstrap mode decide by", func() {
		machine := &clusterv1.Machine{}
		Expect(packed("").unpack(machine)).To(Succeed())
		Expect(machine).To(Equal(blueprinttest.Parse[*clusterv1.Machine](needed)))
	})

	It("keeps what says that it has failed, and whether etcd needs it", func() {
		const ofControlPlane = `
metadata:
  labels: {cluster.x-k8s.io/control-plane: ""}
  annotations:
    pre-terminate.delete.hook.machine.cluster.x-k8s.io/kcp-cleanup: ""
    pre-terminate.delete.hook.machine.cluster.x-k8s.io/tenantry-etcd-quorum: tenantry
    tenancy.cluster.x-k8s.io/etcd-member: b
spec: {infrastructureRef: {name: b}}
status:
  deprecated: {v1beta1: {failureMessage: no such image}}
  conditions:
  - {type: InfrastructureReady, status: "False", message: failed}
  - {type: OwnerRemediated, status: "False", reason: CannotBeRemediated}
  - {type: UpToDate, status: "False", reason: NotUpToDate}
  - {type: EtcdMemberHealthy, status: "True"}
  - {type: EtcdPodHealthy, status: "True"}`
		machine := &clusterv1.Machine{}
		Expect(packed(ofControlPlane).unpack(machine)).To(Succeed())
		Expect(machine).To(Equal(blueprinttest.Patched[*clusterv1.Machine](needed, ofControlPlane)))
	})

	It("is the same after a change of anything else", func() {
		Expect(packed(`{metadata: {resourceVersion: "8"}, status: {phase: Running}}`).sameAs(packed(""))).To(BeTrue())
	})
})
