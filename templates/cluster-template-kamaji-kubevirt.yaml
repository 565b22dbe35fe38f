# A cluster of the profile kamaji-kubevirt, which must be applied first:
#   clusterctl generate cluster NAME --from cluster-template-kamaji-kubevirt.yaml --kubernetes-version v1.35.0 --worker-machine-count 2
apiVersion: tenancy.cluster.x-k8s.io/v1alpha1
kind: TenantCluster
metadata:
  name: "${CLUSTER_NAME}"
spec:
  profile: kamaji-kubevirt
  version: "${KUBERNETES_VERSION}"
  # No controlPlane.replicas: clusterctl would write 1 where none is given, in place of the provider's default.
  workers:
  - name: default
    replicas: ${WORKER_MACHINE_COUNT}
