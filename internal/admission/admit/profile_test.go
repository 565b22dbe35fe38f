package admit_test

import (
	"fmt"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	corev1 "k8s.io/api/core/v1"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/addons"
	"github.com/tenantry-io/tenantry/internal/admission/admit"
	"github.com/tenantry-io/tenantry/internal/pipeline/revisions"
)

func editing(old, now *v1.TenantProfile, tenants ...*v1.TenantCluster) admit.ProfileRequest {
	return admit.ProfileRequest{Old: old, Profile: now, Tenants: tenants}
}

func under(spec string, req admit.ProfileRequest) admit.ProfileRequest {
	req.Namespaced = map[string]*v1.NamespacedTenantProfile{"team": namespaced(spec)}
	return req
}

func at(nodes int64, t *v1.TenantCluster) *v1.TenantCluster {
	t.Status.Nodes = &v1.NodesStatus{Desired: nodes}
	return t
}

// machineTypes keeps those of the profile dev that are named, in that order.
func machineTypes(names ...string) *v1.TenantProfile {
	p := profile()
	all := p.Spec.MachineTypes
	p.Spec.MachineTypes = nil
	for _, name := range names {
		p.Spec.MachineTypes = append(p.Spec.MachineTypes, all[slices.IndexFunc(all, func(t v1.MachineType) bool { return t.Name == name })])
	}
	return p
}

func judgeProfile(req admit.ProfileRequest, want types.GomegaMatcher) {
	Expect(verdict(admit.Profile(req))).To(want)
}

var _ = DescribeTable("A TenantProfile's limits", judgeProfile,
	Entry("cannot go below a cluster's minimum", editing(profile(limit(13)), profile(limit(6)), tenant(pools(7, 9))), refused("spec.limits.maxNodesTotal", "team/shop needs 8")),
	Entry("cannot be added below it", editing(profile(`limits: null`), profile(limit(6)), tenant(pools(7, 9))), refused("team/shop")),
	Entry("may go below its desired nodes", editing(profile(limit(13)), profile(limit(6)), at(10, tenant(pools(2, 12)))), warned("team/shop has 10", "nothing is deleted")),
	Entry("may go down to them", editing(profile(limit(13)), profile(limit(10)), at(10, tenant(pools(2, 12)))), admitted()),
	Entry("may rise while a cluster is still above", editing(profile(limit(4)), profile(limit(6)), tenant(pools(7, 9))), admitted()),
	Entry("pay no heed to a cluster that is being deleted", editing(profile(), profile(limit(6)), deleting(tenant(pools(7, 9)))), admitted()),
	Entry("pay no heed to a namespace that exceeds them", under(`{exceedParent: true, limits: {maxNodesTotal: 30}}`, editing(profile(), profile(limit(6)), tenant(pools(7, 9)))), admitted()),
	Entry("only warn of clusters that came first", editing(nil, profile(limit(6)), tenant(pools(7, 9))), warned("team/shop needs 8")),
	Entry("cannot go below a pool's surge", editing(profile(), profile(`limits: {maxSurge: 1}`), tenant(`workers: [{name: a, rollout: {maxSurge: 2}}]`)),
		refused("spec.limits.maxSurge", "team/shop asks for 2 in pool a")),
)

var _ = It("names the first few clusters in order, and how many more", func() {
	req := editing(profile(), profile(limit(2)))
	for i := 7; i > 0; i-- {
		t := tenant(pools(2, 2))
		t.Name = fmt.Sprint("c", i)
		req.Tenants = append(req.Tenants, t)
	}
	judgeProfile(req, refused("(team/c1 needs 3, team/c2", "team/c5 needs 3, and 2 more)"))
})

