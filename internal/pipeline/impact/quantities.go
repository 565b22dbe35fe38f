package impact

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation/field"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/encoding/quantities"
)

// quantitiesOutOfRange returns an error for each quantity in the built objects that would hang their provider, and so
// every other cluster that the provider serves.
func quantitiesOutOfRange(tenant *v1.TenantCluster, objects []*unstructured.Unstructured) field.ErrorList {
	var errs field.ErrorList
	for _, object := range objects {
		for _, err := range quantities.CheckFields(specPath, object.Object["spec"]) {
			path := specPath.Child("profile")
			own := placeholderStrings(tenant)
			if i := slices.IndexFunc(own, func(s tenantString) bool { return s.value == err.BadValue }); i >= 0 {
				path = own[i].path
			}
			errs = append(errs, field.Invalid(path, err.BadValue, fmt.Sprintf("in %s of the %s, %s", err.Field, object.GetKind(), err.Detail)))
		}
	}
	return errs
}
