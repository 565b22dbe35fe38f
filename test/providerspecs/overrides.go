package providerspecs

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
)

// override is something that a tenant asks for, and a piece of JSON that a field of the spec then contains.
type override struct{ tenant, field, contains string }

const (
	nodeSelector = `scheduling: {nodeSelector: {tier: gold}}`
	tolerations  = `scheduling: {tolerations: [{key: gold, operator: Exists}]}`
	affinity     = `scheduling: {affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: rack}]}}}`
	spread       = `scheduling: {topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule}]}`
	labels       = `labels: {team: shop}`
	args         = `controllerManager: {args: [{name: v, value: "4"}]}`
	variables    = `apiServer: {env: [{name: GOGC, value: "50"}]}`
	resources    = `apiServer: {resources: {limits: {memory: 2048Mi}}}`
)

var (
	everything = []tenancyv1.AllowedOverride{"scheduling", "labels", "args", "env", "resources"}

	onDeployment = []override{
		{nodeSelector, "deployment.nodeSelector", `{"tier":"gold"}`},
		{tolerations, "deployment.tolerations", `[{"key":"gold","operator":"Exists"}]`},
		{affinity, "deployment.affinity.podAntiAffinity", `"topologyKey":"rack"`},
		{spread, "deployment.topologySpreadConstraints", `"topologyKey":"zone"`},
		{labels, "deployment.podAdditionalMetadata.labels", `"team":"shop"`},
		{args, "controllerManager.extraArgs", `["--v=4"]`},
		{`scheduler: {resources: {limits: {cpu: "0.5"}}}`, "scheduler.resources", `{"limits":{"cpu":"500m"}}`},
		{resources, "apiServer.resources", `{"limits":{"memory":"2Gi"},"requests":{"cpu":"250m","memory":"512Mi"}}`},
	}
	onK0smotron = []override{
		{nodeSelector, "patches", `\"nodeSelector\":{\"tier\":\"gold\"}`},
		{tolerations, "patches", `{\"key\":\"gold\",\"operator\":\"Exists\"}`},
		{affinity, "patches", `\"topologyKey\":\"rack\"`},
		{spread, "topologySpreadConstraints", `"topologyKey":"zone"`},
		{labels, "patches", `{\"labels\":{\"team\":\"shop\"}}`},
		{args, "k0sConfig.spec.controllerManager.extraArgs", `{"v":"4"}`},
		{variables, "patches", `\"name\":\"GOGC\",\"value\":\"50\"`},
		{resources, "resources", `{"limits":{"memory":"2Gi"},"requests":{"cpu":"250m","memory":"1Gi"}}`},
	}
	onKubeadm = []override{
		{labels, "machineTemplate.metadata.labels", `"team":"shop"`},
		{args, "kubeadmConfigSpec.clusterConfiguration.controllerManager.extraArgs", `[{"name":"v","value":"4"}]`},
		{variables, "kubeadmConfigSpec.clusterConfiguration.apiServer.extraEnvs", `[{"name":"GOGC","value":"50"}]`},
	}
)

