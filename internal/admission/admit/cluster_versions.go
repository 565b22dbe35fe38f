package admit

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/render"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/provider/version"
)

// upgrade judges a change of versions against what runs, since an earlier change may be anywhere on its way.
func (j *clusterJudge) upgrade() {
	want, was := version.Normalize(j.Tenant.Spec.Version), version.Normalize(j.Old.Spec.Version)
	if running := j.controlPlaneVersions(); want != was && len(running) > 0 {
		oldest, newest := running[0], running[len(running)-1]
		skips := version.Minor(want)-version.Minor(oldest) > 1
		switch {
		case slices.ContainsFunc(running, func(has string) bool { return isNewer(has, want) }):
			j.refuse(ReasonUpgrade, versionPath, "the control plane already runs %s, and a downgrade to %s is not supported: use %[1]s or newer", newest, want)
		case skips && version.Minor(was) > version.Minor(oldest):
			j.refuse(ReasonUpgrade, versionPath, "the upgrade to %s is under way, and the control plane still runs %s: wait until it has ended", was, oldest)
		case skips:
			j.refuse(ReasonUpgrade, versionPath, "the control plane runs %s, and %s would skip a minor: upgrade one minor at a time", oldest, want)
		}
	}
	for i := 0; i < len(j.Tenant.Spec.Workers) && len(j.errs) == 0; i++ {
		j.poolUpgrade(workersPath.Index(i).Child("version"), &j.Tenant.Spec.Workers[i])
	}
}

func (j *clusterJudge) poolUpgrade(path *field.Path, pool *v1.Pool) {
	old := j.oldPool(pool.Name)
	if old == nil {
		return
	}
	want, was := blueprint.PoolVersion(&j.Tenant.Spec, pool), blueprint.PoolVersion(&j.Old.Spec, old)
	controlPlane := version.Normalize(j.Tenant.Spec.Version)
	nextMinor := version.Minor(controlPlane) > version.Minor(string(j.Old.Spec.Version))
	for _, md := range j.deployments(pool) {
		has, oldest := md.Spec.Template.Spec.Version, j.Observed.RunningVersion(md)
		switch {
		case want != was && isNewer(has, want):
			j.refuse(ReasonUpgrade, path, "pool %s already runs %s, and a downgrade to %s is not supported: use %[2]s or newer", pool.Name, has, want)
		case nextMinor && version.Minor(oldest) < min(version.Minor(was), version.Minor(want)):
			j.refuse(ReasonUpgrade, versionPath, "the upgrade to %s is under way, and pool %s still runs %s: wait until it has ended", was, pool.Name, oldest)
		case nextMinor && version.Minor(controlPlane)-version.Minor(oldest) > blueprint.MaxSkew:
			j.refuse(ReasonUpgrade, versionPath, "pool %s runs %s, and may trail its control plane by %d minors at most: upgrade the pool first",
				pool.Name, oldest, blueprint.MaxSkew)
		default:
			continue
		}
		return
	}
}

// isNewer lets pass a suffix that the provider added to the version it reports.
func isNewer(has, want string) bool {
	return version.Compare(has, want) > 0 && !version.Reached(has, want)
}

// controlPlaneVersions are those that the control plane has begun to run, oldest first. One never built has none.
func (j *clusterJudge) controlPlaneVersions() []string {
	live := j.Observed.ControlPlane
	if live == nil {
		if j.Old != nil && snapshot.WasInitialized(j.Old) {
			return []string{version.Normalize(j.Old.Spec.Version)}
		}
		return nil
	}
	running := slices.Clone(live.Running)
	for _, machine := range j.Observed.Machines {
		// A Machine is there well before the control plane reports its version.
		if _, ours := machine.Labels[clusterv1.MachineControlPlaneLabel]; ours && machine.Spec.Version != "" {
			running = append(running, machine.Spec.Version)
		}
	}
	// The spec has the suffix that a report may drop, and is all there is to go by before the first report.
	if live.Version != "" && (len(running) == 0 || slices.ContainsFunc(running, func(has string) bool { return version.Reached(has, live.Version) })) {
		running = append(running, live.Version)
	}
	slices.SortFunc(running, version.Compare)
	return running
}

func (j *clusterJudge) deployments(pool *v1.Pool) []*clusterv1.MachineDeployment {
	return render.LiveDeployments(j.Observed, j.Tenant.Name, pool)
}

// versionsOnOffer goes by the live profile: a cluster that is behind must not take up what has been withdrawn.
func (j *clusterJudge) versionsOnOffer() {
	profile := &j.Profile.Spec
	inUse := j.controlPlaneVersions()
	if j.Old != nil {
		inUse = append(inUse, versionsOf(j.Old)...)
	}
	check := func(path *field.Path, declared v1.Version) {
		want := version.Normalize(declared)
		offer := blueprint.Offer(profile, want)
		isNew := !slices.ContainsFunc(inUse, func(has string) bool { return version.Reached(has, want) })
		reported := slices.ContainsFunc(j.errs, func(err *field.Error) bool { return err.Field == path.String() })
		switch current := blueprint.CurrentVersions(profile); {
		case reported:
		case offer == nil && isNew && len(profile.Versions) > 0:
			j.errs = append(j.errs, field.NotSupported(path, want, current))
		case offer == nil || !offer.Deprecated:
		case len(current) == 0 && isNew:
			j.refuse(ReasonInvalid, path, "%s is deprecated, as is every version of TenantProfile %s: use another profile", want, j.Profile.Name)
		case isNew:
			j.refuse(ReasonInvalid, path, "%s is deprecated: use one of %s", want, strings.Join(current, ", "))
		default:
			j.warn(path, "%s is deprecated in TenantProfile %s: plan an upgrade", want, j.Profile.Name)
		}
	}
	check(versionPath, j.Tenant.Spec.Version)
	for i, pool := range j.Tenant.Spec.Workers {
		if pool.Version != "" {
			check(workersPath.Index(i).Child("version"), pool.Version)
		}
	}
}

// versionsOf are the versions that a TenantCluster names.
func versionsOf(tenant *v1.TenantCluster) []string {
	versions := []string{version.Normalize(tenant.Spec.Version)}
	for _, pool := range tenant.Spec.Workers {
		if pool.Version != "" {
			versions = append(versions, version.Normalize(pool.Version))
		}
	}
	return versions
}
