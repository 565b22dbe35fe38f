package machines

import (
	"context"
	"fmt"
	"maps"
	"os/exec"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	bootstrapv1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"
	controlplanev1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/manual"
)

// controlPlane is a cluster with no workers, and a profile of its own.
type controlPlane struct {
	profile *tenancyv1.TenantProfile
	tenant  *tenancyv1.TenantCluster
	cluster workload
}

// failure is one way in which a change of the control plane fails on its first machine.
type failure struct {
	name string
	// cause makes the bad change, revert takes it back, and correct makes a good one in its place.
	cause, revert, correct func(context.Context, *controlPlane)
	// evidence is a shell test that holds on the machine once it has failed.
	evidence string
}

var failures = []failure{
	{
		name:     "a tenant's flag makes the API server exit",
		cause:    apiServerArgs(func() []tenancyv1.Arg { return []tenancyv1.Arg{{Name: "no-such-flag", Value: "true"}} }),
		revert:   apiServerArgs(func() []tenancyv1.Arg { return nil }),
		correct:  apiServerArgs(argsOfManual),
		evidence: `grep -q "unknown flag" /var/log/containers/kube-apiserver-* && grep -q "promote member" /var/log/containers/etcd-*`,
	},
	{
		name: "a profile's flag keeps etcd from starting",
		// kubeadm would otherwise wait minutes for the member, each time.
		cause:    etcdArgs(bootstrapv1.Timeouts{EtcdAPICallSeconds: new(int32(20))}, bootstrapv1.Arg{Name: "no-such-flag", Value: new("true")}),
		revert:   etcdArgs(bootstrapv1.Timeouts{}),
		correct:  etcdArgs(bootstrapv1.Timeouts{}, bootstrapv1.Arg{Name: "log-level", Value: new("warn")}),
		evidence: `grep -q "not defined" /var/log/containers/etcd-*`,
	},
	{
		name:     "a profile's machine never boots",
		cause:    preKubeadmCommands("touch /run/tried", "false"),
		revert:   preKubeadmCommands(),
		correct:  preKubeadmCommands("true"),
		evidence: "test -e /run/tried",
	},
}

// argsOfManual are all the flags that the manual's examples give an API server.
func argsOfManual() []tenancyv1.Arg {
	GinkgoHelper()
	args := map[string]tenancyv1.Arg{}
	for _, example := range manual.Examples("oidc-client-id", manual.Pages()...) {
		for document := range strings.SplitSeq(example.Text, "\n---\n") {
			// An example is a TenantCluster, or a part of its spec.
			var parsed struct {
				Spec         tenancyv1.TenantClusterSpec
				ControlPlane tenancyv1.ControlPlane
			}
			Expect(yaml.Unmarshal([]byte(document), &parsed)).To(Succeed())
			for _, arg := range slices.Concat(parsed.Spec.ControlPlane.APIServer.Args, parsed.ControlPlane.APIServer.Args) {
				args[arg.Name] = arg
			}
		}
	}
	Expect(args).To(HaveKey("oidc-client-id"))
	return slices.Collect(maps.Values(args))
}

func apiServerArgs(args func() []tenancyv1.Arg) func(context.Context, *controlPlane) {
	return func(ctx context.Context, c *controlPlane) {
		edit(ctx, c.tenant, func(t *tenancyv1.TenantCluster) { t.Spec.ControlPlane.APIServer.Args = args() })
	}
}

func etcdArgs(timeouts bootstrapv1.Timeouts, args ...bootstrapv1.Arg) func(context.Context, *controlPlane) {
	return kubeadmConfig(func(config *bootstrapv1.KubeadmConfigSpec) {
		config.ClusterConfiguration.Etcd.Local.ExtraArgs = args
		config.JoinConfiguration.Timeouts = timeouts
	})
}

func preKubeadmCommands(commands ...string) func(context.Context, *controlPlane) {
	return kubeadmConfig(func(config *bootstrapv1.KubeadmConfigSpec) { config.PreKubeadmCommands = commands })
}

func kubeadmConfig(change func(*bootstrapv1.KubeadmConfigSpec)) func(context.Context, *controlPlane) {
	return func(ctx context.Context, c *controlPlane) {
		edit(ctx, c.profile, func(p *tenancyv1.TenantProfile) {
			editTemplate(&p.Spec.ControlPlane.Template.Spec, func(spec *controlplanev1.KubeadmControlPlaneSpec) { change(&spec.KubeadmConfigSpec) })
		})
	}
}

// write needs a quorum.
func (c *controlPlane) write(ctx context.Context) error {
	return c.cluster.Create(ctx, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, GenerateName: "quorum-"}})
}

