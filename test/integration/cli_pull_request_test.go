package integration

import (
	"bytes"
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"
	"sigs.k8s.io/yaml"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/cli"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/localcluster"
	"github.com/tenantry-io/tenantry/test/suite"
)

// folderOf writes each object to a file of its own.
func folderOf(objects ...client.Object) string {
	GinkgoHelper()
	dir := GinkgoT().TempDir()
	for _, object := range objects {
		kind, err := apiutil.GVKForObject(object, localcluster.Scheme)
		Expect(err).NotTo(HaveOccurred())
		object.GetObjectKind().SetGroupVersionKind(kind)
		text, err := yaml.Marshal(object)
		Expect(err).NotTo(HaveOccurred())
		suite.Write(text, dir, kind.Kind+"-"+object.GetName()+".yaml")
	}
	return dir
}

// asGroupWith gives the flags to act as a group that has one ClusterRole everywhere.
func asGroupWith(ctx context.Context, role string) []string {
	GinkgoHelper()
	group := fixtures.UniqueName("group")
	create(ctx, &rbacv1.ClusterRoleBinding{
		ObjectMeta: metav1.ObjectMeta{Name: group}, RoleRef: rbacv1.RoleRef{Kind: "ClusterRole", Name: role}, Subjects: []rbacv1.Subject{{Kind: rbacv1.GroupKind, Name: group}},
	})
	flags := []string{"--as=someone", "--as-group=" + group}
	Eventually(management.Kubectl).WithArguments(ctx, "auth", "can-i", "list", "tenantclusters", "-A", flags[0], flags[1]).Should(ContainSubstring("yes"))
	return flags
}

var _ = Describe("tenantry plan --base, with the role for CI,", Label("cli", "pull-request"), func() {
	It("names what a pull request deletes, with its machines or the guard that refuses it", func(ctx context.Context) {
		builder := fixtures.Profile()
		s := newScene(ctx, builder)
		shop, bank, lab := s.tenant("shop").Pool("web", 1).Pool("batch", 2), s.tenant("bank").With(fixtures.Protected), s.tenant("lab").Pool("web", 2)
		for _, tenant := range []*fixtures.TenantBuilder{shop, bank, lab} {
			s.running(tenant)
		}
		s.create(fixtures.Quota(s.namespace, "nodes=20"))
		files := func(without ...string) (objects []client.Object) {
			for _, object := range []client.Object{
				&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: s.namespace}}, builder.Build(), fixtures.Quota(s.namespace, "nodes=20"), shop.Build(), bank.Build(), lab.Build(),
			} {
				if !slices.Contains(without, object.GetName()) {
					objects = append(objects, object)
				}
			}
			return objects
		}
		base, planner := folderOf(files()...), asGroupWith(ctx, "tenantry-planner")
		plan := func(objects []client.Object, flags ...string) fixtures.Ran {
			return s.tenantry(slices.Concat([]string{"plan", "-f", folderOf(objects...), "--base", base}, planner, flags)...)
		}
		exits := func(code int, texts ...string) OmegaMatcher {
			matchers := []OmegaMatcher{HaveField("Code", code)}
			for _, text := range texts {
				matchers = append(matchers, HaveField("Out", MatchRegexp(text)))
			}
			return And(matchers...)
		}

		Expect(plan(files(), "--fail-on=blocked,delete,replace")).To(exits(0))
		Expect(plan(files("lab"), "--fail-on=blocked,replace")).To(exits(1, `- TenantCluster \S+/lab\n +deletes the cluster and 3 machines: lab-`, "1 cluster would be deleted"))
		Expect(plan(files("lab"), "--fail-on=delete", "-o", "markdown")).To(exits(3, `(?s)^## Tenantry plan.*### Deleted.*/lab.*the whole cluster.* 3 `))
		Expect(plan(files("bank"), "--fail-on=blocked")).To(exits(3, "Refused: .*it is Protect"))
		Expect(plan(files(s.profile.Name))).To(exits(1, `- TenantProfile \S+\n +Refused: .*shop`))
		Expect(plan(files(s.namespace))).To(exits(1, `- Namespace \S+\n +Refused: .*holds TenantCluster bank`))
		Expect(plan(files(fixtures.Quota("").Name))).To(exits(1, `- TenantQuota .*\n.*no longer bounds`))

		fewerPools := append(files("shop"), s.tenant("shop").Pool("web", 1).Build())
		Expect(plan(fewerPools, "--fail-on=delete")).To(exits(3, `- MachineDeployment shop-batch-\w+\n +removes 2 machines`))

		By("deleting a namespace with all its clusters, and then their profile")
		Expect(s.edit(bank.Build(), func(spec *tenancyv1.TenantClusterSpec) { spec.DeletionPolicy = tenancyv1.DeletionPolicyOrphan })).To(Succeed())
		Expect(plan(files("bank"))).To(exits(1, "its Cluster stays"))
		Expect(plan(nil, "--fail-on=blocked")).To(exits(1, "3 clusters would be deleted", "8 machines", "- TenantProfile"))

		By("counting no new revision as a change of a cluster that is built the same")
		unused := builder.Build()
		fixtures.BootTime("large", "1s")(&unused.Spec)
		Expect(plan(append(files(s.profile.Name), unused), "--fail-on=replace")).To(exits(1, "would be at revision "+s.profile.Name, "2 objects of the files would be written. 0 of 3 clusters would change"))
	})

	It("shows what a stage gets once it approves the revision, and puts each cluster in its stage", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile().With(withApproval))
		s.revise(func(spec *tenancyv1.TenantProfileSpec) {
			spec.Rollout.Stages[1].ClusterSelector = nil
			spec.Rollout.Stages[1].NamespaceSelector = &metav1.LabelSelector{MatchLabels: map[string]string{corev1.LabelMetadataName: s.namespace}}
		})
		s.approve(s.presentRevision())
		s.running(s.tenant("shop").Pool("web", 1))
		edited := &tenancyv1.TenantProfile{ObjectMeta: metav1.ObjectMeta{Name: s.profile.Name}, Spec: *s.profile.Spec.DeepCopy()}
		fixtures.BootTime("small", "1s")(&edited.Spec)

		var planned string
		for _, role := range []string{"tenantry-planner", "tenantry-admin"} {
			ran := s.tenantry(append(asGroupWith(ctx, role), "plan", "-f", folderOf(edited), "--fail-on=replace")...)
			Expect(ran).To(And(HaveField("Code", 3), HaveField("Out", And(
				ContainSubstring("needs approval for stage prod"), ContainSubstring("Stage: prod"), ContainSubstring("Once its stage approves the revision"), ContainSubstring("2 machines would be")))))
			planned = ran.Out
		}
		Expect(planned).To(ContainSubstring(s.revise(fixtures.BootTime("small", "1s"))))
		for _, role := range []string{"tenantry-viewer", "tenantry-admin"} {
			Eventually(func() string { return s.tenantry(append(asGroupWith(ctx, role), "rollout", "status")...).Out }).Should(MatchRegexp(s.profile.Name + ` .*Stage prod needs approval`))
		}
		Eventually(func() string { return s.tenantry("list").Out }).Should(MatchRegexp(`prod +Waiting +- +update once approved`))
	})
})

