package admit_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/admission/admit"
)

const optionalParts = `
params: [{name: extras, type: boolean, default: true}]
resources: [{name: settings, enabledIf: "{{ .extras }}", object: {apiVersion: v1, kind: ConfigMap}}]
addons: [{name: cni, enabledIf: "{{ .extras }}", manifests: [{configMap: {namespace: $(cluster.namespace), name: cni}}]}]`

func editedProfile(old, now *v1.TenantProfile, tenants ...*v1.TenantCluster) outcome {
	return verdict(admit.Profile(admit.ProfileRequest{Old: old, Profile: now, Tenants: tenants}))
}

func editedTenant(p *v1.TenantProfile, old, now *v1.TenantCluster) outcome {
	return verdict(admit.Cluster(builtFrom(p, updating(old, now, p))))
}

func deletedNamespaced(spec string, parent *v1.TenantProfile, tenants ...*v1.TenantCluster) outcome {
	return verdict(nil, admit.DeleteNamespaced(admit.NamespacedRequest{Old: namespaced(spec), Parent: parent, Tenants: tenants}))
}

var _ = Describe("An edit that takes resources or add-ons from clusters", func() {
	const off = `params: {extras: false}`
	both := func() types.GomegaMatcher {
		return And(warned("this deletes the ConfigMap of resource settings in 1 cluster"), warned("this removes add-on cni from 1 cluster"))
	}
	none := HaveField("Warnings", Not(ContainElement(MatchRegexp("this (deletes|removes)"))))

	It("warns when it is of the profile, counting the clusters that have them", func() {
		Expect(editedProfile(profile(optionalParts), profile(optionalParts, `{resources: null, addons: null}`), tenant(), tenant(off))).To(both())
		Expect(editedProfile(profile(optionalParts), profile(optionalParts, `params: [{name: extras, type: boolean, default: false}]`), tenant())).To(both())
	})

	It("goes by the object, and not by the resource's name", func() {
		withResource := func(fields string) *v1.TenantProfile {
			return profile(optionalParts, `resources: [{`+fields+`, object: {apiVersion: v1, kind: ConfigMap}}]`)
		}
		Expect(editedProfile(profile(optionalParts), withResource(`name: settings, objectName: other`), tenant(), tenant())).To(warned("resource settings in 2 clusters"))
		Expect(editedProfile(profile(optionalParts), withResource(`name: other, objectName: $(cluster.name)-settings`), tenant())).To(And(none, HaveField("Errors", BeEmpty())))
	})

	It("warns when it is of a namespace's params, or a delete of them", func() {
		Expect(verdict(admit.Namespaced(setting("", off, profile(optionalParts), tenant())))).To(both())
		Expect(deletedNamespaced(`params: {extras: true}`, profile(optionalParts), tenant(off))).To(both())
	})

	It("warns when it is of a tenant's params, but not when it adds them", func() {
		Expect(editedTenant(profile(optionalParts), tenant(), tenant(off))).To(both())
		Expect(editedTenant(profile(optionalParts), tenant(off), tenant())).To(admitted())
	})

	It("warns when it is a change of profile", func() {
		req := builtFrom(profile(optionalParts), updating(tenant(`profile: old`), tenant(), profile()))
		req.Recorded.Labels[v1.ProfileLabel] = "old"
		Expect(verdict(admit.Cluster(req))).To(both())
	})
})

var _ = Describe("A delete of a NamespacedTenantProfile", func() {
	It("warns of the clusters that cannot follow, and refuses nothing", func() {
		Expect(deletedNamespaced(`params: {region: us}`, profile(immutable), builtWith(param("region", "us")))).To(warned("immutable", "passed over", "team/shop"))
		Expect(deletedNamespaced(`params: {network: a}`, profile(byPlatform), builtWith(param("network", "a")))).To(warned("will lack spec.params[network]"))
		Expect(deletedNamespaced(`params: {network: a}`, nil, tenant())).To(admitted())
	})
})
