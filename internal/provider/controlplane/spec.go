package controlplane

import (
	"fmt"
	"maps"
	"strings"

	"github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/encoding/jsontree"
)

// OnMachines reports whether the control plane's replicas are machines, and so count toward the node limit.
func OnMachines(p v1alpha1.ProfileControlPlane) bool {
	k := kindOf(p.Template.GroupVersionKind())
	return k.onMachines || (!k.hosted && p.MachineType != "")
}

// Spec returns the control plane's whole spec but replicas. It takes the input to have passed Validate.
func Spec(in Input) (map[string]any, error) {
	spec := jsontree.Copy(in.Spec)
	k := kindOf(in.Profile.Template.GroupVersionKind())
	spec["version"] = in.Version
	if k.bareVersion {
		spec["version"] = strings.TrimPrefix(in.Version, "v")
	}
	err := k.override(spec, in)
	if err == nil && OnMachines(in.Profile) {
		err = setMachineTemplate(spec, in)
	}
	if err != nil {
		return nil, fmt.Errorf("the profile's %s template is malformed: %w", in.Profile.Template.Kind, err)
	}
	return spec, nil
}

func addLabels(spec map[string]any, labels map[string]string, path ...string) error {
	if len(labels) == 0 {
		return nil
	}
	return jsontree.Edit(spec, func(old map[string]string) map[string]string {
		all := map[string]string{}
		maps.Copy(all, old)
		maps.Copy(all, labels)
		return all
	}, path...)
}
