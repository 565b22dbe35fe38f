package render

import (
	"errors"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"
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
	deliveries := make([]addons.Delivery, len(r.desired.Addons))
	cluster := r.bp.Tenant.Name
	for i := range r.desired.Addons {
		addon := &r.desired.Addons[i]
		set := AddonSetName(cluster, addon.Name)
		deliveries[i] = addons.Delivery{
			Set: set, OnceSet: blueprint.DerivedName(cluster, "addon", addon.Name, "once"),
			SecretName:  func(suffix string) string { return AddonSecretName(cluster, addon.Name, suffix) },
			LiveSecrets: r.Delivered.Secrets[set], Binding: r.Delivered.Binding,
		}
		addon.Place(deliveries[i])
	}

	annotations := r.removedSetsAnnotation(deliveries)
	for i, delivery := range deliveries {
		addon := &r.desired.Addons[i]
		if err := errors.Join(
			r.addonSet(addon, delivery.Set, addonsv1.ClusterResourceSetStrategyReconcile, annotations),
			r.addonSet(addon, delivery.OnceSet, addonsv1.ClusterResourceSetStrategyApplyOnce, annotations),
		); err != nil {
			return err
		}
	}
	return nil
}

// removedSetsAnnotation has Cluster API reconcile a cluster's ClusterResourceSets once another one has gone. When Cluster API
// deletes a set, it writes the whole binding from its cache, and so can undo what it has just recorded of the others.
// It does not watch the binding, but it does see this annotation end.
func (r *renderer) removedSetsAnnotation(deliveries []addons.Delivery) map[string]string {
	removed := sets.KeySet(r.Delivered.Secrets)
	for i, addon := range r.desired.Addons {
		if addon.IsUndelivered() {
			removed.Delete(deliveries[i].Set, deliveries[i].OnceSet)
		}
		for _, chunk := range addon.Chunks {
			removed.Delete(chunk.Set)
		}
	}
	if removed.Len() == 0 {
		return nil
	}
	return map[string]string{v1.RemovedSetsAnnotation: strings.Join(sets.List(removed), ",")}
}

// addonSet renders a ClusterResourceSet and the Secrets of the chunks that are placed in it, if there are any.
func (r *renderer) addonSet(addon *addons.Result, name string, strategy addonsv1.ClusterResourceSetStrategy, annotations map[string]string) error {
	clusterName := r.bp.Tenant.Name
	labels := map[string]string{v1.AddonLabel: addon.Name}
	set := &addonsv1.ClusterResourceSet{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: labels, Annotations: annotations},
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
