package limits

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// View is what was read of all the clusters that a namespace's quota is over.
type View struct {
	Clusters map[string][]Scalable
	// Versions has, by kind, the latest resourceVersion among the objects that were read.
	Versions map[string]string
	// Unrecorded names the pools and control planes that Tenantry built and has not annotated with their capacity.
	Unrecorded []string
	// Waiting names the clusters that report a quota as what keeps them from growing.
	Waiting []string
}

// Saw notes that an object of the kind was read at that version.
func (v *View) Saw(kind, resourceVersion string) {
	if v.Versions == nil {
		v.Versions = map[string]string{}
	}
	if newer(resourceVersion, v.Versions[kind]) {
		v.Versions[kind] = resourceVersion
	}
}

// Allowance is the quota as one cluster meets it. With no cluster's name, Others is the whole namespace's use.
func (v View) Allowance(quota Quota, cluster string) Allowance {
	a := Allowance{Quota: quota, Others: Amounts{}, Contended: slices.ContainsFunc(v.Waiting, func(name string) bool { return name != cluster })}
	for name, objects := range v.Clusters {
		if name != cluster {
			a.Others = a.Total(objects)
		}
	}
	return a
}

// WithoutCapacity is the number of desired nodes whose capacity is not known.
func (v View) WithoutCapacity() (nodes int64) {
	const unknown corev1.ResourceName = "unknown"
	for _, objects := range v.Clusters {
		objects = slices.Clone(objects)
		for i := range objects {
			if len(objects[i].Capacity) == 0 {
				objects[i].Capacity = Amounts{unknown: 1}
			}
		}
		nodes += Desired(inUnitsOf(unknown, objects))
	}
	return nodes
}
