package controlplane

import (
	"errors"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/tenantry-io/tenantry/internal/encoding/jsontree"
)

// machineFields is where, and in which form, a control plane's spec describes its machines.
type machineFields int

const (
	unknownFields machineFields = iota
	// These two are Cluster API's contracts.
	v1beta2Fields
	v1beta1Fields
	// These two are the reference alone, as Talos and the first versions of k3s and RKE2 have it.
	talosFields
	oldRKE2Fields
)

var allMachineFields = []machineFields{v1beta2Fields, v1beta1Fields, talosFields, oldRKE2Fields}

// ref is the path to the machine template's reference, below spec.
func (f machineFields) ref() []string {
	switch f {
	case v1beta1Fields:
		return []string{"machineTemplate", "infrastructureRef"}
	case talosFields:
		return []string{"infrastructureTemplate"}
	case oldRKE2Fields:
		return []string{"infrastructureRef"}
	}
	return []string{"machineTemplate", "spec", "infrastructureRef"}
}

// machineFieldsOf lets a profile pick the older contract by leaving its key.
func machineFieldsOf(in Input) machineFields {
	if known := kindOf(in.Profile.Template.GroupVersionKind()).machineFields; known != unknownFields {
		return known
	}
	if _, hasKey, _ := unstructured.NestedFieldNoCopy(in.Spec, v1beta1Fields.ref()...); hasKey {
		return v1beta1Fields
	}
	return v1beta2Fields
}

// hasMachineTemplate reports whether the spec has a place for its Machines' labels and timeouts.
func hasMachineTemplate(in Input) bool {
	return OnMachines(in.Profile) && machineFieldsOf(in) != talosFields && !NamesOwnTemplate(in)
}

// NamesOwnTemplate reports whether the profile's template refers to a machine template that Tenantry does not build.
func NamesOwnTemplate(in Input) bool {
	return in.Profile.MachineType == "" && slices.ContainsFunc([]machineFields{talosFields, oldRKE2Fields}, func(fields machineFields) bool {
		name, _, _ := unstructured.NestedString(in.Spec, append(fields.ref(), "name")...)
		return name != ""
	})
}

func setMachineTemplate(spec map[string]any, in Input) error {
	fields := machineFieldsOf(in)
	if hasMachineTemplate(in) {
		labels := []string{"machineTemplate", "metadata", "labels"}
		err := errors.Join(addLabels(spec, in.Tenant.Labels.Strings(), labels...), addLabels(spec, in.MachineLabels, labels...), setDeletion(spec, fields, in))
		if err != nil {
			return err
		}
	}
	ref := in.MachineTemplate
	if ref == nil {
		return nil
	}
	if fields == v1beta2Fields {
		return jsontree.Set(spec, clusterv1.ContractVersionedObjectReference{APIGroup: ref.GroupVersionKind().Group, Kind: ref.Kind, Name: ref.Name}, fields.ref()...)
	}
	return jsontree.Set(spec, map[string]string{"apiVersion": ref.APIVersion, "kind": ref.Kind, "name": ref.Name, "namespace": in.Namespace}, fields.ref()...)
}

func setDeletion(spec map[string]any, fields machineFields, in Input) error {
	deletion := in.Tenant.Deletion
	var errs []error
	for name, seconds := range map[string]*int32{
		"nodeDrainTimeout":        deletion.NodeDrainTimeoutSeconds,
		"nodeVolumeDetachTimeout": deletion.NodeVolumeDetachTimeoutSeconds,
		"nodeDeletionTimeout":     deletion.NodeDeletionTimeoutSeconds,
	} {
		if seconds == nil {
			continue
		}
		if fields == v1beta1Fields {
			errs = append(errs, jsontree.Set(spec, clusterv1.ConvertFromSeconds(seconds), "machineTemplate", name))
		} else {
			errs = append(errs, jsontree.Set(spec, int64(*seconds), "machineTemplate", "spec", "deletion", name+"Seconds"))
		}
	}
	return errors.Join(errs...)
}

// MachineTemplateRef returns a control plane's reference to its machine template, or nil. It shares the object's memory.
func MachineTemplateRef(object *unstructured.Unstructured) map[string]any {
	for _, fields := range allMachineFields {
		value, _, _ := unstructured.NestedFieldNoCopy(object.Object, slices.Concat([]string{"spec"}, fields.ref())...)
		if ref, _ := value.(map[string]any); len(ref) > 0 {
			return ref
		}
	}
	return nil
}
