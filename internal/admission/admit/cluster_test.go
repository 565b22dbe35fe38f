package admit_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/addons"
	"github.com/tenantry-io/tenantry/internal/admission/admit"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/pipeline/turns"
)

const (
	withRegion = `params: [{name: region, type: string, enum: [eu, us], default: eu}]`
	immutable  = `params: [{name: region, type: string, enum: [eu, us], default: eu, immutable: true}]`
	byPlatform = `params: [{name: network, type: string, setBy: Platform}]`
)

func judgeCluster(req admit.ClusterRequest, want types.GomegaMatcher) {
	Expect(verdict(admit.Cluster(req))).To(want)
}

func with(req admit.ClusterRequest, change func(*admit.ClusterRequest)) admit.ClusterRequest {
	change(&req)
	return req
}

func inNamespace(spec string, req admit.ClusterRequest) admit.ClusterRequest {
	req.Namespaced = namespaced(spec)
	return req
}

func restored(req admit.ClusterRequest, user admit.User) admit.ClusterRequest {
	req.Tenant.Annotations, req.User = map[string]string{v1.InitializedAnnotation: ""}, user
	return req
}

var _ = DescribeTable("A new TenantCluster", judgeCluster,
	Entry("is admitted from its profile alone, with no user", admit.ClusterRequest{Inputs: turns.Inputs{Tenant: tenant(`deletionPolicy: Orphan`), Profile: profile()}}, admitted()),
	Entry("needs a version on offer", creating(tenant(`version: v1.20.0`), profile()), refused("spec.version", "v1.34.0")),
	Entry("needs a machine type on offer", creating(tenant(`workers: [{name: a, machineType: huge}]`), profile()), refused("spec.workers[0].machineType", "large")),
	Entry("must render", creating(tenant(), profile(`controlPlane: {template: {spec: {machineTemplate: 7}}}`)), refused("malformed")),
	Entry("waits for its profile", creating(tenant(), nil), warned("there is no TenantProfile dev")),
	Entry("waits for a platform param", creating(tenant(), profile(byPlatform)), warned("spec.params[network]", "the platform team sets it")),
	Entry("cannot set a platform param", creating(tenant(`params: {network: x}`), profile(byPlatform)), refused("spec.params[network]")),
	Entry("cannot override its namespace's param", inNamespace(`params: {region: eu}`, creating(tenant(`params: {region: us}`), profile(withRegion))),
		refused("spec.params[region]", "NamespacedTenantProfile team/dev sets this param")),
	Entry("may repeat its namespace's param", inNamespace(`params: {region: us}`, creating(tenant(`params: {region: us}`), profile(withRegion))), admitted()),
	Entry("is refused in an exempt namespace, even before its profile", with(creating(tenant(), nil), func(r *admit.ClusterRequest) {
		r.Placement = placedIn(map[string]string{v1.LimitsLabel: v1.LimitsExempt})
	}), refused("exempt")),
	Entry("is refused where the profile does not select", with(creating(tenant(), profile(`namespaceSelector: {matchLabels: {a: b}}`)), func(r *admit.ClusterRequest) { r.Placement = placedIn(nil) }), refused("namespaceSelector")),
	Entry("is refused a name that is taken", with(creating(tenant(), profile(`clusterNames: Unique`)), other("team", "shop", "other", "shop")), refused("metadata.name", "another namespace")),
	Entry("is refused an id that is taken", with(creating(tenant(), profile(usesID)), other("team-46", "shop-667", "team-3", "shop-124")), refused("metadata.name", "b692eec1")),
	Entry("may share an id that its profile does not use", with(creating(tenant(), profile()), other("team-46", "shop-667", "team-3", "shop-124")), admitted()),
	Entry("is told of a Cluster in its way", with(creating(tenant(), profile()), func(r *admit.ClusterRequest) { r.Cluster = &clusterv1.Cluster{} }), warned("is not Tenantry's")),
	Entry("gets warnings for refusals when it is restored", restored(creating(tenant(`workers: [{name: a, replicas: 30}]`), profile()), holding(v1.VerbManageMachines)),
		warned("would need 31 nodes")),
	Entry("gains nothing by the mark of a restore without the verb", restored(creating(tenant(`workers: [{name: a, replicas: 30}]`), profile()), holding()), refused("31 nodes")),
	Entry("gains nothing by the mark offline", restored(creating(tenant(`workers: [{name: a, replicas: 30}]`), profile()), nil), refused("31 nodes")),
	Entry("can override only components that the manifest has", with(creating(
		tenant(`addons: [{name: dns, components: [{name: typo, replicas: 2}]}]`),
		profile(`addons: [{name: dns, allowedOverrides: [replicas], manifests: [{configMap: {namespace: p, name: dns}}]}]`),
	), func(r *admit.ClusterRequest) {
		key := addons.SourceKey{Namespace: "p", Name: "dns"}
		r.Sources = map[addons.SourceKey]*addons.Source{key: addons.Parse(key, map[string][]byte{"a": []byte(
			`{apiVersion: apps/v1, kind: Deployment, metadata: {name: coredns, namespace: a}, spec: {template: {spec: {containers: [{name: a}]}}}}`)})}
	}), refused("spec.addons[0].components[0]", "coredns")),
)

