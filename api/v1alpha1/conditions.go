package v1alpha1

// Condition types. Ready, Reconciling and Stalled follow kstatus.
const (
	ReadyCondition            = "Ready"
	ReconcilingCondition      = "Reconciling"
	StalledCondition          = "Stalled"
	PausedCondition           = "Paused"
	InSyncCondition           = "InSync"
	WithinLimitsCondition     = "WithinLimits"
	PoolsBalanceableCondition = "PoolsBalanceable"
	AddonsAppliedCondition    = "AddonsApplied"
	ProfileUpToDateCondition  = "ProfileUpToDate"
)

// Reasons for which a TenantCluster stalls.
const (
	ReasonNamespaceNotAllowed  = "NamespaceNotAllowed"
	ReasonRevisionNotFound     = "RevisionNotFound"
	ReasonInvalidSpec          = "InvalidSpec"
	ReasonProviderNotInstalled = "ProviderNotInstalled"
	ReasonNameConflict         = "NameConflict"
	ReasonRebuildRefused       = "RebuildRefused"
	ReasonApplyRefused         = "ApplyRefused"
	ReasonLimitReached         = "LimitReached"
)

// Reasons for which a TenantCluster is not Ready yet.
const (
	ReasonProfileNotFound        = "ProfileNotFound"
	ReasonWaitingForParam        = "WaitingForParam"
	ReasonWaitingForProfile      = "WaitingForProfile"
	ReasonApplying               = "Applying"
	ReasonReadFailed             = "ReadFailed"
	ReasonApplyFailed            = "ApplyFailed"
	ReasonWaitingForControlPlane = "WaitingForControlPlane"
	ReasonWaitingForWorkers      = "WaitingForWorkers"
	ReasonWaitingForCluster      = "WaitingForCluster"
	ReasonWaitingForAddons       = "WaitingForAddons"
	ReasonPaused                 = "Paused"
	ReasonDeleting               = "Deleting"
)

// Reasons of the other conditions.
const (
	ReasonAsDeclared      = "AsDeclared"
	ReasonNotPaused       = "NotPaused"
	ReasonNotStalled      = "NotStalled"
	ReasonFieldConflict   = "FieldConflict"
	ReasonForeignFields   = "ForeignFields"
	ReasonWithinLimit     = "WithinLimit"
	ReasonAboveLimit      = "AboveLimit"
	ReasonNamespaceExempt = "NamespaceExempt"
	ReasonBalanceable     = "Balanceable"
	ReasonPoolsDiffer     = "PoolsDiffer"
	ReasonApplied         = "Applied"
	ReasonAddonBlocked    = "AddonBlocked"
	ReasonUpToDate        = "UpToDate"
	ReasonWaitingForTurn  = "WaitingForTurn"
	ReasonRollingOut      = "RollingOut"
	ReasonPassedOver      = "PassedOver"
	ReasonRolloutOnHold   = "RolloutOnHold"
)

// AutoscalerReadyCondition is on a TenantCluster only while Tenantry runs cluster-autoscaler for it.
const AutoscalerReadyCondition = "AutoscalerReady"

// Reasons of the conditions AutoscalerReady and PoolsBalanceable.
const (
	ReasonAutoscalerRunning     = "AutoscalerRunning"
	ReasonAutoscalerUnavailable = "AutoscalerUnavailable"
	ReasonAutoscalerStopping    = "AutoscalerStopping"
	ReasonAutoscalerStopped     = "AutoscalerStopped"
	ReasonAutoscalerNotManaged  = "AutoscalerNotManaged"
	ReasonNoAutoscalerImage     = "NoAutoscalerImage"
	ReasonOnlyByShape           = "OnlyByShape"
	ReasonOutsideBounds         = "OutsideBounds"
)
