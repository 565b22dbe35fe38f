package integration

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	eventsv1 "k8s.io/api/events/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	controlplanev1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	infrav1 "sigs.k8s.io/cluster-api/test/infrastructure/docker/api/v1beta2"
	"sigs.k8s.io/cluster-api/util/conditions"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/localcluster"
	"github.com/tenantry-io/tenantry/test/suite"
)

// scene is one spec's profile and namespace, with a stand-in for Cluster API's controllers. Its methods fail the spec.
type scene struct {
	ctx       context.Context
	client    client.Client
	namespace string
	profile   *tenancyv1.TenantProfile
	standIn   *fixtures.StandIn
	// warnings are those of the scene's own requests.
	warnings *suite.Warnings
}

func newScene(ctx context.Context, profile *fixtures.ProfileBuilder) *scene {
	GinkgoHelper()
	return newSceneOn(ctx, management, profile)
}

func newSceneOn(ctx context.Context, cluster *localcluster.Cluster, profile *fixtures.ProfileBuilder) *scene {
	GinkgoHelper()
	s := &scene{ctx: ctx, namespace: suite.Namespace(ctx, cluster), profile: profile.Build()}
	s.enter(cluster)
	s.create(s.profile)
	return s
}

// enter has the scene play on a cluster that has its namespace.
func (s *scene) enter(cluster *localcluster.Cluster) {
	s.client, s.warnings = suite.ClientWithWarnings(cluster.Config)
	s.standIn = startStandIn(cluster, s.namespace)
}

func (s *scene) tenant(name string) *fixtures.TenantBuilder {
	return fixtures.Tenant(s.namespace, name, s.profile.Name)
}

func (s *scene) create(object client.Object) {
	GinkgoHelper()
	Expect(s.client.Create(s.ctx, object)).To(Succeed())
}

// running creates a TenantCluster, and returns once it is Ready and marked as initialised.
func (s *scene) running(builder *fixtures.TenantBuilder) *tenancyv1.TenantCluster {
	GinkgoHelper()
	tenant := builder.Build()
	s.create(tenant)
	Eventually(s.live(tenant)).Should(And(fixtures.BeReady(), HaveField("Annotations", HaveKey(tenancyv1.InitializedAnnotation))))
	return tenant
}

func (s *scene) live(tenant *tenancyv1.TenantCluster) func() (*tenancyv1.TenantCluster, error) {
	return fixtures.Live(s.ctx, s.client, tenant)
}

func (s *scene) liveProfile() (*tenancyv1.TenantProfile, error) {
	return fixtures.Live(s.ctx, s.client, s.profile)()
}

func (s *scene) edit(tenant *tenancyv1.TenantCluster, change func(*tenancyv1.TenantClusterSpec)) error {
	return fixtures.Edit(s.ctx, s.client, tenant, func(live *tenancyv1.TenantCluster) { change(&live.Spec) })
}

func (s *scene) upgrade(tenant *tenancyv1.TenantCluster, to tenancyv1.Version) error {
	return s.edit(tenant, func(spec *tenancyv1.TenantClusterSpec) { spec.Version = to })
}

func (s *scene) editProfile(change func(*tenancyv1.TenantProfileSpec)) error {
	return fixtures.Edit(s.ctx, s.client, s.profile, func(live *tenancyv1.TenantProfile) { change(&live.Spec) })
}

// patch merges YAML into an object, as kubectl patch does.
func (s *scene) patch(object client.Object, text string) error {
	GinkgoHelper()
	patch, err := yaml.YAMLToJSON([]byte(text))
	Expect(err).NotTo(HaveOccurred())
	return s.client.Patch(s.ctx, object, client.RawPatch(types.MergePatchType, patch))
}

// revise edits the profile, and returns the name of its revision.
func (s *scene) revise(change func(*tenancyv1.TenantProfileSpec)) string {
	GinkgoHelper()
	Expect(s.editProfile(change)).To(Succeed())
	var revision string
	Eventually(s.liveProfile).Should(Satisfy(func(live *tenancyv1.TenantProfile) bool {
		revision = live.Status.Revision
		return live.Status.ObservedGeneration == live.Generation
	}))
	return revision
}

// expectFleet waits for the profile's counts at its present generation.
func (s *scene) expectFleet(want tenancyv1.ClusterCounts) {
	GinkgoHelper()
	Eventually(s.liveProfile).Should(And(HaveField("Status.ObservedGeneration", s.profile.Generation), HaveField("Status.Clusters", &want)))
}

