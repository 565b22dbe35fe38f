# A cluster of the profile k0smotron-openstack, which must be applied first:
#   clusterctl generate cluster NAME --from cluster-template-k0smotron-openstack.yaml --kubernetes-version v1.35.1+k0s.0 --worker-machine-count 2
apiVersion: tenancy.cluster.x-k8s.io/v1alpha1
kind: TenantCluster
metadata:
  name: "${CLUSTER_NAME}"
spec:
  profile: k0smotron-openstack
  version: "${KUBERNETES_VERSION}"
  # No controlPlane.replicas, so that kubectl scale can change it.
  workers:
  - name: default
    replicas: ${WORKER_MACHINE_COUNT}
