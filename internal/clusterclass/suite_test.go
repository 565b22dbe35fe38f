package clusterclass_test

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/yaml"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/clusterclass"
)

func TestClusterClass(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "clusterclass")
}

const baseClass = `
metadata: {name: prod, namespace: platform}
spec:
  infrastructure:
    templateRef: {apiVersion: infrastructure.example.com/v1, kind: MetalClusterTemplate, name: infrastructure}
  controlPlane:
    templateRef: {apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: KubeadmControlPlaneTemplate, name: control-plane}
    machineInfrastructure:
      templateRef: {apiVersion: infrastructure.example.com/v1, kind: MetalMachineTemplate, name: machine}
  workers:
    machineDeployments:
    - class: worker
      bootstrap:
        templateRef: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate, name: bootstrap}
      infrastructure:
        templateRef: {apiVersion: infrastructure.example.com/v1, kind: MetalMachineTemplate, name: machine}
`

func parse[T any](text string) T {
	GinkgoHelper()
	var value T
	Expect(yaml.UnmarshalStrict([]byte(text), &value)).To(Succeed())
	return value
}

// classBuilder starts as baseClass, with empty templates.
type classBuilder struct {
	class *clusterv1.ClusterClass
	// specs are the templates' spec.template.spec, by name.
	specs map[string]string
}

// newClass takes more fields of the spec.
func newClass(spec string) *classBuilder {
	GinkgoHelper()
	b := &classBuilder{class: parse[*clusterv1.ClusterClass](baseClass), specs: map[string]string{}}
	Expect(yaml.UnmarshalStrict([]byte(spec), &b.class.Spec)).To(Succeed())
	return b
}

func (b *classBuilder) template(name, spec string) *classBuilder {
	b.specs[name] = spec
	return b
}

// worker takes more fields of the MachineDeployment class.
func (b *classBuilder) worker(fields string) *classBuilder {
	GinkgoHelper()
	Expect(yaml.UnmarshalStrict([]byte(fields), &b.class.Spec.Workers.MachineDeployments[0])).To(Succeed())
	return b
}

// patch adds a patch of one template, which it names as baseClass does.
func (b *classBuilder) patch(template, jsonPatch string) *classBuilder {
	GinkgoHelper()
	refs := clusterclass.TemplateRefs(b.class)
	ref := refs[slices.IndexFunc(refs, func(ref clusterv1.ClusterClassTemplateReference) bool { return ref.Name == template })]
	b.class.Spec.Patches = append(b.class.Spec.Patches, parse[clusterv1.ClusterClassPatch](fmt.Sprintf(`{name: p%d, definitions: [{jsonPatches: [%s], selector: {
  apiVersion: %s, kind: %s, matchResources: {infrastructureCluster: true, controlPlane: true, machineDeploymentClass: {names: ["*"]}}}}]}`,
		len(b.class.Spec.Patches), jsonPatch, ref.APIVersion, ref.Kind)))
	return b
}

func (b *classBuilder) build() clusterclass.Class {
	GinkgoHelper()
	class := clusterclass.Class{ClusterClass: b.class, Templates: map[clusterv1.ClusterClassTemplateReference]*unstructured.Unstructured{}}
	for _, ref := range clusterclass.TemplateRefs(b.class) {
		class.Templates[ref] = parse[*unstructured.Unstructured](fmt.Sprintf("{apiVersion: %s, kind: %s, spec: {template: {spec: %s}}}",
			ref.APIVersion, ref.Kind, cmp.Or(b.specs[ref.Name], "{}")))
	}
	return class
}

func (b *classBuilder) convert() (*v1.TenantProfile, clusterclass.Report) {
	GinkgoHelper()
	return clusterclass.Profile(context.Background(), b.build())
}

// matchAsYAML compares any value with YAML text.
func matchAsYAML(want string) OmegaMatcher { return WithTransform(yaml.Marshal, MatchYAML(want)) }
