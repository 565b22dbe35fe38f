// Package providerschema checks rendered objects against the schemas of the CRDs that are installed. It only reads.
// Of this module it imports schema and stall.
package providerschema

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/utils/lru"
	"sigs.k8s.io/cluster-api/util/contract"
	"sigs.k8s.io/controller-runtime/pkg/client"

	crdschema "github.com/tenantry-io/tenantry/internal/admission/schema"
	"github.com/tenantry-io/tenantry/internal/pipeline/stall"
)

var crdKind = apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinition")

// compiled has a *crdschema.Kind for each generation of a CRD's version. A provider's CRD may be a megabyte, and
// compiling its rules takes longer than the rest of an admission.
var compiled = lru.New(32)

// patience is half of a webhook's timeout: a check that only warns must not make a request fail.
const patience = 5 * time.Second

// Check returns a warning for each object that its CRD's schema would refuse. A provider's webhook may still refuse
// more, or fill in what is missing. A kind with no CRD is skipped, so no Secret's content reaches a warning.
// The objects are not changed, and need a name.
func Check(ctx context.Context, reader client.Reader, objects []*unstructured.Unstructured) []string {
	done := make(chan []string, 1)
	go func() {
		// A slow check goes on after the request has ended, so that the next one finds the schemas compiled.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Minute)
		defer cancel()
		// The webhook server recovers only its own goroutine.
		defer func() {
			if cause := recover(); cause != nil {
				done <- []string{fmt.Sprint("the providers' objects are not checked against their schemas: ", cause)}
			}
		}()
		done <- checkAll(ctx, reader, objects)
	}()
	select {
	case warnings := <-done:
		return warnings
	case <-time.After(patience):
		return []string{fmt.Sprintf("the providers' objects are not checked against their schemas, which took more than %s: a dry run checks them again", patience)}
	}
}

func checkAll(ctx context.Context, reader client.Reader, objects []*unstructured.Unstructured) []string {
	var warnings []string
	kinds, reported := map[schema.GroupVersionKind]*crdschema.Kind{}, map[string]bool{}
	for _, object := range objects {
		gvk := object.GroupVersionKind()
		if _, read := kinds[gvk]; !read {
			var err error
			if kinds[gvk], err = installed(ctx, reader, gvk); err != nil {
				warnings = append(warnings, fmt.Sprintf("%s is not checked against its schema: %v", gvk.Kind, err))
			}
		}
		// The pools of one machine type have the same faults.
		if faults := check(ctx, kinds[gvk], object); faults != "" && !reported[gvk.Kind+faults] {
			reported[gvk.Kind+faults] = true
			warnings = append(warnings, fmt.Sprintf("the installed schema would refuse %s %s: %s", gvk.Kind, object.GetName(), faults))
		}
	}
	return warnings
}

func check(ctx context.Context, kind *crdschema.Kind, object *unstructured.Unstructured) string {
	if kind == nil {
		return ""
	}
	// Through JSON, as the API server gets it: that copies the object, and makes 2.0 an integer.
	sent := &unstructured.Unstructured{}
	data, err := object.MarshalJSON()
	if err == nil {
		err = json.Unmarshal(data, &sent.Object)
	}
	if err != nil {
		return err.Error()
	}
	if kind.Namespaced && sent.GetNamespace() == "" {
		sent.SetNamespace(metav1.NamespaceDefault)
	}
	var faults []string
	for _, fault := range kind.Admit(ctx, sent.Object) {
		faults = append(faults, fault.Error())
	}
	return stall.FirstFew(faults, "; ")
}

// installed returns nil for a kind that has no CRD.
func installed(ctx context.Context, reader client.Reader, gvk schema.GroupVersionKind) (*crdschema.Kind, error) {
	if !strings.Contains(gvk.Group, ".") {
		return nil, nil
	}
	// Cluster API's contract fixes the name of a provider's CRD.
	name := client.ObjectKey{Name: contract.CalculateCRDName(gvk.Group, gvk.Kind)}
	key := func(crd metav1.Object) string {
		return fmt.Sprint(crd.GetUID(), "/", crd.GetGeneration(), "/", gvk.Version)
	}
	head := &metav1.PartialObjectMetadata{}
	head.SetGroupVersionKind(crdKind)
	if err := reader.Get(ctx, name, head); apierrors.IsNotFound(err) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("reading its CRD: %w", err)
	}
	if kind, found := compiled.Get(key(head)); found {
		return kind.(*crdschema.Kind), nil
	}

	// Unstructured, so that the reader's scheme need not know CRDs.
	whole, crd := &unstructured.Unstructured{}, &apiextensionsv1.CustomResourceDefinition{}
	whole.SetGroupVersionKind(crdKind)
	if err := reader.Get(ctx, name, whole); err != nil {
		return nil, fmt.Errorf("reading its CRD: %w", err)
	}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(whole.Object, crd); err != nil {
		return nil, fmt.Errorf("decoding its CRD: %w", err)
	}
	i := slices.IndexFunc(crd.Spec.Versions, func(version apiextensionsv1.CustomResourceDefinitionVersion) bool {
		return version.Name == gvk.Version && version.Served && version.Schema != nil
	})
	if i < 0 {
		return nil, fmt.Errorf("its CRD does not serve %s: change the apiVersion, or upgrade the provider", gvk.Version)
	}
	kind, err := crdschema.New(crd.Spec.Scope, crd.Spec.Versions[i].Schema.OpenAPIV3Schema)
	if err != nil {
		return nil, err
	}
	compiled.Add(key(crd), kind)
	return kind, nil
}
