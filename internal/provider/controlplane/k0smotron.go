package controlplane

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation/field"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/tenantry-io/tenantry/internal/encoding/jsontree"
	"github.com/tenantry-io/tenantry/internal/provider/overrides"
)

// k0smotron runs all three programs in one container, whose env and resources a tenant sets under apiServer.
var k0smotron = kind{
	hosted:         true,
	readyCondition: clusterv1.AvailableCondition,
	countsUpToDate: true,
	validate:       validateK0smotron,
	override:       overrideK0smotron,
	apiServerArgs:  []string{"k0sConfig", "spec", "api", "extraArgs"},
	overrideFields: []string{
		"spec.topologySpreadConstraints", "spec.resources", "spec.patches",
		"spec.k0sConfig.spec.api.extraArgs", "spec.k0sConfig.spec.controllerManager.extraArgs", "spec.k0sConfig.spec.scheduler.extraArgs",
	},
	refuseNewArg: refuseDataStoreArg,
}

const (
	// maxK0smotronName leaves room for what k0smotron adds to make the names of pods and volumes.
	maxK0smotronName = 35
	// k0smotronPrefix starts the variables that carry the k0s config, and the marker for the data store's URL.
	k0smotronPrefix = "K0SMOTRON_"
)

// unsafeForK0s matches what k0smotron's start script, which echoes the config and runs sed over it, could change.
var unsafeForK0s = regexp.MustCompile(`[\\[:cntrl:]]|` + k0smotronPrefix)

var k0sSections = map[string]string{"apiServer": "api", "controllerManager": "controllerManager", "scheduler": "scheduler"}

func validateK0smotron(in Input) field.ErrorList {
	// k0smotron copies these labels into the selector too.
	secretLabels, _, _ := unstructured.NestedStringMap(in.Spec, "kubeconfigSecretMetadata", "labels")
	errs := refusePodLabels(in, func(key string) bool {
		_, copied := secretLabels[key]
		return copied || key == "app" || key == "cluster" || key == "component" || key == "app.kubernetes.io/component"
	})
	if len(in.Name) > maxK0smotronName || strings.Contains(in.Name, ".") {
		errs = append(errs, cannot(namePath, in, fmt.Sprintf("makes the names of its pods from this one: use at most %d characters, and no dot", maxK0smotronName)))
	}
	for _, c := range components(in.Tenant) {
		for i, arg := range c.Args {
			if unsafeForK0s.MatchString(arg.Value) {
				errs = append(errs, cannot(c.path().Child("args").Index(i).Child("value"), in,
					"passes values through a shell script: leave out backslashes, control characters and "+k0smotronPrefix))
			}
		}
		errs = append(errs, validateK0sContainer(in, c)...)
	}
	return errs
}

func validateK0sContainer(in Input, c component) field.ErrorList {
	var errs field.ErrorList
	if c.name != "apiServer" {
		const why = "runs all components in one container: set this under apiServer"
		if len(c.Env) > 0 {
			errs = append(errs, cannot(c.path().Child("env"), in, why))
		}
		if overrides.HasResources(c.Resources) {
			errs = append(errs, cannot(c.path().Child("resources"), in, why))
		}
		return errs
	}
	for i, variable := range c.Env {
		if strings.HasPrefix(variable.Name, k0smotronPrefix) {
			errs = append(errs, cannot(c.path().Child("env").Index(i), in, "sets the "+k0smotronPrefix+" variables itself: remove it"))
		}
	}
	return append(errs, checkResources(in, c, "resources")...)
}

func overrideK0smotron(spec map[string]any, in Input) error {
	errs := []error{
		setSpread(spec, in.Tenant.Scheduling, "topologySpreadConstraints"),
		addResources(spec, in.Tenant.APIServer.Resources, "resources"),
		addK0smotronPatches(spec, in.Tenant),
		// k0smotron cannot read a config with no type. It adds fields of its own, so the type must outlast the last arg.
		setIfAbsent(spec, "k0s.k0sproject.io/v1beta1", "k0sConfig", "apiVersion"),
		setIfAbsent(spec, "ClusterConfig", "k0sConfig", "kind"),
	}
	for _, c := range components(in.Tenant) {
		for _, arg := range c.Args {
			// k0s starts the programs itself, so no kubelet expands the value.
			errs = append(errs, jsontree.Set(spec, arg.Value, "k0sConfig", "spec", k0sSections[c.name], "extraArgs", arg.Name))
		}
	}
	normalize[corev1.ResourceRequirements](spec, "resources")
	return errors.Join(errs...)
}

func setIfAbsent(spec map[string]any, value string, path ...string) error {
	if old, _, _ := unstructured.NestedString(spec, path...); old != "" {
		return nil
	}
	return jsontree.Set(spec, value, path...)
}
