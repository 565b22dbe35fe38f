package store

import (
	"strings"
	"unique"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// ownerMark cannot occur in JSON, which escapes it.
const ownerMark = "\x00"

// managedFields are about half of an object. Between the objects of one profile they differ only in the owner's UID,
// so the rest is kept once. The zero value is that of an object with none.
type managedFields struct {
	json  unique.Handle[string]
	owner string
}

// takeManagedFields moves them out of the object.
func takeManagedFields(object *unstructured.Unstructured) (m managedFields, err error) {
	entries, found, _ := unstructured.NestedFieldNoCopy(object.Object, "metadata", "managedFields")
	if !found {
		return m, nil
	}
	object.SetManagedFields(nil)
	encoded, err := json.Marshal(entries)
	text := string(encoded)
	if owners := object.GetOwnerReferences(); len(owners) > 0 && owners[0].UID != "" {
		m.owner = string(owners[0].UID)
		text = strings.ReplaceAll(text, m.owner, ownerMark)
	}
	m.json = unique.Make(text)
	return m, err
}

func (m managedFields) restore(into client.Object) error {
	if m == (managedFields{}) {
		return nil
	}
	text := []byte(strings.ReplaceAll(m.json.Value(), ownerMark, m.owner))
	if untyped, ok := into.(*unstructured.Unstructured); ok {
		// SetManagedFields would decode and copy them twice more.
		var entries []any
		err := json.Unmarshal(text, &entries)
		untyped.Object["metadata"].(map[string]any)["managedFields"] = entries
		return err
	}
	var entries []metav1.ManagedFieldsEntry
	err := json.Unmarshal(text, &entries)
	into.SetManagedFields(entries)
	return err
}
