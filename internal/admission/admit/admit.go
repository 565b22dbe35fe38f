// Package admit has the admission rules, for the webhooks and the command line alike: those of Tenantry's own kinds, and
// those on the growth of a cluster's machines. In every request, what is left out is not checked, so the objects alone are
// enough offline. It is pure, and imports adoption, placement, quorum, turns and what they import.
package admit

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/stall"
)

// The reasons for a refusal.
const (
	ReasonInvalid   = "Invalid"
	ReasonLimit     = "Limit"
	ReasonVerb      = "Verb"
	ReasonUpgrade   = "Upgrade"
	ReasonInUse     = "InUse"
	ReasonProtected = "Protected"
)

var specPath = field.NewPath("spec")

// Reason says which kind of rule gave the first of the errors.
func Reason(errs field.ErrorList) string {
	if origin := errs[0].Origin; slices.Contains([]string{ReasonLimit, ReasonVerb, ReasonUpgrade, ReasonInUse, ReasonProtected}, origin) {
		return origin
	}
	return ReasonInvalid
}

// User answers whether whoever makes a request has one of Tenantry's verbs. It is asked only when a rule needs the
// answer. With a nil User, no verb is asked for and none is taken to be granted.
type User func(verb string) bool

func (u User) isAuthorized(verb string) bool { return u != nil && u(verb) }
func (u User) isForbidden(verb string) bool  { return u != nil && !u(verb) }

// verdict collects what the rules find.
type verdict struct {
	errs     field.ErrorList
	warnings []string
}

func (v *verdict) refuse(reason string, path *field.Path, format string, args ...any) {
	v.errs = append(v.errs, field.Forbidden(path, fmt.Sprintf(format, args...)).WithOrigin(reason))
}

func (v *verdict) warn(path *field.Path, format string, args ...any) {
	v.warnings = append(v.warnings, path.String()+": "+fmt.Sprintf(format, args...))
}

// tolerate turns errors into warnings.
func (v *verdict) tolerate(errs ...*field.Error) {
	for _, err := range errs {
		text := err.Error()
		if err.Type == field.ErrorTypeForbidden {
			text = err.Field + ": " + err.Detail
		}
		v.warnings = append(v.warnings, text)
	}
}

func nameOf(tenant *v1.TenantCluster) string { return tenant.Namespace + "/" + tenant.Name }

// firstFew gives the same text in whatever order the names were read.
func firstFew(names []string) string {
	return stall.FirstFew(slices.Compact(slices.Sorted(slices.Values(names))), ", ")
}

// Living leaves out the clusters that are being deleted: they stand in the way of nothing.
func Living(tenants []*v1.TenantCluster) []*v1.TenantCluster {
	return slices.DeleteFunc(slices.Clone(tenants), func(t *v1.TenantCluster) bool { return t.DeletionTimestamp != nil })
}

func namesOf(tenants []*v1.TenantCluster) string {
	names := make([]string, len(tenants))
	for i, tenant := range tenants {
		names[i] = nameOf(tenant)
	}
	return firstFew(names)
}
