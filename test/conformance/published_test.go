package conformance

import (
	"bytes"
	"context"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	utilyaml "sigs.k8s.io/cluster-api/util/yaml"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenantry-io/tenantry/test/classspecs"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/providerspecs"
	"github.com/tenantry-io/tenantry/test/suite"
)

func published(name string) string { return data("classes", "published", name+".yaml") }

var _ = Describe("A published ClusterClass", Label("classes", "published"), func() {
	DescribeTable("converts as it is, and its Cluster builds the same on the shared profile:", func(ctx context.Context, name string, edit ...string) {
		for _, args := range [][]string{{"class"}, {"cluster", "--profile", "shared"}} {
			ran := fixtures.Tenantry(ctx, nil, slices.Concat([]string{"import"}, args, []string{"-f", published(name)})...)
			Expect(ran.Code).To(BeZero(), ran.Err)
		}

		documents := installKinds(ctx, []byte(strings.NewReplacer(edit...).Replace(string(suite.Read(published(name))))))
		cluster := classspecs.Clusters(documents, "")[0]
		class := classspecs.Install(ctx, management, documents, cluster)
		Expect(class.Differences).To(BeEmpty())
		Expect(class.Compare(ctx, cluster, classspecs.FromFiles)).To(Equal(classspecs.Same))
		Expect(class.Compare(ctx, cluster, classspecs.FromServer)).To(Equal(classspecs.Same))
	},
		func(name string, _ ...string) string { return name },
		Entry(nil, "aws-eks"),
		Entry(nil, "aws-simple"),
		Entry(nil, "azure-aks-aso"),
		Entry(nil, "azure-kubeadm"),
		Entry(nil, "gcp-gke-autopilot"),
		Entry(nil, "k3s"),
		Entry(nil, "scs-openstack-scs"),
		Entry(nil, "scs-openstack-scs2"),
		Entry(nil, "turtles-aws-eks"),
		Entry(nil, "turtles-aws-kubeadm"),
		Entry(nil, "turtles-azure-aks"),
		Entry(nil, "turtles-azure-kubeadm"),
		Entry(nil, "turtles-docker-rke2"),
		Entry(nil, "turtles-gcp-kubeadm"),
		Entry(nil, "turtles-vsphere-kubeadm"),
		// With no product key a patch prints nothing, and only Tenantry builds the cluster.
		Entry(nil, "turtles-vsphere-rke2", "      value: eth0\n", "      value: eth0\n    - {name: productKey, value: key}\n"),
		// As it is published, the API server refuses its empty list of files from either builder.
		Entry(nil, "vsphere-supervisor", "/spec/template/spec/files\n        value: []", "/spec/template/spec/files\n        value: [{path: /etc/a, content: a}]"),
	)

	It("capi-quick-start, whose Cluster says what only a profile can, builds the same on a profile of its own", func(ctx context.Context) {
		for _, what := range []string{"class", "cluster"} {
			ran := fixtures.Tenantry(ctx, nil, "import", what, "-f", published("capi-quick-start"))
			Expect(ran.Code).To(BeZero(), ran.Err)
		}
		documents := suite.Read(published("capi-quick-start"))
		class := classspecs.Install(ctx, management, documents)
		Expect(class.Differences).To(BeEmpty())
		Expect(class.Compare(ctx, classspecs.Clusters(documents, "")[0], classspecs.OwnProfile)).To(Equal(classspecs.Same))
	})

	It("gcp-gke, which comes with no Cluster, builds the same for one with a pool of each class", func(ctx context.Context) {
		cluster := &clusterv1.Cluster{}
		cluster.SetGroupVersionKind(clusterv1.GroupVersion.WithKind(clusterv1.ClusterKind))
		cluster.Spec.Topology.Version = "v1.35.0"
		cluster.Spec.Topology.Workers.MachinePools = []clusterv1.MachinePoolTopology{
			{Name: "system", Class: "default-system", Replicas: new(int32(3))}, {Name: "web", Class: "default-worker"},
		}
		class := classspecs.Install(ctx, management, installKinds(ctx, suite.Read(published("gcp-gke"))), cluster)
		Expect(class.Differences).To(BeEmpty())
		Expect(class.Compare(ctx, cluster, classspecs.FromFiles)).To(Equal(classspecs.Same))
		Expect(class.Compare(ctx, cluster, classspecs.FromServer)).To(Equal(classspecs.Same))
	})

	DescribeTable("is refused, with the name of its external patch:", func(ctx context.Context, name string) {
		Expect(fixtures.Tenantry(ctx, nil, "import", "class", "-f", published(name))).To(And(
			HaveField("Code", 2), HaveField("Err", MatchRegexp(`spec\.patches\[[a-z-]+\]\.external`))))
	},
		EntryDescription("%s"),
		Entry(nil, "nutanix-caren"),
		Entry(nil, "capi-runtimesdk"),
	)
})

