// Package admissiontest draws short values that are hard on a parser, and puts them into each string of an object.
// Only tests import it.
package admissiontest

import (
	_ "embed"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/json"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	"github.com/tenantry-io/tenantry/internal/encoding/documents"
)

//go:embed objects.yaml
var objects []byte

// Objects are a TenantProfile, a NamespacedTenantProfile, a TenantQuota, a TenantCluster and an add-on's Deployment.
// They are valid, and set every field that a parser reads.
func Objects() []*unstructured.Unstructured { return Read(objects) }

// Read returns the objects in a text, and panics if there is a fault in it.
func Read(text []byte) []*unstructured.Unstructured {
	found, err := documents.Read(text)
	utilruntime.Must(err)
	all := make([]*unstructured.Unstructured, len(found))
	for i, document := range found {
		all[i] = &unstructured.Unstructured{}
		utilruntime.Must(json.Unmarshal(document.JSON, &all[i].Object))
	}
	return all
}

// Case is an object with one string replaced.
type Case struct {
	Object *unstructured.Unstructured
	// Path is the field, such as .spec.workers[0].version.
	Path, Value string
}

// String says how to make the case again.
func (c Case) String() string { return fmt.Sprintf("%s %s: %q", c.Object.GetKind(), c.Path, c.Value) }

// Cases returns, for each string outside the metadata that has a syntax, the worst known values of that syntax and some
// random ones. With plain, every other string gets one value of any syntax.
func Cases(object *unstructured.Unstructured, random *rand.Rand, draws int, plain bool) []Case {
	var cases []Case
	object = object.DeepCopy()
	var visit func(path string, value any, set func(any))
	visit = func(path string, value any, set func(any)) {
		switch value := value.(type) {
		case map[string]any:
			for _, key := range slices.Sorted(maps.Keys(value)) {
				visit(path+"."+key, value[key], func(to any) { value[key] = to })
			}
		case []any:
			for i := range value {
				visit(fmt.Sprintf("%s[%d]", path, i), value[i], func(to any) { value[i] = to })
			}
		case string:
			for _, drawn := range valuesFor(path, value, random, draws, plain) {
				set(drawn)
				cases = append(cases, Case{Object: object.DeepCopy(), Path: path, Value: drawn})
			}
			set(value)
		}
	}
	visit(".spec", object.Object["spec"], nil)
	visit(".status", object.Object["status"], nil)
	return cases
}
