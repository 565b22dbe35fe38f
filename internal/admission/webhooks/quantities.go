package webhooks

import (
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/tenantry-io/tenantry/internal/encoding/quantities"
)

// newQuantitiesOutOfRange returns an error for each quantity that must not be parsed, as decoding the object would.
// A value that is already stored has been parsed before.
func newQuantitiesOutOfRange[T any](req admission.Request) field.ErrorList {
	stored := quantitiesOutOfRange[T](req.OldObject.Raw)
	return slices.DeleteFunc(quantitiesOutOfRange[T](req.Object.Raw), func(err *field.Error) bool {
		return slices.ContainsFunc(stored, func(old *field.Error) bool { return old.Error() == err.Error() })
	})
}

func quantitiesOutOfRange[T any](object []byte) field.ErrorList {
	var tree any
	if !quantities.MayContainOutOfRange(object) || json.Unmarshal(object, &tree) != nil {
		return nil // Decoding the object reports what is not JSON.
	}
	return quantities.Check(tree, reflect.TypeFor[T]())
}
