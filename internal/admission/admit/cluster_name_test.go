package admit_test

import (
	"os"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/admission/admit"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/placement"
)

var _ = Describe("A profile's bounds on names", func() {
	const tooShort = `limits: {maxClusterNameLength: 3}`
	restored := func(req admit.ClusterRequest) admit.ClusterRequest {
		req.Tenant.Annotations = map[string]string{v1.InitializedAnnotation: "true"}
		req.User = holding(v1.VerbManageMachines)
		return req
	}

	DescribeTable("apply to a new cluster alone", judgeCluster,
		Entry("a name that just fits", creating(tenant(), profile(`limits: {maxClusterNameLength: 4, clusterNamePattern: "^s"}`)), admitted()),
		Entry("a longer one", creating(tenant(), profile(tooShort)), refused("metadata.name", "has 4 characters, and TenantProfile dev allows 3")),
		Entry("one that does not match", creating(tenant(), profile(`limits: {clusterNamePattern: "^team-"}`)), refused("metadata.name", "match ^team-")),
		Entry("an edit", updating(tenant(), tenant(`workers: [{name: a}]`), profile(tooShort)), admitted()),
		Entry("a restore after its Cluster", builtFrom(profile(), creating(tenant(), profile(tooShort))), admitted()),
		Entry("a restore before its Cluster", restored(creating(tenant(), profile(tooShort))), warned("metadata.name")),
	)

	It("refuse a pattern that is none", func() {
		judgeProfile(editing(nil, profile(`limits: {clusterNamePattern: "("}`)), refused("spec.limits.clusterNamePattern"))
	})

	// The Docker provider puts the cluster's name in front of a Machine's that does not start with it, and makes that the host name.
	DescribeTable("admit on kubeadm-docker just the names that their Machines' start with", func(name string) {
		text, err := os.ReadFile("../../../templates/profile-kubeadm-docker.yaml")
		Expect(err).NotTo(HaveOccurred())
		_, shipped, _ := strings.Cut(string(text), "\n---\n")
		named := tenant()
		named.Name = name
		isAdmitted := placement.CheckName(named, edited(&v1.TenantProfile{}, shipped)) == nil
		Expect(isAdmitted).To(Equal(strings.HasPrefix(blueprint.DerivedName(name, "web", ""), name)))
	},
		Entry(nil, "my-shop"), Entry(nil, "my--shop"), Entry(nil, strings.Repeat("a", 42)), Entry(nil, strings.Repeat("a", 43)), Entry(nil, strings.Repeat("a", 60)),
	)
})
