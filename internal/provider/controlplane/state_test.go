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

	DescribeTable("of a managed service",
		func(reported, running, pending string) {
			state := controlplane.Read(live(other, `version: v1.35.1`, `version: "`+reported+`"`))
			Expect(state.Running).To(Equal([]string{running}))
			Expect(state.Pending).To(Equal(pending))
		},
		Entry("may report two parts", "1.35", "v1.35.1", ""),
		Entry("may report a suffix of its own", "1.35.1-gke.1396002", "v1.35.1", ""),
		Entry("may run a newer patch", "v1.35.4", "v1.35.1", ""),
		Entry("is pending on an older patch", "1.35.0", "v1.35.0", "it runs v1.35.0, not yet v1.35.1"),
		Entry("is pending on an older minor", "1.34", "v1.34.0", "it runs v1.34.0, not yet v1.35.1"),
	)

	It("is pending on a newer patch unless it is a managed service", func() {
		Expect(controlplane.Read(live(kamaji, spec, `version: v1.35.4`)).Pending).To(Equal("it runs v1.35.4, not yet v1.35.0"))
		onMachines := `{version: v1.35.0, machineTemplate: {infrastructureRef: {name: a}}}`
		Expect(controlplane.Read(live(other, onMachines, `version: v1.35.4`)).Pending).To(Equal("it runs v1.35.4, not yet v1.35.0"))
	})

	DescribeTable("quotes its provider",
		func(kind, status, want string) {
			Expect(controlplane.Read(live(kind, spec, `{readyReplicas: 0, `+status+`}`)).Cause).To(Equal(want))
		},
		Entry("for the first step that failed", steward, `conditions: [
			{type: StewardControlPlaneIsReady, status: "False", message: not ready},
			{type: TenantControlPlaneCreated, status: "False", message: "x DataStore does not exist"}]`, "TenantControlPlaneCreated: x DataStore does not exist"),
		Entry("on one line", kubeadm, `conditions: [{type: Available, status: "False", message: not yet},
			{type: MachinesReady, status: Unknown, message: "* Machine a:\n  * InfrastructureReady: no image\n* Machine b: late"}]`,
			"MachinesReady: Machine a: InfrastructureReady: no image; Machine b: late"),
		Entry("without the client's port, which changes on every try", k0smotron,
			`conditions: [{type: Available, status: "False", message: "read tcp 10.0.0.1:53422->10.0.0.2:6443: reset"}]`, "Available: read tcp 10.0.0.1->10.0.0.2:6443: reset"),
		Entry("for an error before a summary", other, `conditions: [{type: Ready, status: "False", message: 1 of 4 completed},
			{type: IAMControlPlaneRolesReady, status: "False", severity: Error, message: denied}]`, "IAMControlPlaneRolesReady: denied"),
		Entry("for a terminal failure", other, `failureMessage: no such region`, "no such region"),
		Entry("not for a condition that is false when all is well", kubeadm, `conditions: [{type: Paused, status: "False", message: x}]`, ""),
	)

	It("quotes nothing once it is rolled out", func() {
		Expect(controlplane.Read(live(other, spec, `failureMessage: old`)).Cause).To(BeEmpty())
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
