package providerspecs

import (
	"context"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// hosted is a provider whose control planes have no Machines.
type hosted struct {
	name, profile   string
	defaultReplicas int64
	// writeSpec replays what its controller writes into the control plane's spec.
	writeSpec func(context.Context, cluster)
	// status is what it reports at rest, beside the version, the replicas and readyCondition.
	status, readyCondition string
	// upToDateField is where its status counts the up-to-date replicas.
	upToDateField string
	// flagsField is a list of flags in its spec.
	flagsField string
}

var (
	steward = hosted{
		name: "Steward", profile: "steward-kubevirt", defaultReplicas: 2, readyCondition: "StewardControlPlaneIsReady",
		status:        `{initialized: true, ready: true, externalManagedControlPlane: true, selector: a=b, unavailableReplicas: 0}`,
		upToDateField: "updatedReplicas", flagsField: "scheduler.extraArgs",
		writeSpec: func(ctx context.Context, c cluster) {
			c.patch(ctx, c.controlPlane(ctx), asProvider, "spec: {"+endpoint+"}")
		},
	}
	kamaji = hosted{
		name: "Kamaji", profile: "kamaji-kubevirt", defaultReplicas: 2, readyCondition: "Available", writeSpec: fullUpdate,
		status:        `{initialization: {controlPlaneInitialized: true}, ready: true, externalManagedControlPlane: true}`,
		upToDateField: "upToDateReplicas", flagsField: "scheduler.extraArgs",
	}
	k0smotron = hosted{
		name: "k0smotron", profile: "k0smotron-openstack", defaultReplicas: 1, readyCondition: "Available",
		status:        `{initialization: {controlPlaneInitialized: true}, externalManagedControlPlane: true}`,
		upToDateField: "upToDateReplicas", flagsField: "controlPlaneFlags",
		writeSpec: func(ctx context.Context, c cluster) {
			c.patch(ctx, c.controlPlane(ctx), asProvider, `spec: {externalAddress: api.example.invalid, certificateRefs: [{type: ca, name: ca}],
				k0sConfig: {spec: {network: {podCIDR: 10.244.0.0/16, serviceCIDR: 10.96.0.0/12}}}}`)
		},
	}
	// eks has no replicas, and the AWS provider reports its version without a v or a patch.
	eks = hosted{
		name: "EKS", profile: "eks", readyCondition: "Ready", status: `{initialized: true, ready: true, externalManagedControlPlane: true}`,
		writeSpec: steward.writeSpec,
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

// comeUp replays a provider's writes from a new control plane to a ready one.
func (p hosted) comeUp(ctx context.Context, c cluster) {
	GinkgoHelper()
	p.writeSpec(ctx, c)
	c.patch(ctx, c.part(ctx, c.profile.Spec.Infrastructure.Template), asProvider, "spec: {"+endpoint+"}")
	capiCluster := &clusterv1.Cluster{}
	capiCluster.Namespace, capiCluster.Name = c.tenant.Namespace, c.tenant.Name
	c.patch(ctx, capiCluster, asProvider, "spec: {"+endpoint+"}")

	p.report(ctx, c)
}

// report writes the status of a control plane that has rolled out its spec.
func (p hosted) report(ctx context.Context, c cluster) {
	GinkgoHelper()
	controlPlane := c.controlPlane(ctx)
	status, version := parse[tree](p.status), at(controlPlane.Object, "spec.version").(string)
	ready := tree{"type": p.readyCondition, "status": "True", "reason": "Succeeded", "lastTransitionTime": "2026-01-01T00:00:00Z"}
	if p.name == eks.name {
		status["version"] = strings.TrimSuffix(strings.TrimPrefix(version, "v"), ".0")
	} else {
		replicas := at(controlPlane.Object, "spec.replicas")
		status["version"], status["replicas"], status["readyReplicas"], status[p.upToDateField] = version, replicas, replicas, replicas
		ready["message"], ready["observedGeneration"] = "", controlPlane.GetGeneration()
	}
	status["conditions"] = []any{ready}
	Expect(c.client.Status().Patch(ctx, controlPlane, mergePatch(tree{"status": status}), asProvider, client.FieldValidation("Strict"))).To(Succeed())
}
