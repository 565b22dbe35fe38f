# Kubernetes deletes all of a namespace's objects at once, but a provider needs its credentials and its infrastructure
# cluster to delete machines. The TenantCluster goes after its Cluster, and the namespace controller then tries again.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: deletion-order
spec:
  failurePolicy: Ignore
  paramKind: {apiVersion: tenancy.cluster.x-k8s.io/v1alpha1, kind: TenantCluster}
  matchConstraints:
    resourceRules:
    - {apiGroups: ["*"], apiVersions: ["*"], resources: ["*"], operations: [DELETE], scope: Namespaced}
    objectSelector:
      matchExpressions:
      - {key: tenancy.cluster.x-k8s.io/built-for, operator: Exists}
  matchConditions:
  - name: by-the-namespace-controller
    expression: request.userInfo.username in ['system:serviceaccount:kube-system:namespace-controller', 'system:kube-controller-manager']
  - name: built-for-this-tenantcluster
    expression: oldObject.metadata.labels['tenancy.cluster.x-k8s.io/built-for'] == params.metadata.name
  variables:
  - name: isResource
    expression: "'tenancy.cluster.x-k8s.io/resource' in oldObject.metadata.labels"
  - name: isInfrastructureCluster
    expression: request.kind.group == 'infrastructure.cluster.x-k8s.io' && !request.kind.kind.endsWith('Template')
  validations:
  - expression: "!has(namespaceObject.metadata.deletionTimestamp) || !variables.isResource && !variables.isInfrastructureCluster"
    reason: Forbidden
    messageExpression: "'cluster ' + params.metadata.name + ' needs this object to delete its machines: it is deleted after them'"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: deletion-order
spec:
  policyName: deletion-order
  paramRef: {selector: {}, parameterNotFoundAction: Allow}
  validationActions: [Deny]
