# The webhooks fail closed, so these conditions decide what still works while the manager is down.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: validating-webhook-configuration
webhooks:
# Each webhook on Cluster API's kinds has a twin that fails open, for other people's namespaces. The twin comes first:
# the API server looks at a namespace once for each webhook, so one that gets its label in between meets both, not neither.
- name: growth-elsewhere.tenancy.cluster.x-k8s.io
  namespaceSelector: &elsewhere
    matchExpressions:
    - {key: tenancy.cluster.x-k8s.io/managed, operator: DoesNotExist}
    - {key: tenancy.cluster.x-k8s.io/limits, operator: NotIn, values: [exempt]}
  matchConditions: &growth
  # A Scale leaves out a count of 0. Elsewhere a missing count becomes 1.
  - name: count-or-surge-grows-or-capacity-changes
    expression: >-
      object.spec.?replicas.orValue(object.kind == 'Scale' ? 0 : 1) >
        (oldObject == null ? 0 : oldObject.spec.?replicas.orValue(object.kind == 'Scale' ? 0 : 1)) ||
      object.metadata.?annotations[?'tenancy.cluster.x-k8s.io/capacity'].orValue('none') !=
        (oldObject == null ? 'none' : oldObject.metadata.?annotations[?'tenancy.cluster.x-k8s.io/capacity'].orValue('none')) ||
      object.metadata.?annotations[?'tenancy.cluster.x-k8s.io/cloud-max'].orValue('') !=
        (oldObject == null ? '' : oldObject.metadata.?annotations[?'tenancy.cluster.x-k8s.io/cloud-max'].orValue('')) ||
      object.kind == 'MachineDeployment' && oldObject != null &&
        [object.spec.?rollout.strategy.rollingUpdate.maxSurge.orValue(dyn(0))].exists(now,
          [oldObject.spec.?rollout.strategy.rollingUpdate.maxSurge.orValue(dyn(0))].exists(was,
            now != was && !(type(now) == int && type(was) == int && now < was)))
  # A provider copies the size that its cloud has chosen, and stops reconciling if that is refused. The pool counts as its
  # maximum already. A provider is whoever may write the status of its pool objects in every namespace.
  - name: not-the-clouds-own-size
    expression: >-
      !(object.kind == 'MachinePool' && oldObject != null &&
        'tenancy.cluster.x-k8s.io/cloud-max' in oldObject.metadata.?annotations.orValue({}) &&
        ['tenancy.cluster.x-k8s.io/cloud-max', 'tenancy.cluster.x-k8s.io/capacity'].all(key,
          object.metadata.?annotations[?key].orValue('') == oldObject.metadata.annotations[?key].orValue('')) &&
        authorizer.group(oldObject.spec.template.spec.infrastructureRef.apiGroup)
          .resource(oldObject.spec.template.spec.infrastructureRef.kind.lowerAscii() + 's').subresource('status').check('patch').allowed())
- name: growth.tenancy.cluster.x-k8s.io
  namespaceSelector: &managed
    matchExpressions:
    - {key: tenancy.cluster.x-k8s.io/managed, operator: Exists}
    - {key: tenancy.cluster.x-k8s.io/limits, operator: NotIn, values: [exempt]}
  matchConditions: *growth
- name: machines-elsewhere.tenancy.cluster.x-k8s.io
  namespaceSelector: *elsewhere
  matchConditions: &machines
  - name: created-or-grown-or-capacity-changes
    expression: >-
      oldObject == null || object.spec.?replicas.orValue(0) > oldObject.spec.?replicas.orValue(0) ||
      object.metadata.?annotations[?'tenancy.cluster.x-k8s.io/capacity'].orValue('none') !=
        oldObject.metadata.?annotations[?'tenancy.cluster.x-k8s.io/capacity'].orValue('none')
  # What Cluster API's controllers create in a rollout or a remediation is already counted in its parent.
  - name: not-a-controllers-child
    expression: >-
      !(object.metadata.?ownerReferences.orValue([]).exists(owner, owner.?controller.orValue(false)) &&
        authorizer.group('tenancy.cluster.x-k8s.io').resource('tenantclusters').namespace(request.namespace)
          .check('manage-machines').allowed())
  # So is a control plane's. Its controller, whichever provider's it is, may write its status in every namespace.
  - name: not-a-control-planes-child
    expression: >-
      [object.metadata.?ownerReferences.orValue([]).filter(owner,
        owner.?controller.orValue(false) && owner.apiVersion.startsWith('controlplane.cluster.x-k8s.io/'))].all(owners,
          request.kind.kind != 'Machine' || size(owners) == 0 ||
          !authorizer.group('controlplane.cluster.x-k8s.io').resource(owners[0].kind.lowerAscii() + 's').subresource('status')
            .check('patch').allowed())
