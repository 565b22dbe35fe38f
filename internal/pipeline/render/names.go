package render

import (
	"fmt"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/tenantry-io/tenantry/internal/encoding/digest"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
)

// maxStem leaves room, in a host name of 63, for the hash and the two suffixes that Cluster API adds.
const maxStem = 42

var (
	notInName   = regexp.MustCompile(`[^a-z0-9]+`)
	derivedName = regexp.MustCompile(fmt.Sprintf(`-[0-9a-f]{%d}$`, digest.Length))
)

// name joins the parts and ends in their hash, so that a-b with c and a with b-c do not meet.
func name(parts ...string) string {
	stem := notInName.ReplaceAllString(strings.ToLower(strings.Join(parts, "-")), "-")
	return strings.TrimRight(stem[:min(len(stem), maxStem)], "-") + "-" + digest.Of(parts)
}

// MachineDeploymentName is the name for one failure domain of a pool. The failure domain may be empty.
func MachineDeploymentName(cluster, pool, failureDomain string) string {
	return name(cluster, pool, failureDomain)
}

// AddonSetName is the name of an add-on's ClusterResourceSet.
func AddonSetName(cluster, addon string) string {
	return name(cluster, "addon", addon)
}

// AddonSecretName is the name of the Secret that holds one chunk of an add-on.
func AddonSecretName(cluster, addon string, chunk int) string {
	return name(cluster, "addon", addon, fmt.Sprint(chunk))
}

// IsDerivedName reports whether Tenantry could have chosen the name. A copy that someone made of a built object has
// its labels, but hardly such a name.
func IsDerivedName(objectName string) bool {
	return derivedName.MatchString(objectName)
}

// IsControlPlaneTemplate reports whether the name is that of a machine template of the cluster's control plane.
func IsControlPlaneTemplate(cluster, objectName string) bool {
	return derivedName.ReplaceAllString(objectName, "") == controlPlaneStem(cluster)
}

func controlPlaneStem(cluster string) string { return cluster + "-" + blueprint.ControlPlanePool }

// templateName changes when, and only when, machines must be replaced.
func templateName(user string, kind schema.GroupKind, spec map[string]any) string {
	if inner, ok := spec["template"].(map[string]any); ok {
		spec = with(spec, "template", with(inner, "metadata", nil))
	}
	return user + "-" + digest.Of(kind.Group, kind.Kind, spec)
}
