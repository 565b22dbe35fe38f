package snapshot

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
)

// IsManaged reports whether Tenantry built the object for that TenantCluster, and has not orphaned it. The field
// manager stands in for a label that someone removed; the label, for a restore that dropped the managed fields.
func IsManaged(object metav1.Object, tenant string) bool {
	if _, orphaned := object.GetAnnotations()[v1.OrphanedAnnotation]; orphaned {
		return false
	}
	if builtFor := object.GetLabels()[v1.BuiltForLabel]; builtFor != "" && builtFor != tenant && !labelEdited(object) {
		return false // A resource of another cluster may have the same name.
	}
	return object.GetLabels()[v1.BuiltForLabel] == tenant || slices.ContainsFunc(object.GetManagedFields(), IsOurApply)
}

// IsOurApply reports whether the entry records the fields that Tenantry declared.
func IsOurApply(entry metav1.ManagedFieldsEntry) bool {
	return entry.Manager == v1.FieldManager && entry.Operation == metav1.ManagedFieldsOperationApply
}

// IsRestored reports whether the object's fields belong to other field managers alone, as they do after a restore.
func IsRestored(object metav1.Object) bool {
	entries := object.GetManagedFields()
	return len(entries) > 0 && !slices.ContainsFunc(entries, IsOurApply)
}

// AnnotationEdited reports whether someone has taken one of the annotations from Tenantry by changing it.
func AnnotationEdited(object metav1.Object, keys ...string) bool {
	return edited(object, "annotations", keys...)
}

func labelEdited(object metav1.Object) bool { return edited(object, "labels", v1.BuiltForLabel) }

func edited(object metav1.Object, part string, keys ...string) bool {
	paths := make([]fieldpath.Path, len(keys))
	for i, key := range keys {
		paths[i] = fieldpath.MakePathOrDie("metadata", part, key)
	}
	return isTaken(object, paths...)
}

// isTaken reports whether Tenantry has applied the object, and no longer owns one of the fields.
func isTaken(object metav1.Object, paths ...fieldpath.Path) bool {
	owned := ownedFields(object)
	return owned != nil && slices.ContainsFunc(paths, func(path fieldpath.Path) bool { return !owned.Has(path) })
}

// ownedFields are those that Tenantry has applied and still owns. It is nil if the object does not say.
func ownedFields(object metav1.Object) *fieldpath.Set {
	entries := object.GetManagedFields()
	i := slices.IndexFunc(entries, IsOurApply)
	if i < 0 || entries[i].FieldsV1 == nil {
		return nil
	}
	owned := &fieldpath.Set{}
	if owned.FromJSON(entries[i].FieldsV1.GetRawReader()) != nil {
		return nil // Planning the object reports the error.
	}
	return owned
}
