package blueprint_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	bt "github.com/tenantry-io/tenantry/internal/pipeline/blueprint/blueprinttest"
)

const (
	anyMachine = `template: {apiVersion: infrastructure.example.com/v1, kind: CloudMachineTemplate, spec: {template: {spec: {type: $(pool.machineType)}}}}`
	kamaji     = `controlPlane: {template: {apiVersion: controlplane.cluster.x-k8s.io/v1alpha2, kind: KamajiControlPlane}}`
	fourTypes  = `
controlPlane: {allowedOverrides: [machineType]}
healthCheck: {checks: {nodeStartupTimeoutSeconds: 600}}
poolDefaults:
  rollout: {maxSurge: 2, maxUnavailable: 1}
  deletion: {nodeDrainTimeoutSeconds: 60, nodeDeletionTimeoutSeconds: 5, nodeVolumeDetachTimeoutSeconds: 7, order: Oldest}
  minReadySeconds: 10
  metadata: {labels: {a: profile, b: $(pool.name)}}
  readinessGates: [{conditionType: A}]
machineTypes:
- {name: control, use: ControlPlane, ` + anyMachine + `}
- {name: worker, use: Workers, ` + anyMachine + `}
- {name: both, ` + anyMachine + `}
- name: gpu
  labels: {accelerator: t4}
  taints: [{key: gpu, value: t4, effect: NoSchedule}]
  healthCheck: {checks: {nodeStartupTimeoutSeconds: 1800}}
  poolDefaults: {deletion: {nodeDrainTimeoutSeconds: 0}, rollout: {maxSurge: 0}, metadata: {labels: {a: type}}}
  bootstrap: {template: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate, spec: {template: {spec: {format: ignition}}}}}
  ` + anyMachine
)

