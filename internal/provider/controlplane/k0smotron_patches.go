package controlplane

import (
	"encoding/json"
	"errors"
	"regexp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/encoding/jsontree"
	"github.com/tenantry-io/tenantry/internal/provider/overrides"
)

// k0smotronPatch is an entry of spec.patches, which k0smotron applies, in order, to the objects that it makes.
type k0smotronPatch struct {
	Target k0smotronTarget `json:"target"`
	Patch  struct {
		Type    string `json:"type"`
		Content string `json:"content"`
	} `json:"patch"`
}

type k0smotronTarget struct {
	Kind      string `json:"kind"`
	Component string `json:"component"`
}

type jsonPatchOp struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	Value any    `json:"value"`
}

var k0sStatefulSet = k0smotronTarget{Kind: "StatefulSet", Component: "control-plane"}

const k0sContainer = "controller"

// addK0smotronPatches puts the tenant's patches after the profile's.
func addK0smotronPatches(spec map[string]any, tenant v1alpha1.ControlPlane) error {
	s := tenant.Scheduling
	if len(tenant.Labels)+len(tenant.APIServer.Env)+len(s.NodeSelector)+len(s.Tolerations) == 0 && s.Affinity == nil {
		return nil
	}
	patches, err := jsontree.Get[[]k0smotronPatch](spec, "patches")
	if err != nil {
		return err
	}
	merges, err := k0sMerges(tenant)
	if err != nil {
		return err
	}
	add := func(patchType string, content any) {
		text, marshalErr := json.Marshal(content)
		patch := k0smotronPatch{Target: k0sStatefulSet}
		patch.Patch.Type = patchType
		patch.Patch.Content = string(text)
		patches = append(patches, patch)
		err = errors.Join(err, marshalErr)
	}
	if ops := k0sOps(s, slices.ContainsFunc(patches, setsTolerations)); len(ops) > 0 {
		add("json", ops)
	}
	if len(merges) > 0 {
		add("strategic", merges)
	}
	return errors.Join(err, jsontree.Set(spec, patches, "patches"))
}

// k0sMerges is a strategic merge patch for what merges by key or by name.
func k0sMerges(tenant v1alpha1.ControlPlane) (map[string]any, error) {
	var env, containers []map[string]any
	for _, variable := range overrides.Env(nil, tenant.APIServer.Env) {
		env = append(env, map[string]any{"name": variable.Name, "value": variable.Value, "valueFrom": nil})
	}
	if len(env) > 0 {
		containers = append(containers, map[string]any{"name": k0sContainer, "env": env})
	}
	patch := map[string]any{}
	return patch, errors.Join(
		jsontree.Set(patch, tenant.Labels, "spec", "template", "metadata", "labels"),
		jsontree.Set(patch, tenant.Scheduling.NodeSelector, "spec", "template", "spec", "nodeSelector"),
		jsontree.Set(patch, containers, "spec", "template", "spec", "containers"),
	)
}

// k0sOps is a JSON patch for the rest: a merge would blend the affinity with k0smotron's, and replace the tolerations.
func k0sOps(s v1alpha1.Scheduling, hasTolerations bool) []jsonPatchOp {
	const pod = "/spec/template/spec"
	var ops []jsonPatchOp
	if s.Affinity != nil {
		ops = append(ops, jsonPatchOp{"add", pod + "/affinity", s.Affinity})
	}
	if len(s.Tolerations) > 0 && !hasTolerations {
		ops = append(ops, jsonPatchOp{"add", pod + "/tolerations", []corev1.Toleration{}})
	}
	for _, toleration := range s.Tolerations {
		ops = append(ops, jsonPatchOp{"add", pod + "/tolerations/-", toleration})
	}
	return ops
}

// tolerationList matches, in compact JSON, the list in a merge patch or the path to it in a JSON patch.
var tolerationList = regexp.MustCompile(`"tolerations":\[|"/spec/template/spec/tolerations"`)

func setsTolerations(p k0smotronPatch) bool {
	content, err := yaml.YAMLToJSON([]byte(p.Patch.Content))
	return err == nil && p.Target == k0sStatefulSet && tolerationList.Match(content)
}
