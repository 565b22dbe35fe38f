package blueprint

import (
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
)

// RolloutAfterField is where a kind of control plane takes rollout.after, below its spec. It is nil if it has no such field.
func RolloutAfterField(profile *v1.TenantProfileSpec) []string {
	if profile.ControlPlane.Template.Kind != "KubeadmControlPlane" {
		return nil
	}
	return []string{"rollout", "after"}
}

func (bp *Blueprint) setRolloutAfter(controlPlaneSpec map[string]any) error {
	after := bp.RolloutAfter[""]
	path := RolloutAfterField(bp.Profile)
	if after.IsZero() || path == nil {
		return nil
	}
	if err := unstructured.SetNestedField(controlPlaneSpec, after.UTC().Format(time.RFC3339), path...); err != nil {
		return fmt.Errorf("setting rollout.after: %w", err)
	}
	return nil
}
