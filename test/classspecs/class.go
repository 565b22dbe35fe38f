// Package classspecs builds Clusters of a ClusterClass twice on one API server, with Cluster API's topology controller
// and with Tenantry from what `tenantry import` prints, and compares the objects.
//
// The infrastructure cluster, the control plane, every template, MachineDeployment and health check, and the Cluster's network
// must be equal as stored, labels and annotations included, but for:
//
//   - the names of the cluster, the class, the templates and the MachineDeployments, wherever they appear;
//   - each builder's own labels and annotations. A health check's selector is compared by the Machines that it selects;
//   - the labels that a Cluster gives its control plane or a MachineDeployment, on that object itself.
//
// Seeded random values from each variable's schema are then set. What Cluster API refuses, Tenantry must refuse. A string that
// only Tenantry refuses is counted apart. No machine is created, and a CRD with no schema stands in for a kind whose real CRD is
// not at hand.
package classspecs

import (
	"context"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	clusterv1beta1 "sigs.k8s.io/cluster-api/api/core/v1beta1" //nolint:staticcheck // Many published Clusters are written in it.
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	utilyaml "sigs.k8s.io/cluster-api/util/yaml"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/localcluster"
	"github.com/tenantry-io/tenantry/test/suite"
)

// Class is a ClusterClass in a namespace of its own, with the profiles that were imported from it.
type Class struct {
	*clusterv1.ClusterClass
	// Differences are the errors that the import printed, one a line.
	Differences []string

	management *localcluster.Cluster
	objects    []client.Object
	// profiles were imported from the files, and from the API server.
	profiles [2]string
}

// Install creates a class and its templates, and imports it from the documents and from the API server.
// The class gets a new name, since its profile is not in a namespace. The import sees the given Clusters as the class's.
func Install(ctx context.Context, management *localcluster.Cluster, documents []byte, clusters ...*clusterv1.Cluster) *Class {
	GinkgoHelper()
	c := &Class{management: management, ClusterClass: &clusterv1.ClusterClass{}}
	namespace := suite.Namespace(ctx, management)
	objects, err := utilyaml.ToUnstructured(documents)
	Expect(err).NotTo(HaveOccurred())
	for _, object := range objects {
		isClass := object.GetKind() == clusterv1.ClusterClassKind
		if !isClass && !strings.HasSuffix(object.GetKind(), "Template") {
			continue
		}
		object.SetNamespace(namespace)
		if isClass {
			object.SetName(fixtures.UniqueName(object.GetName()))
			watch(&object)
			c.Namespace, c.Name = namespace, object.GetName()
		}
		c.objects = append(c.objects, object.DeepCopy())
		Expect(management.Client.Create(ctx, &object)).To(Succeed())
	}
	Eventually(func(g Gomega) {
		g.Expect(management.Client.Get(ctx, client.ObjectKeyFromObject(c.ClusterClass), c.ClusterClass)).To(Succeed())
		g.Expect(meta.IsStatusConditionTrue(c.Status.Conditions, clusterv1.ClusterClassVariablesReadyCondition)).To(BeTrue(), "%v", c.Status.Conditions)
	}).Should(Succeed())

	input := slices.Clone(c.objects)
	for _, from := range clusters {
		cluster := c.member(from, "paused")
		cluster.Spec.Paused = new(true)
		input = append(input, cluster.DeepCopy())
		Expect(management.Client.Create(ctx, cluster)).To(Succeed())
	}

	offline := fixtures.Tenantry(ctx, input, "import", "class", "-f", "-", "-o", "json")
	live := fixtures.Tenantry(ctx, nil, "import", "class", c.Name, "-n", namespace, "--kubeconfig", management.Kubeconfig, "-o", "json")
	c.Differences = errorLines(offline)
	Expect(errorLines(live)).To(HaveLen(len(c.Differences)), live.Err)
	c.profiles = [2]string{c.Name, c.Name + "-live"}
	for i, ran := range []fixtures.Ran{offline, live} {
		printed, err := ran.Objects()
		Expect(err).NotTo(HaveOccurred(), ran.Err)
		Expect(printed).To(HaveExactElements(HaveField("Object", HaveKeyWithValue("metadata", HaveKeyWithValue("name", c.Name)))))
		printed[0].SetName(c.profiles[i])
		Expect(management.Client.Create(ctx, &printed[0], client.FieldValidation("Strict"))).To(Succeed())
	}
	return c
}

// member is a copy of a Cluster that belongs to the class, with a new name.
func (c *Class) member(from *clusterv1.Cluster, prefix string) *clusterv1.Cluster {
	cluster := from.DeepCopy()
	cluster.Namespace = c.Namespace
	cluster.Name = fixtures.UniqueName(prefix)
	cluster.Spec.Topology.ClassRef = clusterv1.ClusterClassRef{Name: c.Name}
	return cluster
}

// errorLines also checks that the exit code says whether there are any.
func errorLines(ran fixtures.Ran) []string {
	GinkgoHelper()
	var lines []string
	for line := range strings.Lines(ran.Err) {
		if strings.HasPrefix(line, "error:") {
			lines = append(lines, line)
		}
	}
	Expect(ran.Code).To(Equal(2*min(len(lines), 1)), ran.Err)
	return lines
}

// watch has Cluster API reconcile an object even where it runs with a filter.
func watch(object client.Object) {
	object.SetLabels(labels.Merge(object.GetLabels(), map[string]string{clusterv1.WatchLabel: localcluster.WatchFilter}))
}

// Clusters returns the Clusters among the documents, of one class if it is named.
func Clusters(documents []byte, class string) []*clusterv1.Cluster {
	GinkgoHelper()
	objects, err := utilyaml.ToUnstructured(documents)
	Expect(err).NotTo(HaveOccurred())
	var clusters []*clusterv1.Cluster
	for _, object := range objects {
		cluster := &clusterv1.Cluster{}
		if object.GetKind() != clusterv1.ClusterKind {
			continue
		}
		if old := (&clusterv1beta1.Cluster{}); object.GroupVersionKind().Version == clusterv1beta1.GroupVersion.Version {
			Expect(runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(object.Object, old, true)).To(Succeed())
			Expect(clusterv1beta1.Convert_v1beta1_Cluster_To_v1beta2_Cluster(old, cluster, nil)).To(Succeed())
		} else {
			Expect(runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(object.Object, cluster, true)).To(Succeed())
		}
		if class == "" || cluster.Spec.Topology.ClassRef.Name == class {
			clusters = append(clusters, cluster)
		}
	}
	Expect(clusters).NotTo(BeEmpty())
	return clusters
}
