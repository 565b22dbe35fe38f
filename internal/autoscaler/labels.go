package autoscaler

import (
	_ "embed"
	"sync"

	corev1 "k8s.io/api/core/v1"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/yaml"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
)

// Cloud is one part of the label table.
type Cloud struct {
	Name string `json:"name"`
	// Kinds are the infrastructure cluster kinds, or the bootstrap template kinds, that the labels are for.
	Kinds  []string `json:"kinds"`
	Labels []Label  `json:"labels"`
}

// Label is a Node label that differs between equal pools.
type Label struct {
	Key    string `json:"key"`
	Reason string `json:"reason"`
	// Warning is set if the label hides a real difference. Such a label is never ignored by default.
	Warning string `json:"warning,omitempty"`
	Source  string `json:"source"`
	// IsZone is true of a CSI driver's copy of the zone, by which a pod with a volume selects its Node.
	IsZone bool `json:"isZone,omitempty"`
}

//go:embed labels.yaml
var labelsYAML []byte

var table = sync.OnceValue(func() []Cloud {
	var clouds []Cloud
	utilruntime.Must(yaml.UnmarshalStrict(labelsYAML, &clouds))
	return clouds
})

// Clouds returns the label table. Callers must not change it.
func Clouds() []Cloud { return table() }

// alwaysIgnored are the labels that the autoscaler ignores without a flag.
var alwaysIgnored = sets.New(
	corev1.LabelHostname,
	corev1.LabelTopologyZone, corev1.LabelTopologyRegion,
	corev1.LabelFailureDomainBetaZone, corev1.LabelFailureDomainBetaRegion,
	"beta.kubernetes.io/fluentd-ds-ready", "kops.k8s.io/instancegroup",
)

// nodeTypeLabels give a Node's instance type, architecture and OS. Ignoring one is never advised.
var nodeTypeLabels = sets.New(
	corev1.LabelInstanceTypeStable, corev1.LabelInstanceType,
	corev1.LabelArchStable, "beta.kubernetes.io/arch",
	corev1.LabelOSStable, "beta.kubernetes.io/os", corev1.LabelWindowsBuild,
)

// shapeLabel is ignored on every cloud. It is a hash of all of a pool's labels, the ignored ones too,
// so it would separate two pools that differ only in an ignored label.
var shapeLabel = Label{Key: v1.ShapeLabel, Reason: "Tenantry's summary of machine type, labels and taints."}

// lookupLabel finds a label in the table, under any cloud.
func lookupLabel(key string) (Label, bool) {
	if key == shapeLabel.Key {
		return shapeLabel, true
	}
	for _, cloud := range table() {
		for _, label := range cloud.Labels {
			if label.Key == key {
				return label, true
			}
		}
	}
	return Label{}, false
}

// tableFor returns the labels of a profile's infrastructure and bootstrap kinds.
func tableFor(profile *v1.TenantProfileSpec) (labels []Label) {
	kinds := sets.New(profile.Infrastructure.Template.Kind, profile.Bootstrap.Template.Kind)
	for _, machineType := range profile.MachineTypes {
		if machineType.Bootstrap != nil {
			kinds.Insert(machineType.Bootstrap.Template.Kind)
		}
	}
	for _, cloud := range table() {
		if kinds.HasAny(cloud.Kinds...) {
			labels = append(labels, cloud.Labels...)
		}
	}
	return labels
}

// ignoredIn returns the labels that need a flag in a profile's clusters.
func ignoredIn(profile *v1.TenantProfileSpec) sets.Set[string] {
	keys := sets.New(profile.Autoscaler.BalancingIgnoreLabels...).Insert(shapeLabel.Key)
	for _, label := range tableFor(profile) {
		if label.Warning == "" {
			keys.Insert(label.Key)
		}
	}
	return keys.Difference(alwaysIgnored)
}
