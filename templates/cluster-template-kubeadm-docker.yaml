# A cluster of the profile kubeadm-docker, which must be applied first:
#   clusterctl generate cluster NAME --from cluster-template-kubeadm-docker.yaml --kubernetes-version v1.35.0 --worker-machine-count 2
apiVersion: tenancy.cluster.x-k8s.io/v1alpha1
kind: TenantCluster
metadata:
  name: "${CLUSTER_NAME}"
spec:
  profile: kubeadm-docker
  version: "${KUBERNETES_VERSION}"
  controlPlane:
    replicas: ${CONTROL_PLANE_MACHINE_COUNT}
  workers:
  - name: default
    replicas: ${WORKER_MACHINE_COUNT}
