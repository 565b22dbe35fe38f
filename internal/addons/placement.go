package addons

import (
	"slices"
	"strconv"

	"k8s.io/utils/ptr"
	addonsv1 "sigs.k8s.io/cluster-api/api/addons/v1beta2"
)

// Delivered is what a cluster has received so far. Its zero value is that of a new cluster.
type Delivered struct {
	// Secrets are those that each of its ClusterResourceSets lists now, by the set's name.
	Secrets map[string][]string
	// Binding is nil before the first delivery.
	Binding *addonsv1.ClusterResourceSetBinding
}

// Delivery describes the objects that deliver one add-on to one cluster.
type Delivery struct {
	// Set names the ClusterResourceSet with the strategy Reconcile, and OnceSet the one with ApplyOnce.
	Set, OnceSet string
	// SecretName derives a Secret's name from a suffix.
	SecretName func(suffix string) string
	// LiveSecrets are the Secrets that Set lists now.
	LiveSecrets []string
	// Binding is the cluster's, or nil.
	Binding *addonsv1.ClusterResourceSetBinding
}

// Place gives each chunk its ClusterResourceSet and its Secret.
//
// Cluster API applies a Secret again when its name or its content is new, which removes whatever other controllers
// have added to its objects. So a chunk stays in the Secret through which it was applied, whatever happens to other
// chunks. Volumes, claims and Pods refuse such a patch, so they are applied once.
func (r *Result) Place(d Delivery) {
	recorded := recordsOf(d.Binding, d.Set)
	used := map[string]bool{}
	for i := range r.Chunks {
		c := &r.Chunks[i]
		at := slices.IndexFunc(d.LiveSecrets, func(name string) bool { return recorded[name].Hash == c.Hash })
		// Earlier releases delivered claims through Set. They stay there for as long as they are applied and unchanged.
		switch {
		case at >= 0 && (c.claimsID == "" || ptr.Deref(recorded[d.LiveSecrets[at]].Applied, false)):
			c.Set = d.Set
			c.Secret = d.LiveSecrets[at]
			used[c.Secret] = true
		case c.claimsID != "":
			c.Set = d.OnceSet
			c.Secret = d.SecretName("once-" + c.claimsID)
			c.ApplyOnce = true
		}
	}
	for i := range r.Chunks {
		c := &r.Chunks[i]
		for n := 0; c.Secret == ""; n++ {
			// The binding keeps the records of removed Secrets. Under such a name, old content would not be applied again.
			if name := d.SecretName(strconv.Itoa(n)); !used[name] && recorded[name].Hash != c.Hash {
				c.Set = d.Set
				c.Secret = name
				used[name] = true
			}
		}
	}
}

// IsUndelivered is true of an add-on that cannot be built now. What has been delivered of it stays.
func (r *Result) IsUndelivered() bool { return r.Waiting != "" || r.Blocked != "" }

// PendingSet names a ClusterResourceSet that has yet to apply one of the placed chunks. It is empty if there is none.
func (r *Result) PendingSet(binding *addonsv1.ClusterResourceSetBinding) string {
	for _, c := range r.Chunks {
		record := recordsOf(binding, c.Set)[c.Secret]
		isCurrent := c.ApplyOnce || record.Hash == c.Hash
		if !isCurrent || !ptr.Deref(record.Applied, false) {
			return c.Set
		}
	}
	return ""
}

// recordsOf returns what a binding records of a set's Secrets, by name.
func recordsOf(binding *addonsv1.ClusterResourceSetBinding, set string) map[string]addonsv1.ResourceBinding {
	records := map[string]addonsv1.ResourceBinding{}
	if binding == nil {
		return records
	}
	for _, entry := range binding.Spec.Bindings {
		if entry.ClusterResourceSetName == set {
			for _, record := range entry.Resources {
				records[record.Name] = record
			}
		}
	}
	return records
}