var _ = DescribeTable("A TenantProfile", judgeProfile,
	Entry("is checked by itself", editing(nil, profile(`controlPlane: {template: {spec: {replicas: 3}}}`)), refused("spec.controlPlane.template.spec.replicas")),
	Entry("may come before an add-on's source", admit.ProfileRequest{
		Profile: profile(`addons: [{name: dns, manifests: [{configMap: {namespace: p, name: dns}}]}]`), Sources: map[addons.SourceKey]*addons.Source{},
	}, warned("add-on dns cannot be delivered")),
	Entry("keeps a cluster's version", editing(profile(), profile(`versions: [{version: v1.36.0}]`), tenant()), refused("v1.35.0 is in use (team/shop)")),
	Entry("keeps a pool's version", editing(profile(), profile(`versions: [{version: v1.35.0}]`), tenant(`workers: [{name: a, version: 1.34.0}]`)), refused("v1.34.0 is in use")),
	Entry("may lose another", editing(profile(), profile(`versions: [{version: v1.35.0}]`), tenant()), admitted()),
	Entry("may deprecate a version in use", editing(profile(), profile(deprecated), tenant(`version: v1.34.0`)), admitted()),
	Entry("keeps a pool's machine type", editing(profile(), machineTypes("small"), tenant(`workers: [{name: a, machineType: large}]`)), refused("large is in use (team/shop)")),
	Entry("may lose another machine type", editing(profile(), machineTypes("small"), tenant(`workers: [{name: a}]`)), admitted()),
	Entry("keeps its default machine type", editing(profile(), machineTypes("large", "small"), tenant()), refused("default machine type", "team/shop")),
	Entry("keeps a provider's kind", editing(profile(), profile(`infrastructure: {template: {kind: AWSCluster}}`), tenant()), refused("spec.infrastructure.template.kind", "team/shop")),
	Entry("may take a provider's new apiVersion", editing(profile(), profile(`infrastructure: {template: {apiVersion: infrastructure.cluster.x-k8s.io/v1}}`), tenant()), admitted()),
	Entry("may change anything once its clusters are going", editing(profile(), machineTypes("large", "small"), deleting(tenant())), admitted()),
	Entry("keeps a cluster's param", editing(profile(withRegion), profile(), tenant(`params: {region: us}`)), refused("spec.params[region]", "team/shop")),
	Entry("keeps a namespace's param", under(`params: {network: a}`, editing(profile(byPlatform), profile(), tenant())), refused("spec.params[network]", "team/shop")),
	Entry("keeps a param's value allowed", editing(profile(withRegion), profile(`params: [{name: region, type: string, enum: [eu]}]`), tenant(`params: {region: us}`)), refused("spec.params[region]")),
	Entry("may lose a param that nobody sets", editing(profile(withRegion), profile(), tenant()), admitted()),
	Entry("keeps an immutable param's default",
		editing(profile(immutable), profile(`params: [{name: region, type: string, enum: [eu, us], default: us, immutable: true}]`), tenant()), refused("immutable", "team/shop")),
	Entry("may require a new param", editing(profile(), profile(`params: [{name: size, type: integer}]`), tenant()), warned("spec.params[size]", "team/shop")),
	Entry("may withdraw an override", editing(profile(), profile(`controlPlane: {allowedOverrides: null}`), tenant(`controlPlane: {labels: {a: b}}`)), warned("team/shop", "stay on their revision")),
)

var _ = It("deletes a profile only once its clusters are going", func() {
	Expect(verdict(admit.DeleteProfile([]*v1.TenantCluster{tenant()}), nil)).To(refused("in use (team/shop)"))
	Expect(admit.DeleteProfile([]*v1.TenantCluster{deleting(tenant())})).To(BeEmpty())
})

var _ = It("holds a revision to its name and its spec", func() {
	revision, changed := revisions.Of(profile()), revisions.Of(profile(withRegion))
	Expect(admit.Revision(revision, nil)).To(BeEmpty())
	Expect(admit.Revision(revision, revision)).To(BeEmpty())

	changed.Name = revision.Name
	Expect(verdict(admit.Revision(changed, nil), nil)).To(refused("metadata.name", "hash of its spec"))
	Expect(verdict(admit.Revision(changed, revision), nil)).To(refused("immutable"))
	revision.Labels = nil
	Expect(verdict(admit.Revision(revision, nil), nil)).To(refused(v1.ProfileLabel))
})

var _ = It("lets a namespace become exempt only while it holds no TenantCluster", func() {
	plain, exempt := &corev1.Namespace{}, &corev1.Namespace{}
	exempt.Labels = map[string]string{v1.LimitsLabel: v1.LimitsExempt}
	tenants := []*v1.TenantCluster{tenant()}

	Expect(verdict(admit.Namespace(exempt, plain, tenants), nil)).To(refused("team/shop"))
	Expect(admit.Namespace(exempt, plain, nil)).To(BeEmpty())
	Expect(admit.Namespace(exempt, exempt, tenants)).To(BeEmpty())
})

var _ = DescribeTable("A profile that a move brings to where one has its name", func(edit string, want OmegaMatcher) {
	moved := profile()
	moved.Finalizers = []string{v1.Finalizer}
	Expect(verdict(admit.Profile(admit.ProfileRequest{Profile: moved, Existing: profile(edit)}))).To(want)
},
	Entry("is refused if that one builds something else", `poolDefaults: {minReadySeconds: 5}`, refused("exists here with another spec")),
	Entry("may differ in its limits and its pace", `{limits: {maxNodesTotal: 9}, rollout: {maxConcurrentClusters: 0}}`, admitted()),
)
