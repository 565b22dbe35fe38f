# A cluster of the profile eks, which must be applied first:
#   AWS_REGION=eu-west-1 clusterctl generate cluster NAME --from cluster-template-eks.yaml --kubernetes-version v1.35.0 --worker-machine-count 3
apiVersion: tenancy.cluster.x-k8s.io/v1alpha1
kind: TenantCluster
metadata:
  name: "${CLUSTER_NAME}"
spec:
  profile: eks
  version: "${KUBERNETES_VERSION}"
  params:
    region: "${AWS_REGION}"
  # No controlPlane.replicas: an EKS control plane has none.
  workers:
  - name: default
    replicas: ${WORKER_MACHINE_COUNT}
    failureDomains: ["${AWS_REGION}a", "${AWS_REGION}b", "${AWS_REGION}c"]
