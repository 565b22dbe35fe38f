package machines

import (
	"context"
	"encoding/json"
	"os/exec"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/localcluster"
	"github.com/tenantry-io/tenantry/test/machines/management"
	"github.com/tenantry-io/tenantry/test/suite"
)

// copyOfShipped is the shipped profile under a name of its own, so that a spec may edit it.
func copyOfShipped(ctx context.Context) *tenancyv1.TenantProfile {
	GinkgoHelper()
	shipped := &tenancyv1.TenantProfile{}
	Expect(admin.Get(ctx, client.ObjectKey{Name: management.Profile}, shipped)).To(Succeed())
	return &tenancyv1.TenantProfile{ObjectMeta: metav1.ObjectMeta{Name: fixtures.UniqueName("docker")}, Spec: shipped.Spec}
}

// newTenant has a name that no other container has.
func newTenant(namespace, name string, profile *tenancyv1.TenantProfile) *fixtures.TenantBuilder {
	return fixtures.Tenant(namespace, fixtures.UniqueName(name), profile.Name).Version(management.Version())
}

// editTemplate changes the spec of a profile's template as the provider's type.
func editTemplate[T any](raw *runtime.RawExtension, change func(*T)) {
	GinkgoHelper()
	var spec T
	Expect(json.Unmarshal(raw.Raw, &spec)).To(Succeed())
	change(&spec)
	var err error
	raw.Raw, err = json.Marshal(spec)
	Expect(err).NotTo(HaveOccurred())
}

// workload is a client of a workload cluster.
type workload struct {
	client.WithWatch
	config *rest.Config
}

func connect(ctx context.Context, tenant *tenancyv1.TenantCluster) workload {
	GinkgoHelper()
	config := mgmt.GetWorkloadCluster(ctx, tenant.Namespace, tenant.Name).GetRESTConfig()
	config.Timeout = 15 * time.Second
	c, err := localcluster.NewClient(config)
	Expect(err).NotTo(HaveOccurred())
	return workload{WithWatch: c, config: config}
}

// nodes is a function, for Eventually, that lists Nodes.
func (w workload) nodes(ctx context.Context, options ...client.ListOption) func() ([]corev1.Node, error) {
	return func() ([]corev1.Node, error) {
		var list corev1.NodeList
		err := w.List(ctx, &list, options...)
		return list.Items, err
	}
}

// pods is a function, for Eventually, that lists the pods with the label app.
func (w workload) pods(ctx context.Context, app string) func() ([]corev1.Pod, error) {
	return func() ([]corev1.Pod, error) {
		var list corev1.PodList
		err := w.List(ctx, &list, client.MatchingLabels{"app": app})
		return list.Items, err
	}
}

// beReady matches a Node or a pod.
func beReady() OmegaMatcher {
	return HaveField("Status.Conditions", ContainElement(And(HaveField("Type", BeEquivalentTo("Ready")), HaveField("Status", BeEquivalentTo("True")))))
}

// allReady matches that many Nodes or pods.
func allReady(count int) OmegaMatcher { return And(HaveLen(count), HaveEach(beReady())) }

// machines is a function, for Eventually, that lists a cluster's Machines, also those that are being deleted.
func machines(ctx context.Context, tenant *tenancyv1.TenantCluster, options ...client.ListOption) func() ([]clusterv1.Machine, error) {
	return func() ([]clusterv1.Machine, error) {
		var list clusterv1.MachineList
		err := admin.List(ctx, &list, append(fixtures.OfCluster(tenant), options...)...)
		return list.Items, err
	}
}

// nodeOf is the name of the Node, and so of the container, of a pool's only Machine.
func nodeOf(ctx context.Context, tenant *tenancyv1.TenantCluster, pool string) string {
	GinkgoHelper()
	deployment := must(fixtures.Pool(ctx, admin, tenant, pool)())
	found := must(machines(ctx, tenant, client.MatchingLabels{clusterv1.MachineDeploymentNameLabel: deployment.Name})())
	Expect(found).To(HaveLen(1))
	return found[0].Status.NodeRef.Name
}

// containers are the IDs of a cluster's containers, running or not: its machines and its load balancer.
func containers(ctx context.Context, tenant *tenancyv1.TenantCluster) []string {
	GinkgoHelper()
	return strings.Fields(docker(ctx, "ps", "--all", "--quiet", "--filter", "label=io.x-k8s.kind.cluster="+tenant.Name))
}

func docker(ctx context.Context, args ...string) string {
	GinkgoHelper()
	return suite.Output(exec.CommandContext(ctx, "docker", args...))
}

func must[T any](value T, err error) T {
	GinkgoHelper()
	Expect(err).NotTo(HaveOccurred())
	return value
}
