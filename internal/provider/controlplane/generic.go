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

// RKE2, k3s and Talos are generic kinds that always run on machines.
var (
	rke2  = genericOnMachines(unknownFields)
	k3s   = genericOnMachines(v1beta1Fields)
	talos = genericOnMachines(unknownFields)
)

var rosa = func() kind {
	k := generic
	k.bareVersion = true
	return k
}()

func genericOnMachines(fields machineFields) kind {
	k := generic
	k.onMachines = true
	k.machineFields = fields
	return k
}

const noFieldInContract = "is known to Tenantry only by Cluster API's contract, which has no field for this: remove it"

func validateGeneric(in Input) field.ErrorList {
	var errs field.ErrorList
	refuseIf := func(set bool, path *field.Path) {
		if set {
			errs = append(errs, cannot(path, in, noFieldInContract))
		}
	}
	refuseIf(overrides.HasScheduling(in.Tenant.Scheduling), tenantPath.Child("scheduling"))
	for _, c := range components(in.Tenant) {
		refuseIf(len(c.Args) > 0, c.path().Child("args"))
		refuseIf(len(c.Env) > 0, c.path().Child("env"))
		refuseIf(overrides.HasResources(c.Resources), c.path().Child("resources"))
	}
	return errs
}
