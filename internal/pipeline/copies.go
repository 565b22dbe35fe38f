package pipeline

import (
	"context"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
	"github.com/tenantry-io/tenantry/internal/pipeline/pace"
	"github.com/tenantry-io/tenantry/internal/pipeline/plan"
	"github.com/tenantry-io/tenantry/internal/pipeline/render"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

// PlanCopies plans only the Secrets that a cluster's recorded revision copies. It gives no steps for a cluster that
// cannot be built from that revision. mayCreate is false in a namespace that is being deleted.
func (f *Forecast) PlanCopies(ctx context.Context, reader observe.Reader, sources Sources, mayCreate bool) ([]plan.Step, error) {
	in := f.Inputs
	if in.Profile == nil || in.Recorded == nil || len(in.Recorded.Spec.Resources) == 0 {
		return nil, nil
	}
	bp, invalid := blueprint.Resolve(in.Current())
	if len(invalid) > 0 {
		return nil, nil
	}
	dependencies, err := ReadDependencies(ctx, sources, bp)
	if err != nil {
		return nil, err
	}
	desired, err := render.Copies(bp, dependencies)
	if err != nil {
		return nil, err
	}
	live := &snapshot.Objects{ByKey: map[snapshot.Key]*unstructured.Unstructured{}}
	for _, object := range desired.Objects {
		live.ByKey[object.Key()], err = observe.Object(ctx, reader, object.GroupVersionKind(), object.GetNamespace(), object.GetName())
		if err != nil {
			return nil, err
		}
	}
	return plan.Copies(plan.Input{Blueprint: bp, Step: &pace.Decision{}, Desired: desired, Observed: f.Observed, Live: live}, mayCreate)
}
