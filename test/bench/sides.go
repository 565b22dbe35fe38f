package main

import (
	"context"
	"encoding/json"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/localcluster"
	"github.com/tenantry-io/tenantry/test/script"
)

const (
	product = "Tenantry"
	peer    = "ClusterClass"
	// poolSize is the count of the one pool that both sides' clusters have, beside one control-plane machine.
	poolSize = 2
)

// side is one way to build a cluster, in a namespace of its own.
type side struct {
	name, namespace string
	cluster         func(name string) client.Object
}

// watched says whether Clusters carry the label that Cluster API's --watch-filter looks for. ClusterClass works only
// on those, so Tenantry's carry it alike, and Cluster API's other controllers load both sides the same.
type watched bool

func label(on watched) map[string]string {
	if !on {
		return nil
	}
	return map[string]string{clusterv1.WatchLabel: localcluster.WatchFilter}
}

func newNamespace(ctx context.Context, c client.Client, exempt bool) string {
	namespace := fixtures.Namespace()
	if exempt {
		namespace.Labels = map[string]string{tenancyv1.LimitsLabel: tenancyv1.LimitsExempt}
	}
	script.Check(c.Create(ctx, namespace))
	return namespace.Name
}

func devProfile(w watched) *tenancyv1.TenantProfile {
	profile := fixtures.Profile().Build()
	if w {
		profile.Spec.ClusterMetadata.Labels = map[string]tenancyv1.MetadataValue{clusterv1.WatchLabel: localcluster.WatchFilter}
	}
	return profile
}

func onePool(namespace, name, profile string) client.Object {
	return fixtures.Tenant(namespace, name, profile).ControlPlane(1).Pool("web", poolSize).Build()
}

func tenantrySide(ctx context.Context, c client.Client, w watched) side {
	profile := devProfile(w)
	script.Check(c.Create(ctx, profile))
	namespace := newNamespace(ctx, c, false)
	return side{product, namespace, func(name string) client.Object { return onePool(namespace, name, profile.Name) }}
}

// peerSide makes a ClusterClass of the profile dev's own templates. Its namespace is exempt, so that
// Tenantry's webhook neither slows the peer nor is charged for it.
func peerSide(ctx context.Context, c client.Client, w watched) side {
	profile := fixtures.Profile().Build().Spec
	namespace := newNamespace(ctx, c, true)
	template := func(name string, from tenancyv1.Template, isTemplate bool) clusterv1.ClusterClassTemplateReference {
		var spec map[string]any
		script.Check(json.Unmarshal(from.Spec.Raw, &spec))
		if !isTemplate {
			from.Kind, spec = from.Kind+"Template", map[string]any{"template": map[string]any{"spec": spec}}
		}
		script.Check(c.Create(ctx, &unstructured.Unstructured{Object: map[string]any{
			"apiVersion": from.APIVersion, "kind": from.Kind, "metadata": map[string]any{"namespace": namespace, "name": name}, "spec": spec,
		}}))
		return clusterv1.ClusterClassTemplateReference{APIVersion: from.APIVersion, Kind: from.Kind, Name: name}
	}
	class := &clusterv1.ClusterClass{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "dev", Labels: label(true)}}
	class.Spec.Infrastructure.TemplateRef = template("dev", profile.Infrastructure.Template, false)
	class.Spec.ControlPlane.TemplateRef = template("dev", profile.ControlPlane.Template, false)
	class.Spec.ControlPlane.MachineInfrastructure.TemplateRef = template("control-plane", profile.MachineTypes[0].Template, true)
	worker := clusterv1.MachineDeploymentClass{Class: "small"}
	worker.Bootstrap.TemplateRef = template("worker", profile.Bootstrap.Template, true)
	worker.Infrastructure.TemplateRef = template("worker", profile.MachineTypes[0].Template, true)
	class.Spec.Workers.MachineDeployments = []clusterv1.MachineDeploymentClass{worker}
	script.Check(c.Create(ctx, class))
	Eventually(ctx, fixtures.Live(ctx, c, class)).Should(fixtures.HaveCondition(clusterv1.ClusterClassVariablesReadyCondition, metav1.ConditionTrue))

	return side{peer, namespace, func(name string) client.Object {
		return &clusterv1.Cluster{
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name, Labels: label(w)},
			Spec: clusterv1.ClusterSpec{ClusterNetwork: *profile.ClusterNetwork.DeepCopy(), Topology: clusterv1.Topology{
				ClassRef: clusterv1.ClusterClassRef{Name: class.Name}, Version: "v1.35.0",
				ControlPlane: clusterv1.ControlPlaneTopology{Replicas: new(int32(1))},
				Workers: clusterv1.WorkersTopology{MachineDeployments: []clusterv1.MachineDeploymentTopology{
					{Class: worker.Class, Name: "web", Replicas: new(int32(poolSize))},
				}},
			}},
		}
	}}
}

// alternate gives the two sides in an order that changes with each round.
func alternate[T any](round int, first, second T) []T {
	if round%2 == 1 {
		return []T{second, first}
	}
	return []T{first, second}
}
