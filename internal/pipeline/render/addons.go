package render

import (
	"maps"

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

// AddonInput is what a cluster's add-ons are built from.
func AddonInput(bp *blueprint.Blueprint, observed *snapshot.Observed) addons.Input {
	in := addons.Input{Addons: bp.Profile.Addons, Overrides: bp.Tenant.Spec.Addons, Sources: bp.Sources, Values: maps.Clone(bp.Values)}

	_, left := bp.Tenant.Annotations[v1.BootstrappedAnnotation]
	mode := bp.Tenant.Spec.BootstrapMode
	in.Bootstrap = mode == v1.BootstrapModeAlways || mode != v1.BootstrapModeNever && !left

	in.Values["cluster.podCIDR"], in.Values["cluster.endpoint.host"], in.Values["cluster.endpoint.port"] = nil, nil, nil
	network, _ := blueprint.ExpandNetwork(bp.Profile.ClusterNetwork, bp.Values) // Rendering the Cluster reports the error.
	blocks := network.Pods.CIDRBlocks
	if cluster := observed.Cluster; cluster != nil {
		if len(blocks) == 0 {
			blocks = cluster.Spec.ClusterNetwork.Pods.CIDRBlocks
		}
		if endpoint := cluster.Spec.ControlPlaneEndpoint; endpoint.IsValid() {
			in.Endpoint = endpoint
			in.Values["cluster.endpoint.host"], in.Values["cluster.endpoint.port"] = endpoint.Host, int64(endpoint.Port)
		}
	}
	if len(blocks) > 0 {
		in.Values["cluster.podCIDR"] = blocks[0]
	}
	return in
}

// addons renders one ClusterResourceSet an add-on, so that one whose source is missing holds up no other.
func (r *renderer) addons() error {
	if len(r.bp.Profile.Addons) == 0 {
		return nil
	}
	r.desired.Addons = addons.Build(AddonInput(r.bp, r.observed))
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
		r.add(RoleAddonSecret, secret)
		secret.Object["data"] = map[string]any{addonDataKey: chunk.Base64}
		secrets = append(secrets, snapshot.KeyOf(secret))
		set.Spec.Resources = append(set.Spec.Resources, addonsv1.ResourceRef{Kind: secret.GetKind(), Name: secret.GetName()})
	}
	return r.addTyped(RoleAddonSet, addonsv1.GroupVersion.WithKind("ClusterResourceSet"), set, secrets...)
}
