package blueprint

import (
	"regexp"
	"strings"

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
