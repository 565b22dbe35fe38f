package bootstrap

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/provider/overrides"
)

// takenLabels say what a Node is. A control plane would take a worker with its role for a member that it has lost.
var takenLabels = []string{
	corev1.LabelHostname, corev1.LabelOSStable, corev1.LabelArchStable, k0sMachineLabel,
	clusterv1.NodeRoleLabelPrefix + "/control-plane", clusterv1.NodeRoleLabelPrefix + "/master",
}

// kubeletLabels are the other labels in Kubernetes' own domains with which a kubelet agrees to start.
var kubeletLabels = []string{
	corev1.LabelTopologyZone, corev1.LabelTopologyRegion, corev1.LabelInstanceType,
	corev1.LabelFailureDomainBetaZone, corev1.LabelFailureDomainBetaRegion,
}

var effects = []corev1.TaintEffect{corev1.TaintEffectNoSchedule, corev1.TaintEffectPreferNoSchedule, corev1.TaintEffectNoExecute}

// ValidateProfile checks a profile's bootstrap template, which is at path.
func ValidateProfile(path *field.Path, t v1alpha1.Template) field.ErrorList {
	if t.GroupVersionKind().GroupKind() == kubeadmKind && !slices.Contains(kubeadmAPIVersions, t.APIVersion) {
		return field.ErrorList{field.NotSupported(path.Child("apiVersion"), t.APIVersion, kubeadmAPIVersions)}
	}
	return nil
}

// Validate reports the labels and taints of a pool that would not reach its Nodes, or must not.
func Validate(poolPath *field.Path, kind schema.GroupKind, labels v1alpha1.Labels, taints []v1alpha1.Taint) field.ErrorList {
	errs := overrides.ValidateLabels(poolPath.Child("labels"), labels)
	registered := registeredKeys(labels)
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		if why := refuseLabel(kind, key, slices.Contains(registered, key)); why != "" {
			errs = append(errs, field.Forbidden(poolPath.Child("labels").Key(key), why))
		}
	}
	if len(taints) > 0 && registrars[kind] == nil {
		errs = append(errs, field.Forbidden(poolPath.Child("taints"), "Tenantry knows no field for taints in a "+kind.Kind+": remove them"))
	}
	for i, taint := range taints {
		errs = append(errs, validateTaint(poolPath.Child("taints").Index(i), taint)...)
	}
	return errs
}

// ValidateForCloud is Validate for the labels and taints that a managed pool's own fields give to its kubelets.
func ValidateForCloud(poolPath *field.Path, labels v1alpha1.Labels, taints []v1alpha1.Taint) field.ErrorList {
	errs := Validate(poolPath, kubeadmKind, labels, taints)
	for _, key := range slices.Sorted(maps.Keys(InPlaceLabels(labels))) {
		if !kubeletMaySet(key) {
			errs = append(errs, field.Forbidden(poolPath.Child("labels").Key(key), "the cloud gives it to the kubelet, which does not start with this label: use a domain of your own"))
		}
	}
	return errs
}

func refuseLabel(kind schema.GroupKind, key string, byKubelet bool) string {
	switch {
	case overrides.Reserved(key):
		return "the label belongs to Tenantry or Cluster API: use another key"
	case slices.Contains(takenLabels, key):
		return "the label is set when a Node joins, to say what it is: use another key"
	case !byKubelet:
		return ""
	case !kubeletMaySet(key):
		return fmt.Sprintf("a kubelet does not start with this label: use a domain of your own, %s or %s",
			clusterv1.NodeRoleLabelPrefix, clusterv1.NodeRestrictionLabelDomain)
	case registrars[kind] == nil:
		return fmt.Sprintf("Tenantry knows no field for labels in a %s: use a key under %s, %s or %s, which Cluster API puts on the Node",
			kind.Kind, clusterv1.ManagedNodeLabelDomain, clusterv1.NodeRoleLabelPrefix, clusterv1.NodeRestrictionLabelDomain)
	}
	return ""
}

func kubeletMaySet(key string) bool {
	isRestricted := overrides.InDomain(key, "kubernetes.io") || overrides.InDomain(key, "k8s.io")
	return !isRestricted || slices.Contains(kubeletLabels, key) ||
		overrides.InDomain(key, corev1.LabelNamespaceSuffixKubelet) || overrides.InDomain(key, corev1.LabelNamespaceSuffixNode)
}

func validateTaint(path *field.Path, taint v1alpha1.Taint) field.ErrorList {
	var errs field.ErrorList
	for _, complaint := range validation.IsQualifiedName(taint.Key) {
		errs = append(errs, field.Invalid(path.Child("key"), taint.Key, complaint))
	}
	for _, complaint := range validation.IsValidLabelValue(taint.Value) {
		errs = append(errs, field.Invalid(path.Child("value"), taint.Value, complaint))
	}
	if !slices.Contains(effects, taint.Effect) {
		errs = append(errs, field.NotSupported(path.Child("effect"), taint.Effect, effects))
	}
	if overrides.Reserved(taint.Key) || taint.Key == clusterv1.NodeUninitializedTaint.Key || taint.Key == clusterv1.NodeOutdatedRevisionTaint.Key {
		errs = append(errs, field.Forbidden(path.Child("key"), "the taint belongs to Tenantry or Cluster API: use another key"))
	}
	return errs
}
