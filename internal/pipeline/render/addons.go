package render

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	addonsv1 "sigs.k8s.io/cluster-api/api/addons/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/addons"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

const addonDataKey = "manifest"

// AddonSetName is the name of an add-on's ClusterResourceSet.
func AddonSetName(cluster, addon string) string {
	return blueprint.DerivedName(cluster, "addon", addon)
}

// AddonSecretName is the name of the Secret that holds one chunk of an add-on.
func AddonSecretName(cluster, addon string, chunk int) string {
	return blueprint.DerivedName(cluster, "addon", addon, fmt.Sprint(chunk))
}

// addons renders one ClusterResourceSet an add-on, so that one whose source is missing delays no other.
func (r *renderer) addons() error {
	if len(r.bp.Addons) == 0 {
		return nil
	}
	r.desired.Addons = addons.Build(r.bp.AddonInput())
	for _, addon := range r.desired.Addons {
		if len(addon.Chunks) == 0 {
			continue
		}
		if err := r.addon(addon); err != nil {
			return err
		}
	}
	return nil
}

func (r *renderer) addon(addon addons.Result) error {
	clusterName, labels := r.bp.Tenant.Name, map[string]string{v1.AddonLabel: addon.Name}
	set := &addonsv1.ClusterResourceSet{
		ObjectMeta: metav1.ObjectMeta{Name: AddonSetName(clusterName, addon.Name), Labels: labels},
		Spec: addonsv1.ClusterResourceSetSpec{
			ClusterSelector: metav1.LabelSelector{MatchLabels: map[string]string{clusterv1.ClusterNameLabel: clusterName, v1.BuiltForLabel: clusterName}},
			Strategy:        string(addonsv1.ClusterResourceSetStrategyReconcile),
		},
	}
	var secrets []snapshot.Key
	for i, chunk := range addon.Chunks {
		secret := &unstructured.Unstructured{Object: map[string]any{"type": string(addonsv1.ClusterResourceSetSecretType)}}
		secret.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("Secret"))
		secret.SetName(AddonSecretName(clusterName, addon.Name, i))
		secret.SetLabels(labels)
		// The chunk's hash stands for it while the object is hashed, which would otherwise read a MiB on every reconcile.
		secret.Object["data"] = chunk.Hash
		r.add(Object{Unstructured: secret, Policy: AddonSecretPolicy})
		secret.Object["data"] = map[string]any{addonDataKey: chunk.Base64}
		secrets = append(secrets, snapshot.KeyOf(secret))
		set.Spec.Resources = append(set.Spec.Resources, addonsv1.ResourceRef{Kind: secret.GetKind(), Name: secret.GetName()})
	}
	return r.addTyped(addonsv1.GroupVersion.WithKind("ClusterResourceSet"), set, Object{Policy: AddonSetPolicy, Needs: secrets})
}
