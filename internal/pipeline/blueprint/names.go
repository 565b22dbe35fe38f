package blueprint

import (
	"cmp"
	"regexp"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/tenantry-io/tenantry/internal/encoding/digest"
)

// maxStem leaves room, in a host name of 63, for the hash and the two suffixes that Cluster API adds.
const maxStem = 42

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

// DerivedName joins the parts and ends in their hash, so that a-b with c and a with b-c get different names.
func DerivedName(parts ...string) string {
	stem := notInName.ReplaceAllString(strings.ToLower(strings.Join(parts, "-")), "-")
	return strings.TrimRight(stem[:min(len(stem), maxStem)], "-") + "-" + digest.Of(parts)
}

// ValidateName restricts the name to what labels, host names and Services derived from it can carry.
func ValidateName(name string) field.ErrorList {
	if len(validation.IsDNS1123Label(name)) > 0 {
		return field.ErrorList{field.Invalid(field.NewPath("metadata", "name"), name,
			"must be at most 63 lower-case letters, digits and '-', and start and end with a letter or a digit")}
	}
	return nil
}

// NamesInUse are those that an adopted cluster's objects have kept, where a placeholder or a builtin variable gives a name.
type NamesInUse struct {
	ControlPlane string
	// MachineTemplates are by the name that the blueprint gives each.
	MachineTemplates map[string]string
	// ProviderPools are by the name of their MachinePool.
	ProviderPools map[string]string
}

// WithNames returns a blueprint whose templates refer to those names.
func (bp *Blueprint) WithNames(names NamesInUse) *Blueprint {
	renamed := *bp
	renamed.names = names
	return &renamed
}

func (n NamesInUse) of(machineTemplate metav1.Object) string {
	return cmp.Or(n.MachineTemplates[machineTemplate.GetName()], machineTemplate.GetName())
}
