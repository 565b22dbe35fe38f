package controlplane_test

import (
	"maps"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/tenantry-io/tenantry/internal/provider/controlplane"
)

// atRest is the status that each provider writes for three replicas of v1.35.0, at generation 4.
var atRest = map[string]string{
	kubeadm: `{initialization: {controlPlaneInitialized: true}, observedGeneration: 4, version: v1.35.0, versions: [{version: v1.35.0, replicas: 3}],
		replicas: 3, readyReplicas: 3, upToDateReplicas: 3, conditions: [{type: RollingOut, status: "False", observedGeneration: 4}]}`,
	steward: `{initialized: true, ready: true, version: v1.35.0, replicas: 3, readyReplicas: 3, updatedReplicas: 3, conditions: [
		{type: FoundExternalReferenceClient, status: "True", observedGeneration: 1}, {type: StewardControlPlaneIsReady, status: "True", observedGeneration: 4}]}`,
	kamaji: `{initialization: {controlPlaneInitialized: true}, ready: true, version: v1.35.0, replicas: 3, readyReplicas: 3, upToDateReplicas: 3,
		conditions: [{type: Available, status: "True", observedGeneration: 4}]}`,
	k0smotron: `{initialization: {controlPlaneInitialized: true}, version: v1.35.0+k0s.0, replicas: 3, readyReplicas: 3, upToDateReplicas: 3,
		conditions: [{type: Available, status: "True", observedGeneration: 4}]}`,
	other: `{initialized: true, version: v1.35.0, replicas: 3, readyReplicas: 3}`,
}

func live(kind, spec, change string) *unstructured.Unstructured {
	status := tree(atRest[kind])
	maps.Copy(status, tree(change))
	u := &unstructured.Unstructured{Object: map[string]any{"spec": tree(spec), "status": status}}
	u.SetAPIVersion("controlplane.cluster.x-k8s.io/v1")
	u.SetKind(kind)
	u.SetGeneration(4)
	return u
}

var _ = Describe("a live control plane", func() {
	const spec = `{version: v1.35.0, replicas: 3}`

	for _, kind := range []string{kubeadm, steward, kamaji, k0smotron, other} {
		DescribeTable("of kind "+kind+" is pending",
			func(change, want string) { Expect(controlplane.Read(live(kind, spec, change)).Pending).To(Equal(want)) },
			Entry("not at rest", ``, ""),
			Entry("before it is initialized", `{initialized: false, initialization: {}}`, "it is not initialized"),
			Entry("on an old generation", `observedGeneration: 3`, "its provider has not caught up with the latest change"),
			Entry("with no version", `{version: "", versions: []}`, "it reports no version yet"),
			Entry("on the old version", `version: v1.34.0`, "it runs v1.34.0, not yet v1.35.0"),
			Entry("with a replica not ready", `readyReplicas: 2`, "2 of 3 replicas are ready"),
			Entry("with a replica out of date", `{upToDateReplicas: 2, updatedReplicas: 2}`, "2 of 3 replicas are up to date"),
			Entry("with an old replica still there", `replicas: 4`, "it has 4 replicas, and is to have 3"),
		)
	}

	DescribeTable("is pending by its conditions",
		func(kind, conditions, want string) {
			Expect(controlplane.Read(live(kind, spec, "conditions: "+conditions)).Pending).To(ContainSubstring(want))
		},
		Entry("when Kamaji failed early on the new spec", kamaji,
			`[{type: TenantControlPlaneCreated, status: "False", observedGeneration: 4}, {type: Available, status: "True", observedGeneration: 3}]`, "not caught up"),
		Entry("when Steward has not seen it", steward, `[{type: StewardControlPlaneIsReady, status: "True", observedGeneration: 3}]`, "not caught up"),
		Entry("when k0smotron cannot reach it", k0smotron, `[{type: Available, status: "False", observedGeneration: 4}]`, "not available"),
		Entry("when kubeadm rolls", kubeadm, `[{type: RollingOut, status: "True", observedGeneration: 4}]`, "rolling out"),
	)

	It("is pending when a known kind leaves out a count of 0", func() {
		Expect(controlplane.Read(live(steward, spec, `updatedReplicas: null`)).Pending).To(Equal("0 of 3 replicas are up to date"))
	})

	It("needs no replicas, as a managed service has none", func() {
		Expect(controlplane.Read(live(other, `version: v1.35.0`, `{replicas: null, readyReplicas: null}`))).
			To(Equal(controlplane.State{Version: "v1.35.0", Running: []string{"v1.35.0"}}))
	})

	It("reports its versions oldest first", func() {
		Expect(controlplane.Read(live(kubeadm, spec, `{version: v1.9.0, versions: [{version: v1.35.0}, {version: v1.9.0}]}`)).Running).
			To(Equal([]string{"v1.9.0", "v1.35.0"}))
	})

	It("names its machine template in either contract", func() {
		Expect(controlplane.Read(live(other, `machineTemplate: {infrastructureRef: {name: a}}`, ``)).MachineTemplate).To(Equal("a"))
		Expect(controlplane.Read(live(other, `machineTemplate: {spec: {infrastructureRef: {name: b}}}`, ``)).MachineTemplate).To(Equal("b"))
	})
})
