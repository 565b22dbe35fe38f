package autoscaler

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/util/validation/field"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
)

const capacityPrefix = "capacity.cluster-autoscaler.kubernetes.io/"

// FromZeroAnnotations describes a pool's Nodes to the autoscaler, for when the pool has none to look at.
// Labels and taints are given even with no capacity, which some providers report themselves.
func FromZeroAnnotations(capacity corev1.ResourceList, labels map[string]string, taints []v1.Taint) map[string]string {
	annotations := map[string]string{}
	for name, quantity := range capacity {
		// The autoscaler reads these as plain integers, and the canonical form of 1000 is 1k.
		integer := strconv.FormatInt(quantity.Value(), 10)
		switch {
		case name == corev1.ResourceCPU, name == corev1.ResourceMemory:
			annotations[capacityPrefix+string(name)] = quantity.String()
		case name == corev1.ResourceEphemeralStorage:
			annotations[capacityPrefix+"ephemeral-disk"] = quantity.String()
		case name == corev1.ResourcePods:
			annotations[capacityPrefix+"maxPods"] = integer
		case isDevice(name):
			annotations[capacityPrefix+"gpu-type"] = string(name)
			annotations[capacityPrefix+"gpu-count"] = integer
		}
	}
	if len(labels) > 0 {
		annotations[capacityPrefix+"labels"] = labelList(labels)
	}
	if len(taints) > 0 {
		annotations[capacityPrefix+"taints"] = taintList(taints)
	}
	return annotations
}

// FromZeroAnnotationsOf returns the annotations of a live MachineDeployment that describe its Nodes, if Tenantry wrote them.
func FromZeroAnnotationsOf(all map[string]string) map[string]string {
	if !strings.Contains(all[capacityPrefix+"labels"], v1.ShapeLabel+"=") {
		return nil
	}
	annotations := maps.Clone(all)
	maps.DeleteFunc(annotations, func(key, _ string) bool { return !strings.HasPrefix(key, capacityPrefix) })
	return annotations
}

// ValidateCapacity refuses what the autoscaler's annotations cannot say.
func ValidateCapacity(path *field.Path, capacity corev1.ResourceList) field.ErrorList {
	if len(capacity) == 0 {
		return nil
	}
	var errs field.ErrorList
	for _, name := range []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory} {
		if _, ok := capacity[name]; !ok {
			errs = append(errs, field.Required(path.Key(string(name)),
				"cluster-autoscaler needs both cpu and memory to grow a pool from zero: add it, or leave capacity out"))
		}
	}
	var device corev1.ResourceName
	for _, name := range slices.Sorted(maps.Keys(capacity)) {
		at := path.Key(string(name))
		quantity := capacity[name]
		isInteger := name == corev1.ResourcePods || isDevice(name)
		switch {
		case !isInteger && name != corev1.ResourceCPU && name != corev1.ResourceMemory && name != corev1.ResourceEphemeralStorage:
			errs = append(errs, field.Forbidden(at, "cluster-autoscaler has no annotation for this resource: "+
				"use cpu, memory, ephemeral-storage, pods or one kind of GPU, such as nvidia.com/gpu"))
		case quantity.Sign() <= 0:
			errs = append(errs, field.Invalid(at, quantity.String(), "must be above 0"))
		case isInteger && quantity.CmpInt64(quantity.Value()) != 0:
			errs = append(errs, field.Invalid(at, quantity.String(), "must be a whole number"))
		case isDevice(name) && device != "":
			errs = append(errs, field.Forbidden(at, fmt.Sprintf(
				"cluster-autoscaler takes one kind of GPU, and %s is one: remove either", device)))
		case isDevice(name):
			device = name
		}
	}
	return errs
}

// isDevice reports whether name is an extended resource, as a device plugin announces one.
func isDevice(name corev1.ResourceName) bool {
	return strings.Contains(string(name), "/") && len(content.IsLabelKey(string(name))) == 0
}

// IsFromZeroAnnotation reports whether the annotation describes a pool's Nodes to the autoscaler.
func IsFromZeroAnnotation(key string) bool { return strings.HasPrefix(key, capacityPrefix) }

// WithDeclared lets the annotations that a profile declares win over those that Tenantry derives. Labels and taints are merged.
func WithDeclared(derived, declared map[string]string) map[string]string {
	out := maps.Clone(derived)
	for key := range derived {
		own, isDeclared := declared[key]
		switch {
		case isDeclared && (key == capacityPrefix+"labels" || key == capacityPrefix+"taints"):
			out[key] = mergeItems(derived[key], own)
		case isDeclared:
			out[key] = own
		}
	}
	return out
}

// mergeItems joins two lists of key=value or key=value:Effect. Of two items with one key and effect, the second list's stays.
func mergeItems(lists ...string) string {
	items := map[string]string{}
	for item := range strings.SplitSeq(strings.Join(lists, ","), ",") {
		pair, effect, _ := strings.Cut(strings.TrimSpace(item), ":")
		if key, _, _ := strings.Cut(pair, "="); key != "" {
			items[key+":"+effect] = strings.TrimSpace(item)
		}
	}
	return strings.Join(slices.Sorted(maps.Values(items)), ",")
}