- name: machines.tenancy.cluster.x-k8s.io
  namespaceSelector: *managed
  matchConditions: *machines
- name: hosted-elsewhere.tenancy.cluster.x-k8s.io
  namespaceSelector: *elsewhere
  matchConditions: &hosted
  - name: count-grows
    expression: object.?spec.?replicas.orValue(0) > oldObject.?spec.?replicas.orValue(0)
- name: hosted.tenancy.cluster.x-k8s.io
  namespaceSelector: *managed
  matchConditions: *hosted
- name: tenantcluster.tenancy.cluster.x-k8s.io
  matchConditions:
  # Beside a change of the spec: a delete that may be refused, whatever would leave a cluster with no limit, a turn,
  # and a Machine to replace.
  - name: spec-changes-or-cluster-is-let-go
    expression: >-
      oldObject == null ||
      (object == null
        ? oldObject.spec.?deletionPolicy.orValue('') == 'Protect' ||
          request.?options.?propagationPolicy.orValue('') == 'Orphan' ||
          request.?options.?orphanDependents.orValue(false)
        : object.spec != oldObject.spec ||
          !(object.metadata.?annotations[?'tenancy.cluster.x-k8s.io/replace-machine'].orValue('') in
            ['', oldObject.metadata.?annotations[?'tenancy.cluster.x-k8s.io/replace-machine'].orValue('')]) ||
          object.metadata.?annotations[?'tenancy.cluster.x-k8s.io/turn'].orValue('') !=
            oldObject.metadata.?annotations[?'tenancy.cluster.x-k8s.io/turn'].orValue('')) ||
      (object == null
        ? !('tenancy.cluster.x-k8s.io/finalizer' in oldObject.metadata.?finalizers.orValue([]))
        : 'clusterctl.cluster.x-k8s.io/delete-for-move' in object.metadata.?annotations.orValue({}) &&
            !('clusterctl.cluster.x-k8s.io/delete-for-move' in oldObject.metadata.?annotations.orValue({})) ||
          has(oldObject.metadata.deletionTimestamp) &&
            'tenancy.cluster.x-k8s.io/finalizer' in oldObject.metadata.?finalizers.orValue([]) &&
            !('tenancy.cluster.x-k8s.io/finalizer' in object.metadata.?finalizers.orValue([]))) &&
      !authorizer.group('tenancy.cluster.x-k8s.io').resource('tenantclusters').namespace(request.namespace)
        .check('manage-machines').allowed()
- name: tenantprofile.tenancy.cluster.x-k8s.io
  matchConditions:
  - name: spec-changes
    expression: object == null || oldObject == null || object.metadata.generation != oldObject.metadata.generation
- name: namespacedtenantprofile.tenancy.cluster.x-k8s.io
  matchConditions:
  - name: spec-changes
    expression: oldObject == null || object.metadata.generation != oldObject.metadata.generation
- name: namespacedtenantprofile-delete.tenancy.cluster.x-k8s.io
  matchConditions:
  - name: has-params
    expression: oldObject.?spec.params.hasValue()
- name: tenantprofilerevision.tenancy.cluster.x-k8s.io
  matchConditions:
  - name: spec-changes
    expression: oldObject == null || object.metadata.generation != oldObject.metadata.generation
- name: tenantquota.tenancy.cluster.x-k8s.io
  matchConditions:
  - name: spec-changes
    expression: oldObject == null || object.metadata.generation != oldObject.metadata.generation
- name: namespace.tenancy.cluster.x-k8s.io
  objectSelector:
    matchLabels: {tenancy.cluster.x-k8s.io/limits: exempt}
  matchConditions:
  - name: becomes-exempt
    expression: oldObject.metadata.?labels[?'tenancy.cluster.x-k8s.io/limits'].orValue('') != 'exempt'
- name: infrastructure.tenancy.cluster.x-k8s.io
  objectSelector:
    matchExpressions:
    - {key: tenancy.cluster.x-k8s.io/built-for, operator: Exists}
  matchConditions:
  - name: is-the-infrastructure-cluster
    expression: >-
      oldObject.metadata.name == oldObject.metadata.labels['tenancy.cluster.x-k8s.io/built-for'] ||
      'tenancy.cluster.x-k8s.io/adoption' in oldObject.metadata.?annotations.orValue({})
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: mutating-webhook-configuration
webhooks:
- name: defaults.tenancy.cluster.x-k8s.io
  matchConditions:
  - name: spec-changes
    expression: oldObject == null || object.?spec != oldObject.?spec
