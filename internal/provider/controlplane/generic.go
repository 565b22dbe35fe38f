package controlplane

import (
	"k8s.io/apimachinery/pkg/util/validation/field"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/tenantry-io/tenantry/internal/provider/overrides"
)

// generic is any other kind. It has only the fields of Cluster API's contract: version, replicas and machineTemplate.
var generic = kind{
	readyCondition: clusterv1.AvailableCondition,
	validate:       validateGeneric,
	override:       func(map[string]any, Input) error { return nil },
	overrideFields: []string{machineLabelsField},
}

func validateGeneric(in Input) field.ErrorList {
	var errs field.ErrorList
	refuseIf := func(set bool, path *field.Path) {
		if set {
			errs = append(errs, cannot(path, in, "is known to Tenantry only by Cluster API's contract, which has no field for this: remove it"))
		}
	}
	refuseIf(overrides.HasScheduling(in.Tenant.Scheduling), tenantPath.Child("scheduling"))
	refuseIf(len(in.Tenant.Labels) > 0 && in.Profile.MachineType == "", tenantPath.Child("labels"))
	for _, c := range components(in.Tenant) {
		refuseIf(len(c.Args) > 0, c.path().Child("args"))
		refuseIf(len(c.Env) > 0, c.path().Child("env"))
		refuseIf(overrides.HasResources(c.Resources), c.path().Child("resources"))
	}
	return errs
}
