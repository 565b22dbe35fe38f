package pipeline

import (
	"context"
	"fmt"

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
		if t := &workers[i]; t.Bounds != nil && t.Templates.Machine != nil {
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
	return nil
}
