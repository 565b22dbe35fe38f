package v1alpha1

// AllowMoveAnnotation with the value "true" on a TenantCluster lets clusterctl move a cluster with a hosted control plane.
// clusterctl does not move that control plane's data, so Tenantry otherwise blocks the move.
const AllowMoveAnnotation = "tenancy.cluster.x-k8s.io/allow-move"
