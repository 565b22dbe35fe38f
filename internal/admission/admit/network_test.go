package admit_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/admission/admit"
)

var _ = Describe("Another clusterNetwork", func() {
	const (
		byParam = `{params: [{name: pods, type: string, default: 10.1.0.0/16}], clusterNetwork: {pods: {cidrBlocks: [$(params.pods)]}, services: null}}`
		other   = `params: {pods: 10.2.0.0/16}`
	)
	up := func(edits ...string) *v1.TenantCluster {
		t := tenant(edits...)
		t.Annotations = map[string]string{v1.InitializedAnnotation: "true"}
		return t
	}

	It("is warned of in a profile or a namespace, with the number of clusters that keep theirs", func() {
		changed := profile(`clusterNetwork: {serviceDomain: example.com}`)
		Expect(editedProfile(profile(), changed, up(), up(), tenant())).To(warned("only new clusters", "2 running clusters"))
		Expect(editedProfile(profile(), changed, tenant())).To(admitted())
		Expect(verdict(admit.Namespaced(setting("", other, profile(byParam), up())))).To(warned("1 running cluster"))
		Expect(deletedNamespaced(other, profile(byParam), up())).To(warned("1 running cluster"))
	})

	It("is refused as a running cluster's param, and admitted before the cluster has run", func() {
		Expect(editedTenant(profile(byParam), up(), up(other))).To(refused("spec.params", "another clusterNetwork"))
		Expect(editedTenant(profile(byParam), tenant(), tenant(other))).To(admitted())
	})

	It("is admitted as the param that names the network which the cluster has kept", func() {
		req := builtFrom(profile(byParam), updating(up(), up(other), profile(byParam)))
		req.Cluster.Annotations[v1.ClusterNetworkAnnotation] = `{"pods":{"cidrBlocks":["10.2.0.0/16"]}}`
		Expect(verdict(admit.Cluster(req))).To(admitted())
	})

	It("does not keep a cluster from the version that gives it", func() {
		byVersion := profile(byParam, `versions: [{version: v1.35.0}, {version: v1.36.0, `+other+`}]`)
		Expect(editedTenant(byVersion, up(), up(`version: v1.36.0`))).To(warned("a running one keeps its own"))
	})
})