// awaitFailed returns the next Machine that is none of the known ones, once it has failed.
func (c *controlPlane) awaitFailed(ctx context.Context, f failure, known sets.Set[types.UID]) *clusterv1.Machine {
	GinkgoHelper()
	var failed clusterv1.Machine
	Eventually(ctx, func(g Gomega) {
		all, err := machines(ctx, c.tenant)()
		all = slices.DeleteFunc(all, func(m clusterv1.Machine) bool { return known.Has(m.UID) })
		g.Expect(all, err).To(HaveLen(1))
		failed = all[0]
		g.Expect(exec.CommandContext(ctx, "docker", "exec", failed.Name, "sh", "-c", f.evidence).Run()).To(Succeed(), f.evidence)
	}).Should(Succeed())
	Eventually(ctx, c.write).Should(Succeed())
	return &failed
}

// awaitWhole waits until the cluster is Ready on that many machines, and returns them. Cluster API then knows of no other etcd member.
func (c *controlPlane) awaitWhole(ctx context.Context, size int) sets.Set[types.UID] {
	GinkgoHelper()
	kubeadm := &controlplanev1.KubeadmControlPlane{ObjectMeta: metav1.ObjectMeta{Namespace: c.tenant.Namespace, Name: c.tenant.Name}}
	Eventually(ctx, func(g Gomega) {
		profile, err := live(ctx, c.profile)()
		g.Expect(profile, err).To(fixtures.HaveCondition(tenancyv1.UpToDateCondition, metav1.ConditionTrue))
		g.Expect(live(ctx, c.tenant)()).To(And(fixtures.BeReady(), HaveField("Status.Revision", profile.Status.Revision)))
		g.Expect(live(ctx, kubeadm)()).To(fixtures.HaveCondition(controlplanev1.KubeadmControlPlaneEtcdClusterHealthyCondition, metav1.ConditionTrue))
		g.Expect(machines(ctx, c.tenant)()).To(allReady(size))
	}).WithTimeout(20 * time.Minute).Should(Succeed())
	Eventually(ctx, c.write).Should(Succeed())
	return must(fixtures.MachineUIDs(ctx, admin, c.tenant)())
}

// describeControlPlane has the longest specs, so they start first.
func describeControlPlane(size int) {
	Describe(fmt.Sprintf("a control plane of %d", size), Label("quorum", fmt.Sprint("quorum-", size)), Ordered, SpecPriority(size), func() {
		c := &controlPlane{}
		var running sets.Set[types.UID]

		BeforeAll(func(ctx context.Context) {
			c.profile = copyOfShipped(ctx)
			// The health check acts when a spec marks a Machine, and not by a timeout.
			c.profile.Spec.ControlPlane.HealthCheck = &tenancyv1.HealthCheck{Checks: clusterv1.MachineHealthCheckChecks{NodeStartupTimeoutSeconds: new(int32(3600))}}
			create(ctx, c.profile)
			c.tenant = create(ctx, newTenant(newNamespace(ctx), "etcd", c.profile).ControlPlane(int32(size)).Build())
			Eventually(ctx, live(ctx, c.tenant)).Should(fixtures.BeReady())
			c.cluster = connect(ctx, c.tenant)
			running = c.awaitWhole(ctx, size)
			Expect(c.cluster.nodes(ctx)()).To(allReady(size))
		})

		for _, f := range failures {
			It("keeps its quorum and its machines through a remediation and a revert, when "+f.name, func(ctx context.Context) {
				f.cause(ctx, c)
				failed := c.awaitFailed(ctx, f, running)

				By("remediating the failed machine")
				mark := fmt.Appendf(nil, `{"metadata": {"annotations": {%q: ""}}}`, clusterv1.RemediateMachineAnnotation)
				Expect(admin.Patch(ctx, failed, client.RawPatch(types.MergePatchType, mark))).To(Succeed())
				c.awaitFailed(ctx, f, running.Clone().Insert(failed.UID))

				By("reverting the change")
				f.revert(ctx, c)
				Expect(c.awaitWhole(ctx, size)).To(Equal(running))
			})

			It("keeps its quorum through a correction, when "+f.name, func(ctx context.Context) {
				f.cause(ctx, c)
				c.awaitFailed(ctx, f, running)

				f.correct(ctx, c)
				replaced := running
				running = c.awaitWhole(ctx, size)
				Expect(running.Intersection(replaced)).To(BeEmpty())
			})
		}
	})
}

var _ = Describe("quorum:", func() {
	describeControlPlane(3)
	describeControlPlane(1)
})
