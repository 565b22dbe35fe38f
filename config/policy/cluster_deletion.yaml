# Refuses a direct delete of the objects whose deletion takes a cluster's machines along.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: cluster-deletion
spec:
  failurePolicy: Ignore # See fail_closed.yaml.
  paramKind: {apiVersion: tenancy.cluster.x-k8s.io/v1alpha1, kind: TenantCluster}
  matchConstraints:
    resourceRules:
    - apiGroups: [cluster.x-k8s.io]
      apiVersions: ["*"]
      resources: [clusters, machinedeployments, machinepools]
      operations: [DELETE]
    - apiGroups: [infrastructure.cluster.x-k8s.io, controlplane.cluster.x-k8s.io, bootstrap.cluster.x-k8s.io]
      apiVersions: ["*"]
      resources: ["*"]
      operations: [DELETE]
      scope: Namespaced
    # A machine's own objects are deleted all the time, and a profile's resources are built again.
    objectSelector:
      matchExpressions:
      - {key: cluster.x-k8s.io/set-name, operator: DoesNotExist}
      - {key: cluster.x-k8s.io/control-plane-name, operator: DoesNotExist}
      - {key: tenancy.cluster.x-k8s.io/resource, operator: DoesNotExist}
  matchConditions:
  - name: belongs-to-this-tenantcluster
    expression: >-
      request.kind.kind == 'Cluster'
        ? oldObject.metadata.name == params.metadata.name
        : oldObject.metadata.?labels[?'cluster.x-k8s.io/cluster-name'].orValue('') == params.metadata.name ||
          oldObject.metadata.?ownerReferences.orValue([]).exists(owner, owner.kind == 'Cluster' && owner.name == params.metadata.name)
  variables:
  - name: annotations
    expression: oldObject.metadata.?annotations.orValue({})
  - name: ownerKinds
    expression: oldObject.metadata.?ownerReferences.orValue([]).map(owner, owner.kind)
  - name: policy
    expression: params.spec.?deletionPolicy.orValue('Delete')
  - name: adopts
    expression: params.spec.?adopt.orValue(false)
  - name: wasAdopted
    expression: variables.adopts || params.spec.?workers.orValue([]).exists(pool, has(pool.machineDeployments) || has(pool.machinePool))
  # Neither is true of a TenantCluster that only has the name of someone else's Cluster. A restore drops the status.
  - name: hasCluster
    expression: >-
      params.?status.?revision.orValue('') != '' ||
      'tenancy.cluster.x-k8s.io/initialized' in params.metadata.?annotations.orValue({})
  - name: wasBuilt
    expression: oldObject.metadata.?labels[?'tenancy.cluster.x-k8s.io/built-for'].orValue('') == params.metadata.name

  # What the object is.
  - name: isCluster
    expression: request.kind.kind == 'Cluster'
  - name: isTemplate
    expression: request.kind.kind.endsWith('Template')
  - name: isControlPlaneOrInfrastructure
    expression: >-
      request.kind.group in ['infrastructure.cluster.x-k8s.io', 'controlplane.cluster.x-k8s.io'] && !variables.isTemplate &&
      ('Cluster' in variables.ownerKinds || variables.wasBuilt && oldObject.metadata.name == params.metadata.name)
  - name: isPool
    expression: request.kind.kind in ['MachineDeployment', 'MachinePool'] || 'MachinePool' in variables.ownerKinds

  # Whether it is guarded. An adoption compares the templates, so it needs them until it has happened.
  - name: isGuarded
    expression: >-
      variables.isCluster
        ? variables.adopts || variables.wasBuilt && !('tenancy.cluster.x-k8s.io/orphaned' in variables.annotations)
        : (variables.adopts || variables.hasCluster) && (
            variables.isControlPlaneOrInfrastructure ||
            variables.isPool && (variables.policy == 'Protect' || variables.wasAdopted) ||
            variables.isTemplate && !variables.hasCluster)

  # Which deletes go through.
  - name: deletionHasBegun
    expression: >-
      has(oldObject.metadata.deletionTimestamp) || has(namespaceObject.metadata.deletionTimestamp) ||
      has(params.metadata.deletionTimestamp) && variables.policy == 'Delete'
  - name: isMarked
    expression: >-
      variables.annotations[?'tenancy.cluster.x-k8s.io/allow-delete'].orValue('false') != 'false' ||
      'clusterctl.cluster.x-k8s.io/delete-for-move' in variables.annotations
  # By name, since an administrator has every verb. A provider may be installed in any namespace, with a prefix or a suffix.
  - name: isByController
    expression: >-
      request.userInfo.username.matches('^system:serviceaccount:[^:]+:[^:]*(tenantry-manager|capi-manager)[^:]*$') ||
      request.userInfo.username in ['system:serviceaccount:kube-system:generic-garbage-collector', 'system:kube-controller-manager']

  - name: advice
    expression: >-
      !variables.hasCluster && variables.adopts ? 'it is waiting to adopt this cluster: delete the TenantCluster first' :
      variables.isPool ? 'to remove a pool, take it out of the TenantCluster' :
      'to delete the cluster, delete the TenantCluster'
  validations:
  - expression: >-
      !variables.isGuarded || variables.deletionHasBegun || variables.isMarked || variables.isByController && !variables.isCluster
    reason: Forbidden
    messageExpression: >-
      'TenantCluster ' + params.metadata.name + ' guards this ' + request.kind.kind + ': ' + variables.advice +
      '. To delete this object all the same, annotate it with tenancy.cluster.x-k8s.io/allow-delete=true'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: cluster-deletion
spec:
  policyName: cluster-deletion
  paramRef: {selector: {}, parameterNotFoundAction: Allow}
  validationActions: [Deny]
