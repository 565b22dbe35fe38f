package classes

import (
	"bytes"
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/tenantry-io/tenantry/test/classspecs"
	"github.com/tenantry-io/tenantry/test/suite"
)

var _ = Describe("An imported ClusterClass that uses every feature", Ordered, ContinueOnFailure, func() {
	var class *classspecs.Class
	var shared, least, own *clusterv1.Cluster

	BeforeAll(func(ctx context.Context) {
		class = classspecs.Install(ctx, management, suite.Read("testdata", "clusterclass.yaml"))
		Expect(class.Differences).To(BeEmpty())
		clusters := classspecs.Clusters(suite.Read("testdata", "clusterclass-clusters.yaml"), "")
		shared, least, own = clusters[0], clusters[1], clusters[2]
	})

	It("builds what the topology controller builds, imported from files or from the API server", func(ctx context.Context) {
		Expect(class.Compare(ctx, shared, classspecs.FromFiles)).To(Equal(classspecs.Same))
		Expect(class.Compare(ctx, least, classspecs.FromServer)).To(Equal(classspecs.Same))
	})

	It("builds the same from random values", func(ctx context.Context) {
		class.CompareRandom(ctx, shared, 5)
	})

	It("refuses a string with which the topology controller lets a tenant add a key", func(ctx context.Context) {
		cluster := shared.DeepCopy()
		cluster.Spec.Topology.Variables = append(cluster.Spec.Topology.Variables,
			clusterv1.ClusterVariable{Name: "greeting", Value: apiextensionsv1.JSON{Raw: []byte(`"all\nowner: nobody"`)}})
		Expect(class.Compare(ctx, cluster, classspecs.FromFiles)).To(Equal(classspecs.AddsKeys))
	})

	It("refuses a value that a variable's rule refuses", func(ctx context.Context) {
		cluster := least.DeepCopy()
		cluster.Spec.Topology.Variables = append(cluster.Spec.Topology.Variables,
			clusterv1.ClusterVariable{Name: "proxy", Value: apiextensionsv1.JSON{Raw: []byte(`{"url":"https://proxy.example.com","port":22}`)}})
		Expect(class.Compare(ctx, cluster, classspecs.FromFiles)).To(Equal(classspecs.BothRefuse))
	})

	It("carries in a profile of a cluster's own what a TenantCluster cannot say", func(ctx context.Context) {
		// A profile of its own has another name than the class, which this class's patches read.
		documents := bytes.ReplaceAll(suite.Read("testdata", "clusterclass.yaml"), []byte("{{ .builtin.cluster.topology.classRef.name }}"), []byte("a class"))
		Expect(classspecs.Install(ctx, management, documents).Compare(ctx, own, classspecs.OwnProfile)).To(Equal(classspecs.Same))
	})
})
