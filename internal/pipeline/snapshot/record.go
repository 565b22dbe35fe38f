package snapshot

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/revisions"
)

// Record is what Tenantry keeps in a Cluster's annotations, so that it outlasts a move or a restore.
type Record struct {
	// Revision and Params, which are the namespace's, are what the cluster is built from.
	Revision string
	Params   v1.Params
	// Previous are the last few targets that the cluster has run, the oldest first.
	Previous []string
	// FormerProfiles are those that the cluster has left, by the label of each unique value that it keeps taken there.
	FormerProfiles map[string]string

	// Turn is the target of the turn that the cluster has, or what a person has asked for.
	Turn       string
	TurnChecks TurnChecks
	// Rollout is a copy of the TenantCluster's status.rollout.
	Rollout v1.ClusterRolloutStatus

	// These three are as in blueprint.Inputs.
	RolloutAfter map[string]metav1.Time
	Upgrades     map[string]string
	KeptNetwork  *clusterv1.ClusterNetwork

	// Waypoint is the version that the control plane was given on its way to a later minor, or empty.
	Waypoint string

	// Unreadable says which annotations do not parse. Each is taken as missing, and so is repaired like any drift.
	Unreadable error
}

// TurnChecks are what must be seen to work, beside Ready, before a turn ends, and what has been seen so far.
type TurnChecks struct {
	// From is the target that the cluster had before its turn. Going back to it needs no proof.
	From string `json:"from"`
	// Since is when the cluster took its present target. If that was in the middle of its turn, Began is when the turn began.
	Since metav1.Time `json:"since"`
	Began metav1.Time `json:"began,omitzero"`
	// MachineTypes must each have a ready machine.
	MachineTypes []string `json:"machineTypes,omitempty"`
	// HealthChecks must find every machine healthy.
	HealthChecks bool `json:"healthChecks,omitempty"`
	// HostedControlPlane must stay ready for a while.
	HostedControlPlane bool `json:"hostedControlPlane,omitempty"`
	// Edited are the parts of the profile that the change is in. A later edit of one of them may be its fix.
	Edited []string `json:"edited,omitempty"`
	// Failed outlasts the machine or the pods that did not come up, until the change is seen to work or is edited.
	Failed bool `json:"failed,omitempty"`
	// WasUnhealthy is true if the cluster was broken before its turn, and so shows nothing by staying broken.
	WasUnhealthy bool `json:"wasUnhealthy,omitempty"`
}

// IsZero reports whether there is no turn to check.
func (c TurnChecks) IsZero() bool { return c.From == "" }

// Start is when the cluster took the first change that is yet to be seen to work.
func (c TurnChecks) Start() metav1.Time {
	if c.Began.IsZero() {
		return c.Since
	}
	return c.Began
}

// Target names the revision and the params in one string.
func (r Record) Target() string { return revisions.Target(r.Revision, r.Params) }

// recordField is an annotation that holds one field of a Record as JSON.
type recordField struct {
	annotation string
	// value points into the Record.
	value any
	isSet bool
}

func (r *Record) fields() []recordField {
	return []recordField{
		{v1.NamespaceParamsAnnotation, &r.Params, len(r.Params) > 0},
		{v1.PreviousRevisionsAnnotation, &r.Previous, len(r.Previous) > 0},
		{v1.FormerProfilesAnnotation, &r.FormerProfiles, len(r.FormerProfiles) > 0},
		{v1.TurnChecksAnnotation, &r.TurnChecks, !r.TurnChecks.IsZero()},
		{v1.RolloutAnnotation, &r.Rollout, r.Rollout != v1.ClusterRolloutStatus{}},
		{v1.RolloutAfterAnnotation, &r.RolloutAfter, len(r.RolloutAfter) > 0},
		{v1.UpgradesAnnotation, &r.Upgrades, len(r.Upgrades) > 0},
		{v1.ClusterNetworkAnnotation, &r.KeptNetwork, r.KeptNetwork != nil},
		{v1.WaypointAnnotation, &r.Waypoint, r.Waypoint != ""},
	}
}

// RecordOf reads a Cluster's record, which is empty if the Cluster is nil. If someone has edited what it is built from,
// the TenantCluster's status has what to put back. The revision is empty if neither knows.
func RecordOf(tenant *v1.TenantCluster, cluster *clusterv1.Cluster) Record {
	if cluster == nil {
		return Record{}
	}
	record := Record{Revision: cluster.Annotations[v1.RevisionAnnotation], Turn: cluster.Annotations[v1.TurnAnnotation]}
	hasParams := false
	for _, f := range record.fields() {
		text := cluster.Annotations[f.annotation]
		if text == "" {
			continue
		}
		if err := json.Unmarshal([]byte(text), f.value); err != nil {
			reflect.ValueOf(f.value).Elem().SetZero()
			record.Unreadable = errors.Join(record.Unreadable, fmt.Errorf("the annotation %s: %w", f.annotation, err))
		} else if f.annotation == v1.NamespaceParamsAnnotation {
			hasParams = true
		}
	}

	reported := Record{Revision: tenant.Status.Revision, Params: tenant.Status.NamespaceParams}
	isIncomplete := record.Revision == "" || !hasParams
	differs := reported.Revision != "" && record.Target() != reported.Target()
	if isIncomplete || (differs && AnnotationEdited(cluster, v1.RevisionAnnotation, v1.NamespaceParamsAnnotation)) {
		record.Revision = reported.Revision
		record.Params = reported.Params
	}
	return record
}

// Annotations are those that RecordOf reads.
func (r Record) Annotations() (map[string]string, error) {
	annotations := map[string]string{v1.RevisionAnnotation: r.Revision, v1.NamespaceParamsAnnotation: "{}"}
	if r.Turn != "" {
		annotations[v1.TurnAnnotation] = r.Turn
	}
	for _, f := range r.fields() {
		if !f.isSet {
			continue
		}
		text, err := json.Marshal(f.value)
		if err != nil {
			return nil, fmt.Errorf("encoding the annotation %s: %w", f.annotation, err)
		}
		annotations[f.annotation] = string(text)
	}
	return annotations, nil
}

// BuiltFromProfile names the profile that a cluster's objects are of. That is the one that its TenantCluster names,
// unless a change of profile has yet to be written. The Cluster may be nil.
func BuiltFromProfile(tenant *v1.TenantCluster, cluster *clusterv1.Cluster) string {
	if cluster == nil || !IsManaged(cluster, tenant.Name) {
		return tenant.Spec.Profile
	}
	if profile, isRevision := CutHash(RecordOf(tenant, cluster).Revision); isRevision {
		return profile
	}
	return tenant.Spec.Profile
}

// ReportedProfile is BuiltFromProfile by the TenantCluster's status alone.
func ReportedProfile(tenant *v1.TenantCluster) string {
	if profile, isRevision := CutHash(tenant.Status.Revision); isRevision {
		return profile
	}
	return tenant.Spec.Profile
}
