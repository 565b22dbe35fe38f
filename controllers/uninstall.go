package controllers

import (
	"context"
	"fmt"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	tenantClusterCRD     = "tenantclusters.tenancy.cluster.x-k8s.io"
	namespacedProfileCRD = "namespacedtenantprofiles.tenancy.cluster.x-k8s.io"
)

// requireNamespacedProfiles stops a reconcile while Tenantry is being removed. Their CRD may be the first to go, and
// building a cluster without its namespace's params would replace its machines.
func (r *TenantCluster) requireNamespacedProfiles(ctx context.Context) error {
	crd, err := readCRD(ctx, r.Cache, namespacedProfileCRD)
	if err == nil && isBeingRemoved(crd) {
		return fmt.Errorf("the CRD %s has been deleted, so nothing is written: finish removing Tenantry, or install it again", namespacedProfileCRD)
	}
	return err
}

// isBeingRemoved reports whether a CRD is being deleted, or has gone.
func isBeingRemoved(crd *metav1.PartialObjectMetadata) bool {
	return crd == nil || crd.DeletionTimestamp != nil
}

// goesWithCRD reports whether the removal of its CRD may be why an object is being deleted. A CRD whose own finalizer is
// taken off leaves its objects in etcd, and they come back with the next install, still being deleted.
func goesWithCRD(deleted metav1.Object, crd *metav1.PartialObjectMetadata) bool {
	return isBeingRemoved(crd) || !deleted.GetDeletionTimestamp().After(crd.CreationTimestamp.Time)
}

// readCRD returns a CRD's metadata, or nil if there is no such CRD.
func readCRD(ctx context.Context, reader client.Reader, name string) (*metav1.PartialObjectMetadata, error) {
	crd := &metav1.PartialObjectMetadata{}
	crd.SetGroupVersionKind(apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinition"))
	err := reader.Get(ctx, client.ObjectKey{Name: name}, crd)
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("reading the CRD %s: %w", name, err)
	}
	return crd, nil
}
