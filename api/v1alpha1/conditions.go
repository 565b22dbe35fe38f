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
	// AutoscalerReadyCondition is on a TenantCluster only while Tenantry runs cluster-autoscaler for it.
	AutoscalerReadyCondition = "AutoscalerReady"
	// VersionSupportedCondition is false on a TenantCluster with a version that is deprecated, or expires within 30 days.
	VersionSupportedCondition = "VersionSupported"
	// DrainableCondition is on a TenantCluster whose machines are going, or are to go. It is false if something in the
	// workload cluster would block a drain, or keep the cluster from waking.
	DrainableCondition = "Drainable"
	// UpToDateCondition is true on a TenantProfile when all its clusters are on its present spec.
	UpToDateCondition = "UpToDate"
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
	// ReasonQuotaReached means that a TenantQuota has no room for what the cluster declares.
	ReasonQuotaReached = "QuotaReached"
	// ReasonValueTaken means that another cluster has the value of one of its unique params.
	ReasonValueTaken = "ValueTaken"
	// ReasonMachineFailed means that a Machine will never be ready, and that nothing is going to replace it.
	ReasonMachineFailed = "MachineFailed"
	// ReasonEtcdQuorumAtRisk means that a control-plane Machine is not deleted, because etcd may need its member.
	ReasonEtcdQuorumAtRisk = "EtcdQuorumAtRisk"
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
	// ReasonWaitingForResources means that one of the profile's resources lacks its source, or is not ready itself.
	ReasonWaitingForResources = "WaitingForResources"
)

// Reasons for which a cluster is not adopted. Nothing has been written to it.
const (
	ReasonWaitingToAdopt       = "WaitingToAdopt"
	ReasonAdoptionRefused      = "AdoptionRefused"
	ReasonAdoptionWouldReplace = "AdoptionWouldReplace"
)

// Reasons of the condition Ready of a cluster that is asleep. It is true only with the first.
const (
	ReasonHibernated         = "Hibernated"
	ReasonHibernating        = "Hibernating"
	ReasonHibernationRefused = "HibernationRefused"
)

// Reasons of the conditions AutoscalerReady and PoolsBalanceable.
const (
	ReasonAutoscalerRunning     = "AutoscalerRunning"
	ReasonAutoscalerUnavailable = "AutoscalerUnavailable"
	ReasonAutoscalerStopping    = "AutoscalerStopping"
	ReasonAutoscalerStopped     = "AutoscalerStopped"
	ReasonAutoscalerNotManaged  = "AutoscalerNotManaged"
	ReasonTemplateNotServed     = "TemplateNotServed"
	ReasonNoAutoscalerImage     = "NoAutoscalerImage"
	ReasonOnlyByShape           = "OnlyByShape"
	ReasonOutsideBounds         = "OutsideBounds"
)

// Reasons of the condition VersionSupported.
const (
	ReasonSupported         = "Supported"
	ReasonVersionDeprecated = "VersionDeprecated"
	ReasonVersionExpiring   = "VersionExpiring"
	ReasonVersionExpired    = "VersionExpired"
)

// Reasons of the condition Drainable.
const (
	ReasonNothingFound        = "NothingFound"
	ReasonBudgetBlocksDrain   = "BudgetBlocksDrain"
	ReasonWebhookBlocksWaking = "WebhookBlocksWaking"
	// ReasonClusterUnreachable is also why a TenantAccessRequest is not Ready.
	ReasonClusterUnreachable = "ClusterUnreachable"
)

// Reasons of a TenantAccessRequest's condition Ready. It is true only with the first.
const (
	ReasonIssued          = "Issued"
	ReasonNotAdmitted     = "NotAdmitted"
	ReasonLoginNotOffered = "LoginNotOffered"
	ReasonNotSigned       = "NotSigned"
)

// Reasons for which a TenantProfile stalls.
const (
	ReasonProgressDeadlineExceeded = "ProgressDeadlineExceeded"
	ReasonClusterStalled           = "ClusterStalled"
	ReasonClusterUnhealthy         = "ClusterUnhealthy"
	ReasonStageUnproven            = "StageUnproven"
)

// Reasons of a TenantQuota's condition Ready. It is true only with the first.
const (
	ReasonEnforced = "Enforced"
	// ReasonWaitingForCapacity means that a pool or a control plane lacks CapacityAnnotation.
	ReasonWaitingForCapacity = "WaitingForCapacity"
	// ReasonWaitingForRequests means that growth that was admitted before the quota may still be stored.
	ReasonWaitingForRequests = "WaitingForRequests"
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
	// ReasonWaitingForApproval is also why a new cluster is not Ready.
	ReasonWaitingForApproval = "WaitingForApproval"
	// ReasonAboveQuota is why WithinLimits is false while the namespace uses more than a TenantQuota allows.
	ReasonAboveQuota = "AboveQuota"
)
