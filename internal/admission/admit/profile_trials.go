package admit

import (
	"context"
	"fmt"
	"iter"
	"runtime"
	"runtime/debug"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/client-go/util/workqueue"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/turns"
)

// trial is one cluster under an edited profile.
type trial struct {
	before, after blueprint.Inputs
	// resolved is nil if the cluster does not fit. newErrors say why, unless it did not fit before either.
	resolved  *blueprint.Blueprint
	newErrors field.ErrorList
	// panicked is the cause and the stack of a panic in resolve.
	panicked string
}

// resolve runs in a goroutine of its own, where a panic would end the manager. The webhook server recovers only the request's.
func (t *trial) resolve() {
	defer func() {
		if cause := recover(); cause != nil {
			t.panicked = fmt.Sprintf("%v\n%s", cause, debug.Stack())
		}
	}()
	resolved, errs := blueprint.Resolve(t.after)
	t.resolved = resolved
	t.newErrors = withoutKnown(errs, t.before)
}

// trials gives the clusters in order. It resolves them on all cores, since a profile's patches then run for each.
func (req ProfileRequest) trials(networks *keptNetworks) iter.Seq[trial] {
	// A whole fleet's blueprints would take too much memory.
	const atOnce = 128
	return func(yield func(trial) bool) {
		for tenants := range slices.Chunk(req.Tenants, atOnce) {
			trials := make([]trial, len(tenants))
			for i, tenant := range tenants {
				before, after := req.beforeAndAfter(tenant)
				trials[i] = trial{before: before, after: networks.keep(before, after)}
			}
			workqueue.ParallelizeUntil(context.Background(), runtime.GOMAXPROCS(0), len(trials), func(i int) { trials[i].resolve() })
			for _, t := range trials {
				if t.panicked != "" {
					panic(t.panicked)
				}
				if !yield(t) {
					return
				}
			}
		}
	}
}

// beforeAndAfter gives a cluster that follows a minor the patch that it would get now. It leaves out the upgrades from
// expired versions, which warnOfExpiry counts.
func (req ProfileRequest) beforeAndAfter(tenant *v1.TenantCluster) (before, after blueprint.Inputs) {
	in := turns.Inputs{Tenant: tenant, Profile: req.Old, Namespaced: req.Namespaced[tenant.Namespace]}
	latest := in.Latest()
	in.Now = req.Now
	before = in.WithUnexpiredPatch(latest)
	in.Profile = req.Profile
	latest.Profile = &req.Profile.Spec
	return before, in.WithUnexpiredPatch(latest)
}
