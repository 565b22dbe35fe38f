package blueprint

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/json"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/encoding/placeholders"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint/cache"
)

// ControlPlanePool is $(pool.name) in the machine template of a control plane.
const ControlPlanePool = "control-plane"

type parsedSpec struct {
	tree map[string]any
	err  error
}

// parsedSpecs spare each group of each cluster from parsing its profile's templates again.
var parsedSpecs = cache.New[parsedSpec](8 << 20)

// parseSpec returns a tree that is shared, and must not be changed.
func parseSpec(raw []byte) (map[string]any, error) {
	parsed := parsedSpecs.Get(cache.KeyOf(raw), func() (parsedSpec, int) {
		const bytesPerByteOfJSON = 16
		spec := parsedSpec{tree: map[string]any{}}
		if len(raw) > 0 {
			spec.err = json.Unmarshal(raw, &spec.tree)
		}
		return spec, bytesPerByteOfJSON * len(raw)
	})
	return parsed.tree, parsed.err
}

// expandSpec returns a template's spec with its placeholders replaced.
func expandSpec(template v1.Template, values placeholders.Values) (map[string]any, error) {
	spec, err := parseSpec(template.Spec.Raw)
	if err != nil {
		return nil, err
	}
	expanded, err := expand(spec, values)
	if err != nil || !strings.HasSuffix(template.Kind, clusterv1.TemplateSuffix) {
		return expanded, err
	}
	// Providers require template.spec, so it stays even if unset params leave it empty.
	_, had, _ := unstructured.NestedFieldNoCopy(spec, "template", "spec")
	if _, has, _ := unstructured.NestedFieldNoCopy(expanded, "template", "spec"); had && !has {
		err = unstructured.SetNestedMap(expanded, map[string]any{}, "template", "spec")
	}
	return expanded, err
}

// expandNetwork returns a cluster network with its placeholders replaced.
func expandNetwork(network clusterv1.ClusterNetwork, values placeholders.Values) (clusterv1.ClusterNetwork, error) {
	if !NetworkHasPlaceholders(network) {
		return *network.DeepCopy(), nil
	}
	var out clusterv1.ClusterNetwork
	tree, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&network)
	if err == nil {
		tree, err = expand(tree, values)
	}
	if err == nil {
		err = runtime.DefaultUnstructuredConverter.FromUnstructured(tree, &out)
	}
	return out, err
}

func expand(tree map[string]any, values placeholders.Values) (map[string]any, error) {
	out, err := values.Replace(tree)
	if err != nil {
		return nil, err
	}
	if object, isSet := out.(map[string]any); isSet {
		return object, nil
	}
	return map[string]any{}, nil
}

// expandEntries returns labels or annotations with their placeholders replaced.
func expandEntries(metadata map[string]v1.MetadataValue, values placeholders.Values) (map[string]string, error) {
	out := make(map[string]string, len(metadata))
	for _, key := range slices.Sorted(maps.Keys(metadata)) {
		if values.IsUnset(string(metadata[key])) {
			continue
		}
		name, err := values.Text(key)
		if err == nil {
			out[name], err = values.Text(string(metadata[key]))
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", key, err)
		}
	}
	return out, nil
}

func expandMetadata(metadata v1.Metadata, values placeholders.Values) (labels, annotations map[string]string, err error) {
	if labels, err = expandEntries(metadata.Labels, values); err != nil {
		return nil, nil, err
	}
	annotations, err = expandEntries(metadata.Annotations, values)
	return labels, annotations, err
}
