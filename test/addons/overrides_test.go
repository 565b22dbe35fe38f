package addons

import (
	"context"
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/localcluster"
	"github.com/tenantry-io/tenantry/test/suite"
)

// workloadDocument has a node selector, a toleration and an arg of its own. spec and container are further fields.
func workloadDocument(kind, name, spec, container string) string {
	template := func(restart string) string {
		return fmt.Sprintf(`template: {metadata: {labels: {app: %s}}, spec: {restartPolicy: %s, nodeSelector: {os: linux},
			tolerations: [{key: own, operator: Exists}], containers: [{name: main, image: example.invalid/app, args: [--v=2], %s}]}}`, name, restart, container)
	}
	apiVersion, body := "apps/v1", "selector: {matchLabels: {app: "+name+"}}, "+template("Always")
	switch kind {
	case "Job":
		apiVersion, body = "batch/v1", template("Never")
	case "CronJob":
		apiVersion, body = "batch/v1", "schedule: '@daily', jobTemplate: {spec: {"+template("Never")+"}}"
	}
	return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {namespace: default, name: %s}, spec: {%s, %s}}", apiVersion, kind, name, body, spec)
}

var _ = Describe("Component overrides", Ordered, func() {
	const everything = `labels: {team: a}, args: [{name: v, value: "4"}], env: [{name: A, value: b}], resources: {requests: {cpu: 100m}},
		scheduling: {nodeSelector: {infra: ""}, tolerations: [{key: infra, operator: Exists}],
		affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone}]}},
		topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: ScheduleAnyway}]}`
	var (
		workload *localcluster.Cluster
		tenant   *tenancyv1.TenantCluster

		web, other *appsv1.Deployment
		store      *appsv1.StatefulSet
		agent      *appsv1.DaemonSet
		sweep      *batchv1.CronJob
		jobs       *batchv1.JobList
	)
	// apply edits the tenant, and reads the workloads as soon as AddonsApplied says that they have the edit.
	apply := func(ctx context.Context, components ...string) {
		GinkgoHelper()
		Expect(fixtures.Edit(ctx, admin, tenant, fixtures.Overrides("apps", components...))).To(Succeed())
		Eventually(fixtures.Live(ctx, admin, tenant)).Should(haveAddonsApplied(metav1.ConditionTrue))
		web, other, store, agent = &appsv1.Deployment{}, &appsv1.Deployment{}, &appsv1.StatefulSet{}, &appsv1.DaemonSet{}
		sweep, jobs = &batchv1.CronJob{}, &batchv1.JobList{}
		for name, object := range map[string]client.Object{"web": web, "other": other, "store": store, "agent": agent, "sweep": sweep} {
			Expect(workload.Client.Get(ctx, client.ObjectKey{Namespace: metav1.NamespaceDefault, Name: name}, object)).To(Succeed())
		}
		Expect(workload.Client.List(ctx, jobs)).To(Succeed())
	}

	BeforeAll(func(ctx context.Context) {
		workload = suite.Workload(ctx, localcluster.Options{})
		namespace := newNamespace(ctx)
		create(ctx, fixtures.ManifestConfigMap(namespace, "apps",
			workloadDocument("Deployment", "web", "replicas: 2", ""), workloadDocument("Deployment", "other", "", ""),
			workloadDocument("StatefulSet", "store", "", ""), workloadDocument("DaemonSet", "agent", "", ""),
			workloadDocument("CronJob", "sweep", "", ""), workloadDocument("Job", "migrate", "", "")))
		profile := create(ctx, fixtures.Profile().Addons(namespace, `[{name: apps, manifests: [{configMap: {namespace: PLATFORM, name: apps}}],
			allowedOverrides: [scheduling, replicas, labels, resources, args.v, env]}]`).Build())
		tenant = create(ctx, addonTenant(namespace, profile.Name).Build())
		suite.Provision(ctx, management, workload, tenant)
	})

	It("reach each kind of workload and no other, and leave without a trace", func(ctx context.Context) {
		apply(ctx)
		specs := func() []any { return []any{web.Labels, web.Spec, store.Spec, agent.Spec, sweep.Spec, other.Spec} }
		original, originalJob := specs(), jobs.Items[0]

		apply(ctx, "{name: web, replicas: 5, "+everything+"}", "{name: store, replicas: 0, "+everything+"}",
			"{name: agent, "+everything+"}", "{name: sweep, "+everything+"}", "{name: migrate, "+everything+"}")
		overridden := And(
			HaveField("Labels", HaveKeyWithValue("team", "a")),
			HaveField("Spec.NodeSelector", map[string]string{"os": "linux", "infra": ""}),
			HaveField("Spec.Tolerations", HaveExactElements(HaveField("Key", "own"), HaveField("Key", "infra"))),
			HaveField("Spec.Affinity", Not(BeNil())), HaveField("Spec.TopologySpreadConstraints", HaveLen(1)),
			HaveField("Spec.Containers", HaveExactElements(And(HaveField("Args", []string{"--v=4"}),
				HaveField("Env", []corev1.EnvVar{{Name: "A", Value: "b"}}), HaveField("Resources.Requests", HaveKey(corev1.ResourceCPU))))),
		)
		Expect([]corev1.PodTemplateSpec{web.Spec.Template, store.Spec.Template, agent.Spec.Template, sweep.Spec.JobTemplate.Spec.Template}).To(HaveEach(overridden))
		Expect(jobs.Items).To(ConsistOf(originalJob, HaveField("Spec.Template", overridden)))
		Expect(web).To(And(fixtures.HaveReplicas(5), HaveField("Spec.Selector.MatchLabels", map[string]string{"app": "web"})))
		Expect(store).To(fixtures.HaveReplicas(0))
		Expect(other.Generation).To(BeEquivalentTo(1))

		apply(ctx)
		Expect(specs()).To(Equal(original))
		Expect(jobs.Items).To(HaveLen(2), "the first Job has run, and is not made again")
	})

	DescribeTable("are refused at admission",
		func(ctx context.Context, addon, component string, words ...string) {
			Expect(fixtures.Edit(ctx, admin, tenant.DeepCopy(), fixtures.Overrides(addon, component))).To(MatchError(MatchRegexp(strings.Join(words, ".*"))))
		},
		Entry("for an unknown component", "apps", "{name: wbe}", `components\[0\].name`, "agent, migrate, other, store, sweep, web"),
		Entry("for an unknown add-on", "app", "{name: web}", `addons\[0\].name`, "use one of apps"),
		Entry("outside allowedOverrides", "apps", "{name: web, args: [{name: debug}]}", `args\[0\]`, "allows only scheduling, replicas, labels, resources, args.v, env"),
		Entry("for a label of the selector", "apps", "{name: web, labels: {app: x}}", `labels\[app\]`, "selects pods by this label"),
	)
})
