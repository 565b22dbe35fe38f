package importer

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"reflect"
	"slices"
	"strings"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/cli/input"
	"github.com/tenantry-io/tenantry/internal/clusterclass"
)

// Files are the objects that -f read.
type Files struct {
	Objects []input.Object
	// Namespace is that of -n, for objects that name none. It may be empty.
	Namespace string
	clusterclass.Options

	decodeClusters sync.Once
	clusters       []*clusterv1.Cluster
}

var (
	classKind   = schema.GroupKind{Group: clusterv1.GroupVersion.Group, Kind: clusterv1.ClusterClassKind}
	clusterKind = schema.GroupKind{Group: clusterv1.GroupVersion.Group, Kind: clusterv1.ClusterKind}
	profileKind = schema.GroupKind{Group: v1.GroupVersion.Group, Kind: "TenantProfile"}
	crdKind     = apiextensionsv1.Kind("CustomResourceDefinition")
)

// all returns the objects of a kind, or only those of a name, in order and each once.
func (f *Files) all(kind schema.GroupKind, name string) ([]input.Object, error) {
	var found []input.Object
	for _, object := range f.Objects {
		if object.GroupVersionKind().GroupKind() == kind && (name == "" || object.Name == name) {
			object.Namespace = cmp.Or(object.Namespace, f.Namespace)
			found = append(found, object)
		}
	}
	compare := func(a, b input.Object) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	}
	slices.SortStableFunc(found, compare)
	for i := 1; i < len(found); i++ {
		if compare(found[i-1], found[i]) == 0 && !sameContent(found[i-1], found[i]) {
			return nil, fmt.Errorf("%s: metadata.name: %s defines it in another way: keep one of the two", found[i], found[i-1].File)
		}
	}
	return slices.CompactFunc(found, func(a, b input.Object) bool { return compare(a, b) == 0 }), nil
}

func sameContent(a, b input.Object) bool {
	var left, right any
	return a.Decode(&left) == nil && b.Decode(&right) == nil && reflect.DeepEqual(left, right)
}

// selected returns the objects that a command is to convert. With a name, -n picks among namespaces.
func (f *Files) selected(kind schema.GroupKind, name string) ([]input.Object, error) {
	found, err := f.all(kind, name)
	if name != "" && f.Namespace != "" {
		found = slices.DeleteFunc(found, func(object input.Object) bool { return object.Namespace != f.Namespace })
		name = f.Namespace + "/" + name
	}
	if err == nil && len(found) == 0 {
		err = fmt.Errorf("the input has no %s: add its file with -f", strings.TrimSpace(kind.Kind+" "+name))
	}
	return found, err
}

// find returns the object that a reference names, or nil. An object with no namespace will be applied to any.
func (f *Files) find(kind schema.GroupKind, namespace, name string) (*input.Object, error) {
	if name == "" {
		return nil, nil
	}
	found, err := f.all(kind, name)
	if i := slices.IndexFunc(found, func(object input.Object) bool { return object.Namespace == namespace }); i >= 0 {
		return &found[i], nil
	}
	found = slices.DeleteFunc(found, func(object input.Object) bool { return object.Namespace != "" && namespace != "" })
	switch len(found) {
	case 0:
		return nil, err
	case 1:
		return &found[0], nil
	}
	return nil, fmt.Errorf("the input has %s %s in several namespaces: pass -n", kind.Kind, name)
}

// class reads a ClusterClass with its templates.
func (f *Files) class(object input.Object) (clusterclass.Class, clusterclass.Report, error) {
	class := clusterclass.Class{Templates: map[clusterv1.ClusterClassTemplateReference]*unstructured.Unstructured{}}
	var report clusterclass.Report
	var err error
	if class.ClusterClass, report, err = clusterclass.DecodeClass(object.APIVersion, object.JSON); err != nil {
		return class, report, fmt.Errorf("%s: %w", object, err)
	}
	documents := [][]byte{object.JSON}
	var missing error
	for _, ref := range clusterclass.TemplateRefs(class.ClusterClass) {
		found, err := f.find(ref.GroupVersionKind().GroupKind(), object.Namespace, ref.Name)
		if err != nil {
			return class, report, err
		}
		if found == nil {
			missing = errors.Join(missing, fmt.Errorf("%s: %s %s is not in the input: add its file with -f", object, ref.Kind, path.Join(object.Namespace, ref.Name)))
			continue
		}
		template := &unstructured.Unstructured{}
		if err := found.Decode(&template.Object); err != nil {
			return class, report, err
		}
		template.SetGroupVersionKind(found.GroupVersionKind())
		class.Templates[ref] = template
		documents = append(documents, found.JSON)
	}
	if missing != nil {
		return class, report, missing
	}
	if warning := clusterclass.Unsubstituted(documents...); warning != "" {
		report.Warnings = append(report.Warnings, warning)
	}
	class.Clusters = f.clustersOf(object)
	class.ControlPlaneCRDLabels, err = f.crdLabels(controlPlaneKind(class.ClusterClass))
	return class, report, err
}

// clustersOf returns the Clusters in the files that name a class. One that cannot be read is reported when it is imported.
func (f *Files) clustersOf(class input.Object) []*clusterv1.Cluster {
	f.decodeClusters.Do(func() {
		objects, _ := f.all(clusterKind, "")
		for _, object := range objects {
			if cluster, _, err := clusterclass.DecodeCluster(object.APIVersion, object.JSON); err == nil {
				cluster.Namespace = object.Namespace
				f.clusters = append(f.clusters, cluster)
			}
		}
	})
	return slices.DeleteFunc(slices.Clone(f.clusters), func(cluster *clusterv1.Cluster) bool {
		key := cluster.GetClassKey()
		isElsewhere := key.Namespace != "" && class.Namespace != "" && key.Namespace != class.Namespace
		return key.Name != class.Name || isElsewhere
	})
}

func (f *Files) crdLabels(kind schema.GroupKind) (map[string]string, error) {
	for _, object := range f.Objects {
		if object.GroupVersionKind().GroupKind() != crdKind || !strings.HasSuffix(object.Name, "."+kind.Group) {
			continue
		}
		var crd apiextensionsv1.CustomResourceDefinition
		if err := object.Decode(&crd); err != nil || crd.Spec.Names.Kind == kind.Kind {
			return crd.Labels, err
		}
	}
	return nil, nil
}
