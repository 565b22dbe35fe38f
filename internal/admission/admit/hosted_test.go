package admit_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/admission/admit"
	bt "github.com/tenantry-io/tenantry/internal/pipeline/blueprint/blueprinttest"
	"github.com/tenantry-io/tenantry/internal/pipeline/pace/pacetest"
)

// hostedProfile is the profile dev with a control plane of that kind, and edits of its spec.
func hostedProfile(kind string, edits ...string) *v1.TenantProfile {
	p := profile()
	p.Spec.ControlPlane = v1.ProfileControlPlane{
		Template:         v1.Template{APIVersion: "controlplane.cluster.x-k8s.io/v1alpha2", Kind: kind},
		AllowedOverrides: []v1.AllowedOverride{"resources", "args"},
	}
	p.Spec = *edited(&p.Spec, edits...)
	return p
}

func kamaji(edits ...string) *v1.TenantProfile { return hostedProfile("KamajiControlPlane", edits...) }

func asking(controlPlane string) *v1.TenantCluster { return tenant("controlPlane: " + controlPlane) }

var _ = Describe("a hosted control plane", func() {
	const large = `{replicas: 9, apiServer: {resources: {requests: {cpu: "64"}}}}`

	DescribeTable("in a TenantCluster", func(req admit.ClusterRequest, want OmegaMatcher) {
		Expect(verdict(admit.Cluster(req))).To(want)
	},
		Entry("may reach the default bounds", creating(asking(`{replicas: 7, apiServer: {resources: {limits: {cpu: "8", memory: 32Gi}}}}`), kamaji()), admitted()),
		Entry("may not have more replicas", creating(asking(`{replicas: 8}`), kamaji()), refused("spec.controlPlane.replicas", "allows 7")),
		Entry("may not request more", creating(asking(`{scheduler: {resources: {requests: {cpu: 8001m}}}}`), kamaji()),
			refused("spec.controlPlane.scheduler.resources.requests[cpu]", "above the 8")),
		Entry("may not have a higher limit", creating(asking(`{controllerManager: {resources: {limits: {memory: 33Gi}}}}`), kamaji()),
			refused("controllerManager.resources.limits[memory]", "above the 32Gi")),
		Entry("gets what the profile allows", creating(asking(large), kamaji(`limits: {maxControlPlaneReplicas: 9, maxControlPlaneResources: {cpu: "64"}}`)), admitted()),
		Entry("keeps the default of a resource that the profile leaves out",
			creating(asking(`{apiServer: {resources: {requests: {memory: 33Gi}}}}`), kamaji(`limits: {maxControlPlaneResources: {cpu: "64"}}`)), refused("32Gi")),
		Entry("may have the profile's initial size", creating(asking(`{replicas: 9}`), kamaji(`controlPlane: {initialReplicas: 9}`)), admitted()),
		Entry("keeps what is stored", updating(asking(large), tenant("controlPlane: "+large, `bootstrapMode: Never`), kamaji()), admitted()),
		Entry("may shrink toward the bounds", updating(asking(large), asking(`{replicas: 8, apiServer: {resources: {requests: {cpu: "32"}}}}`), kamaji()), admitted()),
		Entry("may not grow from what is stored", updating(asking(`{replicas: 9}`), asking(`{replicas: 10}`), kamaji()), refused("10 replicas")),
		Entry("is checked anew under another profile", updating(tenant(`{profile: other, controlPlane: {replicas: 9}}`), asking(`{replicas: 9}`), kamaji()), refused("allows 7")),
		Entry("is restored whatever its size", restored(creating(asking(large), kamaji()), holding(v1.VerbManageMachines)), warned("allows 7")),
		Entry("is not what kubeadm has", creating(asking(`{replicas: 9}`), profile()), admitted()),
	)

	DescribeTable("that is scaled", func(declared string, p *v1.TenantProfile, replicas int, want OmegaMatcher) {
		Expect(verdict(admit.HostedGrowth(asking(declared), p, int32(replicas)), nil)).To(want)
	},
		Entry("may reach the bound", `{}`, kamaji(), 7, admitted()),
		Entry("may not pass it", `{}`, kamaji(), 8, refused("spec.replicas", "allows 7")),
		Entry("may go back to the number that is stored", `{replicas: 9}`, kamaji(), 9, admitted()),
		Entry("may not grow with no profile", `{}`, nil, 3, refused("no TenantProfile dev")),
	)

	DescribeTable("that has 7 replicas and changes to a profile that allows 3", func(before, declared string, want OmegaMatcher) {
		former := kamaji()
		former.Name = "other"
		req := builtFrom(former, updating(tenant(before), asking(declared), kamaji(`limits: {maxControlPlaneReplicas: 3}`)))
		req.Groups = pacetest.Running(bt.Resolve(former, asking(`{replicas: 7}`))).Groups(req.Old)
		judgeCluster(req, want)
	},
		Entry("may not keep them by leaving the number out", `profile: other`, `{}`, refused("7 replicas", "allows 3")),
		Entry("may shrink in the same edit", `profile: other`, `{replicas: 3}`, HaveField("Errors", BeEmpty())),
		Entry("may not take that number out before it has shrunk", `controlPlane: {replicas: 3}`, `{}`, refused("7 replicas", "allows 3")),
	)

	It("does not grow while its TenantCluster is being deleted, whatever that says", func() {
		deleting := asking(`{replicas: 100000}`)
		deleting.DeletionTimestamp = new(metav1.Now())
		Expect(verdict(admit.HostedGrowth(deleting, kamaji(), 100000), nil)).To(refused("spec.replicas", "being deleted"))
	})

	It("is above its bounds in a waiting adoption only for someone who may adopt", func() {
		req := updating(tenant(`adopt: true`), tenant(`adopt: true`, `controlPlane: {replicas: 9}`), kamaji())
		Expect(verdict(admit.Cluster(req))).To(refused("allows 7"))
		req.User = holding(v1.VerbManageMachines)
		Expect(verdict(admit.Cluster(req))).To(warned("allows 7"))
	})

	It("cannot start above its profile's own bound", func() {
		p := kamaji(`{limits: {maxControlPlaneReplicas: 2}, controlPlane: {initialReplicas: 3}}`)
		Expect(verdict(admit.Profile(admit.ProfileRequest{Profile: p}))).To(refused("spec.limits.maxControlPlaneReplicas", "which is 3"))
	})
})