var _ = DescribeTable("An edit of a TenantCluster", judgeCluster,
	Entry("is not blocked by an error that was there before, wherever it is in the list now",
		updating(tenant(`workers: [{name: a}, {name: b, machineType: huge}]`), tenant(`workers: [{name: b, machineType: huge}]`), profile()), warned("huge")),
	Entry("cannot bring the same error in another pool",
		updating(tenant(`workers: [{name: a, machineType: huge}]`), tenant(`workers: [{name: a, machineType: huge}, {name: b, machineType: huge}]`), profile()), refused("workers[1]")),
	Entry("may keep a param that the namespace has set since",
		inNamespace(`params: {region: eu}`, updating(tenant(`params: {region: us}`), tenant(`params: {region: us}`), profile(withRegion))), warned("cannot override")),
	Entry("may change a param", updating(tenant(), tenant(`params: {region: us}`), profile(withRegion)), admitted()),
	Entry("cannot change an immutable param", updating(tenant(), tenant(`params: {region: us}`), profile(immutable)), refused("spec.params[region]", "immutable")),
	Entry("cannot drop an immutable param for another default", updating(tenant(`params: {region: us}`), tenant(), profile(immutable)), refused("immutable")),
	Entry("may spell out an immutable param's default", updating(tenant(), tenant(`params: {region: eu}`), profile(immutable)), admitted()),
	Entry("may correct an immutable param that nothing was built with", updating(tenant(`params: {region: typo}`), tenant(`params: {region: us}`), profile(immutable)), admitted()),
)

var _ = DescribeTable("An edit of a TenantCluster that is behind its profile", judgeCluster,
	Entry("is admitted if it fits both revisions", builtFrom(profile(), updating(tenant(), tenant(`workers: [{name: a}]`), profile(withRegion))), admitted()),
	Entry("takes the newer revision at once if it needs it", builtFrom(profile(), updating(tenant(), tenant(`params: {region: us}`), profile(withRegion))), warned("takes it at once")),
	Entry("may go on scaling while it lacks a param of the newer revision",
		builtFrom(profile(), updating(tenant(), tenant(`workers: [{name: a}]`), profile(`params: [{name: size, type: integer}]`))), warned("passed over", "spec.params[size]")),
	Entry("is refused if it fits neither", builtFrom(profile(), updating(tenant(), tenant(`params: {region: mars}`), profile(withRegion))), refused(`"eu", "us"`)),
	Entry("cannot break the only revision that it fits",
		builtFrom(profile(), updating(tenant(), tenant(`workers: [{name: a, machineType: huge}]`), profile(`params: [{name: size, type: integer}]`))), refused("huge")),
	Entry("heeds a param that the newer revision made immutable",
		builtFrom(profile(withRegion), updating(tenant(), tenant(`params: {region: us}`), profile(immutable))), refused("immutable")),
	Entry("cannot take up a version that has been withdrawn",
		builtFrom(profile(), updating(tenant(), tenant(`version: v1.36.0`), profile(`versions: [{version: v1.35.0}]`))), refused("spec.version", "Unsupported")),
)

var _ = It("asks for no verb where no rule needs one", func() {
	req := creating(tenant(`workers: [{name: a, replicas: 30}]`), profile())
	req.User = func(verb string) bool {
		Fail("asked for " + verb)
		return false
	}
	errs, _ := admit.Cluster(req)
	Expect(admit.Reason(errs)).To(Equal(admit.ReasonLimit))
})

const usesID = `clusterMetadata: {labels: {id: $(cluster.id)}}`

func placedIn(labels map[string]string) *snapshot.Placement {
	return &snapshot.Placement{Namespace: &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Labels: labels}}}
}

// other names the requested cluster, and puts another of the same profile beside it.
func other(namespace, name, otherNamespace, otherName string) func(*admit.ClusterRequest) {
	return func(r *admit.ClusterRequest) {
		other := tenant()
		r.Tenant.Namespace, r.Tenant.Name, other.Namespace, other.Name = namespace, name, otherNamespace, otherName
		r.Placement = &snapshot.Placement{Conflicting: []snapshot.ConflictingCluster{{Tenant: other, Profile: r.Profile}}}
	}
}

var _ = DescribeTable("A cluster that is still built from the profile that it has left", func(before, after string, want OmegaMatcher) {
	former := profile()
	former.Name = "other"
	smallOnly := profile()
	smallOnly.Spec.MachineTypes = smallOnly.Spec.MachineTypes[:1]
	judgeCluster(builtFrom(former, updating(tenant(before), tenant(after), smallOnly)), want)
},
	Entry("cannot take up what only that one offers", `{}`, `workers: [{name: a, machineType: large}]`, refused("spec.workers[0].machineType")),
	Entry("can be scaled though the new one has dropped what it uses",
		`workers: [{name: a, machineType: large, replicas: 1}]`, `workers: [{name: a, machineType: large, replicas: 2}]`, HaveField("Errors", BeEmpty())),
)
