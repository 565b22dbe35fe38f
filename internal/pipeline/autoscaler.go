package pipeline

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenantry-io/tenantry/internal/autoscaler"
	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
)

// readForAutoscaler completes the step with what the providers say of the autoscaled groups' machines, and with the
// autoscaler that Tenantry runs.
func (f *Forecast) readForAutoscaler(ctx context.Context, reader observe.Reader) (err error) {
	tenant := f.Inputs.Tenant
	workers := f.Step.Workers()
	for i := range workers {
		if t := &workers[i]; t.HasAutoscaler() && t.Templates.Machine != nil {
			if t.Reported, err = observe.ReportedPlatform(ctx, reader, tenant.Namespace, t.Templates.Machine); err != nil {
				return err
			}
		}
	}
	var kubeconfig *autoscaler.Kubeconfig
	switch key := observe.KubeconfigKey(client.ObjectKeyFromObject(tenant)); {
	case f.Kubeconfigs == nil && f.Observed.Autoscaler == nil:
		kubeconfig = new(autoscaler.DefaultKubeconfig())
	case f.Kubeconfigs == nil:
	case !f.Step.Blueprint.DeploysAutoscaler():
		f.Kubeconfigs.Forget(key)
	default:
		secret, err := f.Kubeconfigs.Secret(ctx, key)
		if err != nil {
			return fmt.Errorf("reading %s: %w", key, err)
		}
		if secret != nil {
			kubeconfig = new(autoscaler.KubeconfigIn(secret))
		}
	}
	f.Step.SetAutoscaler(f.Observed, f.Inputs.Groups, kubeconfig)
	return f.findUnservedTemplate(ctx, reader)
}

// findUnservedTemplate looks, for the manager's status, at the groups that may be at zero.
func (f *Forecast) findUnservedTemplate(ctx context.Context, reader observe.Reader) error {
	a := f.Step.Autoscaler
	if a == nil || f.Kubeconfigs == nil || !autoscaler.ReadsPreferredVersion(a.Image) {
		return nil
	}
	for _, t := range f.Step.Workers() {
		mayBeEmpty := t.IsEmpty() || (t.HasAutoscaler() && t.Bounds.Min == 0)
		if !mayBeEmpty {
			continue
		}
		preferred, err := observe.PreferredVersion(ctx, reader, t.Spec.Machine.Group)
		if err != nil {
			return err
		}
		if _, err := reader.RESTMapper().RESTMapping(t.Spec.Machine.GroupKind, preferred); meta.IsNoMatchError(err) {
			a.Unserved = t.Spec.Machine.WithVersion(preferred)
			return nil
		}
	}
	return nil
}
