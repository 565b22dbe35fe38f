package admit

import (
	"fmt"
	"slices"

	metav1validation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/pipeline/turns"
	"github.com/tenantry-io/tenantry/internal/schedule"
)

func validateRollout(profile *v1.TenantProfile) field.ErrorList {
	path := specPath.Child("rollout")
	rollout := profile.Spec.Rollout
	var errs field.ErrorList
	if deadline := rollout.ProgressDeadline; deadline != nil && deadline.Duration <= 0 {
		errs = append(errs, field.Invalid(path.Child("progressDeadline"), deadline.Duration.String(), "must be above 0: leave it out for the default"))
	}
	var names []string
	for i, stage := range rollout.Stages {
		at := path.Child("stages").Index(i)
		options := metav1validation.LabelSelectorValidationOptions{}
		if stage.Name == v1.LastStage {
			errs = append(errs, field.Invalid(at.Child("name"), stage.Name, "it is the name of the clusters that no stage selects: use another"))
		} else if slices.Contains(names, stage.Name) {
			errs = append(errs, field.Duplicate(at.Child("name"), stage.Name))
		}
		names = append(names, stage.Name)
		if of, _ := snapshot.CutHash(stage.ApprovedRevision); stage.ApprovedRevision != "" && !stage.RequireApproval {
			errs = append(errs, field.Forbidden(at.Child("approvedRevision"), "the stage takes every revision: set requireApproval too"))
		} else if stage.ApprovedRevision != "" && of != profile.Name {
			errs = append(errs, field.Invalid(at.Child("approvedRevision"), stage.ApprovedRevision, "must name a revision of this profile, as tenantry plan and tenantry rollout status print it"))
		}
		errs = slices.Concat(errs, metav1validation.ValidateLabelSelector(stage.NamespaceSelector, options, at.Child("namespaceSelector")),
			metav1validation.ValidateLabelSelector(stage.ClusterSelector, options, at.Child("clusterSelector")))
	}
	return errs
}

// windows refuses the windows that a request sets. Those that are stored, moved or restored get a warning.
func (req ProfileRequest) windows(v *verdict) {
	windows := req.Profile.Spec.Rollout.Windows
	errs := schedule.Validate(specPath.Child("rollout", "windows"), windows)
	if req.IsRestored() || (req.Old != nil && slices.Equal(windows, req.Old.Spec.Rollout.Windows)) {
		v.tolerate(errs...)
	} else {
		v.errs = append(v.errs, errs...)
	}
}

// rollout checks what a TenantCluster says of its own turns.
func (c *clusterValidator) rollout() {
	old := c.Old
	if old == nil {
		old = &v1.TenantCluster{}
	}
	if windows := c.Tenant.Spec.MaintenanceWindows; !slices.Equal(windows, old.Spec.MaintenanceWindows) {
		c.errs = append(c.errs, schedule.Validate(specPath.Child("maintenanceWindows"), windows)...)
	}
	after := c.Tenant.Spec.ControlPlane.Rollout.After
	if isSet := !after.IsZero() && !after.Equal(&old.Spec.ControlPlane.Rollout.After); isSet && c.Profile != nil && blueprint.RolloutAfterField(&c.Profile.Spec) == nil {
		c.refuse(ReasonInvalid, specPath.Child("controlPlane", "rollout", "after"), "only a KubeadmControlPlane replaces its machines on request: leave it out")
	}
	path := field.NewPath("metadata", "annotations").Key(v1.TurnAnnotation)
	switch was, now := old.Annotations[v1.TurnAnnotation], c.Tenant.Annotations[v1.TurnAnnotation]; {
	case now == was, was == v1.TurnNow && now == "": // Tenantry removes a request that has been used.
	case now != "" && now != v1.TurnNow && now != v1.TurnSkip:
		c.errs = append(c.errs, field.NotSupported(path, now, []string{v1.TurnNow, v1.TurnSkip}))
	case c.User.isForbidden(v1.VerbManageMachines):
		c.refuse(ReasonVerb, path, "it overrules the profile's rollout, so it needs the verb %s on tenantclusters: ask the platform team", v1.VerbManageMachines)
	}
}

// warnOfWindowsInSleep names the clusters that are hibernated whenever one of the profile's new windows is open.
func (req ProfileRequest) warnOfWindowsInSleep(v *verdict) {
	if slices.Equal(req.Profile.Spec.Rollout.Windows, req.Old.Spec.Rollout.Windows) {
		return
	}
	// Most clusters that sleep do so at the same times.
	opensBySleep := map[string]bool{}
	var names []string
	for _, tenant := range req.Tenants {
		if len(tenant.Spec.MaintenanceWindows) > 0 {
			continue
		}
		sleep := fmt.Sprint(tenant.Spec.Hibernation.Windows)
		if _, isKnown := opensBySleep[sleep]; !isKnown {
			opensBySleep[sleep] = turns.Inputs{Tenant: tenant, Profile: req.Profile, Now: req.Now}.OpensWhileAwake()
		}
		if !opensBySleep[sleep] {
			names = append(names, nameOf(tenant))
		}
	}
	if len(names) > 0 {
		v.warn(specPath.Child("rollout", "windows"), "some clusters are hibernated whenever a window is open (%s), so no change and no expiry reaches them: "+
			"add a window, or have them set spec.maintenanceWindows", firstFew(names))
	}
}
