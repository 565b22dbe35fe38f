package main

import (
	"context"
	"slices"
	"strings"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	bootstrapv1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"
	controlplanev1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	infrav1 "sigs.k8s.io/cluster-api/test/infrastructure/docker/api/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/localcluster"
	"github.com/tenantry-io/tenantry/test/script"
)

const devName, vsphereName = "dev", "vsphere"

// class is one design of a cluster, as a profile and as a ClusterClass. Its clusters have one control-plane machine
// and the pool web.
type class struct {
	name string
	// kinds are those that its clusters are built of.
	kinds []schema.GroupVersionKind
	// manifests are the files of the CRDs that it needs.
	manifests []string

	profile func() *tenancyv1.TenantProfile
	tenant  func(namespace, name, profile string) client.Object
	// changeMachines edits the profile so that the machines are replaced.
	changeMachines func(*tenancyv1.TenantProfileSpec)
	// install creates the ClusterClass and its templates, and returns the way to make a Cluster of it.
	install func(ctx context.Context, c client.Client, namespace string) func(name string) *clusterv1.Cluster
}

// dev is the profile of that name, and a ClusterClass of its templates.
var dev = class{
	name:    devName,
	kinds:   builtKinds("Dev"),
	profile: func() *tenancyv1.TenantProfile { return fixtures.Profile().Build() },
	tenant: func(namespace, name, profile string) client.Object {
		return fixtures.Tenant(namespace, name, profile).ControlPlane(1).Pool("web", poolSize).Build()
	},
	changeMachines: fixtures.BootTime("small", "1s"),
	install:        installDevClass,
}

// chosenClasses has dev first, since its ratios are the other's targets.
func chosenClasses(ctx context.Context) (chosen []class) {
	names := strings.Split(*classes, ",")
	if slices.Contains(names, devName) {
		chosen = append(chosen, dev)
	}
	switch {
	case !slices.Contains(names, vsphereName):
	case *data == "":
		say("Skipping the vSphere class: -data names no folder to read it from")
	case *released:
		say("Skipping the vSphere class: this clone's import makes no profile that the last release can read")
	default:
		chosen = append(chosen, importVSphere(ctx))
	}
	return chosen
}

// builtKinds takes the start of the infrastructure provider's kinds.
func builtKinds(provider string) []schema.GroupVersionKind {
	return []schema.GroupVersionKind{
		clusterv1.GroupVersion.WithKind("Cluster"),
		infrav1.GroupVersion.WithKind(provider + "Cluster"),
		controlplanev1.GroupVersion.WithKind("KubeadmControlPlane"),
		clusterv1.GroupVersion.WithKind("MachineDeployment"),
		infrav1.GroupVersion.WithKind(provider + "MachineTemplate"),
		bootstrapv1.GroupVersion.WithKind("KubeadmConfigTemplate"),
	}
}

// options are those of a management cluster without machines, on which both sides can build the class.
func (k class) options(capiArgs ...string) localcluster.Options {
	options := matched(localcluster.WithoutMachines(), capiArgs...)
	options.Audit, options.Manifests = true, k.manifests
	return options
}

// record publishes a row of the class. Another class's ratio must be no worse than dev's, if that was measured too.
func (k class) record(r row) {
	if k.name != devName {
		if ofDev, found := results.find(r.Measure); found && r.Baseline != nil {
			r = r.withRatioAtMost(ofDev.Ratio)
		}
		r.Measure += ", class " + k.name
	}
	results.add(r)
}

func installDevClass(ctx context.Context, c client.Client, namespace string) func(string) *clusterv1.Cluster {
	profile := fixtures.Profile().Build().Spec
	class, templates := fixtures.ClassOf(profile, namespace, devName)
	for _, template := range templates {
		script.Check(c.Create(ctx, template))
	}
	createClass(ctx, c, class)

	return func(name string) *clusterv1.Cluster {
		return &clusterv1.Cluster{
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name},
			Spec:       clusterv1.ClusterSpec{ClusterNetwork: *profile.ClusterNetwork.DeepCopy(), Topology: onePoolOf(class.Name, profile.MachineTypes[0].Name)},
		}
	}
}

func createClass(ctx context.Context, c client.Client, class client.Object) {
	class.SetLabels(label(true))
	script.Check(c.Create(ctx, class))
	Eventually(ctx, fixtures.Live(ctx, c, class)).Should(fixtures.HaveCondition(clusterv1.ClusterClassVariablesReadyCondition, metav1.ConditionTrue))
}

func onePoolOf(class, workerClass string) clusterv1.Topology {
	return clusterv1.Topology{
		ClassRef: clusterv1.ClusterClassRef{Name: class}, Version: "v1.35.0",
		ControlPlane: clusterv1.ControlPlaneTopology{Replicas: new(int32(1))},
		Workers: clusterv1.WorkersTopology{MachineDeployments: []clusterv1.MachineDeploymentTopology{
			{Class: workerClass, Name: "web", Replicas: new(int32(poolSize))},
		}},
	}
}
