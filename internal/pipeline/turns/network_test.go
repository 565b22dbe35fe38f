package turns_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	bt "github.com/tenantry-io/tenantry/internal/pipeline/blueprint/blueprinttest"
	"github.com/tenantry-io/tenantry/internal/pipeline/pace/pacetest"
	"github.com/tenantry-io/tenantry/internal/pipeline/revisions"
	"github.com/tenantry-io/tenantry/internal/pipeline/turns"
)

var _ = Describe("a cluster's network", func() {
	const (
		built, other = "10.1.0.0/16", "10.2.0.0/16"
		// The workers' template has the block, so another would replace them.
		inTemplate = `bootstrap: {template: {spec: {template: {spec: {preKubeadmCommands: [$(cluster.podCIDR)]}}}}}`
		byParam    = `{params: [{name: disk, type: integer, default: 1}, {name: pods, type: string, default: ` + built + `}], clusterNetwork: {pods: {cidrBlocks: [$(params.pods)]}}}`
	)
	literal := func(block string) string { return `clusterNetwork: {pods: {cidrBlocks: [` + block + `]}}` }
	builtFrom := func(network string) change {
		return func(in *turns.Inputs) {
			edited(inTemplate, network)(in)
			in.Recorded = revisions.Of(in.Profile)
			in.Tenant.Status.Revision = in.Revision
			in.Cluster.Annotations[v1.RevisionAnnotation] = in.Revision
			in.Cluster.Spec.ClusterNetwork.Pods.CIDRBlocks = []string{built}
			in.Cluster.ManagedFields = []metav1.ManagedFieldsEntry{{
				Manager: v1.FieldManager, Operation: metav1.ManagedFieldsOperationApply,
				FieldsV1: metav1.NewFieldsV1(`{"f:spec":{"f:clusterNetwork":{"f:pods":{"f:cidrBlocks":{}}}}}`),
			}}
			in.Groups = pacetest.Running(bt.Resolve(in.Profile, in.Tenant)).Groups(in.Tenant)
		}
	}
	editedByHand := func(in *turns.Inputs) {
		in.Cluster.Spec.ClusterNetwork.Pods.CIDRBlocks = []string{other}
		in.Cluster.ManagedFields[0].FieldsV1 = metav1.NewFieldsV1(`{"f:spec":{}}`)
	}
	expectBlock := func(in *turns.Inputs, block string) turns.Choice {
		GinkgoHelper()
		choice := reconcile(in)
		Expect(choice.Rollout.State).To(Equal(v1.RolloutUpToDate))
		Expect(choice.Blueprint.Cluster()).To(HaveField("Spec.ClusterNetwork.Pods.CIDRBlocks", ConsistOf(block)))
		Expect(choice.Blueprint.Values).To(HaveKeyWithValue("cluster.podCIDR", block))
		Expect(choice.Blueprint.AddonInput().Values).To(HaveKeyWithValue("cluster.podCIDRs", block))
		return choice
	}

	DescribeTable("is kept with no turn, and is then repaired to that", func(changes ...change) {
		in := running(changes...)
		expectBlock(&in, built)
		editedByHand(&in)
		Expect(expectBlock(&in, built).Record.KeptNetwork).NotTo(BeNil())
	},
		Entry("when the profile gives another", builtFrom(literal(built)), edited(inTemplate, literal(other))),
		Entry("when a param's default does", builtFrom(literal(built)), edited(inTemplate, byParam, `params: [{name: disk, type: integer, default: 1}, {name: pods, type: string, default: `+other+`}]`)),
		Entry("when the tenant's param does", builtFrom(byParam), tenant(`{params: {pods: `+other+`}, workers: [{name: web}]}`)),
	)

	It("is kept when the namespace's param gives another", func() {
		in := running(builtFrom(byParam), namespaced(`pods: `+other))
		expectBlock(&in, built)
	})

	DescribeTable("needs no record while it is the profile's", func(block string, changes ...change) {
		in := running(changes...)
		Expect(expectBlock(&in, block).Record.KeptNetwork).To(BeNil())
	},
		Entry("as nothing has changed", built, builtFrom(byParam)),
		Entry("though someone has edited the Cluster", built, builtFrom(byParam), editedByHand),
		Entry("as the profile has gone back", built, builtFrom(literal(other)), edited(inTemplate, literal(built)), func(in *turns.Inputs) {
			in.Cluster.Annotations[v1.ClusterNetworkAnnotation] = `{"pods":{"cidrBlocks":["` + built + `"]}}`
		}),
		Entry("as the cluster has never run, and takes the new one", other, builtFrom(literal(built)), edited(inTemplate, literal(other)),
			func(in *turns.Inputs) { in.Tenant.Annotations = nil }),
	)
})
