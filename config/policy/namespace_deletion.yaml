# Refuses a delete of a namespace that holds a protected cluster.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: namespace-deletion
spec:
  failurePolicy: Ignore # See fail_closed.yaml.
  paramKind: {apiVersion: tenancy.cluster.x-k8s.io/v1alpha1, kind: TenantCluster}
  matchConstraints:
    resourceRules:
    - {apiGroups: [""], apiVersions: [v1], resources: [namespaces], operations: [DELETE]}
  validations:
  - expression: params.spec.?deletionPolicy.orValue('') != 'Protect' || has(oldObject.metadata.deletionTimestamp)
    reason: Forbidden
    messageExpression: >-
      'the namespace holds TenantCluster ' + params.metadata.name + ', whose spec.deletionPolicy is Protect: set that to Delete first'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: namespace-deletion
spec:
  policyName: namespace-deletion
  paramRef: {selector: {}, parameterNotFoundAction: Allow}
  validationActions: [Deny]
