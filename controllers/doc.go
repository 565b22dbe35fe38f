// Package controllers holds Tenantry's reconcilers. They read, call the pure packages, write and report.
// It may import every package under internal.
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
