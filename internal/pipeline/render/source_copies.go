package render

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/addons"
)

// SourceCopyName is the name of the Secret in which a cluster keeps one version of an add-on's source.
func SourceCopyName(cluster, addon, digest string) string {
	return AddonSecretName(cluster, addon, "source-"+digest)
}

// sourceCopies renders a copy of each pinned source, from which the add-on is built once the source itself has changed.
func (r *renderer) sourceCopies() error {
	for _, addon := range r.bp.Addons {
		copied := sets.New[string]()
		for _, manifest := range addon.Manifests {
			key := addons.KeyOf(manifest)
			source := r.Sources[key]
			if source == nil || source.Digest != r.bp.SourceDigests[key.String()] || copied.Has(source.Digest) {
				continue
			}
			copied.Insert(source.Digest)
			// The digest stands for the data while the object is hashed.
			secret := &unstructured.Unstructured{Object: map[string]any{"type": string(corev1.SecretTypeOpaque), "data": source.Digest}}
			secret.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("Secret"))
			secret.SetName(SourceCopyName(r.bp.Tenant.Name, addon.Name, source.Digest))
			secret.SetLabels(map[string]string{v1.AddonLabel: addon.Name})
			r.add(Object{Unstructured: secret, Policy: AddonSecretPolicy})
			if delete(secret.Object, "data"); len(source.Data) > 0 {
				secret.Object["data"] = source.Data
			}
		}
	}
	return nil
}
