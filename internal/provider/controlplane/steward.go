package controlplane

import "k8s.io/apimachinery/pkg/util/validation/field"

// steward began as a fork of Kamaji, and has the same fields for all that a tenant can override.
var steward = kind{
	hosted:            true,
	readyCondition:    "StewardControlPlaneIsReady",
	acceptedCondition: "TenantControlPlaneCreated",
	countsUpToDate:    true,
	validate:          func(in Input) field.ErrorList { return validateKamaji(in, "steward.butlerlabs.dev") },
	override:          overrideKamaji,
	overrideFields:    kamajiOverrideFields,
	apiServerArgs:     []string{"apiServer", "extraArgs"},
	refuseNewArg:      refuseStewardArg,
	countsFlags:       true,
	causes:            kamajiCauses,
}
