package admit

import (
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/util/validation/field"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/limits"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/turns"
)

// NamespacedRequest is a create or an update of a NamespacedTenantProfile. Only Namespaced is required.
type NamespacedRequest struct {
	Namespaced *v1.NamespacedTenantProfile
	// Old is nil for a create.
	Old    *v1.NamespacedTenantProfile
	Parent *v1.TenantProfile
	// Tenants are the namespace's clusters that name the profile.
	Tenants []*v1.TenantCluster
	// Groups and Revisions are read only if the request ChangesParams.
	Groups    FleetGroups
	Revisions Revisions
	User      User
	Now       time.Time
}

// ChangesParams reports whether the request changes what clusters are built from.
func (req NamespacedRequest) ChangesParams() bool {
	var was v1.Params
	if req.Old != nil {
		was = req.Old.Spec.Params
	}
	return !equality.Semantic.DeepEqual(was, req.Namespaced.Spec.Params)
}

// Namespaced validates a create or an update of a NamespacedTenantProfile.
func Namespaced(req NamespacedRequest) (field.ErrorList, []string) {
	var v verdict
	req.Tenants = Living(req.Tenants)
	var was v1.NamespacedTenantProfileSpec
	if req.Old != nil {
		was = req.Old.Spec
	}
	req.againstParent(&v, was)

	nodes := lowering{now: req.Now, profile: &v1.TenantProfileSpec{}}
	if req.Parent != nil {
		nodes.profile = &req.Parent.Spec
	}
	before := limits.InForce(req.Parent, req.Old)
	after := limits.InForce(req.Parent, req.Namespaced)
	for _, tenant := range req.Tenants {
		nodes.add(tenant, before, after)
	}
	nodes.report(&v)

	if req.Parent != nil && req.Old != nil {
		v.errs = append(v.errs, blueprint.ValidateNamespaceMachineTypes(machineTypesPath, &req.Parent.Spec, req.Namespaced.Spec.MachineTypes, was.MachineTypes)...)
	} else if req.Parent != nil {
		// A move or a restore may bring a type that has left the profile since.
		v.tolerate(blueprint.ValidateNamespaceMachineTypes(machineTypesPath, &req.Parent.Spec, req.Namespaced.Spec.MachineTypes, nil)...)
	}
	if req.Parent == nil {
		v.warn(namePath, "there is no TenantProfile %s: this has no effect until it arrives", req.Namespaced.Name)
	} else if req.ChangesParams() {
		req.params(&v, was.Params)
	}
	return v.errs, v.warnings
}

func (req NamespacedRequest) againstParent(v *verdict, was v1.NamespacedTenantProfileSpec) {
	spec := req.Namespaced.Spec
	own := spec.Limits.MaxNodesTotal
	ownBefore := was.Limits.MaxNodesTotal
	rises := own != nil && (ownBefore == nil || *own > *ownBefore)
	const needsVerb = "needs the verb " + v1.VerbRaiseLimits + " on namespacedtenantprofiles: ask someone who has it"

	switch parent := limits.InForce(req.Parent, nil); {
	case spec.ExceedParent && !was.ExceedParent:
		if req.User.isForbidden(v1.VerbRaiseLimits) {
			v.refuse(ReasonVerb, specPath.Child("exceedParent"), "setting it %s", needsVerb)
		}
	case spec.ExceedParent:
		if rises && req.User.isForbidden(v1.VerbRaiseLimits) {
			v.refuse(ReasonVerb, nodeLimitPath, "raising it under exceedParent %s", needsVerb)
		}
	case own == nil || parent.Allows(int64(*own)):
	case req.Old == nil && isCapped(req.Namespaced), !rises && !was.ExceedParent:
		v.warn(nodeLimitPath, "%s, so that is the limit in force, not %d", parent, *own)
	default:
		v.refuse(ReasonLimit, nodeLimitPath, "%d is above the parent's limit, as %s: use %d or less, or set exceedParent, which needs the verb %s",
			*own, parent, *parent.Nodes, v1.VerbRaiseLimits)
	}
}

func isCapped(namespaced *v1.NamespacedTenantProfile) bool {
	_, capped := namespaced.Annotations[v1.CappedAnnotation]
	return capped
}

func (req NamespacedRequest) params(v *verdict, was v1.Params) {
	params := req.Namespaced.Spec.Params
	changed := v1.Params{}
	for name, value := range params {
		if old, had := was[name]; !had || !blueprint.SameValue(old, value) {
			changed[name] = value
		}
	}
	if errs := blueprint.ValidateNamespaceParams(paramsPath, &req.Parent.Spec, changed); len(errs) > 0 {
		v.errs = append(v.errs, errs...)
		return
	}

	refused := objections{}
	passedOver := objections{}
	cost := newFleetImpact(req.Groups, req.Revisions)
	removed := newRemovals()
	var networks keptNetworks
	for _, tenant := range req.Tenants {
		before := turns.Inputs{Tenant: tenant, Profile: req.Parent}.Latest()
		before.NamespaceParams = was
		after := before
		after.NamespaceParams = params
		after = networks.keep(before, after)
		removed.add(before, after)
		cost.add(before, after)
		for _, err := range newValidationErrors(before, after) {
			passedOver.add(tenant, paramsPath, "some clusters will lack "+err.Field, "they keep the value that they were built with")
		}
		// The status has what the cluster was built with. One that has none may have been moved here just now.
		if tenant.Status.Revision != "" {
			before.NamespaceParams = tenant.Status.NamespaceParams
		} else if req.Old == nil {
			continue
		}
		refused.immutables(before, after)
	}
	v.errs = append(v.errs, refused.errors()...)
	v.tolerate(passedOver.errors()...)
	cost.report(v, specPath, "this")
	removed.report(v)
	networks.report(v)
}
