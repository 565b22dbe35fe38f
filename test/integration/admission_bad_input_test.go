package integration

import (
	"context"
	"encoding/json"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/revisions"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/suite"
)

var _ = Describe("Bad input", Ordered, ContinueOnFailure, func() {
	var namespace string
	var profile *tenancyv1.TenantProfile
	tenantWith := func(name, spec string) *tenancyv1.TenantCluster {
		GinkgoHelper()
		tenant := fixtures.Tenant(namespace, name, profile.Name).Build()
		Expect(yaml.UnmarshalStrict([]byte(spec), &tenant.Spec)).To(Succeed())
		return tenant
	}

	BeforeAll(func(ctx context.Context) {
		namespace = newNamespace(ctx)
		profile = create(ctx, fixtures.Profile().With(func(spec *tenancyv1.TenantProfileSpec) {
			Expect(yaml.UnmarshalStrict([]byte(`
params:
- {name: region, type: string, enum: [eu-1, us-1], default: eu-1}
- {name: note, type: string, pattern: "(?s).*", default: ""}
clusterMetadata: {annotations: {example.com/note: $(params.note)}}`), spec)).To(Succeed())
		}).Build())
	})

	DescribeTable("is refused with its path and what would do", func(ctx context.Context, name, spec string, texts ...string) {
		Expect(admin.Create(ctx, tenantWith(name, spec))).To(beRefusedSaying(texts...))
	},
		Entry("an unknown version", "a", `version: v1.20.0`, "spec.version", `"v1.34.0", "v1.35.0", "v1.36.0"`),
		Entry("an unknown machine type", "a", `workers: [{name: a, machineType: huge}]`, "spec.workers[0].machineType", `"small", "large"`),
		Entry("an unknown param", "a", `params: {zone: a}`, "spec.params[zone]", `"region", "note"`),
		Entry("a param's unknown value", "a", `params: {region: mars}`, "spec.params[region]", `"eu-1", "us-1"`),
		Entry("a param of another type", "a", `params: {note: {a: 1}}`, "spec.params[note]", "a string"),
		Entry("a duplicate pool", "a", `workers: [{name: a}, {name: a}]`, "spec.workers[1]", "Duplicate"),
		Entry("a negative count", "a", `workers: [{name: a, replicas: -1}]`, "spec.workers[0].replicas", "greater than or equal to 0"),
		Entry("a negative surge", "a", `workers: [{name: a, rollout: {maxSurge: -1}}]`, "spec.workers[0].rollout.maxSurge", "from 0 up"),
		Entry("a surge above 100%", "a", `workers: [{name: a, rollout: {maxSurge: 101%}}]`, "spec.workers[0].rollout.maxSurge", "should match"),
		Entry("a control plane of none", "a", `controlPlane: {replicas: 0}`, "spec.controlPlane.replicas", "greater than or equal to 1"),
		Entry("a control plane of two", "a", `controlPlane: {replicas: 2}`, "spec.controlPlane.replicas", "use 1 or 3"),
		Entry("replicas with autoscaling", "a", `workers: [{name: a, replicas: 1, autoscaling: {min: 1, max: 2}}]`, "spec.workers[0].replicas", "not both"),
		Entry("min above max", "a", `workers: [{name: a, autoscaling: {min: 3, max: 2}}]`, "spec.workers[0].autoscaling.min", "between 0 and max, which is 2"),
		Entry("a name with a dot", "a.b", `{}`, "metadata.name", "lower-case letters"),
		Entry("a name too long for a label", strings.Repeat("a", 64), `{}`, "metadata.name", "at most 63"),
		Entry("a pool's name that cannot work", "a", `workers: [{name: A_b}]`, "spec.workers[0].name", "should match"),
		Entry("a label of a selector", "a", `workers: [{name: a, labels: {cluster.x-k8s.io/cluster-name: b}}]`, "spec.workers[0].labels"),
		Entry("a label of Tenantry's", "a", `workers: [{name: a, labels: {tenancy.cluster.x-k8s.io/pool: b}}]`, "spec.workers[0].labels"),
		Entry("a label of Tenantry's on the control plane", "a", `controlPlane: {labels: {tenancy.cluster.x-k8s.io/built-for: b}}`, "spec.controlPlane.labels"),
	)

	It("reaches no selector through a label, and arrives as plain text through a param", func(ctx context.Context) {
		const note = "it's \"quoted\"\nkind: Secret\n$(cluster.name) $(params.region) $(reboot) {{ .x }}"
		raw, err := json.Marshal(note)
		Expect(err).NotTo(HaveOccurred())
		tenant := tenantWith("plain", `workers: [{name: a, labels: {node.cluster.x-k8s.io/team: b}}]`)
		tenant.Spec.Params = tenancyv1.Params{"note": apiextensionsv1.JSON{Raw: raw}}
		tenant.Labels = map[string]string{clusterv1.ClusterNameLabel: "other", tenancyv1.BuiltForLabel: "other", tenancyv1.PoolLabel: "other"}
		l := &limited{tenant: create(ctx, tenant)}

		Eventually(fixtures.Live(ctx, admin, l.cluster())).Should(HaveField("Annotations", HaveKeyWithValue("example.com/note", note)))
		Eventually(fixtures.Pool(ctx, admin, tenant, "a")).Should(And(
			HaveField("Labels", HaveKeyWithValue(tenancyv1.BuiltForLabel, "plain")),
			HaveField("Spec.Selector.MatchLabels", And(HaveLen(2), HaveKeyWithValue(clusterv1.ClusterNameLabel, "plain"), HaveKey(clusterv1.MachineDeploymentNameLabel))),
		))
	})

	It("shows in a condition if only the API server can refuse it, and what was built stays", func(ctx context.Context) {
		l := newLimited(ctx, 5, tenancyv1.Pool{Name: "a"})
		Expect(fixtures.Edit(ctx, admin, l.profile, func(p *tenancyv1.TenantProfile) {
			p.Spec.MachineTypes[1].Template.Spec.Raw = []byte(`{"template":{"spec":{"backend":{"inMemory":"no"}}}}`)
		})).To(Succeed())
		Eventually(fixtures.Live(ctx, admin, l.tenant)).Should(HaveField("Status.Revision", revisions.Of(l.profile).Name))

		Expect(fixtures.Edit(ctx, admin, l.tenant, func(t *tenancyv1.TenantCluster) { t.Spec.Workers[0].MachineType = "large" })).To(Succeed())
		Eventually(fixtures.Live(ctx, admin, l.tenant)).Should(fixtures.HaveCondition(tenancyv1.ReadyCondition, metav1.ConditionFalse, fixtures.WithMessage("inMemory")))
		Expect(fixtures.Live(ctx, admin, l.pools["a"])()).To(HaveField("Spec", l.pools["a"].Spec))
	})

	It("is refused in a profile, with its path", func(ctx context.Context) {
		Expect(admin.Create(ctx, fixtures.Profile().With(func(spec *tenancyv1.TenantProfileSpec) {
			spec.ClusterMetadata.Labels = map[string]tenancyv1.MetadataValue{"a": "$(params.typo)"}
		}).Build())).To(beRefusedSaying("spec.clusterMetadata.labels", "params.typo"))
	})

	It("is refused in a revision, which must be what its name says", func(ctx context.Context) {
		revision := revisions.Of(fixtures.Profile().Build())
		Expect(admin.Create(ctx, revision.DeepCopy(), client.DryRunAll)).To(Succeed())
		revision.Spec.Versions = nil
		Expect(admin.Create(ctx, revision)).To(beRefusedSaying("metadata.name", "hash of its spec"))

		Eventually(fixtures.Edit[*tenancyv1.TenantProfileRevision]).WithArguments(ctx, admin, revisions.Of(profile), func(r *tenancyv1.TenantProfileRevision) {
			r.Spec.Versions = nil
		}).Should(beRefusedSaying("immutable"))
	})

	It("is only a warning where the profile may be yet to come", func(ctx context.Context) {
		user, warnings := suite.ClientWithWarnings(management.Config)
		Expect(user.Create(ctx, fixtures.Tenant(namespace, "early", "not-yet").Build(), client.DryRunAll)).To(Succeed())
		Expect(warnings.Take()).To(ConsistOf(ContainSubstring("there is no TenantProfile not-yet")))
	})

	It("is a name that another namespace has, if names must be unique", func(ctx context.Context) {
		unique := create(ctx, fixtures.Profile().With(func(spec *tenancyv1.TenantProfileSpec) { spec.ClusterNames = "" }).Build())
		first := create(ctx, fixtures.Tenant(namespace, fixtures.UniqueName("only"), unique.Name).Build())
		Expect(admin.Create(ctx, fixtures.Tenant(newNamespace(ctx), first.Name, unique.Name).Build())).To(beRefusedSaying("metadata.name", "another namespace"))
	})
})
