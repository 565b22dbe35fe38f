package autoscaler

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation/field"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/provider/overrides"
	"github.com/tenantry-io/tenantry/internal/provider/version"
)

// knownPatches are the newest known patch releases of the autoscaler, by Kubernetes minor.
var knownPatches = map[string]int{"v1.34": 5, "v1.35": 2, "v1.36": 1}

// Image returns the image for a minor such as v1.35. deploy may be nil. If known is false, the image is the name that
// the minor's first release would have, which may not exist or not work with Cluster API's v1beta2.
func Image(deploy *v1.AutoscalerDeploy, minor string) (image string, known bool) {
	if deploy != nil {
		if i := slices.IndexFunc(deploy.Images, func(own v1.AutoscalerImage) bool { return own.Version == minor }); i >= 0 {
			return deploy.Images[i].Image, true
		}
	}
	patch, known := knownPatches[minor]
	return fmt.Sprintf("registry.k8s.io/autoscaling/cluster-autoscaler:%s.%d", minor, patch), known
}

// MayLoseIgnoreLabels reports whether that release may not pass the ignore flags on to its Cluster API provider,
// as the 1.37 branch did not.
func MayLoseIgnoreLabels(minor string) bool { return version.Minor(minor) >= version.Minor("v1.37") }

// DeploysByShape reports whether Tenantry runs an autoscaler that compares pools by the shape label.
func DeploysByShape(profile *v1.TenantProfileSpec) bool {
	deploy := profile.Autoscaler.Deploy
	return deploy != nil && deploy.BalanceBy != v1.BalanceByLabels
}

const wiring = "Tenantry connects the autoscaler to its cluster with this flag: remove it"

// reservedArgs say, of each flag that a profile may not set, what to do in its place.
var reservedArgs = map[string]string{
	"cloud-provider": wiring, "node-group-auto-discovery": wiring, "kubeconfig": wiring, "cloud-config": wiring,
	"clusterapi-cloud-config-authoritative": wiring,

	"address":                "the liveness probe needs the default: remove it",
	"max-nodes-total":        "it follows the node limit: set spec.limits.maxNodesTotal",
	"balancing-label":        "set balanceBy in its place",
	"balancing-ignore-label": "set spec.autoscaler.balancingIgnoreLabels in its place",
}

// ValidateDeploy refuses what would give an invalid pod, or an autoscaler that is not its cluster's. deploy may be nil.
func ValidateDeploy(path *field.Path, deploy *v1.AutoscalerDeploy) field.ErrorList {
	if deploy == nil {
		return nil
	}
	errs := append(overrides.Validate(path, v1.ComponentOverrides{Scheduling: deploy.Scheduling}),
		overrides.CheckResources(path.Child("resources"), resourcesOf(deploy.Resources))...)
	for i, arg := range deploy.Args {
		if why := reservedArgs[flagName(arg)]; why != "" {
			errs = append(errs, field.Forbidden(path.Child("args").Index(i), why))
		} else if arg.Value == "" {
			errs = append(errs, field.Required(path.Child("args").Index(i).Child("value"), `give the flag's value, or "true" for a switch`))
		}
	}
	return errs
}

// flagName spells a name as the autoscaler understands it.
func flagName(arg v1.Arg) string { return strings.ReplaceAll(arg.Name, "_", "-") }

// withArgs replaces the flags that the profile names, and keeps the profile's order: some flags are repeated.
func withArgs(args []string, own []v1.Arg) []string {
	args = slices.DeleteFunc(args, func(arg string) bool {
		name, _, _ := strings.Cut(strings.TrimPrefix(arg, "--"), "=")
		return slices.ContainsFunc(own, func(o v1.Arg) bool { return flagName(o) == name })
	})
	for _, arg := range own {
		args = append(args, "--"+flagName(arg)+"="+overrides.Literal(arg.Value))
	}
	return args
}

func resourcesOf(own v1.Resources) corev1.ResourceRequirements {
	return overrides.Resources(corev1.ResourceRequirements{Requests: corev1.ResourceList{
		corev1.ResourceCPU: resource.MustParse("100m"), corev1.ResourceMemory: resource.MustParse("300Mi"),
	}}, own)
}

// ReadsPreferredVersion reports whether an image is of a release that asks for every template at the preferred version of
// its API group, and hangs if the kind is not served there.
func ReadsPreferredVersion(image string) bool { return strings.Contains(image, ":v1.34.") }
