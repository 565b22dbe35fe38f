# A cluster of the profile kubeadm-aws, which must be applied first:
#   AWS_REGION=eu-west-1 clusterctl generate cluster NAME --from cluster-template-kubeadm-aws.yaml --kubernetes-version v1.35.0 --control-plane-machine-count 3 --worker-machine-count 3
apiVersion: tenancy.cluster.x-k8s.io/v1alpha1
kind: TenantCluster
metadata:
  name: "${CLUSTER_NAME}"
spec:
  profile: kubeadm-aws
  version: "${KUBERNETES_VERSION}"
  params:
    region: "${AWS_REGION}"
  controlPlane:
    replicas: ${CONTROL_PLANE_MACHINE_COUNT}
  workers:
  - name: default
    replicas: ${WORKER_MACHINE_COUNT}
    failureDomains: ["${AWS_REGION}a", "${AWS_REGION}b", "${AWS_REGION}c"]
