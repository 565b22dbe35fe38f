package autoscaler

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/localcluster"
	"github.com/tenantry-io/tenantry/test/suite"
)

const (
	scanInterval     = 2 * time.Second
	controlPlaneNode = "control-plane"
)

type (
	profileSpec = tenancyv1.TenantProfileSpec
	pool        = tenancyv1.Pool
)

// profile is the profile dev with an autoscaler that is quick to scale down, and with the machine type gpu.
// Each machine type's image tells the cloud its size.
func profile() *fixtures.ProfileBuilder {
	return fixtures.Profile().With(func(spec *profileSpec) {
		withGPU := spec.MachineTypes[1].DeepCopy()
		withGPU.Name, withGPU.Capacity[gpu] = "gpu", resource.MustParse("1")
		spec.MachineTypes = append(spec.MachineTypes, *withGPU)
		for i := range spec.MachineTypes {
			spec.MachineTypes[i].Template.Spec.Raw = []byte(`{"template":{"spec":{"backend":{"docker":{"customImage":"$(pool.machineType)"}}}}}`)
		}
		spec.Autoscaler.NodeLabels = map[string]tenancyv1.MetadataValue{rackLabel: "rack-$(pool.failureDomain)"}
		spec.Autoscaler.Deploy = &tenancyv1.AutoscalerDeploy{Args: []tenancyv1.Arg{{Name: "scan-interval", Value: scanInterval.String()}, {Name: "v", Value: "2"}}}
	})
}

func quickScaleDown(spec *profileSpec) {
	for _, name := range []string{"scale-down-unneeded-time", "scale-down-delay-after-add", "scale-down-delay-after-failure", "unremovable-node-recheck-timeout"} {
		spec.Autoscaler.Deploy.Args = append(spec.Autoscaler.Deploy.Args, tenancyv1.Arg{Name: name, Value: "10s"})
	}
}

func byLabels(spec *profileSpec) { spec.Autoscaler.Deploy.BalanceBy = tenancyv1.BalanceByLabels }

func autoscaled(minimum, maximum int32, zones ...string) pool {
	return pool{Name: "batch", Autoscaling: &tenancyv1.Autoscaling{Min: minimum, Max: maximum}, FailureDomains: zones}
}

// cluster is one spec's running cluster, with one pool and one control-plane Node. Its methods fail the spec.
type cluster struct {
	ctx     context.Context
	profile *tenancyv1.TenantProfile
	tenant  *tenancyv1.TenantCluster
}

func newCluster(ctx context.Context, from *fixtures.ProfileBuilder, workers pool) *cluster {
	GinkgoHelper()
	return newClusterOn(ctx, cloud{}, from, workers)
}

func newClusterOn(ctx context.Context, on cloud, from *fixtures.ProfileBuilder, workers pool) *cluster {
	GinkgoHelper()
	c := &cluster{ctx: ctx, profile: from.Build()}
	c.tenant = fixtures.Tenant(suite.Namespace(ctx, management), "shop", c.profile.Name).Label(clusterv1.WatchLabel, localcluster.WatchFilter).ControlPlane(1).Workers(workers).Build()
	Expect(admin.Create(ctx, c.profile)).To(Succeed())
	Expect(admin.Create(ctx, c.tenant)).To(Succeed())
	DeferCleanup(c.leave)

	node := readyNode(controlPlaneNode, "small")
	node.Spec.Taints = []corev1.Taint{{Key: "node-role.kubernetes.io/control-plane", Effect: corev1.TaintEffectNoSchedule}}
	Expect(workload.Client.Create(ctx, node)).To(Succeed())
	suite.Provision(ctx, management, workload, c.tenant)
	on.tenant = c.tenant.DeepCopy()
	repeat("The cloud", on.pass)
	DeferCleanup(fixtures.StartCloud(admin, c.tenant.Namespace).Stop)
	Eventually(c.live).Should(fixtures.BeReady())
	return c
}

// leave quiets the cluster, and empties the workload API server for the next spec.
func (c *cluster) leave(ctx context.Context) {
	Expect(fixtures.SetPaused(ctx, admin, c.tenant, true)).To(Succeed())
	inDefault := client.InNamespace(metav1.NamespaceDefault)
	Eventually(func(g Gomega) {
		for _, kind := range []client.Object{&appsv1.Deployment{}, &appsv1.ReplicaSet{}, &corev1.Pod{}} {
			g.Expect(workload.Client.DeleteAllOf(ctx, kind, inDefault)).To(Succeed())
		}
		pods := &corev1.PodList{}
		g.Expect(workload.Client.List(ctx, pods)).To(Succeed())
		g.Expect(pods.Items).To(BeEmpty())
	}).MustPassRepeatedly(2).Should(Succeed())
	Expect(workload.Client.DeleteAllOf(ctx, &corev1.Node{})).To(Succeed())
	Expect(client.IgnoreNotFound(workload.Client.Delete(ctx, leaderLease()))).To(Succeed())
}

