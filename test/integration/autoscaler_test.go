package integration

import (
	"context"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	clusterctlv1 "sigs.k8s.io/cluster-api/cmd/clusterctl/api/v1alpha3"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/localcluster"
	"github.com/tenantry-io/tenantry/test/programs"
	"github.com/tenantry-io/tenantry/test/providerspecs"
	"github.com/tenantry-io/tenantry/test/suite"
)

var blockAMove = HaveField("Annotations", HaveKey(clusterctlv1.BlockMoveAnnotation))

var _ = Describe("The autoscaler that Tenantry runs", Label("autoscaler"), func() {
	running := haveAutoscaler(tenancyv1.ReasonAutoscalerRunning)

	It("comes once the control plane answers, follows what it depends on, and goes with the last autoscaled pool", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile().Limit(5).With(deployAutoscaler))
		s.standIn.Hold(fixtures.ControlPlaneOf("shop"))
		tenant := s.tenant("shop").AutoscaledPool("batch", 0, 3).Build()
		s.create(s.kubeconfig("value", "first"))
		s.create(tenant)
		Eventually(s.live(tenant)).Should(haveAutoscaler(tenancyv1.ReasonWaitingForControlPlane))
		s.expectGone(s.autoscalerObjects()...)
		s.standIn.Release(fixtures.ControlPlaneOf("shop"))
		Eventually(s.live(tenant)).Should(And(fixtures.BeReady(), running, fixtures.HaveCondition(tenancyv1.InSyncCondition, metav1.ConditionTrue)))
		Expect(s.autoscaler()).To(And(haveContainer("Image", HaveSuffix(":v1.35.2")), haveContainer("Args", And(
			ContainElements("--max-nodes-total=5", "--balancing-label="+tenancyv1.ShapeLabel), Not(ContainElement(HavePrefix("--balancing-ignore-label")))))))

		By("following the limit")
		s.create(fixtures.NamespacedLimit(s.namespace, s.profile.Name, 4))
		Eventually(s.autoscaler).Should(haveContainer("Args", ContainElement("--max-nodes-total=4")))

		By("following the minor that runs, not the one that is asked for")
		s.standIn.Hold(fixtures.ControlPlaneOf("shop"))
		Expect(s.upgrade(tenant, "v1.36.0")).To(Succeed())
		Eventually(s.live(tenant)).Should(fixtures.HaveCondition(tenancyv1.ReadyCondition, metav1.ConditionFalse, fixtures.WithReason(tenancyv1.ReasonWaitingForControlPlane)))
		Expect(s.autoscaler()).To(haveContainer("Image", HaveSuffix(":v1.35.2")))
		s.standIn.Release(fixtures.ControlPlaneOf("shop"))
		Eventually(s.autoscaler).Should(haveContainer("Image", HaveSuffix(":v1.36.1")))

		By("following the kubeconfig, but not a token that the program reads again by itself")
		before := current(s.autoscaler)
		Expect(s.client.Update(ctx, s.kubeconfig("value", "second"))).To(Succeed())
		Eventually(s.autoscaler).ShouldNot(HaveField("Spec.Template.ObjectMeta.Annotations", before.Spec.Template.Annotations))
		Expect(s.client.Update(ctx, s.kubeconfig("value", "third", "relative", "same", "token-file", "third"))).To(Succeed())
		Eventually(s.autoscaler).Should(haveContainer("Args", ContainElement("--kubeconfig=/etc/workload/relative")))
		before = current(s.autoscaler)
		Expect(s.client.Update(ctx, s.kubeconfig("value", "fourth", "relative", "same", "token-file", "fourth"))).To(Succeed())
		Consistently(s.autoscaler).Should(HaveField("Generation", before.Generation))

		By("following the profile")
		revision := s.revise(func(spec *tenancyv1.TenantProfileSpec) {
			other := spec.MachineTypes[1].DeepCopy()
			other.Name, other.Template.Kind = "other", "DockerMachineTemplate"
			spec.MachineTypes = append(spec.MachineTypes, *other)
			spec.Autoscaler.Deploy = &tenancyv1.AutoscalerDeploy{
				BalanceBy: tenancyv1.BalanceByLabels, Scheduling: tenancyv1.Scheduling{NodeSelector: tenancyv1.Labels{"role": "infra"}},
				Resources: tenancyv1.Resources{Limits: corev1.ResourceList{corev1.ResourceMemory: resource.MustParse("1024Mi")}},
				Args:      []tenancyv1.Arg{{Name: "kube-client-qps", Value: "20"}, {Name: "startup-taint", Value: "a"}, {Name: "startup-taint", Value: "b"}},
			}
		})
		Eventually(s.autoscaler).Should(And(HaveField("Spec.Template.Spec.NodeSelector", HaveKey("role")), haveContainer("Resources.Limits", HaveKey(corev1.ResourceMemory)),
			haveContainer("Args", And(Not(ContainElement("--kube-client-qps=50")),
				ContainElements("--kube-client-qps=20", "--startup-taint=a", "--startup-taint=b", "--balancing-ignore-label=example.com/rack")))))
		Expect(fixtures.Live(ctx, admin, &rbacv1.Role{ObjectMeta: s.named("shop-autoscaler")})()).To(
			HaveField("Rules", ContainElements(HaveField("Resources", ConsistOf("devmachinetemplates")), HaveField("Resources", ConsistOf("dockermachinetemplates")))))

		By("writing nothing at rest")
		Eventually(s.live(tenant)).Should(And(fixtures.BeReady(), running, HaveField("Status.Revision", revision), HaveField("Status.Rollout.State", tenancyv1.RolloutUpToDate)))
		requests := current(management.Requests)
		Expect(fixtures.Edit(ctx, admin, tenant, func(t *tenancyv1.TenantCluster) { t.Annotations["example.com/wake"] = "up" })).To(Succeed())
		Consistently(func() ([]localcluster.Request, error) { return requests.ManagerWrites(s.namespace) }).Should(BeEmpty())
		Expect(s.events("DriftRepaired")()).To(BeEmpty())

		By("going with the last autoscaled pool")
		Expect(s.edit(tenant, func(spec *tenancyv1.TenantClusterSpec) { spec.Workers[0].Autoscaling = nil })).To(Succeed())
		s.expectGone(s.autoscalerObjects()...)
		Eventually(s.live(tenant)).Should(And(fixtures.BeReady(), Not(blockAMove),
			HaveField("Status.Conditions", Not(ContainElement(HaveField("Type", tenancyv1.AutoscalerReadyCondition))))))
	})

	It("is repaired, and goes before the Cluster", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile().With(deployAutoscaler))
		tenant := s.autoscaled()
		Eventually(s.live(tenant)).Should(running)
		built := current(s.autoscaler)
		Expect(fixtures.Edit(ctx, admin, built.DeepCopy(), func(d *appsv1.Deployment) {
			d.Spec.Replicas, d.Spec.Template.Spec.Containers[0].Args = new(int32(0)), []string{"--help"}
		})).To(Succeed())
		Eventually(s.autoscaler).Should(HaveField("Spec", built.Spec))
		Eventually(s.events("DriftRepaired")).Should(ConsistOf(HaveField("Note", And(ContainSubstring("spec.replicas"), ContainSubstring("args")))))
		for _, object := range s.autoscalerObjects() {
			Expect(admin.Delete(ctx, object)).To(Succeed())
			Eventually(func() error { return admin.Get(ctx, client.ObjectKeyFromObject(object), object) }).Should(Succeed())
		}

		Expect(fixtures.Edit(ctx, admin, fixtures.ClusterFor(tenant), func(c *clusterv1.Cluster) { c.Finalizers = append(c.Finalizers, "example.com/slow") })).To(Succeed())
		Expect(admin.Delete(ctx, tenant)).To(Succeed())
		Eventually(s.cluster(tenant)).ShouldNot(HaveField("DeletionTimestamp", BeNil()))
		for _, object := range s.autoscalerObjects() {
			Expect(admin.Get(ctx, client.ObjectKeyFromObject(object), object)).To(Satisfy(apierrors.IsNotFound))
		}
	})

	It("may write only to its own cluster's autoscaled pools and their Machines", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile().With(deployAutoscaler))
		tenant, sibling := s.autoscaled(), s.running(s.tenant("other").AutoscaledPool("batch", 0, 6))
		Expect(s.edit(tenant, func(spec *tenancyv1.TenantClusterSpec) {
			spec.Workers = append(spec.Workers, tenancyv1.Pool{Name: "free"})
		})).To(Succeed())
		Eventually(s.live(tenant)).Should(And(fixtures.BeReady(), running))
		scaler, err := localcluster.NewClient(current(func() (*rest.Config, error) {
			return management.ServiceAccountConfig(ctx, s.namespace, "shop-autoscaler")
		}))
		Expect(err).NotTo(HaveOccurred())
		machineOf := func(tenant *tenancyv1.TenantCluster) *clusterv1.Machine {
			md, machine := s.poolNow(tenant, "batch"), byHand{s.namespace, tenant.Name}.machine()
			machine.Labels = map[string]string{clusterv1.MachineDeploymentNameLabel: md.Name}
			s.create(controlledBy("MachineDeployment", md, machine))
			return machine
		}
		mark := func(machine *clusterv1.Machine) error {
			return fixtures.Edit(ctx, scaler, machine, func(m *clusterv1.Machine) {
				m.Annotations = map[string]string{clusterv1.DeleteMachineAnnotation: "now"}
			})
		}

		Eventually(func() error { return fixtures.Scale(ctx, scaler, s.poolNow(tenant, "batch"), 1) }).Should(Succeed())
		Expect(fixtures.Scale(ctx, scaler, s.poolNow(tenant, "free"), 2)).To(Satisfy(apierrors.IsForbidden))
		Expect(fixtures.Scale(ctx, scaler, s.poolNow(sibling, "batch"), 1)).To(Satisfy(apierrors.IsForbidden))
		theirs := machineOf(sibling)
		Expect(mark(theirs)).To(Satisfy(apierrors.IsForbidden), "while it has no Machine of its own")
		Eventually(mark).WithArguments(machineOf(tenant)).Should(Succeed())
		Expect(mark(theirs)).To(Satisfy(apierrors.IsForbidden))
		Expect(scaler.Get(ctx, client.ObjectKeyFromObject(s.kubeconfig()), &corev1.Secret{})).To(Satisfy(apierrors.IsForbidden))
	})

	It("is stopped by a pause, with no other write, and starts again afterwards", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile().Limit(9).With(deployAutoscaler))
		tenant := s.autoscaled()
		Eventually(s.live(tenant)).Should(And(running, blockAMove))
		for _, limit := range []int32{9, 8} {
			before := current(s.autoscaler)
			s.standIn.Hold(fixtures.AutoscalerOf("shop"))
			Expect(fixtures.SetPaused(ctx, admin, tenant, true)).To(Succeed())
			Eventually(s.live(tenant)).Should(And(haveAutoscaler(tenancyv1.ReasonAutoscalerStopping), blockAMove))
			Expect(s.editProfile(func(spec *tenancyv1.TenantProfileSpec) { spec.Limits.MaxNodesTotal = &limit })).To(Succeed())
			s.standIn.Release(fixtures.AutoscalerOf("shop"))
			Eventually(s.live(tenant)).Should(And(haveAutoscaler(tenancyv1.ReasonAutoscalerStopped, fixtures.WithMessage("paused")), Not(blockAMove), HaveField("Status.Nodes.Limit", &limit)))
			Expect(s.autoscaler()).To(And(fixtures.HaveReplicas(0), HaveField("Spec.Template", before.Spec.Template)))

			Expect(fixtures.SetPaused(ctx, admin, tenant, false)).To(Succeed())
			Eventually(s.live(tenant)).Should(And(fixtures.BeReady(), running, blockAMove))
		}
		Expect(s.autoscaler()).To(And(fixtures.HaveReplicas(1), haveContainer("Args", ContainElement("--max-nodes-total=8"))))
		Expect(s.events("DriftRepaired")()).To(BeEmpty())
	})

	// clusterctl is shown only the kinds of the Cluster and the TenantCluster.
	It("has ended before clusterctl copies anything", Serial, func(ctx context.Context) {
		target := suite.Workload(ctx, localcluster.Options{ProviderCRDs: []programs.Program{programs.CAPI}})
		for _, name := range []string{"clusters.cluster.x-k8s.io", "tenantclusters.tenancy.cluster.x-k8s.io"} {
			crd := current(fixtures.Live(ctx, admin, &apiextensionsv1.CustomResourceDefinition{ObjectMeta: metav1.ObjectMeta{Name: name}}))
			if strings.HasPrefix(name, "tenant") {
				providerspecs.Install(ctx, target.Client, apiextensionsv1.CustomResourceDefinition{TypeMeta: crd.TypeMeta, ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: crd.Spec})
			}
			Expect(fixtures.Edit(ctx, admin, crd, func(c *apiextensionsv1.CustomResourceDefinition) { c.Labels[clusterctlv1.ClusterctlLabel] = "" })).To(Succeed())
			DeferCleanup(func(ctx context.Context) error {
				return fixtures.Edit(ctx, admin, crd, func(c *apiextensionsv1.CustomResourceDefinition) { delete(c.Labels, clusterctlv1.ClusterctlLabel) })
			})
		}
		s := newScene(ctx, fixtures.Profile().With(deployAutoscaler))
		tenant := s.autoscaled()
		Eventually(s.live(tenant)).Should(And(running, blockAMove))

		s.standIn.Hold(fixtures.AutoscalerOf("shop"))
		command, err := management.MoveCommand(ctx, s.namespace, target)
		Expect(err).NotTo(HaveOccurred())
		move, err := gexec.Start(command, GinkgoWriter, GinkgoWriter)
		Expect(err).NotTo(HaveOccurred())
		Eventually(move.Err).Should(gbytes.Say("Move blocked"))
		Eventually(s.autoscaler).Should(fixtures.HaveReplicas(0))
		Expect(target.Client.Get(ctx, client.ObjectKeyFromObject(tenant), &clusterv1.Cluster{})).To(Satisfy(apierrors.IsNotFound))

		s.standIn.Release(fixtures.AutoscalerOf("shop"))
		Eventually(move, "3m").Should(gexec.Exit(0))
		Expect(fixtures.Live(ctx, target.Client, tenant)()).NotTo(blockAMove)
		s.expectGone(s.autoscalerObjects()...)
	})

	It("is not guessed for a version with no known image", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile().With(deployAutoscaler).With(func(spec *tenancyv1.TenantProfileSpec) { spec.Versions = nil }))
		s.create(s.kubeconfig("value", "first"))
		tenant := s.running(s.tenant("shop").Version("v1.98.0").AutoscaledPool("batch", 0, 3))
		Eventually(s.live(tenant)).Should(haveAutoscaler(tenancyv1.ReasonNoAutoscalerImage, fixtures.WithMessage("v1.98, so none is deployed")))
		s.expectGone(s.autoscalerObjects()...)
		Expect(s.tenantry("autoscaler", "manifest", "shop").Err).To(ContainSubstring("no release of cluster-autoscaler is known for Kubernetes 1.98"))

		s.revise(func(spec *tenancyv1.TenantProfileSpec) {
			spec.Autoscaler.Deploy.Images = []tenancyv1.AutoscalerImage{{Version: "v1.98", Image: "example.com/autoscaler:98"}}
		})
		Eventually(s.live(tenant)).Should(running)
		Expect(s.upgrade(tenant, "v1.99.0")).To(Succeed())
		Eventually(s.live(tenant)).Should(And(fixtures.BeReady(), haveAutoscaler(tenancyv1.ReasonNoAutoscalerImage, fixtures.WithMessage("v1.99, so it stays on"))))
		Expect(s.autoscaler()).To(haveContainer("Image", "example.com/autoscaler:98"))
	})

	It("leaves a manifest that was applied by hand alone, until it is handed over as the condition says", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile().Limit(9))
		tenant := s.autoscaled()
		s.applyAutoscalerManifest("--image", "example.com/by-hand:1")
		byHand := current(s.autoscaler)
		s.revise(deployAutoscaler)
		Eventually(s.live(tenant)).Should(And(fixtures.BeReady(), haveAutoscaler(tenancyv1.ReasonAutoscalerNotManaged)))
		_, command, _ := strings.Cut(meta.FindStatusCondition(current(s.live(tenant)).Status.Conditions, tenancyv1.AutoscalerReadyCondition).Message, "run: kubectl ")
		Expect(fixtures.SetPaused(ctx, admin, tenant, true)).To(Succeed())
		Eventually(s.live(tenant)).Should(fixtures.HaveCondition(tenancyv1.PausedCondition, metav1.ConditionTrue))
		Expect(s.autoscaler()).To(HaveField("Generation", byHand.Generation))
		Expect(fixtures.SetPaused(ctx, admin, tenant, false)).To(Succeed())

		Expect(management.Kubectl(ctx, strings.Fields(command)...)).Error().NotTo(HaveOccurred())
		Eventually(s.live(tenant)).Should(And(fixtures.BeReady(), running, fixtures.HaveCondition(tenancyv1.InSyncCondition, metav1.ConditionTrue)))
		Expect(s.autoscaler()).To(And(HaveField("UID", byHand.UID), haveContainer("Image", HaveSuffix(":v1.35.2"))))
	})

	It("is planned by a tenant who may not read it, and waits for its turn", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile().With(deployAutoscaler).With(func(spec *tenancyv1.TenantProfileSpec) {
			spec.Rollout.MaxConcurrentClusters = new(int32(0))
		}))
		tenant := s.autoscaled()
		Eventually(s.live(tenant)).Should(running)
		s.create(&rbacv1.RoleBinding{
			ObjectMeta: s.named("tenant"), RoleRef: rbacv1.RoleRef{Kind: "ClusterRole", Name: "tenantry-tenant"},
			Subjects: []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: s.namespace, Name: "tenant"}},
		})
		asTenant, err := management.ServiceAccountKubeconfig(ctx, s.namespace, "tenant")
		Expect(err).NotTo(HaveOccurred())
		Eventually(func() fixtures.Ran {
			return fixtures.Tenantry(ctx, nil, "describe", "shop", "-n", s.namespace, "--kubeconfig", asTenant)
		}).Should(HaveField("Out", ContainSubstring("Nothing blocks it.")))
		for _, kubeconfig := range []string{management.Kubeconfig, asTenant} {
			report, _ := runPlanWith(ctx, kubeconfig, current(s.live(tenant)))
			Expect(report.Clusters).To(ConsistOf(HaveField("Changes", BeEmpty())))
		}

		s.revise(func(spec *tenancyv1.TenantProfileSpec) {
			spec.Autoscaler.Deploy.Args = []tenancyv1.Arg{{Name: "v", Value: "4"}}
		})
		Eventually(s.live(tenant)).Should(fixtures.HaveCondition(tenancyv1.ProfileUpToDateCondition, metav1.ConditionFalse, fixtures.WithReason(tenancyv1.ReasonRolloutOnHold)))
		Expect(s.autoscaler()).NotTo(haveContainer("Args", ContainElement("--v=4")))
	})
})
