package review

import (
	"cmp"
	"context"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/admission/admit"
	"github.com/tenantry-io/tenantry/internal/admission/providerschema"
	"github.com/tenantry-io/tenantry/internal/encoding/digest"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/render"
	"github.com/tenantry-io/tenantry/internal/pipeline/turns"
)

// schemaWarnings says what the installed schemas would refuse of a cluster's objects. What cannot be rendered is for the
// rules to report.
func (r Reviewer) schemaWarnings(ctx context.Context, in blueprint.Inputs) []string {
	bp, errs := blueprint.Resolve(in)
	if len(errs) > 0 || r.Live.RESTMapper() == nil {
		return nil
	}
	desired, err := render.NewCluster(bp, render.Dependencies{})
	if err != nil {
		return nil
	}
	// Of many groups with the same templates, one tells as much as all.
	seen := sets.New[string]()
	var objects []*unstructured.Unstructured
	for _, object := range desired.Objects {
		isProviders := object.Phase <= render.PhaseControlPlane || object.Role == render.RoleTemplate || object.Role == render.RoleProviderPool
		if content := digest.Of(object.GetKind(), object.Object["spec"]); isProviders && !seen.Has(content) {
			seen.Insert(content)
			objects = append(objects, object.Unstructured)
		}
	}
	return providerschema.Check(ctx, cachedMetadata{r.Live, r.Cache}, objects)
}

// sample is a cluster with a pool of every machine type. It takes its params from one of the profile's own, if there is any.
func sample(req admit.ProfileRequest) blueprint.Inputs {
	spec := &req.Profile.Spec
	tenant := &v1.TenantCluster{ObjectMeta: metav1.ObjectMeta{Namespace: "sample", Name: "sample"}, Spec: v1.TenantClusterSpec{Profile: req.Profile.Name, Version: "v1.35.0"}}
	if current := blueprint.CurrentVersions(spec); len(current) > 0 {
		tenant.Spec.Version = v1.Version(current[0])
	}
	if len(req.Tenants) > 0 {
		tenant = slices.MinFunc(req.Tenants, func(a, b *v1.TenantCluster) int {
			return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
		}).DeepCopy()
		tenant.Spec.Workers = nil
	}
	for _, machines := range spec.MachineTypes {
		if machines.Use != v1.MachineTypeUseControlPlane {
			tenant.Spec.Workers = append(tenant.Spec.Workers, v1.Pool{Name: strings.ReplaceAll(machines.Name, ".", "-"), MachineType: machines.Name})
		}
	}
	return turns.Inputs{Tenant: tenant, Profile: req.Profile, Namespaced: req.Namespaced[tenant.Namespace]}.Latest()
}

// cachedMetadata reads live, but for the metadata of CRDs, which tells whether a schema has to be read again.
type cachedMetadata struct {
	client.Reader
	cache client.Reader
}

// Get implements client.Reader.
func (r cachedMetadata) Get(ctx context.Context, key client.ObjectKey, into client.Object, options ...client.GetOption) error {
	if _, isMetadata := into.(*metav1.PartialObjectMetadata); isMetadata {
		return r.cache.Get(ctx, key, into, options...)
	}
	return r.Reader.Get(ctx, key, into, options...)
}