func (c *cluster) live() (*tenancyv1.TenantCluster, error) {
	return fixtures.Live(c.ctx, admin, c.tenant)()
}

// startAutoscaler runs the Deployment that Tenantry built. edit may be nil.
func (c *cluster) startAutoscaler(edit func([]string) []string) *pod {
	return startPod(client.ObjectKey{Namespace: c.tenant.Namespace, Name: "shop-autoscaler"}, edit)
}

func (c *cluster) editPool(change func(*pool)) {
	GinkgoHelper()
	Expect(fixtures.Edit(c.ctx, admin, c.tenant, func(t *tenancyv1.TenantCluster) { change(&t.Spec.Workers[0]) })).To(Succeed())
}

func (c *cluster) editProfile(change func(*profileSpec)) {
	GinkgoHelper()
	Expect(fixtures.Edit(c.ctx, admin, c.profile, func(p *tenancyv1.TenantProfile) { change(&p.Spec) })).To(Succeed())
}

// groups are in the order of their zones.
func (c *cluster) groups() ([]clusterv1.MachineDeployment, error) {
	return fixtures.MachineDeployments(c.ctx, admin, c.tenant)()
}

// counts spells the groups' replicas, such as 0/1/0.
func (c *cluster) counts() (string, error) {
	groups, err := c.groups()
	counts := make([]string, len(groups))
	for i, md := range groups {
		counts[i] = fmt.Sprint(*md.Spec.Replicas)
	}
	return strings.Join(counts, "/"), err
}

// scale sizes the groups by hand, and returns once their Nodes have joined.
func (c *cluster) scale(counts ...int32) {
	GinkgoHelper()
	nodes := int64(1)
	for i, md := range must(c.groups()) {
		Expect(fixtures.Scale(c.ctx, admin, &md, counts[i])).To(Succeed())
		nodes += int64(counts[i])
	}
	Eventually(c.live).Should(And(fixtures.BeReady(), HaveField("Status.Nodes.Ready", nodes)))
}

// run creates a Deployment whose pods each need most of a small Node, and returns once the scheduler has tried them all.
func (c *cluster) run(name string, replicas int32, changes ...func(*corev1.PodSpec)) *appsv1.Deployment {
	GinkgoHelper()
	labels := map[string]string{"app": name}
	spec := corev1.PodSpec{TerminationGracePeriodSeconds: new(int64(0)), Containers: []corev1.Container{{
		Name: "work", Image: "example.com/work", Resources: corev1.ResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("1500m")}},
	}}}
	for _, change := range changes {
		change(&spec)
	}
	deployment := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: name}, Spec: appsv1.DeploymentSpec{
		Replicas: &replicas, Selector: &metav1.LabelSelector{MatchLabels: labels},
		Template: corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: labels}, Spec: spec},
	}}
	Expect(workload.Client.Create(c.ctx, deployment)).To(Succeed())
	Eventually(c.pods(name, func(p corev1.Pod) bool { return len(p.Status.Conditions) > 0 })).Should(HaveLen(int(replicas)))
	return deployment
}

// running is a function, for Eventually, that lists a Deployment's pods that have a Node.
func (c *cluster) running(name string) func() ([]string, error) {
	return c.pods(name, func(p corev1.Pod) bool { return p.Status.Phase == corev1.PodRunning })
}

func (c *cluster) pods(name string, keep func(corev1.Pod) bool) func() ([]string, error) {
	return func() (names []string, err error) {
		pods := &corev1.PodList{}
		err = workload.Client.List(c.ctx, pods, client.MatchingLabels{"app": name})
		for _, p := range slices.DeleteFunc(pods.Items, func(p corev1.Pod) bool { return !keep(p) }) {
			names = append(names, p.Name)
		}
		return names, err
	}
}

func (c *cluster) end(deployment *appsv1.Deployment) {
	GinkgoHelper()
	Expect(fixtures.Scale(c.ctx, workload.Client, deployment, 0)).To(Succeed())
}

// result puts a figure into the report.
func result(format string, args ...any) { AddReportEntry("result", fmt.Sprintf(format, args...)) }