var _ = Describe("machine types", func() {
	It("default to the first that has the use", func() {
		bp := valid(fourTypes, `workers: [{name: a}]`)
		Expect(bp.ControlPlaneMachineType.Name).To(Equal("control"))
		Expect(bp.Pools[0].MachineType).To(Equal("worker"))
	})

	It("can be chosen for the control plane", func() {
		_, templates, err := valid(fourTypes, `controlPlane: {machineType: both}`).ControlPlane()
		Expect(err).NotTo(HaveOccurred())
		Expect(innerSpec(templates.Machine)).To(MatchYAML(`type: both`))
	})

	It("give defaults field by field, after the pool and before the profile", func() {
		bp := valid(fourTypes, `workers: [{name: a, machineType: gpu, minReadySeconds: 0, deletion: {order: Newest}}]`)
		want := bt.Parse[v1.Pool](`{minReadySeconds: 0, rollout: {maxSurge: 0, maxUnavailable: 1},
			deletion: {nodeDrainTimeoutSeconds: 0, nodeDeletionTimeoutSeconds: 5, nodeVolumeDetachTimeoutSeconds: 7, order: Newest}}`)
		Expect(bp.Pools[0]).To(And(HaveField("Rollout", want.Rollout), HaveField("Deletion", want.Deletion), HaveField("MinReadySeconds", want.MinReadySeconds),
			HaveField("Defaults.ReadinessGates", ConsistOf(clusterv1.MachineReadinessGate{ConditionType: "A"}))))
		Expect(bp.PoolMetadata(bp.Pools[0], "")).To(HaveField("Labels", map[string]string{"a": "type", "b": "a"}))
	})

	It("bring their own bootstrap template and health check", func() {
		bp := valid(fourTypes, `workers: [{name: a, machineType: gpu}, {name: b}]`)
		Expect(innerSpec(poolTemplates(bp, 0).Bootstrap, "format")).To(MatchYAML("ignition"))
		Expect(innerSpec(poolTemplates(bp, 1).Bootstrap, "format")).To(MatchYAML("cloud-config"))
		Expect(bp.Pools[0].HealthCheck.Checks.NodeStartupTimeoutSeconds).To(HaveValue(BeEquivalentTo(1800)))
		Expect(bp.Pools[1].HealthCheck.Checks.NodeStartupTimeoutSeconds).To(HaveValue(BeEquivalentTo(600)))
	})

	It("have labels and taints that a pool cannot undo", func() {
		bp := valid(fourTypes, `workers: [{name: a, machineType: gpu, labels: {accelerator: none, team: a}, taints: [{key: gpu, effect: NoSchedule}, {key: a, effect: NoExecute}]}]`)
		Expect(innerSpec(poolTemplates(bp, 0).Bootstrap, "joinConfiguration", "nodeRegistration")).To(MatchYAML(`{
			kubeletExtraArgs: [{name: node-labels, value: "accelerator=t4,team=a"}], taints: [{key: a, effect: NoExecute}, {key: gpu, value: t4, effect: NoSchedule}]}`))
		Expect(blueprint.ValidateChange(bp.Inputs, nil)).To(ConsistOf(HaveField("Field", "spec.workers[0].labels[accelerator]"), HaveField("Field", "spec.workers[0].taints[0]")))
		Expect(blueprint.ValidateChange(bp.Inputs, bp.Tenant)).To(BeEmpty())
	})

	DescribeTable("are refused",
		func(profile, tenant, path, text string) {
			_, errs := blueprint.Resolve(bt.Inputs(bt.Profile(fourTypes, profile), bt.Tenant(tenant)))
			Expect(errs).To(oneError(path, text))
		},
		Entry("to a pool, if for the control plane", ``, `workers: [{name: a, machineType: control}]`, "spec.workers[0].machineType", `values: "worker", "both", "gpu"`),
		Entry("to the control plane, if for workers", ``, `controlPlane: {machineType: worker}`, "spec.controlPlane.machineType", `values: "control", "both", "gpu"`),
		Entry("to the control plane, unless allowed", `controlPlane: {allowedOverrides: null}`, `controlPlane: {machineType: both}`, "spec.controlPlane.machineType", "allowedOverrides"),
		Entry("to a hosted control plane", kamaji, `controlPlane: {machineType: both}`, "spec.controlPlane.machineType", "does not run on machines"),
		Entry("if their defaults leave no way to replace a machine", ``, `workers: [{name: a, machineType: gpu, rollout: {maxUnavailable: 0}}]`, "spec.workers[0].rollout.maxSurge", "above 0"),
	)

	DescribeTable("that a namespace does not list",
		func(old, tenant string, refused ...string) {
			in := bt.Inputs(bt.Profile(fourTypes), bt.Tenant(tenant))
			in.NamespaceMachineTypes = []string{"both"}
			var paths []string
			for _, err := range blueprint.ValidateChange(in, bt.Tenant(old)) {
				paths = append(paths, err.Field)
			}
			Expect(paths).To(ConsistOf(refused))
		},
		Entry("are refused to a new pool, also as the default", ``, `workers: [{name: a, machineType: both}, {name: b}]`, "spec.workers[1].machineType"),
		Entry("cannot be changed to", `workers: [{name: a}]`, `{controlPlane: {machineType: gpu}, workers: [{name: a, machineType: gpu}]}`,
			"spec.controlPlane.machineType", "spec.workers[0].machineType"),
		Entry("can be kept", `{controlPlane: {machineType: gpu}, workers: [{name: a}]}`, `{controlPlane: {machineType: gpu}, workers: [{name: a, machineType: worker, replicas: 2}]}`),
	)

	It("that a namespace lists anew must be the profile's", func() {
		Expect(blueprint.ValidateNamespaceMachineTypes(nil, &bt.Profile().Spec, []string{"small", "retired", "huge"}, []string{"retired"})).To(oneError("[2]", `"small", "large"`))
	})

	DescribeTable("refuse their profile for",
		func(profile, path, text string) {
			Expect(blueprint.ValidateProfile(bt.Profile(profile))).To(oneError(path, text))
		},
		Entry("none for the control plane", `machineTypes: [{name: a, use: Workers, `+anyMachine+`}]`, "spec.controlPlane.machineType", "whose use is ControlPlane"),
		Entry("a label that no kubelet takes", `machineTypes: [{name: a, labels: {kubernetes.io/a: b}, `+anyMachine+`}]`, "spec.machineTypes[0].labels[kubernetes.io/a]", "kubelet"),
		Entry("a pool's setting on the control plane's", `machineTypes: [{name: a, use: ControlPlane, labels: {a: b}, `+anyMachine+`}]`, "spec.machineTypes[0].labels", "only to pools"),
		Entry("a bad bootstrap template", `machineTypes: [{name: a, bootstrap: {template: {apiVersion: a.b/v1, kind: Config}}, `+anyMachine+`}]`,
			"spec.machineTypes[0].bootstrap.template.kind", "use ConfigTemplate"),
		Entry("a default rollout that could never begin", `poolDefaults: {rollout: {maxSurge: 0}}`, "spec.poolDefaults.rollout.maxSurge", "above 0"),
		Entry("the autoscaler's bounds", `poolDefaults: {metadata: {annotations: {`+clusterv1.AutoscalerMaxSizeAnnotation+`: "9"}}}`,
			"spec.poolDefaults.metadata.annotations["+clusterv1.AutoscalerMaxSizeAnnotation+"]", "autoscaling"),
		Entry("an even number of etcd members", `controlPlane: {initialReplicas: 2}`, "spec.controlPlane.initialReplicas", "use 1 or 3"),
	)

	It("are needed for a control plane's health check", func() {
		Expect(blueprint.ValidateProfile(bt.Profile(kamaji, `controlPlane: {healthCheck: {}}`))).To(oneError("spec.controlPlane.healthCheck", "has no machines"))
		Expect(blueprint.ValidateProfile(bt.Profile(`controlPlane: {healthCheck: {}, initialReplicas: 3}`))).To(BeEmpty())
	})
})
