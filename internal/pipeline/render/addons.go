package render

import (
	"errors"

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

// AddonSecretName is the name of an add-on's Secret. A new cluster's are numbered from 0.
func AddonSecretName(cluster, addon, suffix string) string {
	return blueprint.DerivedName(cluster, "addon", addon, suffix)
}

// addons renders each add-on's own ClusterResourceSets, so that one whose source is missing delays no other.
func (r *renderer) addons() error {
	if len(r.bp.Addons) == 0 {
		return nil
	}
	input := r.bp.AddonInput()
	input.Sources = r.Sources
	r.desired.Addons = addons.Build(input)
	for i := range r.desired.Addons {
		addon := &r.desired.Addons[i]
		cluster := r.bp.Tenant.Name
		set := AddonSetName(cluster, addon.Name)
		delivery := addons.Delivery{
			Set: set, OnceSet: blueprint.DerivedName(cluster, "addon", addon.Name, "once"),
			SecretName:  func(suffix string) string { return AddonSecretName(cluster, addon.Name, suffix) },
			LiveSecrets: r.Delivered.Secrets[set], Binding: r.Delivered.Binding,
		}
		addon.Place(delivery)
		if err := errors.Join(
			r.addonSet(addon, delivery.Set, addonsv1.ClusterResourceSetStrategyReconcile),
			r.addonSet(addon, delivery.OnceSet, addonsv1.ClusterResourceSetStrategyApplyOnce),
		); err != nil {
			return err
		}
	}
	return nil
}

// addonSet renders a ClusterResourceSet and the Secrets of the chunks that are placed in it, if there are any.
func (r *renderer) addonSet(addon *addons.Result, name string, strategy addonsv1.ClusterResourceSetStrategy) error {
	clusterName := r.bp.Tenant.Name
	labels := map[string]string{v1.AddonLabel: addon.Name}
	set := &addonsv1.ClusterResourceSet{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: labels},
		Spec: addonsv1.ClusterResourceSetSpec{
			ClusterSelector: metav1.LabelSelector{MatchLabels: map[string]string{clusterv1.ClusterNameLabel: clusterName, v1.BuiltForLabel: clusterName}},
			Strategy:        string(strategy),
		},
	}
	var secrets []snapshot.Key
	for _, chunk := range addon.Chunks {
		if chunk.Set != name {
			continue
		}
		secret := &unstructured.Unstructured{Object: map[string]any{"type": string(addonsv1.ClusterResourceSetSecretType)}}
		secret.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("Secret"))
		secret.SetName(chunk.Secret)
		secret.SetLabels(labels)
		// The chunk's hash stands for it while the object is hashed, which would otherwise read a MiB on every reconcile.
		secret.Object["data"] = chunk.Hash
		r.add(Object{Unstructured: secret, Policy: AddonSecretPolicy})
		secret.Object["data"] = map[string]any{addonDataKey: chunk.Base64}
		secrets = append(secrets, snapshot.KeyOf(secret))
		set.Spec.Resources = append(set.Spec.Resources, addonsv1.ResourceRef{Kind: secret.GetKind(), Name: secret.GetName()})
	}
	if len(secrets) == 0 {
		return nil
	}
	return r.addTyped(addonsv1.GroupVersion.WithKind("ClusterResourceSet"), set, Object{Policy: AddonSetPolicy, Needs: secrets})
}
