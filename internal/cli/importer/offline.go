package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/cli/input"
	"github.com/tenantry-io/tenantry/internal/clusterclass"
)

// ImportClasses converts the ClusterClasses in the files, or the one of that name.
func (f *Files) ImportClasses(ctx context.Context, name string) (*Result, error) {
	objects, err := f.selected(classKind, name)
	if err != nil {
		return nil, err
	}
	result := &Result{}
	namespaces := map[string]string{}
	for _, object := range objects {
		if other, taken := namespaces[object.Name]; taken {
			return nil, fmt.Errorf("%s: namespace %s has a class of this name too, and profiles have no namespace: pick one with its name and -n", object, other)
		}
		namespaces[object.Name] = cmp.Or(object.Namespace, metav1.NamespaceDefault)
		class, decoded, err := f.class(object)
		if err != nil {
			return nil, err
		}
		profile, converted := clusterclass.Profile(ctx, class)
		result.report(object.String(), decoded, converted)
		if err := result.Add(profile); err != nil {
			return nil, err
		}
	}
	return result, nil
}

// ImportClusters converts the Clusters in the files, or the one of that name. The profile's name may be empty.
func (f *Files) ImportClusters(ctx context.Context, name, profile string) (*Result, error) {
	objects, err := f.selected(clusterKind, name)
	if err != nil {
		return nil, err
	}
	result := &Result{}
	for _, object := range objects {
		if err := f.importCluster(ctx, object, profile, result); err != nil {
			return nil, err
		}
	}
	return result, nil
}

func (f *Files) importCluster(ctx context.Context, object input.Object, profile string, result *Result) error {
	cluster, decoded, err := clusterclass.DecodeCluster(object.APIVersion, object.JSON)
	if err != nil {
		return fmt.Errorf("%s: %w", object, err)
	}
	cluster.Namespace = object.Namespace
	if warning := clusterclass.Unsubstituted(object.JSON); warning != "" {
		decoded.Warnings = append(decoded.Warnings, warning)
	}
	classKey := cluster.GetClassKey()
	classObject, err := f.find(classKind, classKey.Namespace, classKey.Name)
	if err != nil {
		return err
	}
	if classObject != nil && profile == "" {
		class, decodedClass, err := f.class(*classObject)
		if err != nil {
			return err
		}
		own, tenant, onClass, onCluster := clusterclass.ClusterWithProfile(ctx, cluster, class)
		if slices.ContainsFunc(result.Objects, func(other map[string]any) bool { return isProfile(other, own.Name) }) {
			return fmt.Errorf("%s: another Cluster's profile is called %s too: import this one apart, and rename its profile", object, own.Name)
		}
		result.report(classObject.String(), decodedClass, onClass)
		f.OfferVersions(own, string(tenant.Spec.Version))
		result.report(object.String(), decoded, onCluster, f.Apply(tenant, own))
		return errors.Join(result.Add(own), result.Add(tenant))
	}

	target, err := f.target(ctx, cmp.Or(profile, clusterclass.ProfileName(classKey.Name)), classObject)
	if err != nil {
		return err
	}
	if target.Profile == nil {
		decoded.Warnings = append(decoded.Warnings, fmt.Sprintf("it is not checked against TenantProfile %s: add that, or ClusterClass %s, with -f", target.Name, classKey.Name))
	}
	tenant, converted := clusterclass.Cluster(ctx, cluster, target)
	result.report(object.String(), decoded, converted, f.Apply(tenant, target.Profile))
	return result.Add(tenant)
}

func isProfile(object map[string]any, name string) bool {
	typed := unstructured.Unstructured{Object: object}
	return typed.GetKind() == profileKind.Kind && typed.GetName() == name
}

// target finds the profile of that name in the files. If only the class is there, the profile is what that converts to.
func (f *Files) target(ctx context.Context, name string, classObject *input.Object) (clusterclass.Target, error) {
	target := clusterclass.Target{Name: name}
	profiles, err := f.all(profileKind, name)
	if err != nil {
		return target, err
	}
	if len(profiles) > 0 {
		target.Profile = &v1.TenantProfile{}
		if err := profiles[0].Decode(target.Profile); err != nil {
			return target, err
		}
	}
	if classObject == nil {
		return target, nil
	}
	class, _, err := f.class(*classObject)
	if err != nil {
		return target, err
	}
	target.Class = class.ClusterClass
	if target.Profile == nil {
		// What differs in the class is reported when the class is imported.
		target.Profile, _ = clusterclass.Profile(ctx, class)
	}
	return target, nil
}
