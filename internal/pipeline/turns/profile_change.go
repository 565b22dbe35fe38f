package turns

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/impact"
	"github.com/tenantry-io/tenantry/internal/pipeline/render"
	"github.com/tenantry-io/tenantry/internal/pipeline/stall"
	"github.com/tenantry-io/tenantry/internal/provider/controlplane"
)

// ChangesProfile reports whether the Cluster is still built from another profile than the TenantCluster names.
func (in Inputs) ChangesProfile() bool {
	if in.Recorded == nil {
		return false
	}
	profile, known := in.Recorded.Labels[v1.ProfileLabel]
	return known && profile != in.Tenant.Spec.Profile
}

// changeProfile takes no turn: like any edit of the TenantCluster, it is the tenant's own.
func (in Inputs) changeProfile() (Choice, error) {
	if in.Revision == "" {
		return Choice{}, NotStored(in.Profile)
	}
	if err := in.CheckApproved(); err != nil {
		return in.passOver(err.Error())
	}
	current, _ := blueprint.Resolve(in.Current())
	choice, err := in.chooseNewProfile(current)
	if current == nil {
		return choice, err
	}
	// The new profile may have been edited since the change was admitted. The cluster then goes on as it is built.
	if err := cmp.Or(err, in.checkWritable()); err != nil {
		return in.passOver(err.Error())
	}
	return choice, nil
}

// chooseNewProfile takes the cluster's blueprint under the profile that it leaves, which may be nil.
func (in Inputs) chooseNewProfile(current *blueprint.Blueprint) (Choice, error) {
	if err := CheckCompatible(in.Current(), in.Latest()); err != nil {
		return Choice{}, stall.New(v1.ReasonInvalidSpec, "spec.profile: %s", err)
	}
	choice, err := choose(in.Latest())
	if err != nil {
		return choice, err
	}
	if errs := impact.Refuse(current, choice.Blueprint).Errors(); len(errs) > 0 {
		return Choice{}, stall.New(v1.ReasonInvalidSpec, "admission would refuse it under the new profile: %s", blueprint.Describe(errs))
	}
	return choice, in.checkReachable(current, choice.Blueprint)
}

// formerProfiles keeps a unique value taken in a profile that the cluster leaves, for as long as it uses that address or name.
func (in Inputs) formerProfiles(built blueprint.Inputs) map[string]string {
	recorded := in.record().FormerProfiles
	profiles := sets.New(slices.Collect(maps.Values(recorded))...)
	if in.ChangesProfile() {
		profiles.Insert(in.Recorded.Labels[v1.ProfileLabel])
	}
	var kept map[string]string
	for profile := range profiles.Delete(in.Tenant.Spec.Profile) {
		for label := range render.UniqueLabels(built, profile) {
			if recorded[label] != "" || metav1.HasLabel(in.Cluster.ObjectMeta, label) {
				kept = labels.Merge(kept, labels.Set{label: profile})
			}
		}
	}
	return kept
}

// CheckCompatible returns why a running cluster cannot go from one profile to another, or nil.
func CheckCompatible(from, to blueprint.Inputs) error {
	was := from.Profile
	now := to.Profile
	pairs := [][2]v1.Template{
		{was.Infrastructure.Template, now.Infrastructure.Template}, {was.ControlPlane.Template, now.ControlPlane.Template}, {was.Bootstrap.Template, now.Bootstrap.Template},
	}
	if old, is := blueprint.ControlPlaneMachineType(was, from.Tenant), blueprint.ControlPlaneMachineType(now, to.Tenant); old != nil && is != nil {
		pairs = append(pairs, [2]v1.Template{old.Template, is.Template})
	}
	for _, pair := range pairs {
		if old, is := pair[0].GroupVersionKind().GroupKind(), pair[1].GroupVersionKind().GroupKind(); old != is && !old.Empty() && !is.Empty() {
			return fmt.Errorf("the cluster has a %s, and this profile builds a %s: use a profile with the same provider kinds", old, is)
		}
	}
	if controlplane.OnMachines(was.ControlPlane) != controlplane.OnMachines(now.ControlPlane) {
		return errors.New("a control plane cannot move to or from machines: use another profile")
	}
	if changed := blueprint.ChangedImmutables(from, to); len(changed) > 0 {
		return fmt.Errorf("this profile would change the immutable param %s: use one that keeps it", strings.Join(changed, ", "))
	}
	return nil
}
