package clusterclass

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/tenantry-io/tenantry/internal/encoding/digest"
)

var notInLabel = regexp.MustCompile(`[^a-z0-9]+`)

// ProfileName is the name of the profile that a class becomes.
func ProfileName(class string) string { return machineTypeName(class) }

// machineTypeName is the name of the machine type that a MachineDeployment class becomes.
func machineTypeName(class string) string {
	if len(class) <= validation.DNS1123LabelMaxLength && len(validation.IsDNS1123Subdomain(class)) == 0 {
		return class
	}
	return dnsLabel(class)
}

// dnsLabel keeps a valid name. Any other gets a hash of itself, so that two names never become one, and so that
// a class and its Clusters agree when they are imported apart.
func dnsLabel(name string) string {
	if len(validation.IsDNS1123Label(name)) == 0 {
		return name
	}
	prefix := notInLabel.ReplaceAllString(strings.ToLower(name), "-")
	prefix = strings.Trim(prefix[:min(len(prefix), validation.DNS1123LabelMaxLength-digest.Length-1)], "-")
	return strings.TrimPrefix(prefix+"-"+digest.Of(name), "-")
}

// unusedName is for what the conversion adds beside the class's own names.
func unusedName[T any](name string, items []T, nameOf func(T) string) string {
	candidate := name
	for i := 2; slices.ContainsFunc(items, func(item T) bool { return nameOf(item) == candidate }); i++ {
		candidate = fmt.Sprint(name, i)
	}
	return candidate
}
