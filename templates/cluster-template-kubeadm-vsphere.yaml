# A cluster of the profile kubeadm-vsphere, which must be applied first:
#   CONTROL_PLANE_ENDPOINT_IP=192.0.2.10 clusterctl generate cluster NAME --from cluster-template-kubeadm-vsphere.yaml --kubernetes-version v1.35.0 --worker-machine-count 2
apiVersion: tenancy.cluster.x-k8s.io/v1alpha1
kind: TenantCluster
metadata:
  name: "${CLUSTER_NAME}"
spec:
  profile: kubeadm-vsphere
  version: "${KUBERNETES_VERSION}"
  params:
    endpoint: "${CONTROL_PLANE_ENDPOINT_IP}"
  controlPlane:
    replicas: ${CONTROL_PLANE_MACHINE_COUNT}
  workers:
  - name: default
    replicas: ${WORKER_MACHINE_COUNT}
