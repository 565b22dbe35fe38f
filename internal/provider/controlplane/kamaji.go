package controlplane

import (
	"errors"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/encoding/jsontree"
	"github.com/tenantry-io/tenantry/internal/provider/overrides"
)

var kamaji = kind{
	hosted:            true,
	readyCondition:    clusterv1.AvailableCondition,
	acceptedCondition: "TenantControlPlaneCreated",
	countsUpToDate:    true,
	validate:          func(in Input) field.ErrorList { return validateKamaji(in, "kamaji.clastix.io") },
	override:          overrideKamaji,
	overrideFields:    kamajiOverrideFields,
	apiServerArgs:     []string{"apiServer", "extraArgs"},
	refuseNewArg:      refuseKamajiArg,
	droppedIfFalse:    []string{"spec.addons.konnectivity.agent.hostNetwork"},
	causes:            kamajiCauses,
}

var kamajiOverrideFields = []string{
	"spec.deployment.nodeSelector", "spec.deployment.tolerations", "spec.deployment.affinity",
	"spec.deployment.topologySpreadConstraints", "spec.deployment.podAdditionalMetadata.labels",
	"spec.apiServer.extraArgs", "spec.apiServer.resources",
	"spec.controllerManager.extraArgs", "spec.controllerManager.resources",
	"spec.scheduler.extraArgs", "spec.scheduler.resources",
}

// kamajiCauses are in the order of the provider's reconcile, which stops at the first step that fails.
var kamajiCauses = []string{
	"FoundExternalReferenceClient", "TenantControlPlaneCreated", "TenantControlPlaneAddressReady",
	"ControlPlaneEndpointPatched", "InfrastructureClusterPatched", "KubeadmResourcesCreated",
}

// validateKamaji takes the domain of the labels by which the provider selects its pods.
func validateKamaji(in Input, labelDomain string) field.ErrorList {
	errs := refusePodLabels(in, func(key string) bool { return overrides.InDomain(key, labelDomain) })
	if len(validation.IsDNS1035Label(in.Name)) > 0 {
		errs = append(errs, cannot(namePath, in, "gives its name to a Service: start with a letter, and use at most 63 letters, digits and dashes"))
	}
	for _, c := range components(in.Tenant) {
		if len(c.Env) > 0 {
			errs = append(errs, cannot(c.path().Child("env"), in, "has no field for environment variables: remove them"))
		}
		errs = append(errs, checkResources(in, c, c.name, "resources")...)
	}
	return errs
}

func overrideKamaji(spec map[string]any, in Input) error {
	errs := []error{
		scheduleKamaji(spec, in.Tenant.Scheduling),
		addLabels(spec, in.Tenant.Labels.Strings(), "deployment", "podAdditionalMetadata", "labels"),
	}
	for _, c := range components(in.Tenant) {
		if len(c.Args) > 0 {
			errs = append(errs, jsontree.Edit(spec, func(args []string) []string { return overrides.Args(args, c.Args) }, c.name, "extraArgs"))
		}
		errs = append(errs, addResources(spec, c.Resources, c.name, "resources"))
	}
	normalizeKamaji(spec)
	return errors.Join(errs...)
}

func scheduleKamaji(spec map[string]any, s v1alpha1.Scheduling) error {
	errs := []error{
		addLabels(spec, s.NodeSelector.Strings(), "deployment", "nodeSelector"),
		setSpread(spec, s, "deployment", "topologySpreadConstraints"),
	}
	if s.Affinity != nil {
		errs = append(errs, jsontree.Set(spec, s.Affinity, "deployment", "affinity"))
	}
	if len(s.Tolerations) > 0 {
		errs = append(errs, jsontree.Edit(spec, func(tolerations []corev1.Toleration) []corev1.Toleration {
			pod := corev1.PodSpec{Tolerations: tolerations}
			overrides.Schedule(&pod, s)
			return pod.Tolerations
		}, "deployment", "tolerations"))
	}
	return errors.Join(errs...)
}

// normalizeKamaji writes the profile's values as Kamaji will. It writes the whole object back from its Go types on
// every reconcile, and whatever came out differently would be drift, for ever.
func normalizeKamaji(spec map[string]any) {
	for _, name := range []string{"apiServer", "controllerManager", "scheduler", "kine"} {
		normalize[corev1.ResourceRequirements](spec, name, "resources")
		normalize[[]corev1.VolumeMount](spec, name, "extraVolumeMounts")
		normalize[[]string](spec, name, "extraArgs")
	}
	normalize[corev1.ResourceRequirements](spec, "addons", "konnectivity", "server", "resources")
	normalize[map[string]string](spec, "deployment", "nodeSelector")
	normalize[[]corev1.Toleration](spec, "deployment", "tolerations")
	normalize[*corev1.Affinity](spec, "deployment", "affinity")
	normalize[[]corev1.TopologySpreadConstraint](spec, "deployment", "topologySpreadConstraints")
	normalize[[]corev1.Container](spec, "deployment", "extraContainers")
	normalize[[]corev1.Container](spec, "deployment", "extraInitContainers")
	normalize[[]corev1.Volume](spec, "deployment", "extraVolumes")
}
