package input

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kjson "k8s.io/apimachinery/pkg/util/json"
)

// Object is one object as it was read.
type Object struct {
	metav1.TypeMeta
	Namespace, Name string
	File            string
	JSON            []byte
}

// String names the file and the object, to open a message with.
func (o Object) String() string {
	return strings.TrimSpace(fmt.Sprintf("%s: %s %s", o.File, o.Kind, path.Join(o.Namespace, o.Name)))
}

// Decode fills a typed object, and passes over fields that it does not know.
func (o Object) Decode(into any) error {
	if err := kjson.Unmarshal(o.JSON, into); err != nil {
		return fmt.Errorf("%s: %w", o, err)
	}
	return nil
}

func parse(file string, text []byte) ([]Object, error) {
	values, err := documents(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	var objects []Object
	for i, value := range values {
		found, err := flatten(file, value, metav1.TypeMeta{})
		if err != nil {
			return nil, fmt.Errorf("%s: document %d: %w", file, i+1, err)
		}
		objects = append(objects, found...)
	}
	return objects, nil
}

// flatten returns the objects in a value, which may be empty, an array or a List.
// The items of a typed List, as the API server sends one, take their type from it.
func flatten(file string, value json.RawMessage, implied metav1.TypeMeta) ([]Object, error) {
	var head struct {
		metav1.TypeMeta
		Metadata struct {
			Namespace string `json:"namespace"`
			Name      string `json:"name"`
		} `json:"metadata"`
		Items json.RawMessage `json:"items"`
	}
	switch {
	case bytes.Equal(value, []byte("null")), bytes.Equal(value, []byte("{}")):
		return nil, nil
	case value[0] == '[':
		return flattenItems(file, value, implied)
	case value[0] != '{':
		return nil, errors.New("is not a Kubernetes object: pass YAML or JSON, as kubectl get -o yaml prints it")
	}
	if err := kjson.Unmarshal(value, &head); err != nil {
		return nil, err
	}
	if itemKind, isList := strings.CutSuffix(head.Kind, "List"); isList && head.Items != nil {
		return flattenItems(file, head.Items, metav1.TypeMeta{APIVersion: head.APIVersion, Kind: itemKind})
	}
	if head.TypeMeta == (metav1.TypeMeta{}) {
		head.TypeMeta = implied
	}
	if head.Kind == "" || head.APIVersion == "" {
		return nil, errors.New("lacks apiVersion or kind: every object needs both")
	}
	return []Object{{TypeMeta: head.TypeMeta, Namespace: head.Metadata.Namespace, Name: head.Metadata.Name, File: file, JSON: value}}, nil
}

func flattenItems(file string, array json.RawMessage, implied metav1.TypeMeta) ([]Object, error) {
	var items []json.RawMessage
	if err := json.Unmarshal(array, &items); err != nil {
		return nil, errors.New("items: must be a list of objects")
	}
	var objects []Object
	for i, item := range items {
		found, err := flatten(file, item, implied)
		if err != nil {
			return nil, fmt.Errorf("items[%d]: %w", i, err)
		}
		objects = append(objects, found...)
	}
	return objects, nil
}