// installKinds installs the real CRDs, and one with no schema for each other kind that a class needs. It returns the class, in
// which a version that a real CRD lacks has moved to an API group of its own.
func installKinds(ctx context.Context, documents []byte) []byte {
	GinkgoHelper()
	providerspecs.Install(ctx, admin, clusterTemplateCRDs()...)
	for _, provider := range []string{"aks", "aws", "eks", "gke", "openstack", "rke2", "vsphere"} {
		providerspecs.Install(ctx, admin, realCRDs(provider)...)
	}
	objects, err := utilyaml.ToUnstructured(documents)
	Expect(err).NotTo(HaveOccurred())
	for _, object := range objects {
		template := object.GroupVersionKind()
		built, isTemplate := strings.CutSuffix(template.Kind, "Template")
		if !isTemplate {
			continue
		}
		if mapping, err := admin.RESTMapper().RESTMapping(template.GroupKind()); err == nil && isInfrastructure(template) && mapping.GroupVersionKind != template {
			version := []byte(template.GroupVersion().String())
			return installKinds(ctx, bytes.ReplaceAll(documents, version, append([]byte("older."), version...)))
		}
		kinds := []schema.GroupVersionKind{template}
		if strings.HasSuffix(built, "Cluster") || strings.HasSuffix(built, "ControlPlane") || strings.HasSuffix(built, "Config") {
			kinds = append(kinds, template.GroupVersion().WithKind(built))
		}
		for _, kind := range kinds {
			if _, err := admin.RESTMapper().RESTMapping(kind.GroupKind()); meta.IsNoMatchError(err) {
				allowGroup(ctx, kind.Group)
				providerspecs.Install(ctx, admin, withNoSchema(kind))
			}
		}
	}
	return documents
}

func isInfrastructure(kind schema.GroupVersionKind) bool {
	return kind.Group == clusterv1.GroupVersionInfrastructure.Group
}

func withNoSchema(kind schema.GroupVersionKind) apiextensionsv1.CustomResourceDefinition {
	return providerspecs.CRD(strings.TrimSuffix(kind.Group, ".cluster.x-k8s.io"), kind.Kind, kind.Version, "v1beta1", providerspecs.Open)
}

// allowGroup gives Cluster API and Tenantry the kinds of an API group, as a provider does whose group is not one of the usual three.
func allowGroup(ctx context.Context, group string) {
	GinkgoHelper()
	Expect(client.IgnoreAlreadyExists(admin.Create(ctx, &rbacv1.ClusterRole{
		ObjectMeta: metav1.ObjectMeta{Name: group, Labels: map[string]string{
			"cluster.x-k8s.io/aggregate-to-manager": "true", "tenancy.cluster.x-k8s.io/aggregate-to-manager": "true",
		}},
		Rules: []rbacv1.PolicyRule{{APIGroups: []string{group}, Resources: []string{"*"}, Verbs: []string{"*"}}},
	}))).To(Succeed())
}
