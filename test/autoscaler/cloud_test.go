package autoscaler

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	bootstrapv1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"
	controlplanev1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	infrav1 "sigs.k8s.io/cluster-api/test/infrastructure/docker/api/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
)

const (
	gpu = corev1.ResourceName("nvidia.com/gpu")
	// rackLabel differs by zone, as a CSI driver's label does. The profile dev ignores it.
	rackLabel = "example.com/rack"
	// devicePluginDelay is how long a Node is Ready before it has its GPU.
	devicePluginDelay = 2 * time.Minute
)

// sizes are what a machine of each image really has: less memory than its machine type says.
var sizes = map[string]struct{ cpu, memory string }{"small": {"2", "4009000Ki"}, "large": {"8", "32090000Ki"}, "gpu": {"8", "32090000Ki"}}

// cloud stands in for the control-plane, bootstrap and infrastructure providers, the cloud's controllers and the
// kubelets. A Node follows from its Machine's own objects, and never from what the autoscaler is told.
type cloud struct {
	tenant *tenancyv1.TenantCluster
	// moreLabels may be nil.
	moreLabels func(*clusterv1.Machine) map[string]string
}

func (c cloud) pass(ctx context.Context) error {
	machines, nodes := &clusterv1.MachineList{}, &corev1.NodeList{}
	if err := errors.Join(c.reportControlPlane(ctx), admin.List(ctx, machines, fixtures.OfCluster(c.tenant)...), workload.Client.List(ctx, nodes)); err != nil {
		return err
	}
	var err error
	running := map[string]bool{controlPlaneNode: true}
	for _, machine := range machines.Items {
		running[machine.Name] = machine.DeletionTimestamp == nil
		if running[machine.Name] && machine.Spec.ProviderID == "" {
			err = errors.Join(err, c.boot(ctx, &machine))
		}
	}
	for _, node := range nodes.Items {
		if strings.HasPrefix(node.Spec.ProviderID, "cloud:") {
			running[node.Name] = true // It is a MachinePool's.
		} else if !running[node.Name] {
			err = errors.Join(err, client.IgnoreNotFound(workload.Client.Delete(ctx, &node)))
		} else if _, has := node.Status.Capacity[gpu]; !has && node.Labels[corev1.LabelInstanceTypeStable] == "gpu" && time.Since(node.CreationTimestamp.Time) > devicePluginDelay {
			err = errors.Join(err, workload.Client.Status().Patch(ctx, &node, merge(`{"status":{"capacity":{%q:"1"},"allocatable":{%[1]q:"1"}}}`, gpu)))
		}
	}
	return errors.Join(err, runPods(ctx, running))
}

func merge(format string, args ...any) client.Patch {
	return client.RawPatch(types.MergePatchType, fmt.Appendf(nil, format, args...))
}

var asProvider = client.FieldOwner(fixtures.StandInManager)

func (c cloud) reportControlPlane(ctx context.Context) error {
	controlPlane := &controlplanev1.KubeadmControlPlane{}
	if err := admin.Get(ctx, client.ObjectKeyFromObject(c.tenant), controlPlane); err != nil || controlPlane.Status.ObservedGeneration == controlPlane.Generation {
		return err
	}
	return admin.Status().Patch(ctx, controlPlane, merge(`{"status":{"observedGeneration":%d,"version":%q,"replicas":1,"readyReplicas":1,"availableReplicas":1,"upToDateReplicas":1,
		"conditions":[{"type":"Available","status":"True","reason":"Available","message":"","observedGeneration":%[1]d,"lastTransitionTime":"2026-01-01T00:00:00Z"}]}}`,
		controlPlane.Generation, controlPlane.Spec.Version), asProvider)
}

