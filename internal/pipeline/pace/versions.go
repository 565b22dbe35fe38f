package pace

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/provider/version"
)

var versionPath = field.NewPath("spec", "version")

// CheckVersions returns the versions of a spec that the live groups cannot take. It goes by what runs, since an earlier
// change may be anywhere on its way. previous is the spec before an edit, or nil.
func CheckVersions(spec, previous *v1.TenantClusterSpec, groups snapshot.Groups) field.ErrorList {
	if errs := checkControlPlane(spec, groups); len(errs) > 0 {
		return errs
	}
	for i := range spec.Workers {
		pool := &spec.Workers[i]
		want := blueprint.PoolVersion(spec, pool)
		for _, g := range groups.OfPool(pool) {
			if newer := newerVersion(g, want); newer != "" {
				return forbid(field.NewPath("spec", "workers").Index(i).Child("version"),
					"pool %s already runs %s, and a downgrade to %s is not supported: use %[2]s or newer", pool.Name, newer, want)
			}
			if was := previousVersion(previous, pool.Name); was != "" && isLaterMinor(spec.Version, string(previous.Version)) &&
				version.Minor(g.OldestVersion()) < min(version.Minor(was), version.Minor(want)) {
				return forbid(versionPath, "the upgrade to %s is under way, and pool %s still runs %s: wait until it has ended", was, pool.Name, g.OldestVersion())
			}
		}
	}
	return nil
}

func checkControlPlane(spec *v1.TenantClusterSpec, groups snapshot.Groups) field.ErrorList {
	g := groups.ControlPlane
	want := version.Normalize(spec.Version)
	// A cloud may upgrade a managed control plane past its spec. Keeping that spec downgrades nothing.
	if g == nil || g.Spec.Version == "" || (g.Hosted && g.Spec.Version == want) {
		return nil
	}
	if newer := newerVersion(g, want); newer != "" {
		return forbid(versionPath, "the control plane already runs %s, and a downgrade to %s is not supported: use %[1]s or newer", newer, want)
	}
	if g.Hosted && !g.Refused && version.Minor(g.Spec.Version) > version.Minor(want) {
		return forbid(versionPath, "the control plane has been given %s, and its provider refuses a downgrade to %s: use %[1]s or newer", g.Spec.Version, want)
	}
	if !isLaterMinor(spec.Version, g.Spec.Version) {
		return nil
	}
	switch oldest := g.OldestVersion(); {
	case version.Minor(want)-version.Minor(oldest) <= 1:
	case version.Minor(g.Spec.Version) > version.Minor(oldest):
		return forbid(versionPath, "the upgrade to %s is under way, and the control plane still runs %s: wait until it has ended", g.Spec.Version, oldest)
	default:
		return forbid(versionPath, "the control plane runs %s, and %s would skip a minor: upgrade one minor at a time, or have the profile offer each minor between", oldest, want)
	}
	for i := range spec.Workers {
		for _, workers := range groups.OfPool(&spec.Workers[i]) {
			if oldest := workers.OldestVersion(); oldest != "" && version.Minor(want)-version.Minor(oldest) > blueprint.MaxSkew {
				return forbid(versionPath, "pool %s runs %s, and may trail its control plane by %d minors at most: upgrade the pool first",
					spec.Workers[i].Name, oldest, blueprint.MaxSkew)
			}
		}
	}
	return nil
}

// newerVersion returns the newest version that has joined the cluster, if that is above the wanted one.
func newerVersion(g *snapshot.Group, want string) string {
	if len(g.Joined) == 0 {
		return ""
	}
	newest := g.Joined[len(g.Joined)-1]
	// A suffix that a provider adds to its report does not count. One in the group's own spec does.
	if version.Compare(newest, want) > 0 && (newest == g.Spec.Version || !version.Reached(newest, want)) {
		return newest
	}
	return ""
}

func cannotJoin(t Target, controlPlane string) bool {
	if !t.Spec.JoinsByKubeadm() {
		return false
	}
	skipsCheck := (t.Live != nil && t.Live.SkipsVersionCheck) || snapshot.SkipsVersionCheck(t.Templates.Bootstrap.GetAnnotations())
	return !skipsCheck && version.Minor(t.Spec.Version) < version.Minor(controlPlane)
}

func isLaterMinor(want v1.Version, has string) bool {
	return version.Minor(string(want)) > version.Minor(has)
}

func previousVersion(previous *v1.TenantClusterSpec, pool string) string {
	if previous != nil {
		if i := slices.IndexFunc(previous.Workers, func(p v1.Pool) bool { return p.Name == pool }); i >= 0 {
			return blueprint.PoolVersion(previous, &previous.Workers[i])
		}
	}
	return ""
}

func forbid(path *field.Path, format string, args ...any) field.ErrorList {
	return field.ErrorList{field.Forbidden(path, fmt.Sprintf(format, args...))}
}
