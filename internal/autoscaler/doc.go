// Package autoscaler has what Tenantry knows of cluster-autoscaler: its flags, its annotations, the objects that run it,
// the labels that differ between equal pools, and its rules for when two Nodes are similar. It is pure, and of Tenantry
// it imports the API, digest, overrides and version.
package autoscaler
