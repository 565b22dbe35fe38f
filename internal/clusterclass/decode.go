package clusterclass

import (
	"fmt"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/conversion"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	clusterv1beta1 "sigs.k8s.io/cluster-api/api/core/v1beta1" //nolint:staticcheck // Many published classes are written in it.
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	strictjson "sigs.k8s.io/json"

	"github.com/tenantry-io/tenantry/internal/pipeline/stall"
)

// clusterctlVariable matches the start of ${NAME} and ${NAME:=default}. A shell script has the same syntax.
var clusterctlVariable = regexp.MustCompile(`\$\{([A-Z][A-Z0-9_]*)`)

const substituteFirst = "substitute the variables first, with clusterctl generate yaml --from FILE"

// DecodeClass reads a ClusterClass of v1beta1 or v1beta2. Its report names the fields that Cluster API does not have.
func DecodeClass(apiVersion string, data []byte) (*clusterv1.ClusterClass, Report, error) {
	class, report, err := decode(apiVersion, data, clusterv1beta1.Convert_v1beta1_ClusterClass_To_v1beta2_ClusterClass)
	if err != nil {
		return nil, report, err
	}
	names := []string{class.Name, class.Namespace}
	for _, md := range class.Spec.Workers.MachineDeployments {
		names = append(names, md.Class)
	}
	for _, pool := range class.Spec.Workers.MachinePools {
		names = append(names, pool.Class)
	}
	if err := checkSubstituted(names...); err != nil {
		return nil, report, err
	}
	switch {
	case class.Name == "":
		err = field.Required(field.NewPath("metadata", "name"), "")
	case len(validation.IsDNS1123Subdomain(class.Name)) > 0:
		err = field.Invalid(field.NewPath("metadata", "name"), class.Name, "must be lower-case letters, digits, '-' and '.'")
	case !class.Spec.Infrastructure.TemplateRef.IsDefined():
		err = field.Required(specPath.Child("infrastructure"), "it names no template")
	case !class.Spec.ControlPlane.TemplateRef.IsDefined():
		err = field.Required(specPath.Child("controlPlane"), "it names no template")
	}
	for i, md := range class.Spec.Workers.MachineDeployments {
		if md.Class == "" || !md.Bootstrap.TemplateRef.IsDefined() || !md.Infrastructure.TemplateRef.IsDefined() {
			err = field.Required(specPath.Child("workers", "machineDeployments").Index(i), "it needs a class, a bootstrap template and an infrastructure template")
		}
	}
	for i, pool := range class.Spec.Workers.MachinePools {
		if pool.Class == "" || !pool.Bootstrap.TemplateRef.IsDefined() || !pool.Infrastructure.TemplateRef.IsDefined() {
			err = field.Required(specPath.Child("workers", "machinePools").Index(i), "it needs a class, a bootstrap template and an infrastructure template")
		}
	}
	if err != nil && len(report.Differences) > 0 {
		err = fmt.Errorf("%w (%s)", err, report.Differences[0])
	}
	return class, report, err
}

// DecodeCluster reads a Cluster of v1beta1 or v1beta2, which must have a topology.
func DecodeCluster(apiVersion string, data []byte) (*clusterv1.Cluster, Report, error) {
	cluster, report, err := decode(apiVersion, data, clusterv1beta1.Convert_v1beta1_Cluster_To_v1beta2_Cluster)
	if err != nil {
		return nil, report, err
	}
	topology := &cluster.Spec.Topology
	switch {
	case cluster.Name == "":
		err = field.Required(field.NewPath("metadata", "name"), "")
	case topology.ClassRef.Name == "" && len(report.Differences) > 0:
		err = fmt.Errorf("%s: it names no class (%s)", topologyPath, report.Differences[0])
	case topology.ClassRef.Name == "":
		err = field.Required(topologyPath, "only a Cluster of a ClusterClass can be imported")
	default:
		err = checkSubstituted(cluster.Name, cluster.Namespace, topology.ClassRef.Name, topology.ClassRef.Namespace, topology.Version)
	}
	return cluster, report, err
}

func decode[Old, New any](apiVersion string, data []byte, convert func(*Old, *New, conversion.Scope) error) (*New, Report, error) {
	var report Report
	var unknown []error
	var err error
	object := new(New)
	switch apiVersion {
	case clusterv1.GroupVersion.String():
		unknown, err = strictjson.UnmarshalStrict(data, object)
	case clusterv1beta1.GroupVersion.String():
		old := new(Old)
		if unknown, err = strictjson.UnmarshalStrict(data, old); err == nil {
			err = convert(old, object, nil)
		}
	default:
		return nil, report, field.NotSupported(field.NewPath("apiVersion"), apiVersion, []string{clusterv1.GroupVersion.String(), clusterv1beta1.GroupVersion.String()})
	}
	if err != nil && clusterctlVariable.Match(data) {
		return nil, report, fmt.Errorf("%w: %s", err, substituteFirst)
	}
	for _, fault := range unknown {
		// Published classes have OpenAPI keywords that a variable lacks, and rely on the API server to prune them.
		if _, keyword, isKeyword := strings.Cut(fault.Error(), ".x-kubernetes-"); isKeyword {
			report.warn(specPath.Child("variables"), "x-kubernetes-%s is left out: Cluster API ignores it too", strings.TrimSuffix(keyword, `"`))
		} else {
			report.Differences = append(report.Differences, fmt.Sprintf("%v in %s: check its spelling and indentation, or remove it", fault, apiVersion))
		}
	}
	return object, report, err
}

func checkSubstituted(names ...string) error {
	for _, name := range names {
		if clusterctlVariable.MatchString(name) {
			return fmt.Errorf("%s has a clusterctl variable: %s", name, substituteFirst)
		}
	}
	return nil
}

// Unsubstituted returns a warning of what may be clusterctl's variables in documents from files, or "".
func Unsubstituted(documents ...[]byte) string {
	var names []string
	for _, document := range documents {
		for _, match := range clusterctlVariable.FindAllSubmatch(document, 100) {
			names = appendNew(names, "${"+string(match[1])+"}")
		}
	}
	if len(names) == 0 {
		return ""
	}
	return fmt.Sprintf("%s stays as text: if that is for clusterctl and not for a shell, %s", stall.FirstFew(names, ", "), substituteFirst)
}
