package clusterclass

import (
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/provider/tracking"
)

// stateKeys start the labels and annotations that say how one object stands, and not what it is to be.
var stateKeys = []string{
	v1.GroupVersion.Group + "/", v1.UniqueLabelPrefix, "clusterctl.cluster.x-k8s.io", "cluster.x-k8s.io/conversion-data", "cluster.x-k8s.io/cloned-from-",
	"topology.cluster.x-k8s.io/", "topology.internal.cluster.x-k8s.io/", "unsafe.topology.cluster.x-k8s.io/", "runtime.cluster.x-k8s.io/",
	clusterv1.ClusterNameLabel, clusterv1.WatchLabel, clusterv1.PausedAnnotation, clusterv1.BeforeClusterUpgradeHookAnnotationPrefix,
	"k0smotron.io/cluster-id",
}

// userKeys returns, in order, the keys that no tool set for its own use.
func userKeys(metadata map[string]string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(metadata)), func(key string) bool {
		return tracking.IsKey(key) || slices.ContainsFunc(stateKeys, func(prefix string) bool { return strings.HasPrefix(key, prefix) })
	})
}

// writtenMetadata returns a live object's labels and annotations without those that only controllers have set.
func writtenMetadata(object metav1.Object) clusterv1.ObjectMeta {
	ofControllers := controllersFields(object)
	written := func(part string, entries map[string]string) map[string]string {
		entries = maps.Clone(entries)
		maps.DeleteFunc(entries, func(key, _ string) bool { return ofControllers.Has(fieldpath.MakePathOrDie("metadata", part, key)) })
		return entries
	}
	return clusterv1.ObjectMeta{Labels: written("labels", object.GetLabels()), Annotations: written("annotations", object.GetAnnotations())}
}

// controllersFields are the fields that only the writers of an object's status have set.
func controllersFields(object metav1.Object) *fieldpath.Set {
	entries := object.GetManagedFields()
	ofControllers := &fieldpath.Set{}
	ofOthers := &fieldpath.Set{}
	for _, entry := range entries {
		owned := &fieldpath.Set{}
		if entry.FieldsV1 == nil || owned.FromJSON(entry.FieldsV1.GetRawReader()) != nil {
			continue
		}
		writesStatus := slices.ContainsFunc(entries, func(other metav1.ManagedFieldsEntry) bool {
			return other.Manager == entry.Manager && other.Subresource == "status"
		})
		if writesStatus {
			ofControllers = ofControllers.Union(owned)
		} else {
			ofOthers = ofOthers.Union(owned)
		}
	}
	return ofControllers.Leaves().RecursiveDifference(ofOthers.Leaves())
}

// tenantMetadata is what a TenantCluster says of its Cluster's metadata: all that its profile, which may be nil, does not.
func (r *Report) tenantMetadata(cluster *clusterv1.Cluster, profile *v1.TenantProfile) v1.Metadata {
	var ofProfile v1.Metadata
	if profile != nil {
		ofProfile = profile.Spec.ClusterMetadata
	}
	remaining := func(entries map[string]string, given map[string]v1.MetadataValue) map[string]v1.MetadataValue {
		values := map[string]v1.MetadataValue{}
		for _, key := range userKeys(entries) {
			if _, isGiven := given[key]; !isGiven && !blueprint.IsReservedKey(key) {
				values[key] = v1.MetadataValue(entries[key])
			}
		}
		return nilIfEmpty(values)
	}
	for _, hook := range snapshot.UpgradeHooks(cluster) {
		r.warn(field.NewPath("metadata", "annotations").Key(hook), "it is left out: put it on the Cluster that Tenantry builds, where it holds an upgrade as it does under a class")
	}
	return v1.Metadata{Labels: remaining(cluster.Labels, ofProfile.Labels), Annotations: remaining(cluster.Annotations, ofProfile.Annotations)}
}

// allowClusterMetadata has a profile allow just the keys that the clusters' TenantClusters would have.
func allowClusterMetadata(profile *v1.TenantProfile, clusters []*clusterv1.Cluster) {
	keys := sets.New[string]()
	for _, cluster := range clusters {
		metadata := new(Report).tenantMetadata(cluster, profile)
		keys = keys.Union(sets.KeySet(metadata.Labels)).Union(sets.KeySet(metadata.Annotations))
	}
	profile.Spec.AllowedClusterMetadata = slices.Sorted(maps.Keys(keys))
}
