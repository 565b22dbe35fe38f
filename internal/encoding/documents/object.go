package documents

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kjson "k8s.io/apimachinery/pkg/util/json"
)

// Object is one object as it was read. TypeMeta is always set: an item of a typed List, which has none in its JSON,
// inherits the List's.
type Object struct {
	metav1.TypeMeta
	Namespace, Name string
	// Document counts from 1, and skips empty documents.
	Document int
	JSON     []byte
}

// flatten returns the objects in a value, which may be empty, an array or a List.
func flatten(o Object) ([]Object, error) {
	const notAnObject, wayOut = "is not a Kubernetes object", "write it as kubectl get -o yaml prints one"
	var head struct {
		metav1.TypeMeta
		Metadata struct {
			Namespace string `json:"namespace"`
			Name      string `json:"name"`
		} `json:"metadata"`
		Items json.RawMessage `json:"items"`
	}
	switch {
	case string(o.JSON) == "null", string(o.JSON) == "{}":
		return nil, nil
	case o.JSON[0] == '[':
		return flattenItems(o)
	case o.JSON[0] != '{':
		return nil, &Error{o.Document, notAnObject, wayOut, nil}
	}
	if err := kjson.Unmarshal(o.JSON, &head); err != nil {
		return nil, &Error{o.Document, notAnObject, wayOut, err}
	}
	if itemKind, isList := strings.CutSuffix(head.Kind, "List"); isList && head.Items != nil {
		return flattenItems(Object{TypeMeta: metav1.TypeMeta{APIVersion: head.APIVersion, Kind: itemKind}, Document: o.Document, JSON: head.Items})
	}
	if head.TypeMeta != (metav1.TypeMeta{}) {
		o.TypeMeta = head.TypeMeta
	}
	if o.Kind == "" || o.APIVersion == "" {
		return nil, &Error{o.Document, "lacks apiVersion or kind", "set both", nil}
	}
	o.Namespace, o.Name = head.Metadata.Namespace, head.Metadata.Name
	return []Object{o}, nil
}

func flattenItems(list Object) ([]Object, error) {
	var items []json.RawMessage
	if err := json.Unmarshal(list.JSON, &items); err != nil {
		return nil, &Error{list.Document, "has items that are not a list", "make them one", nil}
	}
	var objects []Object
	for i, item := range items {
		found, err := flatten(Object{TypeMeta: list.TypeMeta, Document: list.Document, JSON: item})
		if itemErr, ok := errors.AsType[*Error](err); ok {
			itemErr.Fact = fmt.Sprintf("has an item [%d] that %s", i, itemErr.Fact)
			return nil, itemErr
		}
		objects = append(objects, found...)
	}
	return objects, nil
}
