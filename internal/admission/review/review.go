// Package review reads what the admission rules of Tenantry's own kinds need, and calls them. The webhooks and the
// command line share it, so that both see a request alike. It imports admit, observe, providerschema and what they import.
//
// A profile's warning says how many machines an edit replaces. Past 500 groups of machines, the webhook estimates that number
// from a sample of each machine type, version and revision.
package review

import (
	"context"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/admission/admit"
	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
)

// Reviewer reads for one request.
type Reviewer struct {
	// Live is for what the request before this one may have changed: a cluster often comes right after its profile.
	Live observe.Reader
	// Cache is for what is too much to read live. The command line gives its one reader twice.
	Cache observe.Reader
	// Sources returns the manifests of some add-ons.
	Sources func(context.Context, []v1.Addon) (observe.Manifests, error)
	// User and Authorize say what the request's user may do. They are nil where another may apply the object.
	User      admit.User
	Authorize func(context.Context, authorizationv1.ResourceAttributes) (bool, error)
	Now       time.Time
	// SampledGroups is how many groups of machines are read to say what an edit costs a fleet. The rest is estimated.
	SampledGroups int
}

// Verdict is the outcome of the rules.
type Verdict struct {
	Errors   field.ErrorList
	Warnings []string
}

func verdictOf(errs field.ErrorList, warnings []string) Verdict { return Verdict{errs, warnings} }

// Namespace reviews an update of a Namespace.
func (r Reviewer) Namespace(ctx context.Context, namespace, old *corev1.Namespace) (Verdict, error) {
	tenants, err := observe.ListTenants(ctx, r.Live, client.InNamespace(namespace.Name))
	return Verdict{Errors: admit.Namespace(namespace, old, tenants)}, err
}
