package providerspecs

import (
	"context"
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenantry-io/tenantry/test/suite"
)

// Open is the schema of an object that takes any field.
const Open = `{type: object, x-kubernetes-preserve-unknown-fields: true}`

// SmallCRDs stand for a provider's CRDs: the same kinds, contracts and default counts, and little more.
func SmallCRDs(provider string) []apiextensionsv1.CustomResourceDefinition {
	const text = `{type: string}`
	open := func(keys ...string) string { return strings.Join(keys, ": "+Open+", ") + ": " + Open }
	infrastructure := func(name, version, contract string) []crd {
		return []crd{
			CRD("infrastructure", name+"Cluster", version, contract, Open),
			CRD("infrastructure", name+"MachineTemplate", version, contract, Open),
		}
	}
	managed := func(cloud string) (crds []crd) {
		for _, kind := range []string{"ManagedCluster", "ManagedControlPlane", "ManagedMachinePool"} {
			crds = append(crds, CRD("infrastructure", cloud+kind, "v1beta1", "v1beta1", Open))
		}
		return crds
	}
	// As in the real CRDs, a claim's metadata is an object that lists no field.
	volume := Object(`name: ` + text + `, ephemeral: ` + Object(`volumeClaimTemplate: `+Object(`metadata: {type: object}, `+open("spec"))))
	const texts = `{type: object, additionalProperties: {type: string}}`
	const list = `{type: array, items: {x-kubernetes-preserve-unknown-fields: true}}`
	// The API server refuses a null only in a field that the schema lists.
	openWith := func(properties string) string {
		return `{type: object, x-kubernetes-preserve-unknown-fields: true, properties: {` + properties + `}}`
	}
	deployment := openWith(`extraVolumes: {type: array, items: ` + volume + `}, nodeSelector: ` + texts + `, podAdditionalMetadata: ` + Object(`labels: `+texts))
	component := Object(`extraArgs: ` + list + `, resources: ` + Object(open("limits", "requests")))
	deployed := Object(`version: ` + text + `, replicas: {type: integer, default: 2}, dataStoreName: ` + text + `, dataStoreSchema: ` + text +
		`, dataStoreUsername: ` + text + `, deployment: ` + deployment + `, registry: {type: string, default: registry.example.com}` +
		`, apiServer: ` + component + `, controllerManager: ` + component + `, scheduler: ` + component + `, kine: ` + component +
		`, network: ` + openWith(`serviceAnnotations: `+texts) + `, ` + open("addons", "kubelet", "controlPlaneEndpoint"))

	switch provider {
	case "steward":
		return []crd{CRD("controlplane", "StewardControlPlane", "v1alpha1", "v1beta1", deployed)}
	case "kamaji":
		return []crd{CRD("controlplane", "KamajiControlPlane", "v1alpha2", "v1beta2", deployed)}
	case "k0smotron":
		return []crd{
			CRD("controlplane", "K0smotronControlPlane", "v1beta2", "v1beta2", Object(
				`version: `+text+`, replicas: {type: integer, default: 1}, externalAddress: `+text+`, patches: `+list+`, certificateRefs: `+list+
					`, controlPlaneFlags: `+list+`, topologySpreadConstraints: `+list+`, `+open("k0sConfig", "resources", "service", "storage"))),
			CRD("bootstrap", "K0sWorkerConfigTemplate", "v1beta2", "v1beta2", Open),
		}
	case "kubevirt":
		machine := Object(open("virtualMachineBootstrapCheck", "virtualMachineTemplate"))
		return []crd{
			CRD("infrastructure", "KubevirtCluster", "v1alpha1", "v1beta1", Object(open("controlPlaneEndpoint"))),
			CRD("infrastructure", "KubevirtMachineTemplate", "v1alpha1", "v1beta1", Object(`template: `+Object(`spec: `+machine))),
		}
	case "openstack":
		return infrastructure("OpenStack", "v1beta2", "v1beta2")
	case "vsphere":
		return infrastructure("VSphere", "v1beta2", "v1beta2")
	case "aws":
		return infrastructure("AWS", "v1beta2", "v1beta1")
	case "aws-pools":
		return []crd{CRD("infrastructure", "AWSMachinePool", "v1beta2", "v1beta1", Open), CRD("infrastructure", "AWSManagedMachinePool", "v1beta2", "v1beta1", Open)}
	case "aks":
		return managed("AzureASO")
	case "gke":
		return managed("GCP")
	case "eks":
		return []crd{
			CRD("controlplane", "AWSManagedControlPlane", "v1beta2", "v1beta1", Open),
			CRD("infrastructure", "AWSManagedCluster", "v1beta2", "v1beta1", Open),
			CRD("bootstrap", "NodeadmConfigTemplate", "v1beta2", "v1beta1", Open),
		}
	}
	Fail("there is no small CRD for the provider " + provider)
	return nil
}

// Object is the schema of an object that takes only these properties.
func Object(properties string) string { return `{type: object, properties: {` + properties + `}}` }

// CRD defines a kind in the group ROLE.cluster.x-k8s.io, given the schema of its spec. A control plane can be scaled.
func CRD(role, kind, version, contract, spec string) apiextensionsv1.CustomResourceDefinition {
	scale := "null"
	if role == "controlplane" {
		scale = "{specReplicasPath: .spec.replicas, statusReplicasPath: .status.replicas}"
	}
	return parse[crd](fmt.Sprintf(`
metadata: {name: %[1]s.%[2]s, labels: {cluster.x-k8s.io/%[5]s: %[4]s}}
spec:
  group: %[2]s
  names: {plural: %[1]s, kind: %[3]s}
  scope: Namespaced
  versions:
  - {name: %[4]s, served: true, storage: true, subresources: {status: {}, scale: %[6]s}, schema: {openAPIV3Schema: %[7]s}}`,
		strings.ToLower(kind)+"s", role+".cluster.x-k8s.io", kind, version, contract, scale, Object("spec: "+spec+", status: "+Open)))
}

// Install creates the CRDs that are not there, and waits until all are served.
func Install(ctx context.Context, c client.Client, crds ...apiextensionsv1.CustomResourceDefinition) {
	GinkgoHelper()
	for _, definition := range crds {
		Expect(client.IgnoreAlreadyExists(c.Create(ctx, &definition))).To(Succeed())
		list := &unstructured.UnstructuredList{}
		list.SetAPIVersion(definition.Spec.Group + "/" + definition.Spec.Versions[0].Name)
		list.SetKind(definition.Spec.Names.Kind + "List")
		Eventually(func() error { return c.List(ctx, list, client.Limit(1)) }).Should(Succeed())
	}
}

func uninstall(ctx context.Context, c client.Client, crds []crd) {
	GinkgoHelper()
	for _, definition := range crds {
		Expect(client.IgnoreNotFound(c.Delete(ctx, &definition))).To(Succeed())
		suite.ExpectGone(ctx, c, &definition)
	}
}
