package admit_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/admission/admit"
)

var _ = Describe("a value that would go wrong only later", func() {
	printing := func(template string, edits ...string) *v1.TenantProfile {
		return profile(append([]string{`
params: [{name: size, type: integer, optional: true}]
patches:
- name: note
  definitions:
  - target: Infrastructure
    jsonPatches: [{op: add, path: /spec/template/spec/note, valueFrom: {template: '` + template + `'}}]`}, edits...)...)
	}
	const ifSet, inText = `{{ if .size }}set{{ end }}`, `size={{ .size }}`
	echoing := printing(`echo {{ .word }}`, `params: [{name: word, type: string, pattern: ".*"}]`)
	const commented = `params: {word: "a; id #b"}`
	large := tenant(`params: {size: 2097152}`)
	dotted := tenant()
	dotted.Name = "tenant.quota"
	const noMinute = `[{start: "0 2 * * *", duration: 2h}, {start: ", * * * *", duration: 2h}]`
	withMemoryParam := kamaji(`{params: [{name: memory, type: string, pattern: ".*"}], controlPlane: {template: {spec: {kine: {resources: {limits: {memory: $(params.memory)}}}}}}}`)
	steward := hostedProfile("StewardControlPlane")
	withArgs := func(args string) *v1.TenantCluster { return asking(`{apiServer: {args: ` + args + `}}`) }

	DescribeTable("in a TenantCluster", func(req admit.ClusterRequest, want OmegaMatcher) {
		Expect(verdict(admit.Cluster(req))).To(want)
	},
		Entry("a patch that prints nothing", creating(tenant(), printing(ifSet)), refused(`patch "note"`, "prints nothing")),
		Entry("the same patch, when it prints", creating(large, printing(ifSet)), admitted()),
		Entry("an edit after which it prints nothing", updating(large, tenant(), printing(ifSet)), refused("prints nothing")),
		Entry("an edit before which it printed nothing", updating(tenant(), tenant(`bootstrapMode: Never`), printing(ifSet)), admitted()),
		Entry("a string that a patch's YAML would cut short", creating(tenant(commented), echoing), refused("spec.params[word]", "a; id #b", "other text")),
		Entry("such a string that is stored", updating(tenant(commented), tenant(commented, `bootstrapMode: Never`), echoing), warned("other text")),
		Entry("another such string in its place", updating(tenant(commented), tenant(`params: {word: "b; id #b"}`), echoing), refused("other text")),
		Entry("a large integer in a text", creating(large, printing(inText)), warned("spec.params[size]", "2097152 is printed as 2.097152e+06", "int .NAME")),
		Entry("a large integer that is converted", creating(large, printing(`size={{ int .size }}`)), admitted()),
		Entry("a large integer that stays a number", creating(large, printing(`{{ .size }}`)), admitted()),
		Entry("a window with no minute", creating(tenant(`maintenanceWindows: `+noMinute), profile()), refused("spec.maintenanceWindows[1].start", "no value")),
		Entry("a name with a dot, and no profile", creating(dotted, nil), refused("metadata.name")),
		Entry("such a name that is stored", updating(dotted, dotted, nil), warned("no TenantProfile")),
		Entry("a param that would hang the provider", creating(tenant(`params: {memory: "1e-999999999"}`), withMemoryParam), refused("spec.params[memory]", "out of range")),
		Entry("an arg swapped for another on Steward", updating(withArgs(`[{name: a, value: b}]`), withArgs(`[{name: c, value: b}]`), steward),
			refused("spec.controlPlane.apiServer.args", "would keep --a")),
		Entry("an arg's new value on Steward", updating(withArgs(`[{name: a, value: b}]`), withArgs(`[{name: a, value: c}]`), steward), admitted()),
		Entry("an arg removed on Steward", updating(withArgs(`[{name: a, value: b}]`), withArgs(`[]`), steward), admitted()),
		Entry("an arg swapped for another on Kamaji", updating(withArgs(`[{name: a, value: b}]`), withArgs(`[{name: c, value: b}]`), kamaji()), admitted()),
	)

	editing := func(old, now *v1.TenantProfile, tenants ...*v1.TenantCluster) admit.ProfileRequest {
		return admit.ProfileRequest{Profile: now, Old: old, Tenants: tenants}
	}
	badWindow := profile(`rollout: {windows: ` + noMinute + `}`)
	moved := badWindow.DeepCopy()
	moved.Finalizers = []string{v1.Finalizer}
	stewardWith := func(arg string) *v1.TenantProfile {
		return hostedProfile("StewardControlPlane", `controlPlane: {template: {spec: {apiServer: {extraArgs: ["`+arg+`"]}}}}`)
	}

	DescribeTable("in a TenantProfile", func(req admit.ProfileRequest, want OmegaMatcher) {
		Expect(verdict(admit.Profile(req))).To(want)
	},
		Entry("a patch that would print nothing for a cluster", editing(printing("a"), printing(ifSet), tenant()), refused("spec.patches", "team/shop", "prints nothing")),
		Entry("a patch that printed nothing before", editing(printing(ifSet), printing(ifSet+" "), tenant()), HaveField("Errors", BeEmpty())),
		Entry("a patch that would misprint a cluster's number", editing(printing("a"), printing(inText), large), warned("team/shop", "2.097152e+06")),
		Entry("a patch that misprints a default", editing(nil, printing(inText, `params: [{name: size, type: integer, default: 2097152}]`)),
			warned("valueFrom.template", "int .NAME")),
		Entry("a window with no minute", editing(nil, badWindow), refused("spec.rollout.windows[1].start")),
		Entry("such a window that is stored", editing(badWindow, badWindow), warned("spec.rollout.windows[1].start")),
		Entry("such a window that is moved", editing(nil, moved), warned("spec.rollout.windows[1].start")),
		Entry("an arg swapped for another on Steward", editing(stewardWith("--a=b"), stewardWith("--c=b"), tenant()), refused("would keep --a", "team/shop")),
	)
})