func (c cloud) boot(ctx context.Context, machine *clusterv1.Machine) error {
	config, host := &bootstrapv1.KubeadmConfig{}, &infrav1.DevMachine{}
	if err := errors.Join(
		admin.Get(ctx, client.ObjectKey{Namespace: machine.Namespace, Name: machine.Spec.Bootstrap.ConfigRef.Name}, config),
		admin.Get(ctx, client.ObjectKey{Namespace: machine.Namespace, Name: machine.Spec.InfrastructureRef.Name}, host),
	); err != nil || host.Status.Initialization.Provisioned != nil {
		return err
	}
	node := c.nodeOf(machine, host.Spec.Backend.Docker.CustomImage, config.Spec.JoinConfiguration.NodeRegistration)
	if err := errors.Join(
		client.IgnoreAlreadyExists(workload.Client.Create(ctx, node)),
		admin.Status().Patch(ctx, config, merge(`{"status":{"dataSecretName":"data","initialization":{"dataSecretCreated":true}}}`), asProvider),
		admin.Patch(ctx, host, merge(`{"spec":{"providerID":%q}}`, node.Spec.ProviderID), asProvider),
	); err != nil {
		return err
	}
	return admin.Status().Patch(ctx, host, merge(`{"status":{"initialization":{"provisioned":true}}}`), asProvider)
}

func (c cloud) nodeOf(machine *clusterv1.Machine, image string, registration bootstrapv1.NodeRegistrationOptions) *corev1.Node {
	node := readyNode(machine.Name, image)
	node.Spec.ProviderID, node.Status.NodeInfo.KubeletVersion = "example://"+machine.Name, machine.Spec.Version
	if registration.Taints != nil {
		node.Spec.Taints = *registration.Taints
	}
	if i := slices.IndexFunc(registration.KubeletExtraArgs, func(arg bootstrapv1.Arg) bool { return arg.Name == "node-labels" }); i >= 0 {
		for pair := range strings.SplitSeq(*registration.KubeletExtraArgs[i].Value, ",") {
			key, value, _ := strings.Cut(pair, "=")
			node.Labels[key] = value
		}
	}
	if zone := machine.Spec.FailureDomain; zone != "" {
		node.Labels[corev1.LabelTopologyZone], node.Labels[rackLabel] = zone, "rack-"+zone
	}
	if c.moreLabels != nil {
		maps.Copy(node.Labels, c.moreLabels(machine))
	}
	return node
}

func readyNode(name, image string) *corev1.Node {
	capacity := corev1.ResourceList{
		corev1.ResourceCPU: resource.MustParse(sizes[image].cpu), corev1.ResourceMemory: resource.MustParse(sizes[image].memory),
		corev1.ResourceEphemeralStorage: resource.MustParse("50Gi"), corev1.ResourcePods: resource.MustParse("110"),
	}
	// The autoscaler goes by the annotations for a Node's first minute, and so would balance with no flags at all.
	// A GPU's Node is not backdated: that minute is when the autoscaler starts more machines.
	since := metav1.NewTime(time.Now().Add(-time.Hour))
	if image == "gpu" {
		since = metav1.Now()
	}
	node := &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{
			corev1.LabelHostname: name, corev1.LabelOSStable: "linux", corev1.LabelArchStable: "amd64", corev1.LabelInstanceTypeStable: image,
		}},
		Status: corev1.NodeStatus{Capacity: capacity, Allocatable: capacity, Conditions: []corev1.NodeCondition{
			{Type: corev1.NodeReady, Status: corev1.ConditionTrue, LastTransitionTime: since},
		}},
	}
	for _, pressure := range []corev1.NodeConditionType{corev1.NodeMemoryPressure, corev1.NodeDiskPressure, corev1.NodePIDPressure} {
		node.Status.Conditions = append(node.Status.Conditions, corev1.NodeCondition{Type: pressure, Status: corev1.ConditionFalse})
	}
	return node
}

// runPods starts the pods that have a running Node, and deletes those whose Node has gone. Cluster API drains no Node
// of a cluster that has no control-plane Machine.
func runPods(ctx context.Context, running map[string]bool) error {
	pods := &corev1.PodList{}
	err := workload.Client.List(ctx, pods)
	for _, pod := range pods.Items {
		switch {
		case pod.Spec.NodeName == "":
		case !running[pod.Spec.NodeName]:
			err = errors.Join(err, client.IgnoreNotFound(workload.Client.Delete(ctx, &pod)))
		case pod.Status.Phase == corev1.PodPending:
			err = errors.Join(err, client.IgnoreNotFound(workload.Client.Status().Patch(ctx, &pod, merge(`{"status":{"phase":"Running"}}`))))
		}
	}
	return err
}
