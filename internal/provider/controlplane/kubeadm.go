package controlplane

import (
	"fmt"
	"regexp"
	"slices"
	"unicode/utf8"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation/field"
	bootstrapv1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/encoding/jsontree"
	"github.com/tenantry-io/tenantry/internal/provider/overrides"
)

var kubeadm = kind{
	onMachines:     true,
	apiVersions:    []string{providerGroup + "/v1beta2", providerGroup + "/v1beta1"},
	readyCondition: clusterv1.AvailableCondition,
	countsUpToDate: true,
	validate:       validateKubeadm,
	override:       overrideKubeadm,
	apiServerArgs:  []string{"kubeadmConfigSpec", "clusterConfiguration", "apiServer", "extraArgs"},
	overrideFields: []string{
		machineLabelsField,
		"spec.kubeadmConfigSpec.clusterConfiguration.apiServer.extraArgs",
		"spec.kubeadmConfigSpec.clusterConfiguration.apiServer.extraEnvs",
		"spec.kubeadmConfigSpec.clusterConfiguration.controllerManager.extraArgs",
		"spec.kubeadmConfigSpec.clusterConfiguration.controllerManager.extraEnvs",
		"spec.kubeadmConfigSpec.clusterConfiguration.scheduler.extraArgs",
		"spec.kubeadmConfigSpec.clusterConfiguration.scheduler.extraEnvs",
	},
	causes: []string{"CertificatesAvailable", clusterv1.MachinesReadyCondition, "EtcdClusterHealthy", "ControlPlaneComponentsHealthy"},
}

// maxKubeadmArg is the longest value that KubeadmControlPlane's schema takes.
const maxKubeadmArg = 1024

// jinja matches what cloud-init would run as a template, as root, on the machine.
var jinja = regexp.MustCompile(`\{[{%#]`)

func validateKubeadm(in Input) field.ErrorList {
	errs := validateKubeadmCount(in)
	if overrides.HasScheduling(in.Tenant.Scheduling) {
		errs = append(errs, cannot(tenantPath.Child("scheduling"), in, "runs on its own machines, so nothing schedules it: remove it"))
	}
	refuseTemplate := func(path *field.Path, value string) {
		if jinja.MatchString(value) {
			errs = append(errs, cannot(path, in, "passes values through cloud-init, which reads {{, {% and {# as a template: leave them out"))
		}
	}
	for _, c := range components(in.Tenant) {
		if overrides.HasResources(c.Resources) {
			errs = append(errs, cannot(c.path().Child("resources"), in, "has no field for resources: remove them"))
		}
		for i, arg := range c.Args {
			at := c.path().Child("args").Index(i).Child("value")
			refuseTemplate(at, arg.Value)
			if utf8.RuneCountInString(overrides.Literal(arg.Value)) > maxKubeadmArg {
				errs = append(errs, cannot(at, in, fmt.Sprintf("takes %d characters, of which each $ is two: shorten it", maxKubeadmArg)))
			}
		}
		for i, variable := range c.Env {
			refuseTemplate(c.path().Child("env").Index(i).Child("value"), variable.Value)
		}
	}
	return errs
}

func validateKubeadmCount(in Input) field.ErrorList {
	path := tenantPath.Child("replicas")
	replicas := in.Tenant.Replicas
	external, _, _ := unstructured.NestedMap(in.Spec, "kubeadmConfigSpec", "clusterConfiguration", "etcd", "external")
	if replicas != nil && *replicas%2 == 0 && len(external) == 0 {
		return field.ErrorList{field.Invalid(path, *replicas, fmt.Sprintf(
			"a KubeadmControlPlane that runs its own etcd needs an odd count: use %d or %d", *replicas-1, *replicas+1))}
	}
	surge, _, _ := unstructured.NestedFieldNoCopy(in.Spec, "rollout", "strategy", "rollingUpdate", "maxSurge")
	if (surge == int64(0) || surge == "0") && (replicas == nil || *replicas < 3) {
		return field.ErrorList{cannot(path, in, "that rolls with a maxSurge of 0, as the profile's does, needs at least 3 replicas: set 3 or more")}
	}
	return nil
}

func overrideKubeadm(spec map[string]any, in Input) error {
	for _, c := range components(in.Tenant) {
		if len(c.Args) > 0 {
			change := func(args []bootstrapv1.Arg) []bootstrapv1.Arg { return kubeadmArgs(args, c.Args) }
			if err := jsontree.Edit(spec, change, "kubeadmConfigSpec", "clusterConfiguration", c.name, "extraArgs"); err != nil {
				return err
			}
		}
		if len(c.Env) > 0 {
			change := func(env []corev1.EnvVar) []corev1.EnvVar { return overrides.Env(env, c.Env) }
			if err := jsontree.Edit(spec, change, "kubeadmConfigSpec", "clusterConfiguration", c.name, "extraEnvs"); err != nil {
				return err
			}
		}
	}
	return nil
}

func kubeadmArgs(args []bootstrapv1.Arg, tenant []v1alpha1.Arg) []bootstrapv1.Arg {
	for _, o := range overrides.SortedArgs(tenant) {
		arg := bootstrapv1.Arg{Name: o.Name, Value: new(overrides.Literal(o.Value))}
		if i := slices.IndexFunc(args, func(a bootstrapv1.Arg) bool { return a.Name == o.Name }); i >= 0 {
			args[i] = arg
		} else {
			args = append(args, arg)
		}
	}
	return args
}
