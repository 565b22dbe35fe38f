package integration

import (
	"context"
	"encoding/base64"
	"fmt"
	"net/http"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/localcluster"
	"github.com/tenantry-io/tenantry/test/suite"
)

var _ = Describe("A profile's resources", func() {
	const password = "hunter2-first"
	resources := func(text string) func(*tenancyv1.TenantProfileSpec) {
		return func(spec *tenancyv1.TenantProfileSpec) {
			spec.Resources = nil
			Expect(yaml.UnmarshalStrict([]byte(text), &spec.Resources)).To(Succeed())
		}
	}
	const settings = `{name: settings, object: {apiVersion: v1, kind: ConfigMap, data: {cluster: $(cluster.name)}}}`
	credentials := func(namespace string) string {
		return `{name: credentials, copyOf: {secret: {namespace: ` + namespace + `, name: cloud-$(cluster.namespace)}}}`
	}
	source := func(platform string, s *scene) *corev1.Secret {
		return &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: platform, Name: "cloud-" + s.namespace}, Data: map[string][]byte{"password": []byte(password), "old": {1}}}
	}

	It("come before the infrastructure, are repaired, follow their source with no turn, and are pruned with their kind", func(ctx context.Context) {
		platform := newNamespace(ctx)
		s := newScene(ctx, fixtures.Profile().With(resources("["+credentials(platform)+", "+settings+"]")).
			With(func(spec *tenancyv1.TenantProfileSpec) { spec.Rollout.MaxConcurrentClusters = new(int32(0)) }))
		tenant := s.tenant("shop").Pool("web", 1).Build()
		s.create(tenant)
		Eventually(s.live(tenant)).Should(fixtures.HaveCondition(tenancyv1.ReadyCondition, metav1.ConditionFalse, fixtures.WithReason(tenancyv1.ReasonWaitingForResources)))
		Expect(s.built()).To(BeEmpty())

		original := create(ctx, source(platform, s))
		Eventually(s.live(tenant)).Should(fixtures.BeReady())
		copied, configMap := &corev1.Secret{ObjectMeta: s.named("shop-credentials")}, &corev1.ConfigMap{ObjectMeta: s.named("shop-settings")}
		Eventually(fixtures.Live(ctx, admin, copied)).Should(And(HaveField("Data", original.Data), HaveField("OwnerReferences", ConsistOf(HaveField("Kind", "Cluster")))))

		By("repairing them")
		Expect(fixtures.Edit(ctx, admin, copied, func(secret *corev1.Secret) { secret.Data["password"] = []byte("edited") })).To(Succeed())
		Expect(admin.Delete(ctx, configMap)).To(Succeed())
		Eventually(fixtures.Live(ctx, admin, copied)).Should(HaveField("Data", original.Data))
		Eventually(fixtures.Live(ctx, admin, configMap)).Should(HaveField("Data", HaveKeyWithValue("cluster", "shop")))

		By("rotating the source, while the cluster waits for a turn")
		before := s.profile.Spec.DeepCopy()
		s.revise(fixtures.BootTime("small", "1s"))
		rotated := original.DeepCopy()
		rotated.Data = map[string][]byte{"password": []byte("hunter2-second")}
		_, ran := runPlan(ctx, rotated)
		Expect(ran.Out).To(ContainSubstring("shop-credentials"))
		Expect(admin.Update(ctx, rotated)).To(Succeed())
		Eventually(fixtures.Live(ctx, admin, copied)).Should(HaveField("Data", rotated.Data))

		By("keeping the copy of a source that is deleted")
		Expect(admin.Delete(ctx, original)).To(Succeed())
		Eventually(s.live(tenant)).Should(fixtures.HaveCondition(tenancyv1.ReadyCondition, metav1.ConditionFalse, fixtures.WithMessage("to copy")))
		Consistently(fixtures.Live(ctx, admin, copied), "1s").Should(HaveField("Data", rotated.Data))

		shown, err := management.Kubectl(ctx, "get", "tenantclusters,events", "-n", s.namespace, "-o", "yaml")
		Expect(err).NotTo(HaveOccurred())
		Expect(shown + ran.Out + ran.Err + management.LogTail(localcluster.ManagerName, 1000, s.namespace)).To(And(ContainSubstring("DriftRepaired"),
			Not(ContainSubstring("hunter2")), Not(ContainSubstring(base64.StdEncoding.EncodeToString([]byte("hunter"))))))

		By("taking them out of the profile, beside someone's copy")
		Expect(admin.Get(ctx, client.ObjectKeyFromObject(configMap), configMap)).To(Succeed())
		mine := create(ctx, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: s.namespace, Name: "mine", Labels: configMap.Labels, Annotations: configMap.Annotations}})
		s.revise(func(spec *tenancyv1.TenantProfileSpec) {
			*spec = *before
			spec.Resources = nil
			fixtures.MachinesScope(spec) // The cluster is not Ready, and so gets no turn.
		})
		s.expectGone(copied, configMap)
		Eventually(s.cluster(tenant)).Should(HaveField("Annotations", HaveKeyWithValue(tenancyv1.BuiltKindsAnnotation, Not(ContainSubstring("ConfigMap")))))
		Expect(fixtures.Live(ctx, admin, mine)()).To(HaveField("DeletionTimestamp", BeNil()))
	})

	It("outlast the Cluster's deletion, and are deleted after it", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile().With(resources("["+settings+"]")))
		tenant, configMap := s.running(s.tenant("shop")), &corev1.ConfigMap{ObjectMeta: s.named("shop-settings")}
		finalizers := func(names ...string) {
			GinkgoHelper()
			Expect(fixtures.Edit(ctx, admin, fixtures.ClusterFor(tenant), func(c *clusterv1.Cluster) { c.Finalizers = names })).To(Succeed())
		}
		finalizers(clusterv1.ClusterFinalizer) // Cluster API keeps it until the last Machine and the infrastructure are deleted.
		Expect(admin.Delete(ctx, tenant)).To(Succeed())
		Eventually(s.cluster(tenant)).Should(HaveField("DeletionTimestamp", Not(BeNil())))
		Consistently(fixtures.Live(ctx, admin, configMap), "1s").Should(HaveField("DeletionTimestamp", BeNil()))
		finalizers()
		s.expectGone(configMap, tenant)
	})

	It("follow a source that is created again with another type, also while the cluster's deletion is stuck", func(ctx context.Context) {
		platform := newNamespace(ctx)
		s := newScene(ctx, fixtures.Profile().With(resources("["+credentials(platform)+"]")))
		original := create(ctx, source(platform, s))
		tenant := s.running(s.tenant("shop"))
		expectCopyOf := func(secretType corev1.SecretType, value string) {
			GinkgoHelper()
			Expect(admin.Delete(ctx, original)).To(Succeed())
			original = create(ctx, &corev1.Secret{ObjectMeta: source(platform, s).ObjectMeta, Type: secretType, Data: map[string][]byte{"password": []byte(value)}})
			Eventually(fixtures.Live(ctx, admin, &corev1.Secret{ObjectMeta: s.named("shop-credentials")})).Should(And(
				HaveField("Type", secretType), HaveField("Data", original.Data), HaveField("OwnerReferences", ConsistOf(HaveField("Kind", "Cluster")))))
		}
		expectCopyOf(corev1.SecretTypeBasicAuth, "second")
		Eventually(s.live(tenant)).Should(fixtures.BeReady())

		Expect(fixtures.Edit(ctx, admin, fixtures.ClusterFor(tenant), func(c *clusterv1.Cluster) { c.Finalizers = []string{clusterv1.ClusterFinalizer} })).To(Succeed())
		Expect(admin.Delete(ctx, tenant)).To(Succeed())
		Eventually(s.cluster(tenant)).Should(HaveField("DeletionTimestamp", Not(BeNil())))
		expectCopyOf(corev1.SecretTypeBasicAuth, "third")
		expectCopyOf(corev1.SecretTypeOpaque, "fourth")
	})

	It("have their source watched only while a cluster reads it", Label("combined"), func(ctx context.Context) {
		platform := newNamespace(ctx)
		s := newScene(ctx, fixtures.Profile().With(resources("["+credentials(platform)+"]")))
		original := create(ctx, source(platform, s))
		tenant := s.running(s.tenant("shop"))
		log := current(management.Requests)

		// The profile stays, and its placeholder still matches the source's name.
		Expect(admin.Delete(ctx, tenant)).To(Succeed())
		s.expectGone(tenant)
		// A watch is logged when it ends. The manager looks for unused ones once a minute, and renews none within five.
		Eventually(log.Read).WithTimeout(3 * time.Minute).WithPolling(time.Second).WithArguments(func(r localcluster.Request) bool {
			return r.User.Name == localcluster.ManagerUser && r.Verb == "watch" && r.Object.Namespace == platform && r.Object.Name == original.Name
		}).ShouldNot(BeEmpty())
	})

	// It is Serial, since a CRD that another spec changes has every refused write tried again.
	It("wake only the clusters that read a source, when it changes", Label("combined"), Serial, func(ctx context.Context) {
		const changes = 20
		platform := newNamespace(ctx)
		s := newScene(ctx, fixtures.Profile().With(resources("["+credentials(platform)+"]")))
		other := &scene{ctx: ctx, namespace: newNamespace(ctx), profile: s.profile}
		other.enter(management)
		original := create(ctx, source(platform, s))
		create(ctx, source(platform, other))
		s.running(s.tenant("shop"))
		bystander := other.running(other.tenant("bystander").Pool("web", 2))

		// Each reconcile of the bystander now shows, as a write that is refused.
		refuse, writes := refusing(ctx, other.namespace, clusterv1.GroupVersion.Group, "machinedeployments")
		refuse(&metav1.Status{Code: http.StatusForbidden, Reason: metav1.StatusReasonForbidden})
		Expect(other.patch(bystander, `spec: {workers: [{name: web, replicas: 1}]}`)).To(Succeed())
		Eventually(other.live(bystander)).Should(fixtures.BeStalled(tenancyv1.ReasonApplyRefused))
		before := writes()

		copied := &corev1.Secret{ObjectMeta: s.named("shop-credentials")}
		for i := range changes {
			Expect(fixtures.Edit(ctx, admin, original, func(secret *corev1.Secret) { secret.Data["password"] = fmt.Append(nil, i) })).To(Succeed())
			Eventually(fixtures.Live(ctx, admin, copied)).Should(HaveField("Data", original.Data))
		}
		Consistently(writes).Should(BeNumerically("<", before+changes/2), "its own status and its timer wake it a few times")
	})

	It("never touch another's object of their name, not even another cluster's", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile().With(resources(`[{name: shared, objectName: shared, object: {apiVersion: v1, kind: ConfigMap, data: {cluster: $(cluster.name)}}}]`)))
		foreign := create(ctx, &corev1.ConfigMap{ObjectMeta: s.named("shared")})
		first, second := create(ctx, s.tenant("a").Build()), s.tenant("b").Build()
		Eventually(s.live(first)).Should(fixtures.BeStalled(tenancyv1.ReasonNameConflict, fixtures.WithMessage("ConfigMap shared")))
		Expect(admin.Delete(ctx, first)).To(Succeed())
		s.expectGone(first)
		Expect(fixtures.Live(ctx, admin, foreign)()).To(HaveField("ResourceVersion", foreign.ResourceVersion))

		Expect(admin.Delete(ctx, foreign)).To(Succeed())
		s.running(s.tenant("a"))
		Eventually(s.live(create(ctx, second))).Should(fixtures.BeStalled(tenancyv1.ReasonNameConflict))
		Expect(fixtures.Live(ctx, admin, foreign)()).To(HaveField("Data", HaveKeyWithValue("cluster", "a")))
	})

	It("of a further kind need an aggregated role, and are waited for if the profile says so", func(ctx context.Context) {
		crd := installKind(ctx, "Chart")
		s := newScene(ctx, fixtures.Profile().With(resources(`[{name: cni, waitForReady: true, object: {apiVersion: `+crd.Spec.Group+`/v1, kind: Chart, spec: {a: b}}}]`)))
		tenant := create(ctx, s.tenant("shop").Build())
		Eventually(s.live(tenant)).Should(fixtures.HaveCondition(tenancyv1.ReadyCondition, metav1.ConditionFalse, fixtures.WithReason(tenancyv1.ReasonReadFailed)))

		create(ctx, &rbacv1.ClusterRole{
			ObjectMeta: metav1.ObjectMeta{Name: crd.Name, Labels: map[string]string{"tenancy.cluster.x-k8s.io/aggregate-to-manager": "true"}},
			Rules:      []rbacv1.PolicyRule{{APIGroups: []string{crd.Spec.Group}, Resources: []string{"charts"}, Verbs: []string{"get", "list", "watch", "create", "patch", "delete"}}},
		})
		Eventually(s.live(tenant)).Should(fixtures.HaveCondition(tenancyv1.ReadyCondition, metav1.ConditionFalse, fixtures.WithMessage("waiting for Chart shop-cni")))
		Expect(management.Kubectl(ctx, "patch", crd.Name, "shop-cni", "-n", s.namespace, "--type=merge", "-p", `{"status":{"conditions":[{"type":"Ready","status":"True"}]}}`)).Error().NotTo(HaveOccurred())
		Eventually(s.live(tenant)).Should(fixtures.BeReady())
	})

	It("need their writer to have the rights that the manager would use", func(ctx context.Context) {
		namespace := newNamespace(ctx)
		config, err := management.ServiceAccountConfig(ctx, namespace, "platform")
		Expect(err).NotTo(HaveOccurred())
		writer, _ := suite.ClientWithWarnings(config)
		bind := func(role string) *rbacv1.ClusterRoleBinding {
			return create(ctx, &rbacv1.ClusterRoleBinding{
				ObjectMeta: metav1.ObjectMeta{Name: fixtures.UniqueName(role)}, RoleRef: rbacv1.RoleRef{Kind: "ClusterRole", Name: role},
				Subjects: []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: namespace, Name: "platform"}},
			})
		}
		bind("tenantry-admin")
		profile := fixtures.Profile().With(resources("[" + credentials(namespace) + ", " + settings + "]")).Build()
		Eventually(writer.Create).WithArguments(ctx, profile).Should(beRefusedSaying("get secrets in namespace "+namespace, "create configmaps in every namespace"))

		delivering := fixtures.Profile().Addons(namespace, `[{name: keys, manifests: [{secret: {namespace: PLATFORM, name: keys}}]}]`).Build()
		Expect(writer.Create(ctx, delivering)).To(beRefusedSaying("spec.addons[0].manifests[0].secret", "get secrets keys in namespace "+namespace))

		binding := bind("tenantry-resource-writer")
		Eventually(writer.Create).WithArguments(ctx, profile).Should(Succeed())
		Expect(writer.Create(ctx, delivering)).To(Succeed())
		Expect(admin.Delete(ctx, binding)).To(Succeed())
		edit := func(change func(*tenancyv1.TenantProfileSpec)) func() error {
			return func() error {
				return fixtures.Edit(ctx, writer, profile.DeepCopy(), func(p *tenancyv1.TenantProfile) { change(&p.Spec) }, client.DryRunAll)
			}
		}
		Eventually(edit(resources("[" + credentials("kube-system") + "]"))).Should(beRefusedSaying("spec.resources[0]"))
		Expect(edit(fixtures.BootTime("small", "1s"))()).To(Succeed(), "an edit that leaves them as they are")
		Expect(fixtures.Edit(ctx, writer, delivering, func(p *tenancyv1.TenantProfile) { p.Spec.Addons[0].Substitute = true })).To(Succeed(), "and one that adds no Secret")

		Expect(admin.Create(ctx, fixtures.Profile().With(resources(`[{name: a, object: {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole}}]`)).Build())).
			To(beRefusedSaying("spec.resources[0].object.kind", "this kind has none"))
	})
})
