package providerspecs

import (
	"context"
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenantry-io/tenantry/test/fixtures"
)

// hosted is a provider that runs control planes as pods.
type hosted struct {
	name, profile   string
	defaultReplicas int64
	// writeSpec replays what its controller writes into the control plane's spec.
	writeSpec func(context.Context, cluster)
	// status is what it reports at rest, beside the version, the replicas and readyCondition.
	status, readyCondition string
}

var (
	steward = hosted{
		name: "Steward", profile: "steward-kubevirt", defaultReplicas: 2, readyCondition: "StewardControlPlaneIsReady",
		status: `{initialized: true, ready: true, externalManagedControlPlane: true, selector: a=b, unavailableReplicas: 0, updatedReplicas: 2}`,
		writeSpec: func(ctx context.Context, c cluster) {
			c.patch(ctx, c.controlPlane(ctx), asProvider, "spec: {"+endpoint+"}")
		},
	}
	kamaji = hosted{
		name: "Kamaji", profile: "kamaji-kubevirt", defaultReplicas: 2, readyCondition: "Available", writeSpec: fullUpdate,
		status: `{initialization: {controlPlaneInitialized: true}, ready: true, externalManagedControlPlane: true, upToDateReplicas: 2}`,
	}
	k0smotron = hosted{
		name: "k0smotron", profile: "k0smotron-openstack", defaultReplicas: 1, readyCondition: "Available",
		status: `{initialization: {controlPlaneInitialized: true}, externalManagedControlPlane: true, upToDateReplicas: 1}`,
		writeSpec: func(ctx context.Context, c cluster) {
			c.patch(ctx, c.controlPlane(ctx), asProvider, `spec: {externalAddress: api.example.invalid, certificateRefs: [{type: ca, name: ca}],
				k0sConfig: {spec: {network: {podCIDR: 10.244.0.0/16, serviceCIDR: 10.96.0.0/12}}}}`)
		},
	}
	hostedProviders = []hosted{steward, kamaji, k0smotron}
)

const (
	// Nothing is at the endpoint: its domain is reserved.
	endpoint = `controlPlaneEndpoint: {host: api.example.invalid, port: 6443}`
	// Each of these providers' programs is called manager.
	asProvider = client.FieldOwner("manager")
	asPerson   = client.FieldOwner("kubectl-patch")
)

func (c cluster) patch(ctx context.Context, object client.Object, owner client.FieldOwner, patch string) {
	GinkgoHelper()
	Expect(c.client.Patch(ctx, object, mergePatch(parse[tree](patch)), owner, client.FieldValidation("Strict"))).To(Succeed())
}

func mergePatch(patch tree) client.Patch {
	return client.RawPatch(types.MergePatchType, []byte(toJSON(patch)))
}

// comeUp replays a provider's writes from a new control plane to a ready one of the default size.
func (p hosted) comeUp(ctx context.Context, c cluster) {
	GinkgoHelper()
	p.writeSpec(ctx, c)
	c.patch(ctx, c.part(ctx, c.profile.Spec.Infrastructure.Template), asProvider, "spec: {"+endpoint+"}")
	capiCluster := &clusterv1.Cluster{}
	capiCluster.Namespace, capiCluster.Name = c.tenant.Namespace, c.tenant.Name
	c.patch(ctx, capiCluster, asProvider, "spec: {"+endpoint+"}")

	controlPlane := c.controlPlane(ctx)
	status := parse[tree](p.status)
	status["version"], status["replicas"], status["readyReplicas"] = at(controlPlane.Object, "spec.version"), p.defaultReplicas, p.defaultReplicas
	status["conditions"] = parse[any](fmt.Sprintf(
		`[{type: %s, status: "True", reason: Succeeded, message: "", observedGeneration: %d, lastTransitionTime: "2026-01-01T00:00:00Z"}]`,
		p.readyCondition, controlPlane.GetGeneration()))
	Expect(c.client.Status().Patch(ctx, controlPlane, mergePatch(tree{"status": status}), asProvider, client.FieldValidation("Strict"))).To(Succeed())
}

// fullUpdate writes the object back as Kamaji's Go types would: quantities respelled, zero values gone,
// and an empty object for each struct that is not a pointer.
func fullUpdate(ctx context.Context, c cluster) {
	GinkgoHelper()
	Expect(fixtures.Edit(ctx, c.client, c.controlPlane(ctx), func(object *unstructured.Unstructured) {
		spec := object.Object["spec"].(tree)
		spec["controlPlaneEndpoint"] = parse[tree](endpoint)["controlPlaneEndpoint"]
		for _, name := range []string{"apiServer", "controllerManager", "scheduler", "kine"} {
			component := child(spec, name)
			component["resources"] = through[corev1.ResourceRequirements](component["resources"])
		}
		deployment := child(spec, "deployment")
		for _, name := range []string{"additionalMetadata", "podAdditionalMetadata", "strategy"} {
			child(deployment, name)
		}
		if containers, ok := deployment["extraContainers"]; ok {
			deployment["extraContainers"] = through[[]corev1.Container](containers)
		}
	}, asProvider, client.FieldValidation("Strict"))).To(Succeed())
}

func child(parent tree, key string) tree {
	if parent[key] == nil {
		parent[key] = tree{}
	}
	return parent[key].(tree)
}

func through[T any](value any) any { return parse[any](toJSON(parse[T](toJSON(value)))) }
