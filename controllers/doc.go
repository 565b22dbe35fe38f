// Package controllers holds Tenantry's reconcilers. They read, call the pure packages, write and report.
// It may import every package under internal.
//
// # Reconciling a TenantCluster
//
// A reconcile has 5 minutes. The few writes that no stall may prevent are one step, writeOutsidePlan. After its writes, the
// controller waits for its cache to show them, and computes the status from a second pass. A new cluster's first status is left
// to a later reconcile, so that in a burst the other clusters' objects come first. Until the cluster is Ready, a status that only
// reports its machines' progress is written at most every 15 seconds. The time comes from an injected clock, and waiting for a
// time is one requeue.
//
// A failure that may pass is retried with a backoff of up to 30 seconds. A cluster is retried on a timer, every two minutes, only
// where the cause cannot always be watched: after a refused write, while it is stalled with ProviderNotInstalled, NameConflict,
// ValueTaken, AdoptionRefused or AdoptionWouldReplace, while someone else's autoscaler is in the way, or while it is capped and
// machines that stay in deletion count against the namespace's quota.
//
// # Fairness
//
// A namespace's first request goes ahead of another namespace's backlog. Clusters of 30 groups or more are reconciled one at a
// time in their namespace, and together use at most half the workers. A change that reaches a whole fleet has the lowest
// priority. So has a new manager's first pass, which starts with the clusters whose pools were written last.
//
// # Deletion
//
// The TenantCluster gets its finalizer at admission, or else before anything is built. The finalizer deletes the Cluster, and
// Cluster API does the rest in its own order. Deleting a CRD deletes its objects past admission. So the controller reads the
// TenantCluster and its CRD live before it deletes a Cluster, and orphans the cluster if the CRD is being deleted or the policy
// is Protect.
//
// The deletion guards are the ValidatingAdmissionPolicies in config/policy, whose params are the TenantClusters of the request's
// namespace. So the guards need no manager, and no mark that could be late or left behind. The price is that the API server
// caches the TenantClusters, and evaluates a guarded delete once for each in the namespace. While it cannot read them yet, such
// deletes fail in Tenantry's namespaces, and pass in others. Controllers are known by name, since an administrator has every
// verb.
//
// A provider needs its credentials and its infrastructure cluster to delete Machines. While a namespace is deleted, a policy
// keeps both until the TenantCluster has gone. An orphaned cluster has no TenantCluster, so a webhook, which fails open, keeps
// its infrastructure cluster.
//
// # Self-service
//
// A tenant gets no rights on Secrets or Machines in general, since RBAC cannot narrow those by label. A controller keeps a Role
// that names the kubeconfigs, and deletes it with the namespace's last TenantCluster. To replace a Machine, the tenant annotates
// its TenantCluster, and the manager checks the request again and deletes the Machine.
//
// # Unique params
//
// The value of a unique param is a label on the Cluster and the infrastructure cluster. Before a manager first writes such a
// label, it looks for the label live, under a lock for the profile. Managers that split one profile's clusters do not share that
// lock.
//
// # Checks before a drain
//
// While a cluster rolls or waits for its turn, the check is repeated once an hour. While a finding delays a rollout or a sleep,
// it is repeated every 30 seconds. A check has 10 seconds, and reads at most 32 MiB. The names of budgets and webhooks are stored
// only in the TenantCluster's status.
//
// # The Role tenantry-kubeconfigs
//
// The Role names the Secret CLUSTER-kubeconfig only if Tenantry manages the Cluster, the Secret has the Cluster's name label, and
// the Cluster or its control plane owns the Secret.
package controllers

// +kubebuilder:rbac:groups=tenancy.cluster.x-k8s.io,resources=tenantclusters;tenantprofiles;namespacedtenantprofiles,verbs=get;list;watch;patch
// +kubebuilder:rbac:groups=tenancy.cluster.x-k8s.io,resources=tenantclusters/status;tenantprofiles/status;namespacedtenantprofiles/status;tenantquotas/status,verbs=update
// +kubebuilder:rbac:groups=tenancy.cluster.x-k8s.io,resources=tenantquotas,verbs=get;list;watch
// +kubebuilder:rbac:groups=tenancy.cluster.x-k8s.io,resources=tenantprofilerevisions,verbs=get;list;watch;create;patch;delete

// Only a user with this verb may remove the finalizer from a TenantCluster that is being deleted.
// +kubebuilder:rbac:groups=tenancy.cluster.x-k8s.io,resources=tenantclusters,verbs=manage-machines

// +kubebuilder:rbac:groups=cluster.x-k8s.io,resources=clusters;machinedeployments;machinepools;machinehealthchecks,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups=cluster.x-k8s.io,resources=machinedeployments/scale;machinepools/scale,verbs=patch
// +kubebuilder:rbac:groups=cluster.x-k8s.io,resources=machinesets;machines,verbs=get;list;watch
// +kubebuilder:rbac:groups=addons.cluster.x-k8s.io,resources=clusterresourcesets,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups=addons.cluster.x-k8s.io,resources=clusterresourcesetbindings,verbs=get;list;watch

// Cluster API cannot finish deleting a Machine whose infrastructure CRD was deleted, so its finalizer is removed.
// +kubebuilder:rbac:groups=cluster.x-k8s.io,resources=machines,verbs=patch

// A profile may name any provider's kinds, so these cannot be listed.
// +kubebuilder:rbac:groups=infrastructure.cluster.x-k8s.io;bootstrap.cluster.x-k8s.io;controlplane.cluster.x-k8s.io,resources=*,verbs=get;list;watch;create;patch;delete

// Add-ons are read from any namespace, and delivered through Secrets in each tenant's.
// +kubebuilder:rbac:groups="",resources=secrets,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups="",resources=configmaps,verbs=list;watch

// +kubebuilder:rbac:groups="",resources=namespaces,verbs=get;list;watch
// +kubebuilder:rbac:groups=apiextensions.k8s.io,resources=customresourcedefinitions,verbs=get;list;watch
// +kubebuilder:rbac:groups=events.k8s.io,resources=events,verbs=create;patch

// The webhooks ask who has a verb, and the diagnostics endpoint asks who is calling.
// +kubebuilder:rbac:groups=authorization.k8s.io,resources=subjectaccessreviews,verbs=create
// +kubebuilder:rbac:groups=authentication.k8s.io,resources=tokenreviews,verbs=create
