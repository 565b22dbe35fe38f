package integration

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"net/http"
	"regexp"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	bootstrapv1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"
	controlplanev1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/localcluster"
)

// These specs stop processes and need an empty API server, so they have a cluster of their own and the suite goes on.
var _ = Describe("a management cluster that is disturbed", Label("operations", "disturbed"), Ordered, ContinueOnFailure, func() {
	type spec = tenancyv1.TenantClusterSpec
	var own *localcluster.Cluster
	BeforeAll(func(ctx context.Context) {
		with := options()
		// A killed leader's lease would hold its successor up.
		with.ManagerArgs = []string{"--leader-elect=false"}
		var err error
		own, err = localcluster.Start(ctx, with)
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(own.Stop)
	})
	AfterEach(func(ctx context.Context) {
		if CurrentSpecReport().Failed() {
			GinkgoWriter.Printf("The log of this cluster's manager ends:\n%s\n", own.LogTail(localcluster.ManagerName, 30))
		}
		Expect(own.Reset(ctx)).To(Succeed())
	})

	It("takes a restore in any order, and changes no spec", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile().Limit(5).With(fixtures.BootTime("small", "$(params.boot)")).With(func(p *tenancyv1.TenantProfileSpec) {
			p.Params = []tenancyv1.Param{{Name: "boot", Type: tenancyv1.ParamTypeString, SetBy: tenancyv1.SetByPlatform, Default: fixtures.Value("1s")}}
			p.Rollout.MaxConcurrentClusters = new(int32(0))
		}))
		namespaced := fixtures.NamespacedLimit(s.namespace, s.profile.Name, 15)
		namespaced.Spec.ExceedParent, namespaced.Spec.Params = true, tenancyv1.Params{"boot": *fixtures.Value("2s")}
		s.create(namespaced)
		tenant := s.running(s.tenant("shop").FreePool("free").AutoscaledPool("auto", 1, 2).
			Workers(tenancyv1.Pool{Name: "fixed", Replicas: new(int32(2)), Deletion: tenancyv1.PoolDeletion{NodeDrainTimeoutSeconds: new(int32(60))}}))
		Expect(fixtures.Scale(ctx, admin, s.poolNow(tenant, "free"), 4)).To(Succeed())
		Expect(fixtures.Scale(ctx, admin, s.poolNow(tenant, "auto"), 3)).To(Succeed())
		Expect(fixtures.Scale(ctx, admin, &controlplanev1.KubeadmControlPlane{ObjectMeta: s.named("shop")}, 3)).To(Succeed())
		s.revise(fixtures.BootTime("small", "3s"))
		s.expectFleet(tenancyv1.ClusterCounts{Total: 1, Waiting: 1})

		backup, err := fixtures.Backup(ctx, admin, s.namespace, s.profile.Name)
		Expect(err).NotTo(HaveOccurred())
		want := s.builtNow()
		for name, object := range want {
			want[name] = builtObject{object.Spec, 1}
		}
		want["Cluster shop"].Spec.(map[string]any)["paused"] = false
		want["Cluster shop"] = builtObject{want["Cluster shop"].Spec, 2}

		Expect(fixtures.Restore(ctx, own.Client, s.namespace, backup, GinkgoRandomSeed())).To(Succeed())
		s.enter(own)
		Eventually(s.live(tenant)).Should(fixtures.HaveCondition(tenancyv1.PausedCondition, metav1.ConditionTrue))
		Expect(fixtures.SetPaused(ctx, own.Client, tenant, false)).To(Succeed())
		Eventually(s.live(tenant)).Should(And(fixtures.BeReady(), HaveField("Status.Rollout.State", tenancyv1.RolloutWaiting),
			fixtures.HaveCondition(tenancyv1.InSyncCondition, metav1.ConditionTrue)))
		Expect(s.built()).To(Equal(want))

		By("owning its fields again")
		Expect(s.edit(tenant, func(t *spec) { t.Workers[2] = tenancyv1.Pool{Name: "fixed"} })).To(Succeed())
		Eventually(s.pool(tenant, "fixed")).Should(And(HaveField("Spec.Template.Spec.Deletion", clusterv1.MachineDeletionSpec{}), fixtures.HaveReplicas(2)))
		Expect(own.Client.Delete(ctx, tenant)).To(Succeed())
		Eventually(s.built).Should(BeEmpty())
	})

	It("removes what a tenant takes away between a restore and the unpause, and nothing that someone added", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile())
		tenant := s.running(s.tenant("shop").Workers(tenancyv1.Pool{
			Name: "web", Labels: tenancyv1.Labels{"node.cluster.x-k8s.io/a": "b"}, Autoscaling: &tenancyv1.Autoscaling{Min: 2, Max: 3},
			Deletion: tenancyv1.PoolDeletion{NodeDrainTimeoutSeconds: new(int32(60))},
		}).With(func(t *spec) {
			t.ControlPlane.Labels, t.ControlPlane.APIServer.Args = tenancyv1.Labels{"a": "b"}, fixtures.OIDC("a")
			t.ControlPlane.Scheduler.Env = []tenancyv1.EnvVar{{Name: "A", Value: "b"}}
		}))
		byHand := bootstrapv1.Arg{Name: "v", Value: new("2")}
		Expect(fixtures.Edit(ctx, admin, &controlplanev1.KubeadmControlPlane{ObjectMeta: s.named("shop")}, func(cp *controlplanev1.KubeadmControlPlane) {
			server := &cp.Spec.KubeadmConfigSpec.ClusterConfiguration.APIServer
			server.ExtraArgs = append(server.ExtraArgs, byHand)
		})).To(Succeed())
		backup, err := fixtures.Backup(ctx, admin, s.namespace, s.profile.Name)
		Expect(err).NotTo(HaveOccurred())
		Expect(fixtures.Restore(ctx, own.Client, s.namespace, backup, GinkgoRandomSeed())).To(Succeed())
		s.enter(own)

		Expect(s.edit(tenant, func(t *spec) { t.ControlPlane, t.Workers[0] = tenancyv1.ControlPlane{}, tenancyv1.Pool{Name: "web"} })).To(Succeed())
		Expect(fixtures.SetPaused(ctx, own.Client, tenant, false)).To(Succeed())
		Eventually(s.live(tenant)).Should(fixtures.BeReady())
		Expect(s.pool(tenant, "web")()).To(And(fixtures.HaveReplicas(2), HaveField("Annotations", Not(HaveKey(clusterv1.AutoscalerMaxSizeAnnotation))),
			HaveField("Spec.Template.ObjectMeta.Labels", Not(HaveKey("node.cluster.x-k8s.io/a"))), HaveField("Spec.Template.Spec.Deletion", BeZero())))
		Expect(s.controlPlane(tenant)()).To(And(HaveField("Spec.MachineTemplate.ObjectMeta.Labels", Not(HaveKey("a"))),
			HaveField("Spec.KubeadmConfigSpec.ClusterConfiguration", And(HaveField("APIServer.ExtraArgs", ConsistOf(byHand)), HaveField("Scheduler", BeZero())))))
	})

	It("ends in the same state wherever the manager is killed", func(ctx context.Context) {
		random := rand.New(rand.NewPCG(uint64(GinkgoRandomSeed()), 0))
		// life returns what is built after each stage. Generations are part of that, so a count that moved and came
		// back would show. afterEdit is given the log of requests since the stage began.
		life := func(afterEdit func(stage int, writes func() ([]localcluster.Request, error))) (states []map[string]builtObject, writes []int) {
			s := newSceneOn(ctx, own, fixtures.Profile().With(fixtures.ImagePerVersion))
			tenant := s.tenant("shop").ControlPlane(3).Pool("a", 2).Pool("b", 3).Build()
			stages := []func() error{
				func() error { return s.client.Create(ctx, tenant) },
				func() error {
					return s.edit(tenant, func(t *spec) { *t.Workers[0].Replicas, *t.Workers[1].Replicas = 4, 2 })
				},
				func() error {
					return s.edit(tenant, func(t *spec) {
						t.ControlPlane.Replicas, t.Workers[0].Replicas, t.Workers[1].Replicas = nil, nil, nil
						t.Workers[1].Autoscaling = &tenancyv1.Autoscaling{Min: 0, Max: 1}
					})
				},
				func() error { return s.upgrade(tenant, "v1.36.0") },
				func() error { return s.client.Delete(ctx, tenant) },
			}
			for i, stage := range stages {
				requests, err := own.Requests()
				Expect(err).NotTo(HaveOccurred())
				sofar := func() ([]localcluster.Request, error) { return requests.ManagerWrites(s.namespace) }
				Expect(stage()).To(Succeed())
				afterEdit(i, sofar)
				if i < len(stages)-1 {
					Eventually(s.live(tenant)).Should(fixtures.BeReady())
					Eventually(s.machineTemplates).Should(HaveLen(3))
				} else {
					s.expectGone(tenant)
					Eventually(s.built).Should(BeEmpty())
				}
				made, err := sofar()
				Expect(err).NotTo(HaveOccurred())
				// How many statuses are written, and how many writes conflict, depends on timing.
				made = slices.DeleteFunc(made, func(r localcluster.Request) bool {
					return r.Object.Subresource != "" || r.Object.Resource == "events" || r.Response.Code >= http.StatusBadRequest
				})
				states, writes = append(states, s.builtNow()), append(writes, len(made))
			}
			return states, writes
		}

		want, writes := life(func(int, func() ([]localcluster.Request, error)) {})
		Expect(want[2]).To(HaveKeyWithValue("KubeadmControlPlane shop", HaveField("Spec", HaveKeyWithValue("replicas", int64(3)))))
		for range 2 {
			got, _ := life(func(stage int, sofar func() ([]localcluster.Request, error)) {
				after := 1 + random.IntN(max(1, writes[stage]-2))
				By(fmt.Sprintf("killing the manager in stage %d, after write %d of %d", stage, after, writes[stage]))
				Eventually(sofar).WithPolling(time.Millisecond).Should(WithTransform(func(r []localcluster.Request) int { return len(r) }, BeNumerically(">=", after)))
				Expect(own.Manager.Kill()).To(Succeed())
				Expect(own.Manager.Start(ctx)).To(Succeed())
			})
			for stage := range want {
				Expect(got[stage]).To(Equal(want[stage]), "after stage %d", stage)
			}
		}
	})

	It("starts with the pools that were written last", func(ctx context.Context) {
		s := newSceneOn(ctx, own, fixtures.Profile())
		var tenants []*tenancyv1.TenantCluster
		for _, name := range []string{"a", "b", "c", "d", "e", "f"} {
			tenants = append(tenants, s.running(s.tenant(name).Pool("web", 2)))
		}
		s.standIn.Stop()
		Expect(own.Manager.Stop()).To(Succeed())
		for _, tenant := range tenants {
			Expect(fixtures.Scale(ctx, own.Client, s.poolNow(tenant, "web"), 1)).To(Succeed())
		}
		own.Manager.Args = append(slices.Clip(own.Manager.Args), "--tenantcluster-concurrency=1", "--v=5")
		Expect(own.Manager.Start(ctx)).To(Succeed())
		for _, tenant := range tenants {
			Eventually(s.pool(tenant, "web")).Should(fixtures.HaveReplicas(2))
		}

		// The writes may come in another order: a reconcile that has to be repeated lets the next cluster go first.
		reconciling := regexp.MustCompile(`"Reconciling" .* TenantCluster="` + s.namespace + `/(\w+)"`)
		var begun []string
		for _, match := range reconciling.FindAllStringSubmatch(own.LogTail(localcluster.ManagerName, math.MaxInt32, s.namespace), -1) {
			if !slices.Contains(begun, match[1]) {
				begun = append(begun, match[1])
			}
		}
		// The worker may take one cluster before any pool is known.
		Expect(begun).To(HaveLen(len(tenants)))
		Expect(begun[1:]).To(Equal(slices.DeleteFunc([]string{"f", "e", "d", "c", "b", "a"}, func(name string) bool { return name == begun[0] })))
	})

	It("keeps one turn, and writes to no built object, through restarts and a change of leader", func(ctx context.Context) {
		s := newSceneOn(ctx, own, fixtures.Profile())
		a, b := s.running(s.tenant("a").Pool("web", 1)), s.running(s.tenant("b").Pool("web", 1))
		// The turn goes to the second in order, so a manager that forgot it would give another to the first.
		Expect(fixtures.SetPaused(ctx, own.Client, a, true)).To(Succeed())
		s.standIn.Hold(fixtures.PoolOf("b", "web"))
		s.revise(fixtures.BootTime("small", "1s"))
		Eventually(s.live(b)).Should(fixtures.HaveCondition(tenancyv1.ReadyCondition, metav1.ConditionFalse, fixtures.WithReason(tenancyv1.ReasonWaitingForWorkers)))
		Expect(fixtures.SetPaused(ctx, own.Client, a, false)).To(Succeed())
		s.expectFleet(tenancyv1.ClusterCounts{Total: 2, Rolling: 1, Waiting: 1})
		before := s.builtNow()

		// An edit that is answered shows that a manager is at work again.
		expectAtWork := func(version tenancyv1.Version) {
			GinkgoHelper()
			Eventually(s.edit).WithArguments(a, func(t *spec) { t.Version = version }).Should(Succeed())
			// A watch that was refused while the API server was down backs off, twice, for up to a minute.
			Eventually(s.live(a)).WithTimeout(3 * time.Minute).
				Should(fixtures.HaveCondition(tenancyv1.ProfileUpToDateCondition, metav1.ConditionFalse, fixtures.WithReason(tenancyv1.ReasonWaitingForTurn)))
			Expect(s.liveProfile()).To(fixtures.GiveTurnsTo(b))
			Expect(s.built()).To(Equal(before))
		}
		By("restarting the API server")
		manager := own.Manager.PID()
		Expect(own.APIServer.Restart(ctx)).To(Succeed())
		expectAtWork("1.35.0")
		Expect(own.Manager.PID()).To(Equal(manager))

		By("restarting the manager, as the leader")
		own.Manager.Args = nil
		Expect(own.Manager.Restart(ctx)).To(Succeed())
		expectAtWork("v1.35.0")

		By("handing over to another")
		Expect(own.AddManager(ctx, "second")).Error().NotTo(HaveOccurred())
		Expect(own.Manager.Stop()).To(Succeed())
		expectAtWork("1.35.0")

		s.standIn.Release(fixtures.PoolOf("b", "web"))
		s.expectFleet(tenancyv1.ClusterCounts{Total: 2, UpToDate: 2})
	})
})
