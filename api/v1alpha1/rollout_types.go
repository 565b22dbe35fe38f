package v1alpha1

import (
	"cmp"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// ProfileRollout paces the edits of a profile.
type ProfileRollout struct {
	// maxConcurrentClusters is how many clusters take a change at a time. Omitted, it is 1; 0 pauses the rollout.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=1000
	MaxConcurrentClusters *int32 `json:"maxConcurrentClusters,omitempty"`

	// maxConcurrentPools is how many pools of one cluster replace their machines at a time, after its control plane. Omitted, it is 1.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=50
	MaxConcurrentPools int32 `json:"maxConcurrentPools,omitempty"`

	// scope says which changes take a turn. Omitted, it is AllChanges: every change of what is built, and of the content of
	// an add-on's source. Under Machines only those that may replace machines do, and the rest reach all clusters at once.
	// +optional
	Scope RolloutScope `json:"scope,omitempty"`

	// progressDeadline is how long a turn may last, such as 2h. Omitted, a turn is overdue once no machine has come up or
	// gone for an hour. Then the profile is Stalled, or the cluster is passed over if its tenant causes the delay.
	// +optional
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:Pattern=`^([0-9]{1,5}[hms])+$`
	ProgressDeadline *metav1.Duration `json:"progressDeadline,omitempty"`

	// stages take a change one after another. A cluster is in the first that selects it, and the rest come last.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=16
	Stages []RolloutStage `json:"stages,omitempty"`

	// windows are when a turn may start, for clusters with no maintenanceWindows. Omitted, at any time.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=8
	Windows []Window `json:"windows,omitempty"`

	// freezes are when no turn starts, whatever the windows. They count toward no deadline.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	Freezes []Freeze `json:"freezes,omitempty"`
}

// Freeze is a span of time in which no turn starts.
// +kubebuilder:validation:XValidation:rule="self.from < self.to",message="must be after from",fieldPath=".to"
type Freeze struct {
	// from is when it begins.
	// +required
	From metav1.Time `json:"from"`

	// to is when it ends.
	// +required
	To metav1.Time `json:"to"`

	// reason is shown to the tenants whose clusters wait.
	// +optional
	// +kubebuilder:validation:MaxLength=128
	Reason string `json:"reason,omitempty"`
}

// GetScope returns the scope, or its default.
func (r ProfileRollout) GetScope() RolloutScope { return cmp.Or(r.Scope, RolloutScopeAllChanges) }

// RolloutScope says which changes of a profile take a turn.
// +kubebuilder:validation:Enum=Machines;AllChanges
type RolloutScope string

// The scopes of a rollout.
const (
	RolloutScopeMachines   RolloutScope = "Machines"
	RolloutScopeAllChanges RolloutScope = "AllChanges"
)

// LastStage is the stage of the clusters that no stage of their profile selects.
const LastStage = "rest"

// RolloutStage is a set of clusters that take a change before those of the next stage.
type RolloutStage struct {
	// name is what status and messages call the stage. The name rest is that of the clusters that no stage selects.
	// +required
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	Name string `json:"name"`

	// namespaceSelector selects clusters by their Namespace's labels. Omitted, every namespace matches.
	// +optional
	NamespaceSelector *metav1.LabelSelector `json:"namespaceSelector,omitempty"`

	// clusterSelector selects TenantClusters by their own labels, which their tenants can edit. Omitted, every cluster matches.
	// +optional
	ClusterSelector *metav1.LabelSelector `json:"clusterSelector,omitempty"`

	// maxConcurrentClusters is how many clusters have a turn at a time during this stage. Omitted, it is the rollout's.
	// At 0 the stage waits until someone raises it.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=1000
	MaxConcurrentClusters *int32 `json:"maxConcurrentClusters,omitempty"`

	// soak is how long the stage's clusters must stay healthy on a change before the next stage starts, such as 24h.
	// +optional
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:Pattern=`^([0-9]{1,5}[hms])+$`
	Soak *metav1.Duration `json:"soak,omitempty"`

	// requireApproval keeps every revision but approvedRevision from the stage's clusters, new ones too.
	// A cluster needs no approval to return to the revision that it last ran, while that is the newest.
	// +optional
	RequireApproval bool `json:"requireApproval,omitempty"`

	// approvedRevision names a TenantProfileRevision of this profile, as tenantry plan and tenantry rollout status print it.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	ApprovedRevision string `json:"approvedRevision,omitempty"`
}

// ControlPlaneRollout replaces a control plane's machines on request.
type ControlPlaneRollout struct {
	// after replaces the machines once, when that time has come.
	// +optional
	After metav1.Time `json:"after,omitempty,omitzero"`
}

// Window is a recurring span of time.
type Window struct {
	// start says when the window opens, as a cron line of five fields: minute, hour, day of month, month and day of week.
	// +required
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=128
	Start string `json:"start"`

	// duration is how long it stays open, from 1h to 336h. Give this or end.
	// +optional
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:Pattern=`^([0-9]{1,5}[hms])+$`
	Duration metav1.Duration `json:"duration,omitempty,omitzero"`

	// end says when the window closes, as a second cron line. Unlike duration, it follows daylight saving time.
	// +optional
	// +kubebuilder:validation:MaxLength=128
	End string `json:"end,omitempty"`

	// timeZone is the IANA name of the zone that start and end are in, such as Europe/Berlin. Omitted, it is UTC.
	// +optional
	// +kubebuilder:validation:MaxLength=64
	// +kubebuilder:validation:Pattern=`^[A-Za-z][-+\w]*(/[A-Za-z][-+\w]*)*$`
	TimeZone string `json:"timeZone,omitempty"`
}

// StageState is how far a stage has got.
// +kubebuilder:validation:Enum=Pending;Progressing;Soaking;Done
type StageState string

// The states of a stage.
const (
	// StagePending waits for an earlier stage.
	StagePending     StageState = "Pending"
	StageProgressing StageState = "Progressing"
	StageSoaking     StageState = "Soaking"
	StageDone        StageState = "Done"
)

// StageStatus is how far the present revision has got in one stage.
type StageStatus struct {
	// name is the stage's name.
	// +required
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name"`

	// state is Pending until the earlier stages are Done.
	// +required
	State StageState `json:"state"`

	// clusters counts the stage's clusters by their place in the rollout.
	// +required
	Clusters ClusterCounts `json:"clusters"`

	// revision is the one that most of the stage's clusters run. Its new clusters are built from that, unless it requires approval.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	Revision string `json:"revision,omitempty"`

	// reached are, in a stage that requires approval, the last revisions that the earlier stages have finished and that
	// have not been reverted, oldest first. Of the revisions before the present one, only these can be rolled out in it.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=16
	// +kubebuilder:validation:items:MaxLength=253
	Reached []string `json:"reached,omitempty"`

	// soakEndTime is when a Soaking stage is done, if its clusters stay healthy.
	// +optional
	SoakEndTime metav1.Time `json:"soakEndTime,omitempty,omitzero"`

	// idleSince is since when the stage could give turns and none of its clusters has had one.
	// +optional
	IdleSince metav1.Time `json:"idleSince,omitempty,omitzero"`
}

// Proof says whether a cluster has shown that a change works.
// +kubebuilder:validation:Enum=Pending;Proved
type Proof string

// The states of a proof. A cluster that the change does not touch has neither.
const (
	ProofPending Proof = "Pending"
	ProofProved  Proof = "Proved"
)

// RolloutWait is the first thing that a change waits for.
// +kubebuilder:validation:Enum=EarlierStage;Approval;Freeze;Window;Turn
type RolloutWait string

// What a change may wait for.
const (
	WaitsForStage RolloutWait = "EarlierStage"
	// WaitsForApproval is an approvedRevision, or a maxConcurrentClusters above 0.
	WaitsForApproval RolloutWait = "Approval"
	WaitsForFreeze   RolloutWait = "Freeze"
	WaitsForWindow   RolloutWait = "Window"
	WaitsForTurn     RolloutWait = "Turn"
)

// NextChange is a change of its profile that a cluster waits for.
type NextChange struct {
	// waitsFor is Approval, Freeze, Window or Turn. The profile's status says whether an earlier stage comes first.
	// +required
	WaitsFor RolloutWait `json:"waitsFor"`

	// notBefore is when the freeze has ended and the cluster's window is open.
	// +optional
	NotBefore metav1.Time `json:"notBefore,omitempty,omitzero"`

	// version is set if the change upgrades the cluster.
	// +optional
	// +kubebuilder:validation:MaxLength=256
	Version string `json:"version,omitempty"`

	// replacedMachines is how many of the present machines the change replaces, or may replace.
	// +optional
	ReplacedMachines int64 `json:"replacedMachines,omitempty"`
}