func (s *scene) pool(tenant *tenancyv1.TenantCluster, name string) func() (*clusterv1.MachineDeployment, error) {
	return fixtures.Pool(s.ctx, s.client, tenant, name)
}

func (s *scene) poolNow(tenant *tenancyv1.TenantCluster, name string) *clusterv1.MachineDeployment {
	GinkgoHelper()
	md, err := s.pool(tenant, name)()
	Expect(err).NotTo(HaveOccurred())
	return md
}

func (s *scene) cluster(tenant *tenancyv1.TenantCluster) func() (*clusterv1.Cluster, error) {
	return fixtures.Live(s.ctx, s.client, fixtures.ClusterFor(tenant))
}

func (s *scene) controlPlane(tenant *tenancyv1.TenantCluster) func() (*controlplanev1.KubeadmControlPlane, error) {
	return fixtures.Live(s.ctx, s.client, &controlplanev1.KubeadmControlPlane{ObjectMeta: s.named(tenant.Name)})
}

func (s *scene) named(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: s.namespace, Name: name}
}

// failWorkers sets a condition of all a cluster's worker Machines to false.
func (s *scene) failWorkers(cluster, conditionType string) {
	GinkgoHelper()
	list := &clusterv1.MachineList{}
	Expect(s.client.List(s.ctx, list, client.InNamespace(s.namespace), client.MatchingLabels{clusterv1.ClusterNameLabel: cluster},
		client.HasLabels{clusterv1.MachineDeploymentNameLabel})).To(Succeed())
	Expect(list.Items).NotTo(BeEmpty())
	for i := range list.Items {
		machine := &list.Items[i]
		patch := client.MergeFrom(machine.DeepCopy())
		conditions.Set(machine, metav1.Condition{Type: conditionType, Status: metav1.ConditionFalse, Reason: "Failed"})
		Expect(client.IgnoreNotFound(s.client.Status().Patch(s.ctx, machine, patch))).To(Succeed())
	}
}

// machineTemplates are the names of those in the namespace.
func (s *scene) machineTemplates() (names []string, err error) {
	list := &infrav1.DevMachineTemplateList{}
	err = s.client.List(s.ctx, list, client.InNamespace(s.namespace))
	for _, template := range list.Items {
		names = append(names, template.Name)
	}
	return names, err
}

// builtObject is an object's spec, and how many it has had.
type builtObject struct {
	Spec       any
	Generation int64
}

// built gives every object of the kinds that the profile dev builds, by kind and name.
func (s *scene) built() (map[string]builtObject, error) {
	out := map[string]builtObject{}
	for group, kinds := range map[string][]string{
		"cluster.x-k8s.io":                {"Cluster", "MachineDeployment", "MachineHealthCheck"},
		"controlplane.cluster.x-k8s.io":   {"KubeadmControlPlane"},
		"bootstrap.cluster.x-k8s.io":      {"KubeadmConfigTemplate"},
		"infrastructure.cluster.x-k8s.io": {"DevCluster", "DevMachineTemplate"},
	} {
		for _, kind := range kinds {
			list := &unstructured.UnstructuredList{Object: map[string]any{"apiVersion": group + "/v1beta2", "kind": kind + "List"}}
			if err := s.client.List(s.ctx, list, client.InNamespace(s.namespace)); err != nil {
				return nil, err
			}
			for _, object := range list.Items {
				out[kind+" "+object.GetName()] = builtObject{object.Object["spec"], object.GetGeneration()}
			}
		}
	}
	return out, nil
}

func (s *scene) builtNow() map[string]builtObject {
	GinkgoHelper()
	built, err := s.built()
	Expect(err).NotTo(HaveOccurred())
	return built
}

// expectGone waits until the API server no longer has the objects.
func (s *scene) expectGone(objects ...client.Object) {
	GinkgoHelper()
	suite.ExpectGone(s.ctx, s.client, objects...)
}

func (s *scene) events(reason string) func() ([]eventsv1.Event, error) {
	return func() ([]eventsv1.Event, error) {
		list := &eventsv1.EventList{}
		err := s.client.List(s.ctx, list, client.InNamespace(s.namespace), client.MatchingFields{"reason": reason})
		return list.Items, err
	}
}

func (s *scene) tenantry(args ...string) fixtures.Ran {
	return fixtures.Tenantry(s.ctx, nil, append(args, "-n", s.namespace, "--kubeconfig", management.Kubeconfig)...)
}
