// Package injection finds the strings that would not stay text once a provider has written them into YAML, cloud-init,
// Ignition, a shell script or a flag. It is pure, and imports no other package of this module.
//
// Rendering does not record where it put a value, so a value is checked wherever its text occurs in the rendered objects.
// That can refuse punctuation which the profile happens to contain too, but it never misses a place.
package injection

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"
	bootstrapv1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"
)

const kubeadmControlPlane = "KubeadmControlPlane"

// unprintable matches what YAML does not allow, and the characters that it takes for line breaks but Cluster API does
// not indent: U+0085, U+2028 and U+2029.
var unprintable = regexp.MustCompile(`[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x{9f}\x{2028}\x{2029}\x{feff}\x{fffe}\x{ffff}]`)

// Rendered holds the distinct string fields of a cluster's rendered objects.
type Rendered struct {
	fields []stringField
}

// stringField is one string in the spec of a rendered object.
type stringField struct {
	kind string
	// path has no list indices, as in spec.template.spec.users.name.
	path string
	text string
	// isUserData is true in an object from which a machine's bootstrap data is made.
	isUserData bool
}

// Scan collects the strings of the objects' specs.
func Scan(objects []*unstructured.Unstructured) Rendered {
	found := sets.New[stringField]()
	for _, object := range objects {
		_, hasMachines, _ := unstructured.NestedFieldNoCopy(object.Object, "spec", "machineTemplate")
		isBootstrap := object.GroupVersionKind().Group == bootstrapv1.GroupVersion.Group
		collect(found, stringField{kind: object.GetKind(), path: "spec", isUserData: isBootstrap || hasMachines}, object.Object["spec"])
	}
	return Rendered{fields: slices.SortedFunc(maps.Keys(found), func(a, b stringField) int {
		return cmp.Or(cmp.Compare(a.kind, b.kind), cmp.Compare(a.path, b.path), cmp.Compare(a.text, b.text))
	})}
}

func collect(found sets.Set[stringField], at stringField, tree any) {
	switch node := tree.(type) {
	case string:
		at.text = node
		found.Insert(at)
	case []any:
		for _, item := range node {
			collect(found, at, item)
		}
	case map[string]any:
		for key, value := range node {
			// A placeholder may stand in a key too.
			collect(found, at, key)
			child := at
			child.path += "." + key
			collect(found, child, value)
		}
	}
}

// CheckCharacters refuses the characters that are safe in no YAML document.
func CheckCharacters(value string) error {
	if found := unprintable.FindString(value); found != "" {
		return fmt.Errorf("must not contain the control character or line separator %U: remove it", []rune(found)[0])
	}
	return nil
}

// CheckControlPlaneOverride checks a value that Tenantry itself escapes and writes into a field of the control plane.
func (r Rendered) CheckControlPlaneOverride(value string) error {
	isKubeadm := slices.ContainsFunc(r.fields, func(f stringField) bool { return f.kind == kubeadmControlPlane })
	if isKubeadm && trailingBlankLine.MatchString(value) {
		return fmt.Errorf("a %s %s", kubeadmControlPlane, trailingBlankLineAdvice)
	}
	return CheckCharacters(value)
}

// CheckPlaceholder checks a value that replaces a placeholder, which may stand anywhere in a profile's templates.
func (r Rendered) CheckPlaceholder(value string) error {
	if err := CheckCharacters(value); err != nil || value == "" {
		return err
	}
	isWord := word.MatchString(value)
	for _, f := range r.fields {
		// A word is harmless within a longer text, and a short one occurs in many by chance.
		if !strings.Contains(f.text, value) || (isWord && f.text != value) {
			continue
		}
		for _, rule := range rules {
			if rule.appliesTo(f) && rule.isBroken(f.text, value) {
				return fmt.Errorf("the profile puts it into %s of a %s, which %s", f.path, f.kind, rule.advice)
			}
		}
	}
	return nil
}

// anyOccurrence reports whether test holds for some occurrence text[start:end] of the value. Occurrences may overlap.
func anyOccurrence(text, value string, test func(start, end int) bool) bool {
	for start := 0; ; start++ {
		skipped := strings.Index(text[start:], value)
		if skipped < 0 {
			return false
		}
		if start += skipped; test(start, start+len(value)) {
			return true
		}
	}
}