var _ = Describe("A watch of the fleet", Label("cli", "pull-request"), func() {
	It("prints each new line to a pipe, and rollout status ends with the rollout", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile().With(func(spec *tenancyv1.TenantProfileSpec) {
			spec.Rollout.ProgressDeadline = &metav1.Duration{Duration: time.Second}
		}))
		s.running(s.tenant("shop").Label("tier", "gold").Pool("web", 1))
		s.running(s.tenant("tiny").Pool("web", 1))
		s.create(fixtures.Quota(s.namespace, "nodes=4"))
		s.standIn.Hold(fixtures.PoolOf("shop", "web"))
		s.revise(fixtures.BootTime("small", "1s"))

		running, stop := context.WithCancel(ctx)
		var commands sync.WaitGroup
		defer commands.Wait()
		defer stop()
		start := func(args ...string) (*gbytes.Buffer, chan int) {
			out, exit := gbytes.NewBuffer(), make(chan int, 1)
			args = append(args, "-n", s.namespace, "--kubeconfig", management.Kubeconfig)
			commands.Go(func() { exit <- cli.Run(running, args, cli.Streams{In: &bytes.Buffer{}, Out: out, Err: out}) })
			return out, exit
		}
		list, _ := start("list", "-l", "tier=gold", "-w")
		status, exit := start("rollout", "status", s.profile.Name, "--watch")
		printed := func() string { return string(list.Contents()) }
		Eventually(printed).Should(And(ContainSubstring("/shop is stuck: waiting for the machines of pool web"), ContainSubstring("is full: nodes: 4/4")))
		Eventually(status).Should(gbytes.Say("Stalled:"))
		Expect(exit).NotTo(Receive())

		s.standIn.Release(fixtures.PoolOf("shop", "web"))
		Eventually(exit).Should(Receive(BeZero()))
		Expect(status).To(gbytes.Say("2 of 2 up to date"))
		Eventually(printed).Should(MatchRegexp(`shop .* yes .* UpToDate`))
		Expect(printed()).NotTo(Or(ContainSubstring("tiny"), ContainSubstring("\x1b")))
		Expect(strings.Count(printed(), "NAMESPACE")).To(Equal(1))
	})

	It("completes names as a plugin of kubectl", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile())
		s.running(s.tenant("shop"))
		complete := func(args ...string) string {
			var out bytes.Buffer
			args = append([]string{"-n", s.namespace, "--kubeconfig", management.Kubeconfig}, args...)
			Expect(cli.RunAs(ctx, "/bin/kubectl_complete-tenantry", args, cli.Streams{Out: &out, Err: &bytes.Buffer{}})).To(BeZero())
			return out.String()
		}
		Expect(complete("describe", "")).To(ContainSubstring("shop\n"))
		Expect(complete("rollout", "status", "")).To(ContainSubstring(s.profile.Name + "\n"))
		Expect(s.tenantry("describe", "profile").Out).To(MatchRegexp(s.profile.Name + ` +DevCluster`))
	})
})

var _ = It("A cluster that is yet to be adopted is planned with the role for CI, and described with what runs", Label("cli", "pull-request"), func(ctx context.Context) {
	s := newScene(ctx, fixtures.Profile())
	s.run(s.plain("shop"), "kubectl")
	ran := s.tenantry(append(asGroupWith(ctx, "tenantry-planner"), "plan", "-f", folderOf(s.adopter().Build()), "--fail-on=blocked")...)
	Expect(ran).To(And(HaveField("Code", 1), HaveField("Out", ContainSubstring("its adoption was not checked"))))

	Expect(fixtures.SetPaused(ctx, admin, s.adopter().Build(), true)).To(Succeed())
	s.create(s.adopter().Build())
	Expect(s.tenantry("describe", "shop").Out).To(ContainSubstring("3 desired"))
})
