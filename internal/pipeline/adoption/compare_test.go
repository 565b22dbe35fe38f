package adoption_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/tenantry-io/tenantry/internal/pipeline/adoption"
	"github.com/tenantry-io/tenantry/internal/pipeline/render"
)

var _ = DescribeTable("Differences", func(policy render.Policy, live, stored string, want ...string) {
	object := func(spec string) *unstructured.Unstructured {
		out := &unstructured.Unstructured{}
		Expect(yaml.Unmarshal([]byte("{apiVersion: example.com/v1, kind: Thing, metadata: {name: x}, spec: "+spec+"}"), out)).To(Succeed())
		return out
	}
	for i := range want {
		want[i] = "Thing x: " + want[i]
	}
	Expect(adoption.Differences(policy, object(live), object(stored))).To(ConsistOf(want))
},
	Entry("names a changed, an added and a lost field of a template", render.TemplatePolicy, "{template: {spec: {image: a, disk: 1}}}", "{template: {spec: {image: b, gpu: 1}}}",
		"spec.template.spec.image", "spec.template.spec.disk", "spec.template.spec.gpu"),
	Entry("ignores a template's metadata", render.TemplatePolicy, "{template: {spec: {}}}", "{template: {metadata: {labels: {a: b}}, spec: {}}}"),
	Entry("tells an empty object from none", render.TemplatePolicy, "{template: {spec: {spot: {}}}}", "{template: {spec: {}}}", "spec.template.spec.spot"),
	Entry("tells an empty list from none", render.ControlPlanePolicy, "{config: {taints: []}}", "{config: {}}", "spec.config.taints is [], and would be unset"),
	Entry("tells no list from an empty one", render.ControlPlanePolicy, "{config: {}}", "{config: {taints: []}}", "spec.config.taints is unset, and would be []"),
	Entry("takes an empty map that the provider drops for none", render.ControlPlanePolicy, "{network: {}}", "{network: {serviceAnnotations: {}}}"),
	Entry("takes a quantity in another spelling for the same", render.ControlPlanePolicy, "{resources: {requests: {cpu: 500m}}}", "{resources: {requests: {cpu: '0.5'}}}"),
	Entry("shows no value that may be secret", render.ControlPlanePolicy, "{joinToken: a}", "{joinToken: b}", "spec.joinToken"),
	Entry("names an arg", render.ControlPlanePolicy, "{args: [{name: a, value: x}, {name: b}]}", "{args: [{name: a, value: z}, {name: b}]}", `spec.args[a] is "x", and would be "z"`),
	Entry("counts the order of args", render.ControlPlanePolicy, "{args: [{name: a}, {name: b}]}", "{args: [{name: b}, {name: a}]}", "spec.args (order)"),
	Entry("ignores what a control plane changes in place", render.ControlPlanePolicy, "{replicas: 1}", "{replicas: 3, machineTemplate: {metadata: {labels: {a: b}}}}"),
	Entry("ignores what a MachineDeployment changes in place", render.WorkersPolicy, "{template: {spec: {version: v1}}}", "{template: {spec: {version: v1, minReadySeconds: 5}}}"),
	Entry("names a request to replace machines", render.WorkersPolicy, "{}", "{rollout: {after: soon, strategy: {type: a}}}", `spec.rollout.after is unset, and would be "soon"`),
	Entry("names a selector", render.WorkersPolicy, "{selector: {matchLabels: {a: b}}}", "{selector: {matchLabels: {a: c}}}", `spec.selector.matchLabels.a is "b", and would be "c"`),
	Entry("names a Cluster's network", render.ClusterPolicy, "{}", "{clusterNetwork: {serviceDomain: a}, availabilityGates: [a]}", `spec.clusterNetwork.serviceDomain is unset, and would be "a"`),
	Entry("names any field of the infrastructure", render.InfrastructurePolicy, "{region: a}", "{region: b}", "spec.region"),
)