func (e env) describeOverrides() {
	DescribeTable("each override reaches the control plane by itself, and leaves no trace when it is taken away",
		func(ctx context.Context, name string, overrides []override, impossible, refusal string) {
			profile := e.profile(ctx, name)
			profile.Spec.ControlPlane.AllowedOverrides = everything
			c := e.build(ctx, profile, e.tenant(ctx, profile))
			plain := c.controlPlane(ctx).Object["spec"]
			for _, o := range overrides {
				By(o.tenant)
				c.ask(ctx, o.tenant)
				Expect(toJSON(c.field(ctx, o.field)())).To(ContainSubstring(o.contains))
				c.ask(ctx, "{}")
				Expect(c.controlPlane(ctx).Object["spec"]).To(Equal(plain))
			}
			By("but one that the kind cannot honour is refused by name")
			Expect(c.tryAsk(ctx, impossible)).To(MatchError(ContainSubstring(refusal)))
		},
		Entry("Steward", steward.profile, onDeployment, variables, "spec.controlPlane.apiServer.env: Forbidden: a StewardControlPlane"),
		Entry("Kamaji", kamaji.profile, onDeployment, variables, "spec.controlPlane.apiServer.env: Forbidden: a KamajiControlPlane"),
		Entry("k0smotron", k0smotron.profile, onK0smotron, `scheduler: {resources: {limits: {cpu: 1}}}`,
			"spec.controlPlane.scheduler.resources: Forbidden: a K0smotronControlPlane"),
		Entry("kubeadm", "dev", onKubeadm, nodeSelector, "spec.controlPlane.scheduling: Forbidden: a KubeadmControlPlane"),
	)

	DescribeTable("overrides can be added and removed in any order, while the provider writes the same object",
		func(ctx context.Context, p hosted, overrides []override) {
			profile := e.profile(ctx, p.profile)
			profile.Spec.ControlPlane.AllowedOverrides = everything
			c := e.build(ctx, profile, e.tenant(ctx, profile))
			p.writeSpec(ctx, c)
			plain := c.controlPlane(ctx).Object["spec"]

			// Each override is toggled twice, so it comes and goes at random points among the others.
			random, active := rand.New(rand.NewPCG(uint64(GinkgoRandomSeed()), 0)), make([]bool, len(overrides))
			for _, toggle := range random.Perm(2 * len(overrides)) {
				i := toggle % len(overrides)
				active[i] = !active[i]
				By(fmt.Sprint(overrides[i].tenant, ": ", active[i]))
				asked := []byte("{}")
				for j, o := range overrides {
					if active[j] {
						var err error
						asked, err = jsonpatch.MergePatch(asked, []byte(toJSON(parse[tree](o.tenant))))
						Expect(err).NotTo(HaveOccurred())
					}
				}
				c.ask(ctx, string(asked))
				p.writeSpec(ctx, c)
				spec := c.controlPlane(ctx).Object["spec"]
				for j, o := range overrides {
					Expect(strings.Contains(toJSON(at(spec, o.field)), o.contains)).To(Equal(active[j]), "%s in %s", o.tenant, toJSON(spec))
				}
			}
			Expect(c.controlPlane(ctx).Object["spec"]).To(Equal(plain))
		},
		Entry("Steward", steward, onDeployment), Entry("Kamaji", kamaji, onDeployment), Entry("k0smotron", k0smotron, onK0smotron),
	)

	It("an override that the profile does not allow is refused", func(ctx context.Context) {
		profile := e.profile(ctx, steward.profile)
		c := e.build(ctx, profile, e.tenant(ctx, profile))
		Expect(c.tryAsk(ctx, args)).To(MatchError(ContainSubstring("ask for args.v in allowedOverrides")))
		Expect(c.tryAsk(ctx, tolerations)).To(MatchError(ContainSubstring("ask for scheduling in allowedOverrides")))
	})

	DescribeTable("a pool's labels and taints reach its bootstrap template",
		func(ctx context.Context, name, field, want string) {
			profile := e.profile(ctx, name)
			c := e.build(ctx, profile, e.tenant(ctx, profile).Workers(parse[tenancyv1.Pool](
				`{name: gpu, replicas: 0, labels: {disk: ssd, node-role.kubernetes.io/gpu: ""}, taints: [{key: gpu, value: big, effect: NoSchedule}]}`)))
			templates := c.all(ctx, profile.Spec.Bootstrap.Template)
			Expect(templates).To(HaveLen(1))
			Expect(toJSON(at(templates[0].Object, "spec.template.spec."+field))).To(MatchYAML(want))
		},
		Entry("kubeadm", kamaji.profile, "joinConfiguration.nodeRegistration", `{criSocket: "unix:///var/run/containerd/containerd.sock",
			kubeletExtraArgs: [{name: node-labels, value: disk=ssd}], taints: [{key: gpu, value: big, effect: NoSchedule}]}`),
		Entry("nodeadm", eks.profile, "kubelet.flags", `[--node-labels=disk=ssd, "--register-with-taints=gpu=big:NoSchedule"]`),
		Entry("k0s", k0smotron.profile, "args",
			`[--enable-cloud-provider, --kubelet-extra-args=--cloud-provider=external, --labels=disk=ssd, "--taints=gpu=big:NoSchedule"]`),
	)
}
