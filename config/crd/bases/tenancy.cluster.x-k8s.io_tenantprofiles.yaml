---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.21.0
  labels:
    cluster.x-k8s.io/v1beta2: v1alpha1
    clusterctl.cluster.x-k8s.io/move: ""
  name: tenantprofiles.tenancy.cluster.x-k8s.io
spec:
  group: tenancy.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    kind: TenantProfile
    listKind: TenantProfileList
    plural: tenantprofiles
    shortNames:
    - tp
    singular: tenantprofile
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.limits.maxNodesTotal
      name: Limit
      type: integer
    - jsonPath: .status.clusters.total
      name: Clusters
      type: integer
    - jsonPath: .status.clusters.upToDate
      name: Up-to-date
      type: integer
    - jsonPath: .status.clusters.rolling
      name: Rolling
      type: integer
    - jsonPath: .status.clusters.waiting
      name: Waiting
      type: integer
    - jsonPath: .status.clusters.passedOver
      name: Passed-over
      type: integer
    - jsonPath: .status.revision
      name: Revision
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: TenantProfile is the platform team's recipe for clusters. Tenants
          may read it, so it holds no secret.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: spec is the recipe.
            properties:
              access:
                description: |-
                  access lets people log in to the clusters with tenantry login. Omitted, nobody can.
                  It is read from the live profile, and makes no revision.
                properties:
                  maxDuration:
                    description: maxDuration is how long a certificate lasts, from
                      10 minutes to 24 hours. Omitted, it is an hour.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: must be from 10m to 24h
                      rule: duration(self) >= duration('10m') && duration(self) <=
                        duration('24h')
                type: object
              addons:
                description: addons are delivered to every cluster.
                items:
                  description: Addon is a plain manifest that is delivered to every
                    cluster of a profile.
                  properties:
                    allowedOverrides:
                      description: allowedOverrides are what a tenant may override.
                        Omitted, nothing.
                      items:
                        description: |-
                          AllowedOverride names what a tenant may override: scheduling, labels, resources, replicas, args or env,
                          and for a control plane machineType.
                          args.NAME and env.NAME allow one name, and a trailing * allows every name that starts so.
                        maxLength: 140
                        pattern: ^(scheduling|labels|resources|replicas|machineType|(args|env)(\.([A-Za-z0-9._-]+\*?|\*))?)$
                        type: string
                      maxItems: 64
                      type: array
                      x-kubernetes-list-type: set
                    beforePodNetwork:
                      description: beforePodNetwork makes the add-on run in bootstrap
                        mode.
                      type: boolean
                    components:
                      description: components are the platform's overrides, and how
                        each port can be moved.
                      items:
                        description: AddonComponent is what a profile says of one
                          workload of an add-on.
                        properties:
                          args:
                            description: args are added to those that are there, by
                              name.
                            items:
                              description: Arg is one command-line flag.
                              properties:
                                name:
                                  description: name is the flag without its dashes.
                                  maxLength: 128
                                  pattern: ^[A-Za-z0-9][A-Za-z0-9._-]*$
                                  type: string
                                value:
                                  description: value is the flag's value, as literal
                                    text.
                                  maxLength: 1024
                                  type: string
                              required:
                              - name
                              type: object
                            maxItems: 64
                            type: array
                            x-kubernetes-list-map-keys:
                            - name
                            x-kubernetes-list-type: map
                          env:
                            description: env is added to what is there, by name.
                            items:
                              description: EnvVar is one environment variable. It
                                cannot refer to a Secret or a ConfigMap.
                              properties:
                                name:
                                  description: name is the variable's name.
                                  maxLength: 128
                                  pattern: ^[A-Za-z_][A-Za-z0-9._-]*$
                                  type: string
                                value:
                                  description: value is the variable's value, as literal
                                    text.
                                  maxLength: 4096
                                  type: string
                              required:
                              - name
                              type: object
                            maxItems: 64
                            type: array
                            x-kubernetes-list-map-keys:
                            - name
                            x-kubernetes-list-type: map
                          labels:
                            additionalProperties:
                              description: LabelValue is the value of a Kubernetes
                                label.
                              maxLength: 63
                              type: string
                            description: labels go on the workload and its pods. They
                              never change a selector.
                            maxProperties: 64
                            type: object
                          name:
                            description: name is the name of a Deployment, StatefulSet,
                              DaemonSet, Job or CronJob in the manifest.
                            maxLength: 253
                            minLength: 1
                            type: string
                          ports:
                            description: ports say how each port can be moved when
                              it clashes in bootstrap mode.
                            items:
                              description: MovablePort says how to make a program
                                listen elsewhere.
                              properties:
                                arg:
                                  description: arg is the flag that sets the port,
                                    with $(port) where the number goes.
                                  maxLength: 256
                                  pattern: ^-[^=\s]+=.*\$\(port\).*$
                                  type: string
                                env:
                                  description: env is the name of the environment
                                    variable that sets the port.
                                  maxLength: 128
                                  pattern: ^[A-Za-z_][A-Za-z0-9._-]*$
                                  type: string
                                port:
                                  description: port is the port in the manifest.
                                  format: int32
                                  maximum: 65535
                                  minimum: 1
                                  type: integer
                              required:
                              - port
                              type: object
                              x-kubernetes-validations:
                              - message: set arg or env, but not both
                                rule: has(self.arg) != has(self.env)
                            maxItems: 32
                            type: array
                            x-kubernetes-list-map-keys:
                            - port
                            x-kubernetes-list-type: map
                          replicas:
                            description: replicas is the count of a Deployment or
                              StatefulSet.
                            format: int32
                            minimum: 0
                            type: integer
                          resources:
                            description: resources are the container's requests and
                              limits.
                            properties:
                              limits:
                                additionalProperties:
                                  anyOf:
                                  - type: integer
                                  - type: string
                                  pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                  x-kubernetes-int-or-string: true
                                description: limits replace those that are there,
                                  resource by resource.
                                maxProperties: 16
                                type: object
                              requests:
                                additionalProperties:
                                  anyOf:
                                  - type: integer
                                  - type: string
                                  pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                  x-kubernetes-int-or-string: true
                                description: requests replace those that are there,
                                  resource by resource.
                                maxProperties: 16
                                type: object
                            type: object
                          scheduling:
                            description: scheduling places the workload's pods.
                            properties:
                              affinity:
                                description: affinity replaces what is there.
                                properties:
                                  nodeAffinity:
                                    description: Describes node affinity scheduling
                                      rules for the pod.
                                    properties:
                                      preferredDuringSchedulingIgnoredDuringExecution:
                                        description: |-
                                          The scheduler will prefer to schedule pods to nodes that satisfy
                                          the affinity expressions specified by this field, but it may choose
                                          a node that violates one or more of the expressions. The node that is
                                          most preferred is the one with the greatest sum of weights, i.e.
                                          for each node that meets all of the scheduling requirements (resource
                                          request, requiredDuringScheduling affinity expressions, etc.),
                                          compute a sum by iterating through the elements of this field and adding
                                          "weight" to the sum if the node matches the corresponding matchExpressions; the
                                          node(s) with the highest sum are the most preferred.
                                        items:
                                          description: |-
                                            An empty preferred scheduling term matches all objects with implicit weight 0
                                            (i.e. it's a no-op). A null preferred scheduling term matches no objects (i.e. is also a no-op).
                                          properties:
                                            preference:
                                              description: A node selector term, associated
                                                with the corresponding weight.
                                              properties:
                                                matchExpressions:
                                                  description: A list of node selector
                                                    requirements by node's labels.
                                                  items:
                                                    description: |-
                                                      A node selector requirement is a selector that contains values, a key, and an operator
                                                      that relates the key and values.
                                                    properties:
                                                      key:
                                                        description: The label key
                                                          that the selector applies
                                                          to.
                                                        type: string
                                                      operator:
                                                        description: |-
                                                          Represents a key's relationship to a set of values.
                                                          Valid operators are In, NotIn, Exists, DoesNotExist. Gt, and Lt.
                                                        type: string
                                                      values:
                                                        description: |-
                                                          An array of string values. If the operator is In or NotIn,
                                                          the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                                          the values array must be empty. If the operator is Gt or Lt, the values
                                                          array must have a single element, which will be interpreted as an integer.
                                                          This array is replaced during a strategic merge patch.
                                                        items:
                                                          type: string
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                    required:
                                                    - key
                                                    - operator
                                                    type: object
                                                  type: array
                                                  x-kubernetes-list-type: atomic
                                                matchFields:
                                                  description: A list of node selector
                                                    requirements by node's fields.
                                                  items:
                                                    description: |-
                                                      A node selector requirement is a selector that contains values, a key, and an operator
                                                      that relates the key and values.
                                                    properties:
                                                      key:
                                                        description: The label key
                                                          that the selector applies
                                                          to.
                                                        type: string
                                                      operator:
                                                        description: |-
                                                          Represents a key's relationship to a set of values.
                                                          Valid operators are In, NotIn, Exists, DoesNotExist. Gt, and Lt.
                                                        type: string
                                                      values:
                                                        description: |-
                                                          An array of string values. If the operator is In or NotIn,
                                                          the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                                          the values array must be empty. If the operator is Gt or Lt, the values
                                                          array must have a single element, which will be interpreted as an integer.
                                                          This array is replaced during a strategic merge patch.
                                                        items:
                                                          type: string
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                    required:
                                                    - key
                                                    - operator
                                                    type: object
                                                  type: array
                                                  x-kubernetes-list-type: atomic
                                              type: object
                                              x-kubernetes-map-type: atomic
                                            weight:
                                              description: Weight associated with
                                                matching the corresponding nodeSelectorTerm,
                                                in the range 1-100.
                                              format: int32
                                              type: integer
                                          required:
                                          - preference
                                          - weight
                                          type: object
                                        type: array
                                        x-kubernetes-list-type: atomic
                                      requiredDuringSchedulingIgnoredDuringExecution:
                                        description: |-
                                          If the affinity requirements specified by this field are not met at
                                          scheduling time, the pod will not be scheduled onto the node.
                                          If the affinity requirements specified by this field cease to be met
                                          at some point during pod execution (e.g. due to an update), the system
                                          may or may not try to eventually evict the pod from its node.
                                        properties:
                                          nodeSelectorTerms:
                                            description: Required. A list of node
                                              selector terms. The terms are ORed.
                                            items:
                                              description: |-
                                                A null or empty node selector term matches no objects. The requirements of
                                                them are ANDed.
                                                The TopologySelectorTerm type implements a subset of the NodeSelectorTerm.
                                              properties:
                                                matchExpressions:
                                                  description: A list of node selector
                                                    requirements by node's labels.
                                                  items:
                                                    description: |-
                                                      A node selector requirement is a selector that contains values, a key, and an operator
                                                      that relates the key and values.
                                                    properties:
                                                      key:
                                                        description: The label key
                                                          that the selector applies
                                                          to.
                                                        type: string
                                                      operator:
                                                        description: |-
                                                          Represents a key's relationship to a set of values.
                                                          Valid operators are In, NotIn, Exists, DoesNotExist. Gt, and Lt.
                                                        type: string
                                                      values:
                                                        description: |-
                                                          An array of string values. If the operator is In or NotIn,
                                                          the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                                          the values array must be empty. If the operator is Gt or Lt, the values
                                                          array must have a single element, which will be interpreted as an integer.
                                                          This array is replaced during a strategic merge patch.
                                                        items:
                                                          type: string
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                    required:
                                                    - key
                                                    - operator
                                                    type: object
                                                  type: array
                                                  x-kubernetes-list-type: atomic
                                                matchFields:
                                                  description: A list of node selector
                                                    requirements by node's fields.
                                                  items:
                                                    description: |-
                                                      A node selector requirement is a selector that contains values, a key, and an operator
                                                      that relates the key and values.
                                                    properties:
                                                      key:
                                                        description: The label key
                                                          that the selector applies
                                                          to.
                                                        type: string
                                                      operator:
                                                        description: |-
                                                          Represents a key's relationship to a set of values.
                                                          Valid operators are In, NotIn, Exists, DoesNotExist. Gt, and Lt.
                                                        type: string
                                                      values:
                                                        description: |-
                                                          An array of string values. If the operator is In or NotIn,
                                                          the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                                          the values array must be empty. If the operator is Gt or Lt, the values
                                                          array must have a single element, which will be interpreted as an integer.
                                                          This array is replaced during a strategic merge patch.
                                                        items:
                                                          type: string
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                    required:
                                                    - key
                                                    - operator
                                                    type: object
                                                  type: array
                                                  x-kubernetes-list-type: atomic
                                              type: object
                                              x-kubernetes-map-type: atomic
                                            type: array
                                            x-kubernetes-list-type: atomic
                                        required:
                                        - nodeSelectorTerms
                                        type: object
                                        x-kubernetes-map-type: atomic
                                    type: object
                                  podAffinity:
                                    description: Describes pod affinity scheduling
                                      rules (e.g. co-locate this pod in the same node,
                                      zone, etc. as some other pod(s)).
                                    properties:
                                      preferredDuringSchedulingIgnoredDuringExecution:
                                        description: |-
                                          The scheduler will prefer to schedule pods to nodes that satisfy
                                          the affinity expressions specified by this field, but it may choose
                                          a node that violates one or more of the expressions. The node that is
                                          most preferred is the one with the greatest sum of weights, i.e.
                                          for each node that meets all of the scheduling requirements (resource
                                          request, requiredDuringScheduling affinity expressions, etc.),
                                          compute a sum by iterating through the elements of this field and adding
                                          "weight" to the sum if the node has pods which matches the corresponding podAffinityTerm; the
                                          node(s) with the highest sum are the most preferred.
                                        items:
                                          description: The weights of all of the matched
                                            WeightedPodAffinityTerm fields are added
                                            per-node to find the most preferred node(s)
                                          properties:
                                            podAffinityTerm:
                                              description: Required. A pod affinity
                                                term, associated with the corresponding
                                                weight.
                                              properties:
                                                labelSelector:
                                                  description: |-
                                                    A label query over a set of resources, in this case pods.
                                                    If it's null, this PodAffinityTerm matches with no Pods.
                                                  properties:
                                                    matchExpressions:
                                                      description: matchExpressions
                                                        is a list of label selector
                                                        requirements. The requirements
                                                        are ANDed.
                                                      items:
                                                        description: |-
                                                          A label selector requirement is a selector that contains values, a key, and an operator that
                                                          relates the key and values.
                                                        properties:
                                                          key:
                                                            description: key is the
                                                              label key that the selector
                                                              applies to.
                                                            type: string
                                                          operator:
                                                            description: |-
                                                              operator represents a key's relationship to a set of values.
                                                              Valid operators are In, NotIn, Exists and DoesNotExist.
                                                            type: string
                                                          values:
                                                            description: |-
                                                              values is an array of string values. If the operator is In or NotIn,
                                                              the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                                              the values array must be empty. This array is replaced during a strategic
                                                              merge patch.
                                                            items:
                                                              type: string
                                                            type: array
                                                            x-kubernetes-list-type: atomic
                                                        required:
                                                        - key
                                                        - operator
                                                        type: object
                                                      type: array
                                                      x-kubernetes-list-type: atomic
                                                    matchLabels:
                                                      additionalProperties:
                                                        type: string
                                                      description: |-
                                                        matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                                        map is equivalent to an element of matchExpressions, whose key field is "key", the
                                                        operator is "In", and the values array contains only "value". The requirements are ANDed.
                                                      type: object
                                                  type: object
                                                  x-kubernetes-map-type: atomic
                                                matchLabelKeys:
                                                  description: |-
                                                    MatchLabelKeys is a set of pod label keys to select which pods will
                                                    be taken into consideration. The keys are used to lookup values from the
                                                    incoming pod labels, those key-value labels are merged with `labelSelector` as `key in (value)`
                                                    to select the group of existing pods which pods will be taken into consideration
                                                    for the incoming pod's pod (anti) affinity. Keys that don't exist in the incoming
                                                    pod labels will be ignored. The default value is empty.
                                                    The same key is forbidden to exist in both matchLabelKeys and labelSelector.
                                                    Also, matchLabelKeys cannot be set when labelSelector isn't set.
                                                  items:
                                                    type: string
                                                  type: array
                                                  x-kubernetes-list-type: atomic
                                                mismatchLabelKeys:
                                                  description: |-
                                                    MismatchLabelKeys is a set of pod label keys to select which pods will
                                                    be taken into consideration. The keys are used to lookup values from the
                                                    incoming pod labels, those key-value labels are merged with `labelSelector` as `key notin (value)`
                                                    to select the group of existing pods which pods will be taken into consideration
                                                    for the incoming pod's pod (anti) affinity. Keys that don't exist in the incoming
                                                    pod labels will be ignored. The default value is empty.
                                                    The same key is forbidden to exist in both mismatchLabelKeys and labelSelector.
                                                    Also, mismatchLabelKeys cannot be set when labelSelector isn't set.
                                                  items:
                                                    type: string
                                                  type: array
                                                  x-kubernetes-list-type: atomic
                                                namespaceSelector:
                                                  description: |-
                                                    A label query over the set of namespaces that the term applies to.
                                                    The term is applied to the union of the namespaces selected by this field
                                                    and the ones listed in the namespaces field.
                                                    null selector and null or empty namespaces list means "this pod's namespace".
                                                    An empty selector ({}) matches all namespaces.
                                                  properties:
                                                    matchExpressions:
                                                      description: matchExpressions
                                                        is a list of label selector
                                                        requirements. The requirements
                                                        are ANDed.
                                                      items:
                                                        description: |-
                                                          A label selector requirement is a selector that contains values, a key, and an operator that
                                                          relates the key and values.
                                                        properties:
                                                          key:
                                                            description: key is the
                                                              label key that the selector
                                                              applies to.
                                                            type: string
                                                          operator:
                                                            description: |-
                                                              operator represents a key's relationship to a set of values.
                                                              Valid operators are In, NotIn, Exists and DoesNotExist.
                                                            type: string
                                                          values:
                                                            description: |-
                                                              values is an array of string values. If the operator is In or NotIn,
                                                              the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                                              the values array must be empty. This array is replaced during a strategic
                                                              merge patch.
                                                            items:
                                                              type: string
                                                            type: array
                                                            x-kubernetes-list-type: atomic
                                                        required:
                                                        - key
                                                        - operator
                                                        type: object
                                                      type: array
                                                      x-kubernetes-list-type: atomic
                                                    matchLabels:
                                                      additionalProperties:
                                                        type: string
                                                      description: |-
                                                        matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                                        map is equivalent to an element of matchExpressions, whose key field is "key", the
                                                        operator is "In", and the values array contains only "value". The requirements are ANDed.
                                                      type: object
                                                  type: object
                                                  x-kubernetes-map-type: atomic
                                                namespaces:
                                                  description: |-
                                                    namespaces specifies a static list of namespace names that the term applies to.
                                                    The term is applied to the union of the namespaces listed in this field
                                                    and the ones selected by namespaceSelector.
                                                    null or empty namespaces list and null namespaceSelector means "this pod's namespace".
                                                  items:
                                                    type: string
                                                  type: array
                                                  x-kubernetes-list-type: atomic
                                                topologyKey:
                                                  description: |-
                                                    This pod should be co-located (affinity) or not co-located (anti-affinity) with the pods matching
                                                    the labelSelector in the specified namespaces, where co-located is defined as running on a node
                                                    whose value of the label with key topologyKey matches that of any node on which any of the
                                                    selected pods is running.
                                                    Empty topologyKey is not allowed.
                                                  type: string
                                              required:
                                              - topologyKey
                                              type: object
                                            weight:
                                              description: |-
                                                weight associated with matching the corresponding podAffinityTerm,
                                                in the range 1-100.
                                              format: int32
                                              type: integer
                                          required:
                                          - podAffinityTerm
                                          - weight
                                          type: object
                                        type: array
                                        x-kubernetes-list-type: atomic
                                      requiredDuringSchedulingIgnoredDuringExecution:
                                        description: |-
                                          If the affinity requirements specified by this field are not met at
                                          scheduling time, the pod will not be scheduled onto the node.
                                          If the affinity requirements specified by this field cease to be met
                                          at some point during pod execution (e.g. due to a pod label update), the
                                          system may or may not try to eventually evict the pod from its node.
                                          When there are multiple elements, the lists of nodes corresponding to each
                                          podAffinityTerm are intersected, i.e. all terms must be satisfied.
                                        items:
                                          description: |-
                                            Defines a set of pods (namely those matching the labelSelector
                                            relative to the given namespace(s)) that this pod should be
                                            co-located (affinity) or not co-located (anti-affinity) with,
                                            where co-located is defined as running on a node whose value of
                                            the label with key <topologyKey> matches that of any node on which
                                            a pod of the set of pods is running
                                          properties:
                                            labelSelector:
                                              description: |-
                                                A label query over a set of resources, in this case pods.
                                                If it's null, this PodAffinityTerm matches with no Pods.
                                              properties:
                                                matchExpressions:
                                                  description: matchExpressions is
                                                    a list of label selector requirements.
                                                    The requirements are ANDed.
                                                  items:
                                                    description: |-
                                                      A label selector requirement is a selector that contains values, a key, and an operator that
                                                      relates the key and values.
                                                    properties:
                                                      key:
                                                        description: key is the label
                                                          key that the selector applies
                                                          to.
                                                        type: string
                                                      operator:
                                                        description: |-
                                                          operator represents a key's relationship to a set of values.
                                                          Valid operators are In, NotIn, Exists and DoesNotExist.
                                                        type: string
                                                      values:
                                                        description: |-
                                                          values is an array of string values. If the operator is In or NotIn,
                                                          the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                                          the values array must be empty. This array is replaced during a strategic
                                                          merge patch.
                                                        items:
                                                          type: string
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                    required:
                                                    - key
                                                    - operator
                                                    type: object
                                                  type: array
                                                  x-kubernetes-list-type: atomic
                                                matchLabels:
                                                  additionalProperties:
                                                    type: string
                                                  description: |-
                                                    matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                                    map is equivalent to an element of matchExpressions, whose key field is "key", the
                                                    operator is "In", and the values array contains only "value". The requirements are ANDed.
                                                  type: object
                                              type: object
                                              x-kubernetes-map-type: atomic
                                            matchLabelKeys:
                                              description: |-
                                                MatchLabelKeys is a set of pod label keys to select which pods will
                                                be taken into consideration. The keys are used to lookup values from the
                                                incoming pod labels, those key-value labels are merged with `labelSelector` as `key in (value)`
                                                to select the group of existing pods which pods will be taken into consideration
                                                for the incoming pod's pod (anti) affinity. Keys that don't exist in the incoming
                                                pod labels will be ignored. The default value is empty.
                                                The same key is forbidden to exist in both matchLabelKeys and labelSelector.
                                                Also, matchLabelKeys cannot be set when labelSelector isn't set.
                                              items:
                                                type: string
                                              type: array
                                              x-kubernetes-list-type: atomic
                                            mismatchLabelKeys:
                                              description: |-
                                                MismatchLabelKeys is a set of pod label keys to select which pods will
                                                be taken into consideration. The keys are used to lookup values from the
                                                incoming pod labels, those key-value labels are merged with `labelSelector` as `key notin (value)`
                                                to select the group of existing pods which pods will be taken into consideration
                                                for the incoming pod's pod (anti) affinity. Keys that don't exist in the incoming
                                                pod labels will be ignored. The default value is empty.
                                                The same key is forbidden to exist in both mismatchLabelKeys and labelSelector.
                                                Also, mismatchLabelKeys cannot be set when labelSelector isn't set.
                                              items:
                                                type: string
                                              type: array
                                              x-kubernetes-list-type: atomic
                                            namespaceSelector:
                                              description: |-
                                                A label query over the set of namespaces that the term applies to.
                                                The term is applied to the union of the namespaces selected by this field
                                                and the ones listed in the namespaces field.
                                                null selector and null or empty namespaces list means "this pod's namespace".
                                                An empty selector ({}) matches all namespaces.
                                              properties:
                                                matchExpressions:
                                                  description: matchExpressions is
                                                    a list of label selector requirements.
                                                    The requirements are ANDed.
                                                  items:
                                                    description: |-
                                                      A label selector requirement is a selector that contains values, a key, and an operator that
                                                      relates the key and values.
                                                    properties:
                                                      key:
                                                        description: key is the label
                                                          key that the selector applies
                                                          to.
                                                        type: string
                                                      operator:
                                                        description: |-
                                                          operator represents a key's relationship to a set of values.
                                                          Valid operators are In, NotIn, Exists and DoesNotExist.
                                                        type: string
                                                      values:
                                                        description: |-
                                                          values is an array of string values. If the operator is In or NotIn,
                                                          the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                                          the values array must be empty. This array is replaced during a strategic
                                                          merge patch.
                                                        items:
                                                          type: string
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                    required:
                                                    - key
                                                    - operator
                                                    type: object
                                                  type: array
                                                  x-kubernetes-list-type: atomic
                                                matchLabels:
                                                  additionalProperties:
                                                    type: string
                                                  description: |-
                                                    matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                                    map is equivalent to an element of matchExpressions, whose key field is "key", the
                                                    operator is "In", and the values array contains only "value". The requirements are ANDed.
                                                  type: object
                                              type: object
                                              x-kubernetes-map-type: atomic
                                            namespaces:
                                              description: |-
                                                namespaces specifies a static list of namespace names that the term applies to.
                                                The term is applied to the union of the namespaces listed in this field
                                                and the ones selected by namespaceSelector.
                                                null or empty namespaces list and null namespaceSelector means "this pod's namespace".
                                              items:
                                                type: string
                                              type: array
                                              x-kubernetes-list-type: atomic
                                            topologyKey:
                                              description: |-
                                                This pod should be co-located (affinity) or not co-located (anti-affinity) with the pods matching
                                                the labelSelector in the specified namespaces, where co-located is defined as running on a node
                                                whose value of the label with key topologyKey matches that of any node on which any of the
                                                selected pods is running.
                                                Empty topologyKey is not allowed.
                                              type: string
                                          required:
                                          - topologyKey
                                          type: object
                                        type: array
                                        x-kubernetes-list-type: atomic
                                    type: object
                                  podAntiAffinity:
                                    description: Describes pod anti-affinity scheduling
                                      rules (e.g. avoid putting this pod in the same
                                      node, zone, etc. as some other pod(s)).
                                    properties:
                                      preferredDuringSchedulingIgnoredDuringExecution:
                                        description: |-
                                          The scheduler will prefer to schedule pods to nodes that satisfy
                                          the anti-affinity expressions specified by this field, but it may choose
                                          a node that violates one or more of the expressions. The node that is
                                          most preferred is the one with the greatest sum of weights, i.e.
                                          for each node that meets all of the scheduling requirements (resource
                                          request, requiredDuringScheduling anti-affinity expressions, etc.),
                                          compute a sum by iterating through the elements of this field and subtracting
                                          "weight" from the sum if the node has pods which matches the corresponding podAffinityTerm; the
                                          node(s) with the highest sum are the most preferred.
                                        items:
                                          description: The weights of all of the matched
                                            WeightedPodAffinityTerm fields are added
                                            per-node to find the most preferred node(s)
                                          properties:
                                            podAffinityTerm:
                                              description: Required. A pod affinity
                                                term, associated with the corresponding
                                                weight.
                                              properties:
                                                labelSelector:
                                                  description: |-
                                                    A label query over a set of resources, in this case pods.
                                                    If it's null, this PodAffinityTerm matches with no Pods.
                                                  properties:
                                                    matchExpressions:
                                                      description: matchExpressions
                                                        is a list of label selector
                                                        requirements. The requirements
                                                        are ANDed.
                                                      items:
                                                        description: |-
                                                          A label selector requirement is a selector that contains values, a key, and an operator that
                                                          relates the key and values.
                                                        properties:
                                                          key:
                                                            description: key is the
                                                              label key that the selector
                                                              applies to.
                                                            type: string
                                                          operator:
                                                            description: |-
                                                              operator represents a key's relationship to a set of values.
                                                              Valid operators are In, NotIn, Exists and DoesNotExist.
                                                            type: string
                                                          values:
                                                            description: |-
                                                              values is an array of string values. If the operator is In or NotIn,
                                                              the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                                              the values array must be empty. This array is replaced during a strategic
                                                              merge patch.
                                                            items:
                                                              type: string
                                                            type: array
                                                            x-kubernetes-list-type: atomic
                                                        required:
                                                        - key
                                                        - operator
                                                        type: object
                                                      type: array
                                                      x-kubernetes-list-type: atomic
                                                    matchLabels:
                                                      additionalProperties:
                                                        type: string
                                                      description: |-
                                                        matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                                        map is equivalent to an element of matchExpressions, whose key field is "key", the
                                                        operator is "In", and the values array contains only "value". The requirements are ANDed.
                                                      type: object
                                                  type: object
                                                  x-kubernetes-map-type: atomic
                                                matchLabelKeys:
                                                  description: |-
                                                    MatchLabelKeys is a set of pod label keys to select which pods will
                                                    be taken into consideration. The keys are used to lookup values from the
                                                    incoming pod labels, those key-value labels are merged with `labelSelector` as `key in (value)`
                                                    to select the group of existing pods which pods will be taken into consideration
                                                    for the incoming pod's pod (anti) affinity. Keys that don't exist in the incoming
                                                    pod labels will be ignored. The default value is empty.
                                                    The same key is forbidden to exist in both matchLabelKeys and labelSelector.
                                                    Also, matchLabelKeys cannot be set when labelSelector isn't set.
                                                  items:
                                                    type: string
                                                  type: array
                                                  x-kubernetes-list-type: atomic
                                                mismatchLabelKeys:
                                                  description: |-
                                                    MismatchLabelKeys is a set of pod label keys to select which pods will
                                                    be taken into consideration. The keys are used to lookup values from the
                                                    incoming pod labels, those key-value labels are merged with `labelSelector` as `key notin (value)`
                                                    to select the group of existing pods which pods will be taken into consideration
                                                    for the incoming pod's pod (anti) affinity. Keys that don't exist in the incoming
                                                    pod labels will be ignored. The default value is empty.
                                                    The same key is forbidden to exist in both mismatchLabelKeys and labelSelector.
                                                    Also, mismatchLabelKeys cannot be set when labelSelector isn't set.
                                                  items:
                                                    type: string
                                                  type: array
                                                  x-kubernetes-list-type: atomic
                                                namespaceSelector:
                                                  description: |-
                                                    A label query over the set of namespaces that the term applies to.
                                                    The term is applied to the union of the namespaces selected by this field
                                                    and the ones listed in the namespaces field.
                                                    null selector and null or empty namespaces list means "this pod's namespace".
                                                    An empty selector ({}) matches all namespaces.
                                                  properties:
                                                    matchExpressions:
                                                      description: matchExpressions
                                                        is a list of label selector
                                                        requirements. The requirements
                                                        are ANDed.
                                                      items:
                                                        description: |-
                                                          A label selector requirement is a selector that contains values, a key, and an operator that
                                                          relates the key and values.
                                                        properties:
                                                          key:
                                                            description: key is the
                                                              label key that the selector
                                                              applies to.
                                                            type: string
                                                          operator:
                                                            description: |-
                                                              operator represents a key's relationship to a set of values.
                                                              Valid operators are In, NotIn, Exists and DoesNotExist.
                                                            type: string
                                                          values:
                                                            description: |-
                                                              values is an array of string values. If the operator is In or NotIn,
                                                              the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                                              the values array must be empty. This array is replaced during a strategic
                                                              merge patch.
                                                            items:
                                                              type: string
                                                            type: array
                                                            x-kubernetes-list-type: atomic
                                                        required:
                                                        - key
                                                        - operator
                                                        type: object
                                                      type: array
                                                      x-kubernetes-list-type: atomic
                                                    matchLabels:
                                                      additionalProperties:
                                                        type: string
                                                      description: |-
                                                        matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                                        map is equivalent to an element of matchExpressions, whose key field is "key", the
                                                        operator is "In", and the values array contains only "value". The requirements are ANDed.
                                                      type: object
                                                  type: object
                                                  x-kubernetes-map-type: atomic
                                                namespaces:
                                                  description: |-
                                                    namespaces specifies a static list of namespace names that the term applies to.
                                                    The term is applied to the union of the namespaces listed in this field
                                                    and the ones selected by namespaceSelector.
                                                    null or empty namespaces list and null namespaceSelector means "this pod's namespace".
                                                  items:
                                                    type: string
                                                  type: array
                                                  x-kubernetes-list-type: atomic
                                                topologyKey:
                                                  description: |-
                                                    This pod should be co-located (affinity) or not co-located (anti-affinity) with the pods matching
                                                    the labelSelector in the specified namespaces, where co-located is defined as running on a node
                                                    whose value of the label with key topologyKey matches that of any node on which any of the
                                                    selected pods is running.
                                                    Empty topologyKey is not allowed.
                                                  type: string
                                              required:
                                              - topologyKey
                                              type: object
                                            weight:
                                              description: |-
                                                weight associated with matching the corresponding podAffinityTerm,
                                                in the range 1-100.
                                              format: int32
                                              type: integer
                                          required:
                                          - podAffinityTerm
                                          - weight
                                          type: object
                                        type: array
                                        x-kubernetes-list-type: atomic
                                      requiredDuringSchedulingIgnoredDuringExecution:
                                        description: |-
                                          If the anti-affinity requirements specified by this field are not met at
                                          scheduling time, the pod will not be scheduled onto the node.
                                          If the anti-affinity requirements specified by this field cease to be met
                                          at some point during pod execution (e.g. due to a pod label update), the
                                          system may or may not try to eventually evict the pod from its node.
                                          When there are multiple elements, the lists of nodes corresponding to each
                                          podAffinityTerm are intersected, i.e. all terms must be satisfied.
                                        items:
                                          description: |-
                                            Defines a set of pods (namely those matching the labelSelector
                                            relative to the given namespace(s)) that this pod should be
                                            co-located (affinity) or not co-located (anti-affinity) with,
                                            where co-located is defined as running on a node whose value of
                                            the label with key <topologyKey> matches that of any node on which
                                            a pod of the set of pods is running
                                          properties:
                                            labelSelector:
                                              description: |-
                                                A label query over a set of resources, in this case pods.
                                                If it's null, this PodAffinityTerm matches with no Pods.
                                              properties:
                                                matchExpressions:
                                                  description: matchExpressions is
                                                    a list of label selector requirements.
                                                    The requirements are ANDed.
                                                  items:
                                                    description: |-
                                                      A label selector requirement is a selector that contains values, a key, and an operator that
                                                      relates the key and values.
                                                    properties:
                                                      key:
                                                        description: key is the label
                                                          key that the selector applies
                                                          to.
                                                        type: string
                                                      operator:
                                                        description: |-
                                                          operator represents a key's relationship to a set of values.
                                                          Valid operators are In, NotIn, Exists and DoesNotExist.
                                                        type: string
                                                      values:
                                                        description: |-
                                                          values is an array of string values. If the operator is In or NotIn,
                                                          the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                                          the values array must be empty. This array is replaced during a strategic
                                                          merge patch.
                                                        items:
                                                          type: string
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                    required:
                                                    - key
                                                    - operator
                                                    type: object
                                                  type: array
                                                  x-kubernetes-list-type: atomic
                                                matchLabels:
                                                  additionalProperties:
                                                    type: string
                                                  description: |-
                                                    matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                                    map is equivalent to an element of matchExpressions, whose key field is "key", the
                                                    operator is "In", and the values array contains only "value". The requirements are ANDed.
                                                  type: object
                                              type: object
                                              x-kubernetes-map-type: atomic
                                            matchLabelKeys:
                                              description: |-
                                                MatchLabelKeys is a set of pod label keys to select which pods will
                                                be taken into consideration. The keys are used to lookup values from the
                                                incoming pod labels, those key-value labels are merged with `labelSelector` as `key in (value)`
                                                to select the group of existing pods which pods will be taken into consideration
                                                for the incoming pod's pod (anti) affinity. Keys that don't exist in the incoming
                                                pod labels will be ignored. The default value is empty.
                                                The same key is forbidden to exist in both matchLabelKeys and labelSelector.
                                                Also, matchLabelKeys cannot be set when labelSelector isn't set.
                                              items:
                                                type: string
                                              type: array
                                              x-kubernetes-list-type: atomic
                                            mismatchLabelKeys:
                                              description: |-
                                                MismatchLabelKeys is a set of pod label keys to select which pods will
                                                be taken into consideration. The keys are used to lookup values from the
                                                incoming pod labels, those key-value labels are merged with `labelSelector` as `key notin (value)`
                                                to select the group of existing pods which pods will be taken into consideration
                                                for the incoming pod's pod (anti) affinity. Keys that don't exist in the incoming
                                                pod labels will be ignored. The default value is empty.
                                                The same key is forbidden to exist in both mismatchLabelKeys and labelSelector.
                                                Also, mismatchLabelKeys cannot be set when labelSelector isn't set.
                                              items:
                                                type: string
                                              type: array
                                              x-kubernetes-list-type: atomic
                                            namespaceSelector:
                                              description: |-
                                                A label query over the set of namespaces that the term applies to.
                                                The term is applied to the union of the namespaces selected by this field
                                                and the ones listed in the namespaces field.
                                                null selector and null or empty namespaces list means "this pod's namespace".
                                                An empty selector ({}) matches all namespaces.
                                              properties:
                                                matchExpressions:
                                                  description: matchExpressions is
                                                    a list of label selector requirements.
                                                    The requirements are ANDed.
                                                  items:
                                                    description: |-
                                                      A label selector requirement is a selector that contains values, a key, and an operator that
                                                      relates the key and values.
                                                    properties:
                                                      key:
                                                        description: key is the label
                                                          key that the selector applies
                                                          to.
                                                        type: string
                                                      operator:
                                                        description: |-
                                                          operator represents a key's relationship to a set of values.
                                                          Valid operators are In, NotIn, Exists and DoesNotExist.
                                                        type: string
                                                      values:
                                                        description: |-
                                                          values is an array of string values. If the operator is In or NotIn,
                                                          the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                                          the values array must be empty. This array is replaced during a strategic
                                                          merge patch.
                                                        items:
                                                          type: string
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                    required:
                                                    - key
                                                    - operator
                                                    type: object
                                                  type: array
                                                  x-kubernetes-list-type: atomic
                                                matchLabels:
                                                  additionalProperties:
                                                    type: string
                                                  description: |-
                                                    matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                                    map is equivalent to an element of matchExpressions, whose key field is "key", the
                                                    operator is "In", and the values array contains only "value". The requirements are ANDed.
                                                  type: object
                                              type: object
                                              x-kubernetes-map-type: atomic
                                            namespaces:
                                              description: |-
                                                namespaces specifies a static list of namespace names that the term applies to.
                                                The term is applied to the union of the namespaces listed in this field
                                                and the ones selected by namespaceSelector.
                                                null or empty namespaces list and null namespaceSelector means "this pod's namespace".
                                              items:
                                                type: string
                                              type: array
                                              x-kubernetes-list-type: atomic
                                            topologyKey:
                                              description: |-
                                                This pod should be co-located (affinity) or not co-located (anti-affinity) with the pods matching
                                                the labelSelector in the specified namespaces, where co-located is defined as running on a node
                                                whose value of the label with key topologyKey matches that of any node on which any of the
                                                selected pods is running.
                                                Empty topologyKey is not allowed.
                                              type: string
                                          required:
                                          - topologyKey
                                          type: object
                                        type: array
                                        x-kubernetes-list-type: atomic
                                    type: object
                                type: object
                              nodeSelector:
                                additionalProperties:
                                  description: LabelValue is the value of a Kubernetes
                                    label.
                                  maxLength: 63
                                  type: string
                                description: nodeSelector is added to what is there,
                                  by key.
                                maxProperties: 64
                                type: object
                              tolerations:
                                description: tolerations are appended to those that
                                  are there.
                                items:
                                  description: |-
                                    The pod this Toleration is attached to tolerates any taint that matches
                                    the triple <key,value,effect> using the matching operator <operator>.
                                  properties:
                                    effect:
                                      description: |-
                                        Effect indicates the taint effect to match. Empty means match all taint effects.
                                        When specified, allowed values are NoSchedule, PreferNoSchedule and NoExecute.
                                      type: string
                                    key:
                                      description: |-
                                        Key is the taint key that the toleration applies to. Empty means match all taint keys.
                                        If the key is empty, operator must be Exists; this combination means to match all values and all keys.
                                      type: string
                                    operator:
                                      description: |-
                                        Operator represents a key's relationship to the value.
                                        Valid operators are Exists, Equal, Lt, and Gt. Defaults to Equal.
                                        Exists is equivalent to wildcard for value, so that a pod can
                                        tolerate all taints of a particular category.
                                        Lt and Gt perform numeric comparisons (requires feature gate TaintTolerationComparisonOperators).
                                      type: string
                                    tolerationSeconds:
                                      description: |-
                                        TolerationSeconds represents the period of time the toleration (which must be
                                        of effect NoExecute, otherwise this field is ignored) tolerates the taint. By default,
                                        it is not set, which means tolerate the taint forever (do not evict). Zero and
                                        negative values will be treated as 0 (evict immediately) by the system.
                                      format: int64
                                      type: integer
                                    value:
                                      description: |-
                                        Value is the taint value the toleration matches to.
                                        If the operator is Exists, the value should be empty, otherwise just a regular string.
                                      type: string
                                  type: object
                                maxItems: 32
                                type: array
                                x-kubernetes-list-type: atomic
                              topologySpreadConstraints:
                                description: topologySpreadConstraints replace those
                                  that are there.
                                items:
                                  description: TopologySpreadConstraint specifies
                                    how to spread matching pods among the given topology.
                                  properties:
                                    labelSelector:
                                      description: |-
                                        LabelSelector is used to find matching pods.
                                        Pods that match this label selector are counted to determine the number of pods
                                        in their corresponding topology domain.
                                      properties:
                                        matchExpressions:
                                          description: matchExpressions is a list
                                            of label selector requirements. The requirements
                                            are ANDed.
                                          items:
                                            description: |-
                                              A label selector requirement is a selector that contains values, a key, and an operator that
                                              relates the key and values.
                                            properties:
                                              key:
                                                description: key is the label key
                                                  that the selector applies to.
                                                type: string
                                              operator:
                                                description: |-
                                                  operator represents a key's relationship to a set of values.
                                                  Valid operators are In, NotIn, Exists and DoesNotExist.
                                                type: string
                                              values:
                                                description: |-
                                                  values is an array of string values. If the operator is In or NotIn,
                                                  the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                                  the values array must be empty. This array is replaced during a strategic
                                                  merge patch.
                                                items:
                                                  type: string
                                                type: array
                                                x-kubernetes-list-type: atomic
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        matchLabels:
                                          additionalProperties:
                                            type: string
                                          description: |-
                                            matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                            map is equivalent to an element of matchExpressions, whose key field is "key", the
                                            operator is "In", and the values array contains only "value". The requirements are ANDed.
                                          type: object
                                      type: object
                                      x-kubernetes-map-type: atomic
                                    matchLabelKeys:
                                      description: |-
                                        MatchLabelKeys is a set of pod label keys to select the pods over which
                                        spreading will be calculated. The keys are used to lookup values from the
                                        incoming pod labels, those key-value labels are ANDed with labelSelector
                                        to select the group of existing pods over which spreading will be calculated
                                        for the incoming pod. The same key is forbidden to exist in both MatchLabelKeys and LabelSelector.
                                        MatchLabelKeys cannot be set when LabelSelector isn't set.
                                        Keys that don't exist in the incoming pod labels will
                                        be ignored. A null or empty list means only match against labelSelector.

                                        This is a beta field and requires the MatchLabelKeysInPodTopologySpread feature gate to be enabled (enabled by default).
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    maxSkew:
                                      description: |-
                                        MaxSkew describes the degree to which pods may be unevenly distributed.
                                        When `whenUnsatisfiable=DoNotSchedule`, it is the maximum permitted difference
                                        between the number of matching pods in the target topology and the global minimum.
                                        The global minimum is the minimum number of matching pods in an eligible domain
                                        or zero if the number of eligible domains is less than MinDomains.
                                        For example, in a 3-zone cluster, MaxSkew is set to 1, and pods with the same
                                        labelSelector spread as 2/2/1:
                                        In this case, the global minimum is 1.
                                        | zone1 | zone2 | zone3 |
                                        |  P P  |  P P  |   P   |
                                        - if MaxSkew is 1, incoming pod can only be scheduled to zone3 to become 2/2/2;
                                        scheduling it onto zone1(zone2) would make the ActualSkew(3-1) on zone1(zone2)
                                        violate MaxSkew(1).
                                        - if MaxSkew is 2, incoming pod can be scheduled onto any zone.
                                        When `whenUnsatisfiable=ScheduleAnyway`, it is used to give higher precedence
                                        to topologies that satisfy it.
                                        It's a required field. Default value is 1 and 0 is not allowed.
                                      format: int32
                                      type: integer
                                    minDomains:
                                      description: |-
                                        MinDomains indicates a minimum number of eligible domains.
                                        When the number of eligible domains with matching topology keys is less than minDomains,
                                        Pod Topology Spread treats "global minimum" as 0, and then the calculation of Skew is performed.
                                        And when the number of eligible domains with matching topology keys equals or greater than minDomains,
                                        this value has no effect on scheduling.
                                        As a result, when the number of eligible domains is less than minDomains,
                                        scheduler won't schedule more than maxSkew Pods to those domains.
                                        If value is nil, the constraint behaves as if MinDomains is equal to 1.
                                        Valid values are integers greater than 0.
                                        When value is not nil, WhenUnsatisfiable must be DoNotSchedule.

                                        For example, in a 3-zone cluster, MaxSkew is set to 2, MinDomains is set to 5 and pods with the same
                                        labelSelector spread as 2/2/2:
                                        | zone1 | zone2 | zone3 |
                                        |  P P  |  P P  |  P P  |
                                        The number of domains is less than 5(MinDomains), so "global minimum" is treated as 0.
                                        In this situation, new pod with the same labelSelector cannot be scheduled,
                                        because computed skew will be 3(3 - 0) if new Pod is scheduled to any of the three zones,
                                        it will violate MaxSkew.
                                      format: int32
                                      type: integer
                                    nodeAffinityPolicy:
                                      description: |-
                                        NodeAffinityPolicy indicates how we will treat Pod's nodeAffinity/nodeSelector
                                        when calculating pod topology spread skew. Options are:
                                        - Honor: only nodes matching nodeAffinity/nodeSelector are included in the calculations.
                                        - Ignore: nodeAffinity/nodeSelector are ignored. All nodes are included in the calculations.

                                        If this value is nil, the behavior is equivalent to the Honor policy.
                                      type: string
                                    nodeTaintsPolicy:
                                      description: |-
                                        NodeTaintsPolicy indicates how we will treat node taints when calculating
                                        pod topology spread skew. Options are:
                                        - Honor: nodes without taints, along with tainted nodes for which the incoming pod
                                        has a toleration, are included.
                                        - Ignore: node taints are ignored. All nodes are included.

                                        If this value is nil, the behavior is equivalent to the Ignore policy.
                                      type: string
                                    topologyKey:
                                      description: |-
                                        TopologyKey is the key of node labels. Nodes that have a label with this key
                                        and identical values are considered to be in the same topology.
                                        We consider each <key, value> as a "bucket", and try to put balanced number
                                        of pods into each bucket.
                                        We define a domain as a particular instance of a topology.
                                        Also, we define an eligible domain as a domain whose nodes meet the requirements of
                                        nodeAffinityPolicy and nodeTaintsPolicy.
                                        e.g. If TopologyKey is "kubernetes.io/hostname", each Node is a domain of that topology.
                                        And, if TopologyKey is "topology.kubernetes.io/zone", each zone is a domain of that topology.
                                        It's a required field.
                                      type: string
                                    whenUnsatisfiable:
                                      description: |-
                                        WhenUnsatisfiable indicates how to deal with a pod if it doesn't satisfy
                                        the spread constraint.
                                        - DoNotSchedule (default) tells the scheduler not to schedule it.
                                        - ScheduleAnyway tells the scheduler to schedule the pod in any location,
                                          but giving higher precedence to topologies that would help reduce the
                                          skew.
                                        A constraint is considered "Unsatisfiable" for an incoming pod
                                        if and only if every possible node assignment for that pod would violate
                                        "MaxSkew" on some topology.
                                        For example, in a 3-zone cluster, MaxSkew is set to 1, and pods with the same
                                        labelSelector spread as 3/1/1:
                                        | zone1 | zone2 | zone3 |
                                        | P P P |   P   |   P   |
                                        If WhenUnsatisfiable is set to DoNotSchedule, incoming pod can only be scheduled
                                        to zone2(zone3) to become 3/2/1(3/1/2) as ActualSkew(2-1) on zone2(zone3) satisfies
                                        MaxSkew(1). In other words, the cluster can still be imbalanced, but scheduler
                                        won't make it *more* imbalanced.
                                        It's a required field.
                                      type: string
                                  required:
                                  - maxSkew
                                  - topologyKey
                                  - whenUnsatisfiable
                                  type: object
                                maxItems: 16
                                type: array
                                x-kubernetes-list-type: atomic
                            type: object
                        required:
                        - name
                        type: object
                      maxItems: 32
                      type: array
                      x-kubernetes-list-map-keys:
                      - name
                      x-kubernetes-list-type: map
                    enabledIf:
                      description: enabledIf is a Go template over the params and
                        builtin.cluster. Unless it gives true, the add-on is not delivered.
                      maxLength: 1024
                      minLength: 1
                      type: string
                    manifests:
                      description: manifests are the sources, in order. Every key
                        of a source is read, in name order.
                      items:
                        description: ManifestSource is a ConfigMap or a Secret that
                          holds manifests.
                        properties:
                          configMap:
                            description: configMap names a ConfigMap.
                            properties:
                              name:
                                description: name is the object's name.
                                maxLength: 253
                                pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?|([-a-z0-9.]*\$\([A-Za-z0-9._-]+\))+[-a-z0-9.]*)$
                                type: string
                              namespace:
                                description: namespace is the object's namespace.
                                maxLength: 63
                                pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?|([-a-z0-9]*\$\([A-Za-z0-9._-]+\))+[-a-z0-9]*)$
                                type: string
                            required:
                            - name
                            - namespace
                            type: object
                          enabledIf:
                            description: enabledIf is a Go template over the params
                              and builtin.cluster. Unless it gives true, the source
                              is not read.
                            maxLength: 1024
                            minLength: 1
                            type: string
                          secret:
                            description: secret names a Secret. Its content is copied
                              into each tenant's namespace.
                            properties:
                              name:
                                description: name is the object's name.
                                maxLength: 253
                                pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?|([-a-z0-9.]*\$\([A-Za-z0-9._-]+\))+[-a-z0-9.]*)$
                                type: string
                              namespace:
                                description: namespace is the object's namespace.
                                maxLength: 63
                                pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?|([-a-z0-9]*\$\([A-Za-z0-9._-]+\))+[-a-z0-9]*)$
                                type: string
                            required:
                            - name
                            - namespace
                            type: object
                        type: object
                        x-kubernetes-validations:
                        - message: set configMap or secret, but not both
                          rule: has(self.configMap) != has(self.secret)
                      maxItems: 32
                      minItems: 1
                      type: array
                      x-kubernetes-list-type: atomic
                    name:
                      description: name is what a TenantCluster calls the add-on.
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      type: string
                    substitute:
                      description: substitute replaces placeholders in the manifests.
                      type: boolean
                  required:
                  - manifests
                  - name
                  type: object
                maxItems: 32
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              allowedClusterMetadata:
                description: |-
                  allowedClusterMetadata are the keys of the labels and annotations that a TenantCluster may put on its Cluster.
                  A trailing * allows every key that starts so. Omitted, none. Cluster API's, Tenantry's and GitOps tools' are never allowed.
                items:
                  maxLength: 317
                  minLength: 1
                  pattern: ^[A-Za-z0-9._/-]*\*?$
                  type: string
                maxItems: 256
                type: array
                x-kubernetes-list-type: set
              autoscaler:
                description: autoscaler says what cluster-autoscaler is told, and
                  whether Tenantry runs it.
                properties:
                  balancingIgnoreLabels:
                    description: balancingIgnoreLabels are Node labels that differ
                      between equal pools, beside those that Tenantry knows.
                    items:
                      maxLength: 317
                      type: string
                    maxItems: 64
                    type: array
                    x-kubernetes-list-type: set
                  deploy:
                    description: deploy has Tenantry run cluster-autoscaler for each
                      cluster that has an autoscaled pool. Omitted, it runs none.
                    properties:
                      args:
                        description: args are more flags, which replace Tenantry's
                          of the same name. A name may be repeated.
                        items:
                          description: Arg is one command-line flag.
                          properties:
                            name:
                              description: name is the flag without its dashes.
                              maxLength: 128
                              pattern: ^[A-Za-z0-9][A-Za-z0-9._-]*$
                              type: string
                            value:
                              description: value is the flag's value, as literal text.
                              maxLength: 1024
                              type: string
                          required:
                          - name
                          type: object
                        maxItems: 64
                        type: array
                        x-kubernetes-list-type: atomic
                      balanceBy:
                        description: |-
                          balanceBy says which pools count as alike. Omitted, it is Shape: those of equal machine type, labels and taints.
                          Under Labels the autoscaler compares their Nodes, but for the ignored labels.
                        enum:
                        - Shape
                        - Labels
                        type: string
                      images:
                        description: images take the place of the releases that Tenantry
                          knows, and add others.
                        items:
                          description: AutoscalerImage is the image of cluster-autoscaler
                            for one minor release of Kubernetes.
                          properties:
                            image:
                              description: image is the container image. It must have
                                the program at /cluster-autoscaler.
                              maxLength: 512
                              pattern: ^[A-Za-z0-9][A-Za-z0-9._:/@-]*$
                              type: string
                            version:
                              description: version is the minor release that the control
                                plane runs, such as v1.35.
                              maxLength: 16
                              pattern: ^v[1-9][0-9]*\.(0|[1-9][0-9]*)$
                              type: string
                          required:
                          - image
                          - version
                          type: object
                        maxItems: 32
                        type: array
                        x-kubernetes-list-map-keys:
                        - version
                        x-kubernetes-list-type: map
                      resources:
                        description: resources are the autoscaler's requests and limits.
                          Omitted, it requests 100m of CPU and 300Mi of memory.
                        properties:
                          limits:
                            additionalProperties:
                              anyOf:
                              - type: integer
                              - type: string
                              pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                              x-kubernetes-int-or-string: true
                            description: limits replace those that are there, resource
                              by resource.
                            maxProperties: 16
                            type: object
                          requests:
                            additionalProperties:
                              anyOf:
                              - type: integer
                              - type: string
                              pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                              x-kubernetes-int-or-string: true
                            description: requests replace those that are there, resource
                              by resource.
                            maxProperties: 16
                            type: object
                        type: object
                      scheduling:
                        description: scheduling places the autoscaler's pod.
                        properties:
                          affinity:
                            description: affinity replaces what is there.
                            properties:
                              nodeAffinity:
                                description: Describes node affinity scheduling rules
                                  for the pod.
                                properties:
                                  preferredDuringSchedulingIgnoredDuringExecution:
                                    description: |-
                                      The scheduler will prefer to schedule pods to nodes that satisfy
                                      the affinity expressions specified by this field, but it may choose
                                      a node that violates one or more of the expressions. The node that is
                                      most preferred is the one with the greatest sum of weights, i.e.
                                      for each node that meets all of the scheduling requirements (resource
                                      request, requiredDuringScheduling affinity expressions, etc.),
                                      compute a sum by iterating through the elements of this field and adding
                                      "weight" to the sum if the node matches the corresponding matchExpressions; the
                                      node(s) with the highest sum are the most preferred.
                                    items:
                                      description: |-
                                        An empty preferred scheduling term matches all objects with implicit weight 0
                                        (i.e. it's a no-op). A null preferred scheduling term matches no objects (i.e. is also a no-op).
                                      properties:
                                        preference:
                                          description: A node selector term, associated
                                            with the corresponding weight.
                                          properties:
                                            matchExpressions:
                                              description: A list of node selector
                                                requirements by node's labels.
                                              items:
                                                description: |-
                                                  A node selector requirement is a selector that contains values, a key, and an operator
                                                  that relates the key and values.
                                                properties:
                                                  key:
                                                    description: The label key that
                                                      the selector applies to.
                                                    type: string
                                                  operator:
                                                    description: |-
                                                      Represents a key's relationship to a set of values.
                                                      Valid operators are In, NotIn, Exists, DoesNotExist. Gt, and Lt.
                                                    type: string
                                                  values:
                                                    description: |-
                                                      An array of string values. If the operator is In or NotIn,
                                                      the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                                      the values array must be empty. If the operator is Gt or Lt, the values
                                                      array must have a single element, which will be interpreted as an integer.
                                                      This array is replaced during a strategic merge patch.
                                                    items:
                                                      type: string
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                required:
                                                - key
                                                - operator
                                                type: object
                                              type: array
                                              x-kubernetes-list-type: atomic
                                            matchFields:
                                              description: A list of node selector
                                                requirements by node's fields.
                                              items:
                                                description: |-
                                                  A node selector requirement is a selector that contains values, a key, and an operator
                                                  that relates the key and values.
                                                properties:
                                                  key:
                                                    description: The label key that
                                                      the selector applies to.
                                                    type: string
                                                  operator:
                                                    description: |-
                                                      Represents a key's relationship to a set of values.
                                                      Valid operators are In, NotIn, Exists, DoesNotExist. Gt, and Lt.
                                                    type: string
                                                  values:
                                                    description: |-
                                                      An array of string values. If the operator is In or NotIn,
                                                      the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                                      the values array must be empty. If the operator is Gt or Lt, the values
                                                      array must have a single element, which will be interpreted as an integer.
                                                      This array is replaced during a strategic merge patch.
                                                    items:
                                                      type: string
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                required:
                                                - key
                                                - operator
                                                type: object
                                              type: array
                                              x-kubernetes-list-type: atomic
                                          type: object
                                          x-kubernetes-map-type: atomic
                                        weight:
                                          description: Weight associated with matching
                                            the corresponding nodeSelectorTerm, in
                                            the range 1-100.
                                          format: int32
                                          type: integer
                                      required:
                                      - preference
                                      - weight
                                      type: object
                                    type: array
                                    x-kubernetes-list-type: atomic
                                  requiredDuringSchedulingIgnoredDuringExecution:
                                    description: |-
                                      If the affinity requirements specified by this field are not met at
                                      scheduling time, the pod will not be scheduled onto the node.
                                      If the affinity requirements specified by this field cease to be met
                                      at some point during pod execution (e.g. due to an update), the system
                                      may or may not try to eventually evict the pod from its node.
                                    properties:
                                      nodeSelectorTerms:
                                        description: Required. A list of node selector
                                          terms. The terms are ORed.
                                        items:
                                          description: |-
                                            A null or empty node selector term matches no objects. The requirements of
                                            them are ANDed.
                                            The TopologySelectorTerm type implements a subset of the NodeSelectorTerm.
                                          properties:
                                            matchExpressions:
                                              description: A list of node selector
                                                requirements by node's labels.
                                              items:
                                                description: |-
                                                  A node selector requirement is a selector that contains values, a key, and an operator
                                                  that relates the key and values.
                                                properties:
                                                  key:
                                                    description: The label key that
                                                      the selector applies to.
                                                    type: string
                                                  operator:
                                                    description: |-
                                                      Represents a key's relationship to a set of values.
                                                      Valid operators are In, NotIn, Exists, DoesNotExist. Gt, and Lt.
                                                    type: string
                                                  values:
                                                    description: |-
                                                      An array of string values. If the operator is In or NotIn,
                                                      the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                                      the values array must be empty. If the operator is Gt or Lt, the values
                                                      array must have a single element, which will be interpreted as an integer.
                                                      This array is replaced during a strategic merge patch.
                                                    items:
                                                      type: string
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                required:
                                                - key
                                                - operator
                                                type: object
                                              type: array
                                              x-kubernetes-list-type: atomic
                                            matchFields:
                                              description: A list of node selector
                                                requirements by node's fields.
                                              items:
                                                description: |-
                                                  A node selector requirement is a selector that contains values, a key, and an operator
                                                  that relates the key and values.
                                                properties:
                                                  key:
                                                    description: The label key that
                                                      the selector applies to.
                                                    type: string
                                                  operator:
                                                    description: |-
                                                      Represents a key's relationship to a set of values.
                                                      Valid operators are In, NotIn, Exists, DoesNotExist. Gt, and Lt.
                                                    type: string
                                                  values:
                                                    description: |-
                                                      An array of string values. If the operator is In or NotIn,
                                                      the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                                      the values array must be empty. If the operator is Gt or Lt, the values
                                                      array must have a single element, which will be interpreted as an integer.
                                                      This array is replaced during a strategic merge patch.
                                                    items:
                                                      type: string
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                required:
                                                - key
                                                - operator
                                                type: object
                                              type: array
                                              x-kubernetes-list-type: atomic
                                          type: object
                                          x-kubernetes-map-type: atomic
                                        type: array
                                        x-kubernetes-list-type: atomic
                                    required:
                                    - nodeSelectorTerms
                                    type: object
                                    x-kubernetes-map-type: atomic
                                type: object
                              podAffinity:
                                description: Describes pod affinity scheduling rules
                                  (e.g. co-locate this pod in the same node, zone,
                                  etc. as some other pod(s)).
                                properties:
                                  preferredDuringSchedulingIgnoredDuringExecution:
                                    description: |-
                                      The scheduler will prefer to schedule pods to nodes that satisfy
                                      the affinity expressions specified by this field, but it may choose
                                      a node that violates one or more of the expressions. The node that is
                                      most preferred is the one with the greatest sum of weights, i.e.
                                      for each node that meets all of the scheduling requirements (resource
                                      request, requiredDuringScheduling affinity expressions, etc.),
                                      compute a sum by iterating through the elements of this field and adding
                                      "weight" to the sum if the node has pods which matches the corresponding podAffinityTerm; the
                                      node(s) with the highest sum are the most preferred.
                                    items:
                                      description: The weights of all of the matched
                                        WeightedPodAffinityTerm fields are added per-node
                                        to find the most preferred node(s)
                                      properties:
                                        podAffinityTerm:
                                          description: Required. A pod affinity term,
                                            associated with the corresponding weight.
                                          properties:
                                            labelSelector:
                                              description: |-
                                                A label query over a set of resources, in this case pods.
                                                If it's null, this PodAffinityTerm matches with no Pods.
                                              properties:
                                                matchExpressions:
                                                  description: matchExpressions is
                                                    a list of label selector requirements.
                                                    The requirements are ANDed.
                                                  items:
                                                    description: |-
                                                      A label selector requirement is a selector that contains values, a key, and an operator that
                                                      relates the key and values.
                                                    properties:
                                                      key:
                                                        description: key is the label
                                                          key that the selector applies
                                                          to.
                                                        type: string
                                                      operator:
                                                        description: |-
                                                          operator represents a key's relationship to a set of values.
                                                          Valid operators are In, NotIn, Exists and DoesNotExist.
                                                        type: string
                                                      values:
                                                        description: |-
                                                          values is an array of string values. If the operator is In or NotIn,
                                                          the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                                          the values array must be empty. This array is replaced during a strategic
                                                          merge patch.
                                                        items:
                                                          type: string
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                    required:
                                                    - key
                                                    - operator
                                                    type: object
                                                  type: array
                                                  x-kubernetes-list-type: atomic
                                                matchLabels:
                                                  additionalProperties:
                                                    type: string
                                                  description: |-
                                                    matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                                    map is equivalent to an element of matchExpressions, whose key field is "key", the
                                                    operator is "In", and the values array contains only "value". The requirements are ANDed.
                                                  type: object
                                              type: object
                                              x-kubernetes-map-type: atomic
                                            matchLabelKeys:
                                              description: |-
                                                MatchLabelKeys is a set of pod label keys to select which pods will
                                                be taken into consideration. The keys are used to lookup values from the
                                                incoming pod labels, those key-value labels are merged with `labelSelector` as `key in (value)`
                                                to select the group of existing pods which pods will be taken into consideration
                                                for the incoming pod's pod (anti) affinity. Keys that don't exist in the incoming
                                                pod labels will be ignored. The default value is empty.
                                                The same key is forbidden to exist in both matchLabelKeys and labelSelector.
                                                Also, matchLabelKeys cannot be set when labelSelector isn't set.
                                              items:
                                                type: string
                                              type: array
                                              x-kubernetes-list-type: atomic
                                            mismatchLabelKeys:
                                              description: |-
                                                MismatchLabelKeys is a set of pod label keys to select which pods will
                                                be taken into consideration. The keys are used to lookup values from the
                                                incoming pod labels, those key-value labels are merged with `labelSelector` as `key notin (value)`
                                                to select the group of existing pods which pods will be taken into consideration
                                                for the incoming pod's pod (anti) affinity. Keys that don't exist in the incoming
                                                pod labels will be ignored. The default value is empty.
                                                The same key is forbidden to exist in both mismatchLabelKeys and labelSelector.
                                                Also, mismatchLabelKeys cannot be set when labelSelector isn't set.
                                              items:
                                                type: string
                                              type: array
                                              x-kubernetes-list-type: atomic
                                            namespaceSelector:
                                              description: |-
                                                A label query over the set of namespaces that the term applies to.
                                                The term is applied to the union of the namespaces selected by this field
                                                and the ones listed in the namespaces field.
                                                null selector and null or empty namespaces list means "this pod's namespace".
                                                An empty selector ({}) matches all namespaces.
                                              properties:
                                                matchExpressions:
                                                  description: matchExpressions is
                                                    a list of label selector requirements.
                                                    The requirements are ANDed.
                                                  items:
                                                    description: |-
                                                      A label selector requirement is a selector that contains values, a key, and an operator that
                                                      relates the key and values.
                                                    properties:
                                                      key:
                                                        description: key is the label
                                                          key that the selector applies
                                                          to.
                                                        type: string
                                                      operator:
                                                        description: |-
                                                          operator represents a key's relationship to a set of values.
                                                          Valid operators are In, NotIn, Exists and DoesNotExist.
                                                        type: string
                                                      values:
                                                        description: |-
                                                          values is an array of string values. If the operator is In or NotIn,
                                                          the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                                          the values array must be empty. This array is replaced during a strategic
                                                          merge patch.
                                                        items:
                                                          type: string
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                    required:
                                                    - key
                                                    - operator
                                                    type: object
                                                  type: array
                                                  x-kubernetes-list-type: atomic
                                                matchLabels:
                                                  additionalProperties:
                                                    type: string
                                                  description: |-
                                                    matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                                    map is equivalent to an element of matchExpressions, whose key field is "key", the
                                                    operator is "In", and the values array contains only "value". The requirements are ANDed.
                                                  type: object
                                              type: object
                                              x-kubernetes-map-type: atomic
                                            namespaces:
                                              description: |-
                                                namespaces specifies a static list of namespace names that the term applies to.
                                                The term is applied to the union of the namespaces listed in this field
                                                and the ones selected by namespaceSelector.
                                                null or empty namespaces list and null namespaceSelector means "this pod's namespace".
                                              items:
                                                type: string
                                              type: array
                                              x-kubernetes-list-type: atomic
                                            topologyKey:
                                              description: |-
                                                This pod should be co-located (affinity) or not co-located (anti-affinity) with the pods matching
                                                the labelSelector in the specified namespaces, where co-located is defined as running on a node
                                                whose value of the label with key topologyKey matches that of any node on which any of the
                                                selected pods is running.
                                                Empty topologyKey is not allowed.
                                              type: string
                                          required:
                                          - topologyKey
                                          type: object
                                        weight:
                                          description: |-
                                            weight associated with matching the corresponding podAffinityTerm,
                                            in the range 1-100.
                                          format: int32
                                          type: integer
                                      required:
                                      - podAffinityTerm
                                      - weight
                                      type: object
                                    type: array
                                    x-kubernetes-list-type: atomic
                                  requiredDuringSchedulingIgnoredDuringExecution:
                                    description: |-
                                      If the affinity requirements specified by this field are not met at
                                      scheduling time, the pod will not be scheduled onto the node.
                                      If the affinity requirements specified by this field cease to be met
                                      at some point during pod execution (e.g. due to a pod label update), the
                                      system may or may not try to eventually evict the pod from its node.
                                      When there are multiple elements, the lists of nodes corresponding to each
                                      podAffinityTerm are intersected, i.e. all terms must be satisfied.
                                    items:
                                      description: |-
                                        Defines a set of pods (namely those matching the labelSelector
                                        relative to the given namespace(s)) that this pod should be
                                        co-located (affinity) or not co-located (anti-affinity) with,
                                        where co-located is defined as running on a node whose value of
                                        the label with key <topologyKey> matches that of any node on which
                                        a pod of the set of pods is running
                                      properties:
                                        labelSelector:
                                          description: |-
                                            A label query over a set of resources, in this case pods.
                                            If it's null, this PodAffinityTerm matches with no Pods.
                                          properties:
                                            matchExpressions:
                                              description: matchExpressions is a list
                                                of label selector requirements. The
                                                requirements are ANDed.
                                              items:
                                                description: |-
                                                  A label selector requirement is a selector that contains values, a key, and an operator that
                                                  relates the key and values.
                                                properties:
                                                  key:
                                                    description: key is the label
                                                      key that the selector applies
                                                      to.
                                                    type: string
                                                  operator:
                                                    description: |-
                                                      operator represents a key's relationship to a set of values.
                                                      Valid operators are In, NotIn, Exists and DoesNotExist.
                                                    type: string
                                                  values:
                                                    description: |-
                                                      values is an array of string values. If the operator is In or NotIn,
                                                      the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                                      the values array must be empty. This array is replaced during a strategic
                                                      merge patch.
                                                    items:
                                                      type: string
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                required:
                                                - key
                                                - operator
                                                type: object
                                              type: array
                                              x-kubernetes-list-type: atomic
                                            matchLabels:
                                              additionalProperties:
                                                type: string
                                              description: |-
                                                matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                                map is equivalent to an element of matchExpressions, whose key field is "key", the
                                                operator is "In", and the values array contains only "value". The requirements are ANDed.
                                              type: object
                                          type: object
                                          x-kubernetes-map-type: atomic
                                        matchLabelKeys:
                                          description: |-
                                            MatchLabelKeys is a set of pod label keys to select which pods will
                                            be taken into consideration. The keys are used to lookup values from the
                                            incoming pod labels, those key-value labels are merged with `labelSelector` as `key in (value)`
                                            to select the group of existing pods which pods will be taken into consideration
                                            for the incoming pod's pod (anti) affinity. Keys that don't exist in the incoming
                                            pod labels will be ignored. The default value is empty.
                                            The same key is forbidden to exist in both matchLabelKeys and labelSelector.
                                            Also, matchLabelKeys cannot be set when labelSelector isn't set.
                                          items:
                                            type: string
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        mismatchLabelKeys:
                                          description: |-
                                            MismatchLabelKeys is a set of pod label keys to select which pods will
                                            be taken into consideration. The keys are used to lookup values from the
                                            incoming pod labels, those key-value labels are merged with `labelSelector` as `key notin (value)`
                                            to select the group of existing pods which pods will be taken into consideration
                                            for the incoming pod's pod (anti) affinity. Keys that don't exist in the incoming
                                            pod labels will be ignored. The default value is empty.
                                            The same key is forbidden to exist in both mismatchLabelKeys and labelSelector.
                                            Also, mismatchLabelKeys cannot be set when labelSelector isn't set.
                                          items:
                                            type: string
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        namespaceSelector:
                                          description: |-
                                            A label query over the set of namespaces that the term applies to.
                                            The term is applied to the union of the namespaces selected by this field
                                            and the ones listed in the namespaces field.
                                            null selector and null or empty namespaces list means "this pod's namespace".
                                            An empty selector ({}) matches all namespaces.
                                          properties:
                                            matchExpressions:
                                              description: matchExpressions is a list
                                                of label selector requirements. The
                                                requirements are ANDed.
                                              items:
                                                description: |-
                                                  A label selector requirement is a selector that contains values, a key, and an operator that
                                                  relates the key and values.
                                                properties:
                                                  key:
                                                    description: key is the label
                                                      key that the selector applies
                                                      to.
                                                    type: string
                                                  operator:
                                                    description: |-
                                                      operator represents a key's relationship to a set of values.
                                                      Valid operators are In, NotIn, Exists and DoesNotExist.
                                                    type: string
                                                  values:
                                                    description: |-
                                                      values is an array of string values. If the operator is In or NotIn,
                                                      the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                                      the values array must be empty. This array is replaced during a strategic
                                                      merge patch.
                                                    items:
                                                      type: string
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                required:
                                                - key
                                                - operator
                                                type: object
                                              type: array
                                              x-kubernetes-list-type: atomic
                                            matchLabels:
                                              additionalProperties:
                                                type: string
                                              description: |-
                                                matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                                map is equivalent to an element of matchExpressions, whose key field is "key", the
                                                operator is "In", and the values array contains only "value". The requirements are ANDed.
                                              type: object
                                          type: object
                                          x-kubernetes-map-type: atomic
                                        namespaces:
                                          description: |-
                                            namespaces specifies a static list of namespace names that the term applies to.
                                            The term is applied to the union of the namespaces listed in this field
                                            and the ones selected by namespaceSelector.
                                            null or empty namespaces list and null namespaceSelector means "this pod's namespace".
                                          items:
                                            type: string
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        topologyKey:
                                          description: |-
                                            This pod should be co-located (affinity) or not co-located (anti-affinity) with the pods matching
                                            the labelSelector in the specified namespaces, where co-located is defined as running on a node
                                            whose value of the label with key topologyKey matches that of any node on which any of the
                                            selected pods is running.
                                            Empty topologyKey is not allowed.
                                          type: string
                                      required:
                                      - topologyKey
                                      type: object
                                    type: array
                                    x-kubernetes-list-type: atomic
                                type: object
                              podAntiAffinity:
                                description: Describes pod anti-affinity scheduling
                                  rules (e.g. avoid putting this pod in the same node,
                                  zone, etc. as some other pod(s)).
                                properties:
                                  preferredDuringSchedulingIgnoredDuringExecution:
                                    description: |-
                                      The scheduler will prefer to schedule pods to nodes that satisfy
                                      the anti-affinity expressions specified by this field, but it may choose
                                      a node that violates one or more of the expressions. The node that is
                                      most preferred is the one with the greatest sum of weights, i.e.
                                      for each node that meets all of the scheduling requirements (resource
                                      request, requiredDuringScheduling anti-affinity expressions, etc.),
                                      compute a sum by iterating through the elements of this field and subtracting
                                      "weight" from the sum if the node has pods which matches the corresponding podAffinityTerm; the
                                      node(s) with the highest sum are the most preferred.
                                    items:
                                      description: The weights of all of the matched
                                        WeightedPodAffinityTerm fields are added per-node
                                        to find the most preferred node(s)
                                      properties:
                                        podAffinityTerm:
                                          description: Required. A pod affinity term,
                                            associated with the corresponding weight.
                                          properties:
                                            labelSelector:
                                              description: |-
                                                A label query over a set of resources, in this case pods.
                                                If it's null, this PodAffinityTerm matches with no Pods.
                                              properties:
                                                matchExpressions:
                                                  description: matchExpressions is
                                                    a list of label selector requirements.
                                                    The requirements are ANDed.
                                                  items:
                                                    description: |-
                                                      A label selector requirement is a selector that contains values, a key, and an operator that
                                                      relates the key and values.
                                                    properties:
                                                      key:
                                                        description: key is the label
                                                          key that the selector applies
                                                          to.
                                                        type: string
                                                      operator:
                                                        description: |-
                                                          operator represents a key's relationship to a set of values.
                                                          Valid operators are In, NotIn, Exists and DoesNotExist.
                                                        type: string
                                                      values:
                                                        description: |-
                                                          values is an array of string values. If the operator is In or NotIn,
                                                          the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                                          the values array must be empty. This array is replaced during a strategic
                                                          merge patch.
                                                        items:
                                                          type: string
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                    required:
                                                    - key
                                                    - operator
                                                    type: object
                                                  type: array
                                                  x-kubernetes-list-type: atomic
                                                matchLabels:
                                                  additionalProperties:
                                                    type: string
                                                  description: |-
                                                    matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                                    map is equivalent to an element of matchExpressions, whose key field is "key", the
                                                    operator is "In", and the values array contains only "value". The requirements are ANDed.
                                                  type: object
                                              type: object
                                              x-kubernetes-map-type: atomic
                                            matchLabelKeys:
                                              description: |-
                                                MatchLabelKeys is a set of pod label keys to select which pods will
                                                be taken into consideration. The keys are used to lookup values from the
                                                incoming pod labels, those key-value labels are merged with `labelSelector` as `key in (value)`
                                                to select the group of existing pods which pods will be taken into consideration
                                                for the incoming pod's pod (anti) affinity. Keys that don't exist in the incoming
                                                pod labels will be ignored. The default value is empty.
                                                The same key is forbidden to exist in both matchLabelKeys and labelSelector.
                                                Also, matchLabelKeys cannot be set when labelSelector isn't set.
                                              items:
                                                type: string
                                              type: array
                                              x-kubernetes-list-type: atomic
                                            mismatchLabelKeys:
                                              description: |-
                                                MismatchLabelKeys is a set of pod label keys to select which pods will
                                                be taken into consideration. The keys are used to lookup values from the
                                                incoming pod labels, those key-value labels are merged with `labelSelector` as `key notin (value)`
                                                to select the group of existing pods which pods will be taken into consideration
                                                for the incoming pod's pod (anti) affinity. Keys that don't exist in the incoming
                                                pod labels will be ignored. The default value is empty.
                                                The same key is forbidden to exist in both mismatchLabelKeys and labelSelector.
                                                Also, mismatchLabelKeys cannot be set when labelSelector isn't set.
                                              items:
                                                type: string
                                              type: array
                                              x-kubernetes-list-type: atomic
                                            namespaceSelector:
                                              description: |-
                                                A label query over the set of namespaces that the term applies to.
                                                The term is applied to the union of the namespaces selected by this field
                                                and the ones listed in the namespaces field.
                                                null selector and null or empty namespaces list means "this pod's namespace".
                                                An empty selector ({}) matches all namespaces.
                                              properties:
                                                matchExpressions:
                                                  description: matchExpressions is
                                                    a list of label selector requirements.
                                                    The requirements are ANDed.
                                                  items:
                                                    description: |-
                                                      A label selector requirement is a selector that contains values, a key, and an operator that
                                                      relates the key and values.
                                                    properties:
                                                      key:
                                                        description: key is the label
                                                          key that the selector applies
                                                          to.
                                                        type: string
                                                      operator:
                                                        description: |-
                                                          operator represents a key's relationship to a set of values.
                                                          Valid operators are In, NotIn, Exists and DoesNotExist.
                                                        type: string
                                                      values:
                                                        description: |-
                                                          values is an array of string values. If the operator is In or NotIn,
                                                          the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                                          the values array must be empty. This array is replaced during a strategic
                                                          merge patch.
                                                        items:
                                                          type: string
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                    required:
                                                    - key
                                                    - operator
                                                    type: object
                                                  type: array
                                                  x-kubernetes-list-type: atomic
                                                matchLabels:
                                                  additionalProperties:
                                                    type: string
                                                  description: |-
                                                    matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                                    map is equivalent to an element of matchExpressions, whose key field is "key", the
                                                    operator is "In", and the values array contains only "value". The requirements are ANDed.
                                                  type: object
                                              type: object
                                              x-kubernetes-map-type: atomic
                                            namespaces:
                                              description: |-
                                                namespaces specifies a static list of namespace names that the term applies to.
                                                The term is applied to the union of the namespaces listed in this field
                                                and the ones selected by namespaceSelector.
                                                null or empty namespaces list and null namespaceSelector means "this pod's namespace".
                                              items:
                                                type: string
                                              type: array
                                              x-kubernetes-list-type: atomic
                                            topologyKey:
                                              description: |-
                                                This pod should be co-located (affinity) or not co-located (anti-affinity) with the pods matching
                                                the labelSelector in the specified namespaces, where co-located is defined as running on a node
                                                whose value of the label with key topologyKey matches that of any node on which any of the
                                                selected pods is running.
                                                Empty topologyKey is not allowed.
                                              type: string
                                          required:
                                          - topologyKey
                                          type: object
                                        weight:
                                          description: |-
                                            weight associated with matching the corresponding podAffinityTerm,
                                            in the range 1-100.
                                          format: int32
                                          type: integer
                                      required:
                                      - podAffinityTerm
                                      - weight
                                      type: object
                                    type: array
                                    x-kubernetes-list-type: atomic
                                  requiredDuringSchedulingIgnoredDuringExecution:
                                    description: |-
                                      If the anti-affinity requirements specified by this field are not met at
                                      scheduling time, the pod will not be scheduled onto the node.
                                      If the anti-affinity requirements specified by this field cease to be met
                                      at some point during pod execution (e.g. due to a pod label update), the
                                      system may or may not try to eventually evict the pod from its node.
                                      When there are multiple elements, the lists of nodes corresponding to each
                                      podAffinityTerm are intersected, i.e. all terms must be satisfied.
                                    items:
                                      description: |-
                                        Defines a set of pods (namely those matching the labelSelector
                                        relative to the given namespace(s)) that this pod should be
                                        co-located (affinity) or not co-located (anti-affinity) with,
                                        where co-located is defined as running on a node whose value of
                                        the label with key <topologyKey> matches that of any node on which
                                        a pod of the set of pods is running
                                      properties:
                                        labelSelector:
                                          description: |-
                                            A label query over a set of resources, in this case pods.
                                            If it's null, this PodAffinityTerm matches with no Pods.
                                          properties:
                                            matchExpressions:
                                              description: matchExpressions is a list
                                                of label selector requirements. The
                                                requirements are ANDed.
                                              items:
                                                description: |-
                                                  A label selector requirement is a selector that contains values, a key, and an operator that
                                                  relates the key and values.
                                                properties:
                                                  key:
                                                    description: key is the label
                                                      key that the selector applies
                                                      to.
                                                    type: string
                                                  operator:
                                                    description: |-
                                                      operator represents a key's relationship to a set of values.
                                                      Valid operators are In, NotIn, Exists and DoesNotExist.
                                                    type: string
                                                  values:
                                                    description: |-
                                                      values is an array of string values. If the operator is In or NotIn,
                                                      the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                                      the values array must be empty. This array is replaced during a strategic
                                                      merge patch.
                                                    items:
                                                      type: string
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                required:
                                                - key
                                                - operator
                                                type: object
                                              type: array
                                              x-kubernetes-list-type: atomic
                                            matchLabels:
                                              additionalProperties:
                                                type: string
                                              description: |-
                                                matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                                map is equivalent to an element of matchExpressions, whose key field is "key", the
                                                operator is "In", and the values array contains only "value". The requirements are ANDed.
                                              type: object
                                          type: object
                                          x-kubernetes-map-type: atomic
                                        matchLabelKeys:
                                          description: |-
                                            MatchLabelKeys is a set of pod label keys to select which pods will
                                            be taken into consideration. The keys are used to lookup values from the
                                            incoming pod labels, those key-value labels are merged with `labelSelector` as `key in (value)`
                                            to select the group of existing pods which pods will be taken into consideration
                                            for the incoming pod's pod (anti) affinity. Keys that don't exist in the incoming
                                            pod labels will be ignored. The default value is empty.
                                            The same key is forbidden to exist in both matchLabelKeys and labelSelector.
                                            Also, matchLabelKeys cannot be set when labelSelector isn't set.
                                          items:
                                            type: string
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        mismatchLabelKeys:
                                          description: |-
                                            MismatchLabelKeys is a set of pod label keys to select which pods will
                                            be taken into consideration. The keys are used to lookup values from the
                                            incoming pod labels, those key-value labels are merged with `labelSelector` as `key notin (value)`
                                            to select the group of existing pods which pods will be taken into consideration
                                            for the incoming pod's pod (anti) affinity. Keys that don't exist in the incoming
                                            pod labels will be ignored. The default value is empty.
                                            The same key is forbidden to exist in both mismatchLabelKeys and labelSelector.
                                            Also, mismatchLabelKeys cannot be set when labelSelector isn't set.
                                          items:
                                            type: string
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        namespaceSelector:
                                          description: |-
                                            A label query over the set of namespaces that the term applies to.
                                            The term is applied to the union of the namespaces selected by this field
                                            and the ones listed in the namespaces field.
                                            null selector and null or empty namespaces list means "this pod's namespace".
                                            An empty selector ({}) matches all namespaces.
                                          properties:
                                            matchExpressions:
                                              description: matchExpressions is a list
                                                of label selector requirements. The
                                                requirements are ANDed.
                                              items:
                                                description: |-
                                                  A label selector requirement is a selector that contains values, a key, and an operator that
                                                  relates the key and values.
                                                properties:
                                                  key:
                                                    description: key is the label
                                                      key that the selector applies
                                                      to.
                                                    type: string
                                                  operator:
                                                    description: |-
                                                      operator represents a key's relationship to a set of values.
                                                      Valid operators are In, NotIn, Exists and DoesNotExist.
                                                    type: string
                                                  values:
                                                    description: |-
                                                      values is an array of string values. If the operator is In or NotIn,
                                                      the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                                      the values array must be empty. This array is replaced during a strategic
                                                      merge patch.
                                                    items:
                                                      type: string
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                required:
                                                - key
                                                - operator
                                                type: object
                                              type: array
                                              x-kubernetes-list-type: atomic
                                            matchLabels:
                                              additionalProperties:
                                                type: string
                                              description: |-
                                                matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                                map is equivalent to an element of matchExpressions, whose key field is "key", the
                                                operator is "In", and the values array contains only "value". The requirements are ANDed.
                                              type: object
                                          type: object
                                          x-kubernetes-map-type: atomic
                                        namespaces:
                                          description: |-
                                            namespaces specifies a static list of namespace names that the term applies to.
                                            The term is applied to the union of the namespaces listed in this field
                                            and the ones selected by namespaceSelector.
                                            null or empty namespaces list and null namespaceSelector means "this pod's namespace".
                                          items:
                                            type: string
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        topologyKey:
                                          description: |-
                                            This pod should be co-located (affinity) or not co-located (anti-affinity) with the pods matching
                                            the labelSelector in the specified namespaces, where co-located is defined as running on a node
                                            whose value of the label with key topologyKey matches that of any node on which any of the
                                            selected pods is running.
                                            Empty topologyKey is not allowed.
                                          type: string
                                      required:
                                      - topologyKey
                                      type: object
                                    type: array
                                    x-kubernetes-list-type: atomic
                                type: object
                            type: object
                          nodeSelector:
                            additionalProperties:
                              description: LabelValue is the value of a Kubernetes
                                label.
                              maxLength: 63
                              type: string
                            description: nodeSelector is added to what is there, by
                              key.
                            maxProperties: 64
                            type: object
                          tolerations:
                            description: tolerations are appended to those that are
                              there.
                            items:
                              description: |-
                                The pod this Toleration is attached to tolerates any taint that matches
                                the triple <key,value,effect> using the matching operator <operator>.
                              properties:
                                effect:
                                  description: |-
                                    Effect indicates the taint effect to match. Empty means match all taint effects.
                                    When specified, allowed values are NoSchedule, PreferNoSchedule and NoExecute.
                                  type: string
                                key:
                                  description: |-
                                    Key is the taint key that the toleration applies to. Empty means match all taint keys.
                                    If the key is empty, operator must be Exists; this combination means to match all values and all keys.
                                  type: string
                                operator:
                                  description: |-
                                    Operator represents a key's relationship to the value.
                                    Valid operators are Exists, Equal, Lt, and Gt. Defaults to Equal.
                                    Exists is equivalent to wildcard for value, so that a pod can
                                    tolerate all taints of a particular category.
                                    Lt and Gt perform numeric comparisons (requires feature gate TaintTolerationComparisonOperators).
                                  type: string
                                tolerationSeconds:
                                  description: |-
                                    TolerationSeconds represents the period of time the toleration (which must be
                                    of effect NoExecute, otherwise this field is ignored) tolerates the taint. By default,
                                    it is not set, which means tolerate the taint forever (do not evict). Zero and
                                    negative values will be treated as 0 (evict immediately) by the system.
                                  format: int64
                                  type: integer
                                value:
                                  description: |-
                                    Value is the taint value the toleration matches to.
                                    If the operator is Exists, the value should be empty, otherwise just a regular string.
                                  type: string
                              type: object
                            maxItems: 32
                            type: array
                            x-kubernetes-list-type: atomic
                          topologySpreadConstraints:
                            description: topologySpreadConstraints replace those that
                              are there.
                            items:
                              description: TopologySpreadConstraint specifies how
                                to spread matching pods among the given topology.
                              properties:
                                labelSelector:
                                  description: |-
                                    LabelSelector is used to find matching pods.
                                    Pods that match this label selector are counted to determine the number of pods
                                    in their corresponding topology domain.
                                  properties:
                                    matchExpressions:
                                      description: matchExpressions is a list of label
                                        selector requirements. The requirements are
                                        ANDed.
                                      items:
                                        description: |-
                                          A label selector requirement is a selector that contains values, a key, and an operator that
                                          relates the key and values.
                                        properties:
                                          key:
                                            description: key is the label key that
                                              the selector applies to.
                                            type: string
                                          operator:
                                            description: |-
                                              operator represents a key's relationship to a set of values.
                                              Valid operators are In, NotIn, Exists and DoesNotExist.
                                            type: string
                                          values:
                                            description: |-
                                              values is an array of string values. If the operator is In or NotIn,
                                              the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                              the values array must be empty. This array is replaced during a strategic
                                              merge patch.
                                            items:
                                              type: string
                                            type: array
                                            x-kubernetes-list-type: atomic
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    matchLabels:
                                      additionalProperties:
                                        type: string
                                      description: |-
                                        matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                        map is equivalent to an element of matchExpressions, whose key field is "key", the
                                        operator is "In", and the values array contains only "value". The requirements are ANDed.
                                      type: object
                                  type: object
                                  x-kubernetes-map-type: atomic
                                matchLabelKeys:
                                  description: |-
                                    MatchLabelKeys is a set of pod label keys to select the pods over which
                                    spreading will be calculated. The keys are used to lookup values from the
                                    incoming pod labels, those key-value labels are ANDed with labelSelector
                                    to select the group of existing pods over which spreading will be calculated
                                    for the incoming pod. The same key is forbidden to exist in both MatchLabelKeys and LabelSelector.
                                    MatchLabelKeys cannot be set when LabelSelector isn't set.
                                    Keys that don't exist in the incoming pod labels will
                                    be ignored. A null or empty list means only match against labelSelector.

                                    This is a beta field and requires the MatchLabelKeysInPodTopologySpread feature gate to be enabled (enabled by default).
                                  items:
                                    type: string
                                  type: array
                                  x-kubernetes-list-type: atomic
                                maxSkew:
                                  description: |-
                                    MaxSkew describes the degree to which pods may be unevenly distributed.
                                    When `whenUnsatisfiable=DoNotSchedule`, it is the maximum permitted difference
                                    between the number of matching pods in the target topology and the global minimum.
                                    The global minimum is the minimum number of matching pods in an eligible domain
                                    or zero if the number of eligible domains is less than MinDomains.
                                    For example, in a 3-zone cluster, MaxSkew is set to 1, and pods with the same
                                    labelSelector spread as 2/2/1:
                                    In this case, the global minimum is 1.
                                    | zone1 | zone2 | zone3 |
                                    |  P P  |  P P  |   P   |
                                    - if MaxSkew is 1, incoming pod can only be scheduled to zone3 to become 2/2/2;
                                    scheduling it onto zone1(zone2) would make the ActualSkew(3-1) on zone1(zone2)
                                    violate MaxSkew(1).
                                    - if MaxSkew is 2, incoming pod can be scheduled onto any zone.
                                    When `whenUnsatisfiable=ScheduleAnyway`, it is used to give higher precedence
                                    to topologies that satisfy it.
                                    It's a required field. Default value is 1 and 0 is not allowed.
                                  format: int32
                                  type: integer
                                minDomains:
                                  description: |-
                                    MinDomains indicates a minimum number of eligible domains.
                                    When the number of eligible domains with matching topology keys is less than minDomains,
                                    Pod Topology Spread treats "global minimum" as 0, and then the calculation of Skew is performed.
                                    And when the number of eligible domains with matching topology keys equals or greater than minDomains,
                                    this value has no effect on scheduling.
                                    As a result, when the number of eligible domains is less than minDomains,
                                    scheduler won't schedule more than maxSkew Pods to those domains.
                                    If value is nil, the constraint behaves as if MinDomains is equal to 1.
                                    Valid values are integers greater than 0.
                                    When value is not nil, WhenUnsatisfiable must be DoNotSchedule.

                                    For example, in a 3-zone cluster, MaxSkew is set to 2, MinDomains is set to 5 and pods with the same
                                    labelSelector spread as 2/2/2:
                                    | zone1 | zone2 | zone3 |
                                    |  P P  |  P P  |  P P  |
                                    The number of domains is less than 5(MinDomains), so "global minimum" is treated as 0.
                                    In this situation, new pod with the same labelSelector cannot be scheduled,
                                    because computed skew will be 3(3 - 0) if new Pod is scheduled to any of the three zones,
                                    it will violate MaxSkew.
                                  format: int32
                                  type: integer
                                nodeAffinityPolicy:
                                  description: |-
                                    NodeAffinityPolicy indicates how we will treat Pod's nodeAffinity/nodeSelector
                                    when calculating pod topology spread skew. Options are:
                                    - Honor: only nodes matching nodeAffinity/nodeSelector are included in the calculations.
                                    - Ignore: nodeAffinity/nodeSelector are ignored. All nodes are included in the calculations.

                                    If this value is nil, the behavior is equivalent to the Honor policy.
                                  type: string
                                nodeTaintsPolicy:
                                  description: |-
                                    NodeTaintsPolicy indicates how we will treat node taints when calculating
                                    pod topology spread skew. Options are:
                                    - Honor: nodes without taints, along with tainted nodes for which the incoming pod
                                    has a toleration, are included.
                                    - Ignore: node taints are ignored. All nodes are included.

                                    If this value is nil, the behavior is equivalent to the Ignore policy.
                                  type: string
                                topologyKey:
                                  description: |-
                                    TopologyKey is the key of node labels. Nodes that have a label with this key
                                    and identical values are considered to be in the same topology.
                                    We consider each <key, value> as a "bucket", and try to put balanced number
                                    of pods into each bucket.
                                    We define a domain as a particular instance of a topology.
                                    Also, we define an eligible domain as a domain whose nodes meet the requirements of
                                    nodeAffinityPolicy and nodeTaintsPolicy.
                                    e.g. If TopologyKey is "kubernetes.io/hostname", each Node is a domain of that topology.
                                    And, if TopologyKey is "topology.kubernetes.io/zone", each zone is a domain of that topology.
                                    It's a required field.
                                  type: string
                                whenUnsatisfiable:
                                  description: |-
                                    WhenUnsatisfiable indicates how to deal with a pod if it doesn't satisfy
                                    the spread constraint.
                                    - DoNotSchedule (default) tells the scheduler not to schedule it.
                                    - ScheduleAnyway tells the scheduler to schedule the pod in any location,
                                      but giving higher precedence to topologies that would help reduce the
                                      skew.
                                    A constraint is considered "Unsatisfiable" for an incoming pod
                                    if and only if every possible node assignment for that pod would violate
                                    "MaxSkew" on some topology.
                                    For example, in a 3-zone cluster, MaxSkew is set to 1, and pods with the same
                                    labelSelector spread as 3/1/1:
                                    | zone1 | zone2 | zone3 |
                                    | P P P |   P   |   P   |
                                    If WhenUnsatisfiable is set to DoNotSchedule, incoming pod can only be scheduled
                                    to zone2(zone3) to become 3/2/1(3/1/2) as ActualSkew(2-1) on zone2(zone3) satisfies
                                    MaxSkew(1). In other words, the cluster can still be imbalanced, but scheduler
                                    won't make it *more* imbalanced.
                                    It's a required field.
                                  type: string
                              required:
                              - maxSkew
                              - topologyKey
                              - whenUnsatisfiable
                              type: object
                            maxItems: 16
                            type: array
                            x-kubernetes-list-type: atomic
                        type: object
                    type: object
                  nodeLabels:
                    additionalProperties:
                      description: MetadataValue is the value of a label or an annotation.
                        In a profile it may hold placeholders.
                      maxLength: 16384
                      type: string
                    description: |-
                      nodeLabels are the labels that the cloud puts on a Node, which the autoscaler is told of a pool at zero. They take
                      a pool's placeholders, and one whose value is empty is left out. Unless it is set here, topology.kubernetes.io/zone
                      is the failure domain.
                    maxProperties: 32
                    type: object
                type: object
              availabilityGates:
                description: availabilityGates are more conditions that the Cluster
                  needs to be Available.
                items:
                  description: ClusterAvailabilityGate contains the type of a Cluster
                    condition to be used as availability gate.
                  properties:
                    conditionType:
                      description: |-
                        conditionType refers to a condition with matching type in the Cluster's condition list.
                        If the conditions doesn't exist, it will be treated as unknown.
                        Note: Both Cluster API conditions or conditions added by 3rd party controllers can be used as availability gates.
                      maxLength: 316
                      minLength: 1
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                    polarity:
                      description: |-
                        polarity of the conditionType specified in this availabilityGate.
                        Valid values are Positive, Negative and omitted.
                        When omitted, the default behaviour will be Positive.
                        A positive polarity means that the condition should report a true status under normal conditions.
                        A negative polarity means that the condition should report a false status under normal conditions.
                      enum:
                      - Positive
                      - Negative
                      type: string
                  required:
                  - conditionType
                  type: object
                maxItems: 32
                type: array
                x-kubernetes-list-map-keys:
                - conditionType
                x-kubernetes-list-type: map
              bootstrap:
                description: bootstrap is the bootstrap config template of every pool
                  whose machine type has none, and needs one.
                properties:
                  template:
                    description: template is the object to build.
                    properties:
                      apiVersion:
                        description: apiVersion is the provider's group and version.
                        maxLength: 317
                        pattern: ^[a-z0-9]([-a-z0-9]*\.)+[-a-z0-9]+/[a-z][a-z0-9]*$
                        type: string
                      kind:
                        description: kind is the provider's kind.
                        maxLength: 63
                        pattern: ^[A-Z][A-Za-z0-9]*$
                        type: string
                      metadata:
                        description: metadata goes on the built object.
                        properties:
                          annotations:
                            additionalProperties:
                              description: MetadataValue is the value of a label or
                                an annotation. In a profile it may hold placeholders.
                              maxLength: 16384
                              type: string
                            description: annotations go on the built object.
                            maxProperties: 64
                            type: object
                          labels:
                            additionalProperties:
                              description: MetadataValue is the value of a label or
                                an annotation. In a profile it may hold placeholders.
                              maxLength: 16384
                              type: string
                            description: labels go on the built object.
                            maxProperties: 64
                            type: object
                        type: object
                      spec:
                        description: spec is the built object's spec, of at most 256
                          KiB.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                    required:
                    - apiVersion
                    - kind
                    type: object
                required:
                - template
                type: object
              clusterMetadata:
                description: clusterMetadata goes on the Cluster, for add-on tools
                  to select by.
                properties:
                  annotations:
                    additionalProperties:
                      description: MetadataValue is the value of a label or an annotation.
                        In a profile it may hold placeholders.
                      maxLength: 16384
                      type: string
                    description: annotations go on the built object.
                    maxProperties: 64
                    type: object
                  labels:
                    additionalProperties:
                      description: MetadataValue is the value of a label or an annotation.
                        In a profile it may hold placeholders.
                      maxLength: 16384
                      type: string
                    description: labels go on the built object.
                    maxProperties: 64
                    type: object
                type: object
              clusterNames:
                description: |-
                  clusterNames says where a cluster's name must be unique. Omitted, it is Unique:
                  across namespaces, among clusters of one infrastructure kind.
                enum:
                - Unique
                - PerNamespace
                type: string
              clusterNetwork:
                description: clusterNetwork goes on each new Cluster. A cluster that
                  has come up keeps the network that it has.
                minProperties: 1
                properties:
                  apiServerPort:
                    description: |-
                      apiServerPort specifies the port the API Server should bind to.
                      Defaults to 6443.
                    format: int32
                    maximum: 65535
                    minimum: 1
                    type: integer
                  pods:
                    description: pods is the network ranges from which Pod networks
                      are allocated.
                    properties:
                      cidrBlocks:
                        description: cidrBlocks is a list of CIDR blocks.
                        items:
                          maxLength: 43
                          minLength: 1
                          type: string
                        maxItems: 100
                        minItems: 1
                        type: array
                        x-kubernetes-list-type: atomic
                    required:
                    - cidrBlocks
                    type: object
                  serviceDomain:
                    description: serviceDomain is the domain name for services.
                    maxLength: 253
                    minLength: 1
                    type: string
                  services:
                    description: services is the network ranges from which service
                      VIPs are allocated.
                    properties:
                      cidrBlocks:
                        description: cidrBlocks is a list of CIDR blocks.
                        items:
                          maxLength: 43
                          minLength: 1
                          type: string
                        maxItems: 100
                        minItems: 1
                        type: array
                        x-kubernetes-list-type: atomic
                    required:
                    - cidrBlocks
                    type: object
                type: object
              controlPlane:
                description: controlPlane is the control plane.
                properties:
                  allowedOverrides:
                    description: allowedOverrides are what a tenant may override.
                      Omitted, nothing.
                    items:
                      description: |-
                        AllowedOverride names what a tenant may override: scheduling, labels, resources, replicas, args or env,
                        and for a control plane machineType.
                        args.NAME and env.NAME allow one name, and a trailing * allows every name that starts so.
                      maxLength: 140
                      pattern: ^(scheduling|labels|resources|replicas|machineType|(args|env)(\.([A-Za-z0-9._-]+\*?|\*))?)$
                      type: string
                    maxItems: 64
                    type: array
                    x-kubernetes-list-type: set
                  healthCheck:
                    description: healthCheck becomes a MachineHealthCheck for the
                      control plane's machines.
                    properties:
                      checks:
                        description: checks say when a machine is unhealthy.
                        minProperties: 1
                        properties:
                          nodeStartupTimeoutSeconds:
                            description: |-
                              nodeStartupTimeoutSeconds allows to set the maximum time for MachineHealthCheck
                              to consider a Machine unhealthy if a corresponding Node isn't associated
                              through a `Spec.ProviderID` field.

                              The duration set in this field is compared to the greatest of:
                              - Cluster's infrastructure ready condition timestamp (if and when available)
                              - Control Plane's initialized condition timestamp (if and when available)
                              - Machine's infrastructure ready condition timestamp (if and when available)
                              - Machine's metadata creation timestamp

                              Defaults to 10 minutes.
                              If you wish to disable this feature, set the value explicitly to 0.
                            format: int32
                            minimum: 0
                            type: integer
                          unhealthyMachineConditions:
                            description: |-
                              unhealthyMachineConditions contains a list of the machine conditions that determine
                              whether a machine is considered unhealthy.  The conditions are combined in a
                              logical OR, i.e. if any of the conditions is met, the machine is unhealthy.
                            items:
                              description: |-
                                UnhealthyMachineCondition represents a Machine condition type and value with a timeout
                                specified as a duration.  When the named condition has been in the given
                                status for at least the timeout value, a machine is considered unhealthy.
                              properties:
                                status:
                                  description: status of the condition, one of True,
                                    False, Unknown.
                                  enum:
                                  - "True"
                                  - "False"
                                  - Unknown
                                  type: string
                                timeoutSeconds:
                                  description: |-
                                    timeoutSeconds is the duration that a machine must be in a given status for,
                                    after which the machine is considered unhealthy.
                                    For example, with a value of "3600", the machine must match the status
                                    for at least 1 hour before being considered unhealthy.
                                  format: int32
                                  minimum: 0
                                  type: integer
                                type:
                                  description: type of Machine condition
                                  maxLength: 316
                                  minLength: 1
                                  pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                                  type: string
                                  x-kubernetes-validations:
                                  - message: 'type must not be one of: Ready, Available,
                                      HealthCheckSucceeded, OwnerRemediated, ExternallyRemediated'
                                    rule: '!(self in [''Ready'',''Available'',''HealthCheckSucceeded'',''OwnerRemediated'',''ExternallyRemediated''])'
                              required:
                              - status
                              - timeoutSeconds
                              - type
                              type: object
                            maxItems: 100
                            minItems: 1
                            type: array
                            x-kubernetes-list-type: atomic
                          unhealthyNodeConditions:
                            description: |-
                              unhealthyNodeConditions contains a list of conditions that determine
                              whether a node is considered unhealthy. The conditions are combined in a
                              logical OR, i.e. if any of the conditions is met, the node is unhealthy.
                            items:
                              description: |-
                                UnhealthyNodeCondition represents a Node condition type and value with a timeout
                                specified as a duration.  When the named condition has been in the given
                                status for at least the timeout value, a node is considered unhealthy.
                              properties:
                                status:
                                  description: status of the condition, one of True,
                                    False, Unknown.
                                  minLength: 1
                                  type: string
                                timeoutSeconds:
                                  description: |-
                                    timeoutSeconds is the duration that a node must be in a given status for,
                                    after which the node is considered unhealthy.
                                    For example, with a value of "3600", the node must match the status
                                    for at least 1 hour before being considered unhealthy.
                                  format: int32
                                  minimum: 0
                                  type: integer
                                type:
                                  description: type of Node condition
                                  minLength: 1
                                  type: string
                              required:
                              - status
                              - timeoutSeconds
                              - type
                              type: object
                            maxItems: 100
                            minItems: 1
                            type: array
                            x-kubernetes-list-type: atomic
                        type: object
                      remediation:
                        description: remediation says when and how an unhealthy machine
                          is replaced.
                        minProperties: 1
                        properties:
                          templateRef:
                            description: |-
                              templateRef is a reference to a remediation template
                              provided by an infrastructure provider.

                              This field is completely optional, when filled, the MachineHealthCheck controller
                              creates a new object from the template referenced and hands off remediation of the machine to
                              a controller that lives outside of Cluster API.
                            properties:
                              apiVersion:
                                description: |-
                                  apiVersion of the remediation template.
                                  apiVersion must be fully qualified domain name followed by / and a version.
                                  NOTE: This field must be kept in sync with the APIVersion of the remediation template.
                                maxLength: 317
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*\/[a-z]([-a-z0-9]*[a-z0-9])?$
                                type: string
                              kind:
                                description: |-
                                  kind of the remediation template.
                                  kind must consist of alphanumeric characters or '-', start with an alphabetic character, and end with an alphanumeric character.
                                maxLength: 63
                                minLength: 1
                                pattern: ^[a-zA-Z]([-a-zA-Z0-9]*[a-zA-Z0-9])?$
                                type: string
                              name:
                                description: |-
                                  name of the remediation template.
                                  name must consist of lower case alphanumeric characters, '-' or '.', and must start and end with an alphanumeric character.
                                maxLength: 253
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                type: string
                            required:
                            - apiVersion
                            - kind
                            - name
                            type: object
                          triggerIf:
                            description: |-
                              triggerIf configures if remediations are triggered.
                              If this field is not set, remediations are always triggered.
                            minProperties: 1
                            properties:
                              unhealthyInRange:
                                description: |-
                                  unhealthyInRange specifies that remediations are only triggered if the number of
                                  unhealthy Machines is in the configured range.
                                  Takes precedence over unhealthyLessThanOrEqualTo.
                                  Eg. "[3-5]" - This means that remediation will be allowed only when:
                                  (a) there are at least 3 unhealthy Machines (and)
                                  (b) there are at most 5 unhealthy Machines
                                maxLength: 32
                                minLength: 1
                                pattern: ^\[[0-9]+-[0-9]+\]$
                                type: string
                              unhealthyLessThanOrEqualTo:
                                anyOf:
                                - type: integer
                                - type: string
                                description: |-
                                  unhealthyLessThanOrEqualTo specifies that remediations are only triggered if the number of
                                  unhealthy Machines is less than or equal to the configured value.
                                  unhealthyInRange takes precedence if set.
                                x-kubernetes-int-or-string: true
                            type: object
                        type: object
                    type: object
                  initialReplicas:
                    description: initialReplicas is where a new cluster starts if
                      its tenant sets no replicas. Others may scale it from there.
                    format: int32
                    maximum: 99
                    minimum: 1
                    type: integer
                  machineType:
                    description: |-
                      machineType names the machine type of a control plane that runs on machines.
                      For KubeadmControlPlane it defaults to the first that a control plane may use.
                    maxLength: 63
                    minLength: 1
                    type: string
                  template:
                    description: 'template is the control plane to build. It sets
                      neither replicas nor version: those are the tenant''s.'
                    properties:
                      apiVersion:
                        description: apiVersion is the provider's group and version.
                        maxLength: 317
                        pattern: ^[a-z0-9]([-a-z0-9]*\.)+[-a-z0-9]+/[a-z][a-z0-9]*$
                        type: string
                      kind:
                        description: kind is the provider's kind.
                        maxLength: 63
                        pattern: ^[A-Z][A-Za-z0-9]*$
                        type: string
                      metadata:
                        description: metadata goes on the built object.
                        properties:
                          annotations:
                            additionalProperties:
                              description: MetadataValue is the value of a label or
                                an annotation. In a profile it may hold placeholders.
                              maxLength: 16384
                              type: string
                            description: annotations go on the built object.
                            maxProperties: 64
                            type: object
                          labels:
                            additionalProperties:
                              description: MetadataValue is the value of a label or
                                an annotation. In a profile it may hold placeholders.
                              maxLength: 16384
                              type: string
                            description: labels go on the built object.
                            maxProperties: 64
                            type: object
                        type: object
                      spec:
                        description: spec is the built object's spec, of at most 256
                          KiB.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                    required:
                    - apiVersion
                    - kind
                    type: object
                required:
                - template
                type: object
              healthCheck:
                description: healthCheck becomes one MachineHealthCheck for each pool
                  whose machine type has none. Omitted, none is built.
                properties:
                  checks:
                    description: checks say when a machine is unhealthy.
                    minProperties: 1
                    properties:
                      nodeStartupTimeoutSeconds:
                        description: |-
                          nodeStartupTimeoutSeconds allows to set the maximum time for MachineHealthCheck
                          to consider a Machine unhealthy if a corresponding Node isn't associated
                          through a `Spec.ProviderID` field.

                          The duration set in this field is compared to the greatest of:
                          - Cluster's infrastructure ready condition timestamp (if and when available)
                          - Control Plane's initialized condition timestamp (if and when available)
                          - Machine's infrastructure ready condition timestamp (if and when available)
                          - Machine's metadata creation timestamp

                          Defaults to 10 minutes.
                          If you wish to disable this feature, set the value explicitly to 0.
                        format: int32
                        minimum: 0
                        type: integer
                      unhealthyMachineConditions:
                        description: |-
                          unhealthyMachineConditions contains a list of the machine conditions that determine
                          whether a machine is considered unhealthy.  The conditions are combined in a
                          logical OR, i.e. if any of the conditions is met, the machine is unhealthy.
                        items:
                          description: |-
                            UnhealthyMachineCondition represents a Machine condition type and value with a timeout
                            specified as a duration.  When the named condition has been in the given
                            status for at least the timeout value, a machine is considered unhealthy.
                          properties:
                            status:
                              description: status of the condition, one of True, False,
                                Unknown.
                              enum:
                              - "True"
                              - "False"
                              - Unknown
                              type: string
                            timeoutSeconds:
                              description: |-
                                timeoutSeconds is the duration that a machine must be in a given status for,
                                after which the machine is considered unhealthy.
                                For example, with a value of "3600", the machine must match the status
                                for at least 1 hour before being considered unhealthy.
                              format: int32
                              minimum: 0
                              type: integer
                            type:
                              description: type of Machine condition
                              maxLength: 316
                              minLength: 1
                              pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                              type: string
                              x-kubernetes-validations:
                              - message: 'type must not be one of: Ready, Available,
                                  HealthCheckSucceeded, OwnerRemediated, ExternallyRemediated'
                                rule: '!(self in [''Ready'',''Available'',''HealthCheckSucceeded'',''OwnerRemediated'',''ExternallyRemediated''])'
                          required:
                          - status
                          - timeoutSeconds
                          - type
                          type: object
                        maxItems: 100
                        minItems: 1
                        type: array
                        x-kubernetes-list-type: atomic
                      unhealthyNodeConditions:
                        description: |-
                          unhealthyNodeConditions contains a list of conditions that determine
                          whether a node is considered unhealthy. The conditions are combined in a
                          logical OR, i.e. if any of the conditions is met, the node is unhealthy.
                        items:
                          description: |-
                            UnhealthyNodeCondition represents a Node condition type and value with a timeout
                            specified as a duration.  When the named condition has been in the given
                            status for at least the timeout value, a node is considered unhealthy.
                          properties:
                            status:
                              description: status of the condition, one of True, False,
                                Unknown.
                              minLength: 1
                              type: string
                            timeoutSeconds:
                              description: |-
                                timeoutSeconds is the duration that a node must be in a given status for,
                                after which the node is considered unhealthy.
                                For example, with a value of "3600", the node must match the status
                                for at least 1 hour before being considered unhealthy.
                              format: int32
                              minimum: 0
                              type: integer
                            type:
                              description: type of Node condition
                              minLength: 1
                              type: string
                          required:
                          - status
                          - timeoutSeconds
                          - type
                          type: object
                        maxItems: 100
                        minItems: 1
                        type: array
                        x-kubernetes-list-type: atomic
                    type: object
                  remediation:
                    description: remediation says when and how an unhealthy machine
                      is replaced.
                    minProperties: 1
                    properties:
                      templateRef:
                        description: |-
                          templateRef is a reference to a remediation template
                          provided by an infrastructure provider.

                          This field is completely optional, when filled, the MachineHealthCheck controller
                          creates a new object from the template referenced and hands off remediation of the machine to
                          a controller that lives outside of Cluster API.
                        properties:
                          apiVersion:
                            description: |-
                              apiVersion of the remediation template.
                              apiVersion must be fully qualified domain name followed by / and a version.
                              NOTE: This field must be kept in sync with the APIVersion of the remediation template.
                            maxLength: 317
                            minLength: 1
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*\/[a-z]([-a-z0-9]*[a-z0-9])?$
                            type: string
                          kind:
                            description: |-
                              kind of the remediation template.
                              kind must consist of alphanumeric characters or '-', start with an alphabetic character, and end with an alphanumeric character.
                            maxLength: 63
                            minLength: 1
                            pattern: ^[a-zA-Z]([-a-zA-Z0-9]*[a-zA-Z0-9])?$
                            type: string
                          name:
                            description: |-
                              name of the remediation template.
                              name must consist of lower case alphanumeric characters, '-' or '.', and must start and end with an alphanumeric character.
                            maxLength: 253
                            minLength: 1
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                        required:
                        - apiVersion
                        - kind
                        - name
                        type: object
                      triggerIf:
                        description: |-
                          triggerIf configures if remediations are triggered.
                          If this field is not set, remediations are always triggered.
                        minProperties: 1
                        properties:
                          unhealthyInRange:
                            description: |-
                              unhealthyInRange specifies that remediations are only triggered if the number of
                              unhealthy Machines is in the configured range.
                              Takes precedence over unhealthyLessThanOrEqualTo.
                              Eg. "[3-5]" - This means that remediation will be allowed only when:
                              (a) there are at least 3 unhealthy Machines (and)
                              (b) there are at most 5 unhealthy Machines
                            maxLength: 32
                            minLength: 1
                            pattern: ^\[[0-9]+-[0-9]+\]$
                            type: string
                          unhealthyLessThanOrEqualTo:
                            anyOf:
                            - type: integer
                            - type: string
                            description: |-
                              unhealthyLessThanOrEqualTo specifies that remediations are only triggered if the number of
                              unhealthy Machines is less than or equal to the configured value.
                              unhealthyInRange takes precedence if set.
                            x-kubernetes-int-or-string: true
                        type: object
                    type: object
                type: object
              infrastructure:
                description: infrastructure is the infrastructure cluster.
                properties:
                  template:
                    description: template is the object to build.
                    properties:
                      apiVersion:
                        description: apiVersion is the provider's group and version.
                        maxLength: 317
                        pattern: ^[a-z0-9]([-a-z0-9]*\.)+[-a-z0-9]+/[a-z][a-z0-9]*$
                        type: string
                      kind:
                        description: kind is the provider's kind.
                        maxLength: 63
                        pattern: ^[A-Z][A-Za-z0-9]*$
                        type: string
                      metadata:
                        description: metadata goes on the built object.
                        properties:
                          annotations:
                            additionalProperties:
                              description: MetadataValue is the value of a label or
                                an annotation. In a profile it may hold placeholders.
                              maxLength: 16384
                              type: string
                            description: annotations go on the built object.
                            maxProperties: 64
                            type: object
                          labels:
                            additionalProperties:
                              description: MetadataValue is the value of a label or
                                an annotation. In a profile it may hold placeholders.
                              maxLength: 16384
                              type: string
                            description: labels go on the built object.
                            maxProperties: 64
                            type: object
                        type: object
                      spec:
                        description: spec is the built object's spec, of at most 256
                          KiB.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                    required:
                    - apiVersion
                    - kind
                    type: object
                required:
                - template
                type: object
              limits:
                description: limits bound each cluster.
                properties:
                  clusterNamePattern:
                    description: clusterNamePattern is a regular expression, in RE2's
                      syntax, that the name of a new cluster must match. Omitted,
                      any will do.
                    maxLength: 256
                    minLength: 1
                    type: string
                  maxClusterNameLength:
                    description: maxClusterNameLength is the most characters in the
                      name of a new cluster. Omitted, it is 63.
                    format: int32
                    maximum: 63
                    minimum: 1
                    type: integer
                  maxControlPlaneReplicas:
                    description: |-
                      maxControlPlaneReplicas is the most replicas that a hosted control plane may be given.
                      Omitted, it is 7, or controlPlane.initialReplicas if that is more.
                    format: int32
                    minimum: 1
                    type: integer
                  maxControlPlaneResources:
                    additionalProperties:
                      anyOf:
                      - type: integer
                      - type: string
                      pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                      x-kubernetes-int-or-string: true
                    description: |-
                      maxControlPlaneResources is the most that a tenant may give one component of a hosted control plane, as a request
                      or as a limit. Unless they are set here, cpu is 8 and memory is 32Gi.
                    maxProperties: 16
                    type: object
                  maxNodesTotal:
                    description: maxNodesTotal is the most nodes that one cluster
                      may ask for. Omitted, there is no limit.
                    format: int32
                    minimum: 1
                    type: integer
                  maxSurge:
                    description: maxSurge is the most surge that one MachineDeployment
                      may ask for. Omitted, there is no limit.
                    format: int32
                    minimum: 1
                    type: integer
                type: object
              machineTypes:
                description: |-
                  machineTypes are the machines on offer. The first that workers may use is the default.
                  A profile with none builds only control planes that need no machines.
                items:
                  description: MachineType is one kind of machine on offer.
                  properties:
                    architecture:
                      description: |-
                        architecture is the one that cluster-autoscaler is told of a pool at zero. Omitted, it is what the provider reports
                        on the machine template, or else amd64.
                      enum:
                      - amd64
                      - arm64
                      - ppc64le
                      - s390x
                      type: string
                    bootstrap:
                      description: bootstrap is the bootstrap config template of this
                        type's pools, in place of the profile's.
                      properties:
                        template:
                          description: template is the object to build.
                          properties:
                            apiVersion:
                              description: apiVersion is the provider's group and
                                version.
                              maxLength: 317
                              pattern: ^[a-z0-9]([-a-z0-9]*\.)+[-a-z0-9]+/[a-z][a-z0-9]*$
                              type: string
                            kind:
                              description: kind is the provider's kind.
                              maxLength: 63
                              pattern: ^[A-Z][A-Za-z0-9]*$
                              type: string
                            metadata:
                              description: metadata goes on the built object.
                              properties:
                                annotations:
                                  additionalProperties:
                                    description: MetadataValue is the value of a label
                                      or an annotation. In a profile it may hold placeholders.
                                    maxLength: 16384
                                    type: string
                                  description: annotations go on the built object.
                                  maxProperties: 64
                                  type: object
                                labels:
                                  additionalProperties:
                                    description: MetadataValue is the value of a label
                                      or an annotation. In a profile it may hold placeholders.
                                    maxLength: 16384
                                    type: string
                                  description: labels go on the built object.
                                  maxProperties: 64
                                  type: object
                              type: object
                            spec:
                              description: spec is the built object's spec, of at
                                most 256 KiB.
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                          required:
                          - apiVersion
                          - kind
                          type: object
                      required:
                      - template
                      type: object
                    capacity:
                      additionalProperties:
                        anyOf:
                        - type: integer
                        - type: string
                        pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                        x-kubernetes-int-or-string: true
                      description: 'capacity lets cluster-autoscaler grow a pool from
                        zero: cpu, memory, ephemeral-storage, pods and one kind of
                        GPU.'
                      maxProperties: 16
                      type: object
                    healthCheck:
                      description: healthCheck is that of this type's pools, in place
                        of the profile's.
                      properties:
                        checks:
                          description: checks say when a machine is unhealthy.
                          minProperties: 1
                          properties:
                            nodeStartupTimeoutSeconds:
                              description: |-
                                nodeStartupTimeoutSeconds allows to set the maximum time for MachineHealthCheck
                                to consider a Machine unhealthy if a corresponding Node isn't associated
                                through a `Spec.ProviderID` field.

                                The duration set in this field is compared to the greatest of:
                                - Cluster's infrastructure ready condition timestamp (if and when available)
                                - Control Plane's initialized condition timestamp (if and when available)
                                - Machine's infrastructure ready condition timestamp (if and when available)
                                - Machine's metadata creation timestamp

                                Defaults to 10 minutes.
                                If you wish to disable this feature, set the value explicitly to 0.
                              format: int32
                              minimum: 0
                              type: integer
                            unhealthyMachineConditions:
                              description: |-
                                unhealthyMachineConditions contains a list of the machine conditions that determine
                                whether a machine is considered unhealthy.  The conditions are combined in a
                                logical OR, i.e. if any of the conditions is met, the machine is unhealthy.
                              items:
                                description: |-
                                  UnhealthyMachineCondition represents a Machine condition type and value with a timeout
                                  specified as a duration.  When the named condition has been in the given
                                  status for at least the timeout value, a machine is considered unhealthy.
                                properties:
                                  status:
                                    description: status of the condition, one of True,
                                      False, Unknown.
                                    enum:
                                    - "True"
                                    - "False"
                                    - Unknown
                                    type: string
                                  timeoutSeconds:
                                    description: |-
                                      timeoutSeconds is the duration that a machine must be in a given status for,
                                      after which the machine is considered unhealthy.
                                      For example, with a value of "3600", the machine must match the status
                                      for at least 1 hour before being considered unhealthy.
                                    format: int32
                                    minimum: 0
                                    type: integer
                                  type:
                                    description: type of Machine condition
                                    maxLength: 316
                                    minLength: 1
                                    pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                                    type: string
                                    x-kubernetes-validations:
                                    - message: 'type must not be one of: Ready, Available,
                                        HealthCheckSucceeded, OwnerRemediated, ExternallyRemediated'
                                      rule: '!(self in [''Ready'',''Available'',''HealthCheckSucceeded'',''OwnerRemediated'',''ExternallyRemediated''])'
                                required:
                                - status
                                - timeoutSeconds
                                - type
                                type: object
                              maxItems: 100
                              minItems: 1
                              type: array
                              x-kubernetes-list-type: atomic
                            unhealthyNodeConditions:
                              description: |-
                                unhealthyNodeConditions contains a list of conditions that determine
                                whether a node is considered unhealthy. The conditions are combined in a
                                logical OR, i.e. if any of the conditions is met, the node is unhealthy.
                              items:
                                description: |-
                                  UnhealthyNodeCondition represents a Node condition type and value with a timeout
                                  specified as a duration.  When the named condition has been in the given
                                  status for at least the timeout value, a node is considered unhealthy.
                                properties:
                                  status:
                                    description: status of the condition, one of True,
                                      False, Unknown.
                                    minLength: 1
                                    type: string
                                  timeoutSeconds:
                                    description: |-
                                      timeoutSeconds is the duration that a node must be in a given status for,
                                      after which the node is considered unhealthy.
                                      For example, with a value of "3600", the node must match the status
                                      for at least 1 hour before being considered unhealthy.
                                    format: int32
                                    minimum: 0
                                    type: integer
                                  type:
                                    description: type of Node condition
                                    minLength: 1
                                    type: string
                                required:
                                - status
                                - timeoutSeconds
                                - type
                                type: object
                              maxItems: 100
                              minItems: 1
                              type: array
                              x-kubernetes-list-type: atomic
                          type: object
                        remediation:
                          description: remediation says when and how an unhealthy
                            machine is replaced.
                          minProperties: 1
                          properties:
                            templateRef:
                              description: |-
                                templateRef is a reference to a remediation template
                                provided by an infrastructure provider.

                                This field is completely optional, when filled, the MachineHealthCheck controller
                                creates a new object from the template referenced and hands off remediation of the machine to
                                a controller that lives outside of Cluster API.
                              properties:
                                apiVersion:
                                  description: |-
                                    apiVersion of the remediation template.
                                    apiVersion must be fully qualified domain name followed by / and a version.
                                    NOTE: This field must be kept in sync with the APIVersion of the remediation template.
                                  maxLength: 317
                                  minLength: 1
                                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*\/[a-z]([-a-z0-9]*[a-z0-9])?$
                                  type: string
                                kind:
                                  description: |-
                                    kind of the remediation template.
                                    kind must consist of alphanumeric characters or '-', start with an alphabetic character, and end with an alphanumeric character.
                                  maxLength: 63
                                  minLength: 1
                                  pattern: ^[a-zA-Z]([-a-zA-Z0-9]*[a-zA-Z0-9])?$
                                  type: string
                                name:
                                  description: |-
                                    name of the remediation template.
                                    name must consist of lower case alphanumeric characters, '-' or '.', and must start and end with an alphanumeric character.
                                  maxLength: 253
                                  minLength: 1
                                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                  type: string
                              required:
                              - apiVersion
                              - kind
                              - name
                              type: object
                            triggerIf:
                              description: |-
                                triggerIf configures if remediations are triggered.
                                If this field is not set, remediations are always triggered.
                              minProperties: 1
                              properties:
                                unhealthyInRange:
                                  description: |-
                                    unhealthyInRange specifies that remediations are only triggered if the number of
                                    unhealthy Machines is in the configured range.
                                    Takes precedence over unhealthyLessThanOrEqualTo.
                                    Eg. "[3-5]" - This means that remediation will be allowed only when:
                                    (a) there are at least 3 unhealthy Machines (and)
                                    (b) there are at most 5 unhealthy Machines
                                  maxLength: 32
                                  minLength: 1
                                  pattern: ^\[[0-9]+-[0-9]+\]$
                                  type: string
                                unhealthyLessThanOrEqualTo:
                                  anyOf:
                                  - type: integer
                                  - type: string
                                  description: |-
                                    unhealthyLessThanOrEqualTo specifies that remediations are only triggered if the number of
                                    unhealthy Machines is less than or equal to the configured value.
                                    unhealthyInRange takes precedence if set.
                                  x-kubernetes-int-or-string: true
                              type: object
                          type: object
                      type: object
                    labels:
                      additionalProperties:
                        description: LabelValue is the value of a Kubernetes label.
                        maxLength: 63
                        type: string
                      description: labels reach the Nodes of this type's pools. A
                        pool cannot change them.
                      maxProperties: 64
                      type: object
                    machinePool:
                      description: machinePool makes each pool of this type one MachinePool,
                        in place of a MachineDeployment in each failure domain.
                      properties:
                        cloudAutoscaling:
                          description: |-
                            cloudAutoscaling leaves a pool's autoscaling to the cloud. The pool then counts as its max toward limits and quotas.
                            The template must pass on $(pool.max) or $(pool.autoscaling.max).
                          type: boolean
                        minReplicas:
                          description: minReplicas is the smallest size that the provider
                            accepts. Hibernation stops there.
                          format: int32
                          minimum: 0
                          type: integer
                        noBootstrap:
                          description: noBootstrap is for a managed service that joins
                            its own Nodes, such as AKS and GKE.
                          type: boolean
                        settleSeconds:
                          description: |-
                            settleSeconds is how long a changed pool must be ready, with the same Nodes, before it counts as rolled out. It must
                            be longer than the pauses in the cloud's own rollout. Omitted, it is 360.
                          format: int32
                          maximum: 3000
                          minimum: 1
                          type: integer
                      type: object
                    name:
                      description: name is what a pool calls it.
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                      type: string
                    os:
                      description: |-
                        os is the operating system that cluster-autoscaler is told of a pool at zero. Omitted, it is what the provider
                        reports on the machine template, or else linux.
                      enum:
                      - linux
                      - windows
                      type: string
                    poolDefaults:
                      description: poolDefaults apply, field by field, where a pool
                        of this type sets no value. They come before the profile's.
                      properties:
                        deletion:
                          description: deletion tunes how machines are removed.
                          properties:
                            nodeDeletionTimeoutSeconds:
                              description: nodeDeletionTimeoutSeconds is how long
                                Cluster API tries to delete the Node. Omitted, it
                                is 10; 0 has no end.
                              format: int32
                              minimum: 0
                              type: integer
                            nodeDrainTimeoutSeconds:
                              description: nodeDrainTimeoutSeconds is how long a Node
                                may take to drain. Omitted or 0, there is no end to
                                it.
                              format: int32
                              minimum: 0
                              type: integer
                            nodeVolumeDetachTimeoutSeconds:
                              description: nodeVolumeDetachTimeoutSeconds is how long
                                volumes may take to detach. Omitted or 0, there is
                                no end to it.
                              format: int32
                              minimum: 0
                              type: integer
                            order:
                              description: order says which machines are removed first
                                when the pool shrinks. Omitted, it is Random.
                              enum:
                              - Random
                              - Newest
                              - Oldest
                              type: string
                          type: object
                        machineTaints:
                          description: machineTaints are taints that Cluster API puts
                            on the Nodes in place. They need its feature gate MachineTaintPropagation.
                          items:
                            description: MachineTaint defines a taint equivalent to
                              corev1.Taint, but additionally having a propagation
                              field.
                            properties:
                              effect:
                                description: effect is the effect for the taint. Valid
                                  values are NoSchedule, PreferNoSchedule and NoExecute.
                                enum:
                                - NoSchedule
                                - PreferNoSchedule
                                - NoExecute
                                type: string
                              key:
                                description: |-
                                  key is the taint key to be applied to a node.
                                  Must be a valid qualified name of maximum size 63 characters
                                  with an optional subdomain prefix of maximum size 253 characters,
                                  separated by a `/`.
                                maxLength: 317
                                minLength: 1
                                pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*\/)?([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9]$
                                type: string
                              propagation:
                                description: |-
                                  propagation defines how this taint should be propagated to nodes.
                                  Valid values are 'Always' and 'OnInitialization'.
                                  Always: The taint will be continuously reconciled. If it is not set for a node, it will be added during reconciliation.
                                  OnInitialization: The taint will be added during node initialization. If it gets removed from the node later on it will not get added again.
                                enum:
                                - Always
                                - OnInitialization
                                type: string
                              value:
                                description: |-
                                  value is the taint value corresponding to the taint key.
                                  It must be a valid label value of maximum size 63 characters.
                                maxLength: 63
                                minLength: 1
                                pattern: ^(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])?$
                                type: string
                            required:
                            - effect
                            - key
                            - propagation
                            type: object
                          maxItems: 64
                          type: array
                          x-kubernetes-list-map-keys:
                          - key
                          - effect
                          x-kubernetes-list-type: map
                        metadata:
                          description: metadata goes on the MachineDeployments and
                            their Machines. A machine type's is merged over the profile's,
                            by key.
                          properties:
                            annotations:
                              additionalProperties:
                                description: MetadataValue is the value of a label
                                  or an annotation. In a profile it may hold placeholders.
                                maxLength: 16384
                                type: string
                              description: annotations go on the built object.
                              maxProperties: 64
                              type: object
                            labels:
                              additionalProperties:
                                description: MetadataValue is the value of a label
                                  or an annotation. In a profile it may hold placeholders.
                                maxLength: 16384
                                type: string
                              description: labels go on the built object.
                              maxProperties: 64
                              type: object
                          type: object
                        minReadySeconds:
                          description: minReadySeconds is how long a machine must
                            be Ready before it counts as available.
                          format: int32
                          minimum: 0
                          type: integer
                        readinessGates:
                          description: readinessGates are more conditions that a Machine
                            needs to be Ready.
                          items:
                            description: MachineReadinessGate contains the type of
                              a Machine condition to be used as a readiness gate.
                            properties:
                              conditionType:
                                description: |-
                                  conditionType refers to a condition with matching type in the Machine's condition list.
                                  If the conditions doesn't exist, it will be treated as unknown.
                                  Note: Both Cluster API conditions or conditions added by 3rd party controllers can be used as readiness gates.
                                maxLength: 316
                                minLength: 1
                                pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                                type: string
                              polarity:
                                description: |-
                                  polarity of the conditionType specified in this readinessGate.
                                  Valid values are Positive, Negative and omitted.
                                  When omitted, the default behaviour will be Positive.
                                  A positive polarity means that the condition should report a true status under normal conditions.
                                  A negative polarity means that the condition should report a false status under normal conditions.
                                enum:
                                - Positive
                                - Negative
                                type: string
                            required:
                            - conditionType
                            type: object
                          maxItems: 32
                          type: array
                          x-kubernetes-list-map-keys:
                          - conditionType
                          x-kubernetes-list-type: map
                        remediation:
                          description: remediation says how many unhealthy machines
                            of a MachineDeployment are replaced at a time.
                          minProperties: 1
                          properties:
                            maxInFlight:
                              anyOf:
                              - type: integer
                              - type: string
                              description: |-
                                maxInFlight determines how many in flight remediations should happen at the same time.

                                Remediation only happens on the MachineSet with the most current revision, while
                                older MachineSets (usually present during rollout operations) aren't allowed to remediate.

                                Note: In general (independent of remediations), unhealthy machines are always
                                prioritized during scale down operations over healthy ones.

                                MaxInFlight can be set to a fixed number or a percentage.
                                Example: when this is set to 20%, the MachineSet controller deletes at most 20% of
                                the desired replicas.

                                If not set, remediation is limited to all machines (bounded by replicas)
                                under the active MachineSet's management.
                              x-kubernetes-int-or-string: true
                          type: object
                        rollout:
                          description: rollout paces the replacement of machines,
                            in each MachineDeployment.
                          properties:
                            after:
                              description: after replaces the pool's machines once,
                                when that time has come. Only a pool can set it, not
                                a profile.
                              format: date-time
                              type: string
                            maxSurge:
                              anyOf:
                              - type: integer
                              - type: string
                              description: maxSurge is how many machines may exist
                                above the count, as a number or a percentage. Cluster
                                API's default is 1.
                              maxLength: 4
                              pattern: ^(100|[1-9]?[0-9])%$
                              x-kubernetes-int-or-string: true
                              x-kubernetes-validations:
                              - message: must be a number from 0 up, or a percentage
                                  from 0% to 100%
                                rule: type(self) in [string] || (self >= 0 && self
                                  <= 2147483647)
                            maxUnavailable:
                              anyOf:
                              - type: integer
                              - type: string
                              description: maxUnavailable is how many machines may
                                be missing, as a number or a percentage. Cluster API's
                                default is 0.
                              maxLength: 4
                              pattern: ^(100|[1-9]?[0-9])%$
                              x-kubernetes-int-or-string: true
                              x-kubernetes-validations:
                              - message: must be a number from 0 up, or a percentage
                                  from 0% to 100%
                                rule: type(self) in [string] || (self >= 0 && self
                                  <= 2147483647)
                          type: object
                          x-kubernetes-validations:
                          - message: 'after is for a TenantCluster''s pool: leave
                              it out'
                            rule: '!has(self.after)'
                      type: object
                    taints:
                      description: taints reach the Nodes of this type's pools. A
                        pool cannot change them.
                      items:
                        description: Taint is a taint of a pool's Nodes.
                        properties:
                          effect:
                            description: effect is what happens to pods that do not
                              tolerate the taint.
                            enum:
                            - NoSchedule
                            - PreferNoSchedule
                            - NoExecute
                            type: string
                          key:
                            description: key is the taint's key.
                            maxLength: 317
                            minLength: 1
                            type: string
                          value:
                            description: value is the taint's value.
                            maxLength: 63
                            type: string
                        required:
                        - effect
                        - key
                        type: object
                      maxItems: 32
                      type: array
                      x-kubernetes-list-map-keys:
                      - key
                      - effect
                      x-kubernetes-list-type: map
                    template:
                      description: template is the infrastructure machine template
                        to build. With machinePool, it is the provider's pool object.
                      properties:
                        apiVersion:
                          description: apiVersion is the provider's group and version.
                          maxLength: 317
                          pattern: ^[a-z0-9]([-a-z0-9]*\.)+[-a-z0-9]+/[a-z][a-z0-9]*$
                          type: string
                        kind:
                          description: kind is the provider's kind.
                          maxLength: 63
                          pattern: ^[A-Z][A-Za-z0-9]*$
                          type: string
                        metadata:
                          description: metadata goes on the built object.
                          properties:
                            annotations:
                              additionalProperties:
                                description: MetadataValue is the value of a label
                                  or an annotation. In a profile it may hold placeholders.
                                maxLength: 16384
                                type: string
                              description: annotations go on the built object.
                              maxProperties: 64
                              type: object
                            labels:
                              additionalProperties:
                                description: MetadataValue is the value of a label
                                  or an annotation. In a profile it may hold placeholders.
                                maxLength: 16384
                                type: string
                              description: labels go on the built object.
                              maxProperties: 64
                              type: object
                          type: object
                        spec:
                          description: spec is the built object's spec, of at most
                            256 KiB.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                      required:
                      - apiVersion
                      - kind
                      type: object
                    use:
                      description: use restricts the type to Workers or to the ControlPlane.
                        Omitted, both may use it.
                      enum:
                      - Workers
                      - ControlPlane
                      type: string
                  required:
                  - name
                  - template
                  type: object
                maxItems: 64
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              namespaceSelector:
                description: namespaceSelector selects the namespaces that may create
                  clusters from the profile. Omitted, all may.
                properties:
                  matchExpressions:
                    description: matchExpressions is a list of label selector requirements.
                      The requirements are ANDed.
                    items:
                      description: |-
                        A label selector requirement is a selector that contains values, a key, and an operator that
                        relates the key and values.
                      properties:
                        key:
                          description: key is the label key that the selector applies
                            to.
                          type: string
                        operator:
                          description: |-
                            operator represents a key's relationship to a set of values.
                            Valid operators are In, NotIn, Exists and DoesNotExist.
                          type: string
                        values:
                          description: |-
                            values is an array of string values. If the operator is In or NotIn,
                            the values array must be non-empty. If the operator is Exists or DoesNotExist,
                            the values array must be empty. This array is replaced during a strategic
                            merge patch.
                          items:
                            type: string
                          type: array
                          x-kubernetes-list-type: atomic
                      required:
                      - key
                      - operator
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                  matchLabels:
                    additionalProperties:
                      type: string
                    description: |-
                      matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                      map is equivalent to an element of matchExpressions, whose key field is "key", the
                      operator is "In", and the values array contains only "value". The requirements are ANDed.
                    type: object
                type: object
                x-kubernetes-map-type: atomic
              params:
                description: params declare the values that templates take.
                items:
                  description: Param declares a value that templates take as $(params.NAME),
                    and patches as .NAME.
                  properties:
                    default:
                      description: default is the value where nobody gives one. A
                        param with no default is required, unless it is optional.
                      x-kubernetes-preserve-unknown-fields: true
                    description:
                      description: description tells a tenant what the param is for.
                      maxLength: 4096
                      minLength: 1
                      type: string
                    enum:
                      description: enum lists the values that are allowed.
                      items:
                        x-kubernetes-preserve-unknown-fields: true
                      maxItems: 100
                      type: array
                      x-kubernetes-list-type: atomic
                    immutable:
                      description: immutable keeps the value that a cluster was built
                        with.
                      type: boolean
                    name:
                      description: name is the param's name.
                      maxLength: 63
                      pattern: ^[A-Za-z][A-Za-z0-9_-]*$
                      type: string
                    optional:
                      description: optional lets the param stay unset. A placeholder
                        that is a whole value then removes its key or list item.
                      type: boolean
                    pattern:
                      description: pattern is an RE2 expression that the whole of
                        a string must match.
                      maxLength: 512
                      minLength: 1
                      type: string
                    perPool:
                      description: perPool lets a pool and the control plane override
                        the cluster's value.
                      type: boolean
                    schema:
                      description: |-
                        schema holds OpenAPI keywords, defaults and CEL rules for the value, as the openAPIV3Schema of a ClusterClass's
                        variable does. It is at most 64 KiB. An array or an object needs one.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    setBy:
                      description: |-
                        setBy is Platform for a param that only a NamespacedTenantProfile, a version or the default may set.
                        Omitted, it is Tenant, and then every string in the value needs enum, pattern or format.
                      enum:
                      - Tenant
                      - Platform
                      type: string
                    type:
                      description: |-
                        type is the type of the value. It is required, unless the schema sets x-kubernetes-int-or-string
                        or x-kubernetes-preserve-unknown-fields.
                      enum:
                      - string
                      - integer
                      - boolean
                      - number
                      - array
                      - object
                      type: string
                    unique:
                      description: unique refuses a value that another cluster of
                        the profile has.
                      type: boolean
                  required:
                  - name
                  type: object
                  x-kubernetes-validations:
                  - fieldPath: .pattern
                    message: only a string can have a pattern
                    rule: '!has(self.pattern) || (has(self.type) && self.type == ''string'')'
                  - fieldPath: .type
                    message: give the value's type
                    reason: FieldValueRequired
                    rule: has(self.type) || has(self.schema)
                maxItems: 256
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              patches:
                description: patches change the templates, in order, after placeholders
                  and before a tenant's overrides.
                items:
                  description: Patch changes a profile's templates for each cluster,
                    as an inline patch of a ClusterClass does.
                  properties:
                    definitions:
                      description: definitions are applied in order.
                      items:
                        description: PatchDefinition is a list of JSON patches for
                          one target.
                        properties:
                          jsonPatches:
                            description: jsonPatches are applied in order. As in a
                              ClusterClass, every target's spec is at /spec/template/spec.
                            items:
                              description: JSONPatch defines a JSON patch.
                              properties:
                                op:
                                  description: |-
                                    op defines the operation of the patch.
                                    Note: Only `add`, `replace` and `remove` are supported.
                                  enum:
                                  - add
                                  - replace
                                  - remove
                                  type: string
                                path:
                                  description: |-
                                    path defines the path of the patch.
                                    Note: Only the spec of a template can be patched, thus the path has to start with /spec/.
                                    Note: For now the only allowed array modifications are `append` and `prepend`, i.e.:
                                    * for op: `add`: only index 0 (prepend) and - (append) are allowed
                                    * for op: `replace` or `remove`: no indexes are allowed
                                  maxLength: 512
                                  minLength: 1
                                  type: string
                                value:
                                  description: |-
                                    value defines the value of the patch.
                                    Note: Either Value or ValueFrom is required for add and replace
                                    operations. Only one of them is allowed to be set at the same time.
                                    Note: We have to use apiextensionsv1.JSON instead of our JSON type,
                                    because controller-tools has a hard-coded schema for apiextensionsv1.JSON
                                    which cannot be produced by another type (unset type field).
                                    Ref: https://github.com/kubernetes-sigs/controller-tools/blob/d0e03a142d0ecdd5491593e941ee1d6b5d91dba6/pkg/crd/known_types.go#L106-L111
                                  x-kubernetes-preserve-unknown-fields: true
                                valueFrom:
                                  description: |-
                                    valueFrom defines the value of the patch.
                                    Note: Either Value or ValueFrom is required for add and replace
                                    operations. Only one of them is allowed to be set at the same time.
                                  properties:
                                    template:
                                      description: |-
                                        template is the Go template to be used to calculate the value.
                                        A template can reference variables defined in .spec.variables and builtin variables.
                                        Note: The template must evaluate to a valid YAML or JSON value.
                                      maxLength: 10240
                                      minLength: 1
                                      type: string
                                    variable:
                                      description: |-
                                        variable is the variable to be used as value.
                                        Variable can be one of the variables defined in .spec.variables or a builtin variable.
                                      maxLength: 256
                                      minLength: 1
                                      type: string
                                  type: object
                              required:
                              - op
                              - path
                              type: object
                            maxItems: 100
                            minItems: 1
                            type: array
                            x-kubernetes-list-type: atomic
                          machineTypes:
                            description: |-
                              machineTypes restricts the definition to machines of these types. A name may start or end with *.
                              Omitted, it applies to all.
                            items:
                              maxLength: 64
                              minLength: 1
                              type: string
                            maxItems: 64
                            minItems: 1
                            type: array
                            x-kubernetes-list-type: set
                          target:
                            description: target is the template to change. Machine
                              and Bootstrap are those of the pools.
                            enum:
                            - Infrastructure
                            - ControlPlane
                            - ControlPlaneMachine
                            - Machine
                            - Bootstrap
                            type: string
                        required:
                        - jsonPatches
                        - target
                        type: object
                      maxItems: 100
                      minItems: 1
                      type: array
                      x-kubernetes-list-type: atomic
                    description:
                      description: description says what the patch is for.
                      maxLength: 1024
                      minLength: 1
                      type: string
                    enabledIf:
                      description: |-
                        enabledIf is a Go template over the params and builtin variables of each target.
                        Unless it gives true, the patch is skipped for that target.
                      maxLength: 1024
                      minLength: 1
                      type: string
                    name:
                      description: name is unique in the profile. Errors give it.
                      maxLength: 256
                      minLength: 1
                      type: string
                  required:
                  - definitions
                  - name
                  type: object
                maxItems: 256
                type: array
                x-kubernetes-list-type: atomic
              poolDefaults:
                description: poolDefaults apply, field by field, where neither a pool
                  nor its machine type sets a value.
                properties:
                  deletion:
                    description: deletion tunes how machines are removed.
                    properties:
                      nodeDeletionTimeoutSeconds:
                        description: nodeDeletionTimeoutSeconds is how long Cluster
                          API tries to delete the Node. Omitted, it is 10; 0 has no
                          end.
                        format: int32
                        minimum: 0
                        type: integer
                      nodeDrainTimeoutSeconds:
                        description: nodeDrainTimeoutSeconds is how long a Node may
                          take to drain. Omitted or 0, there is no end to it.
                        format: int32
                        minimum: 0
                        type: integer
                      nodeVolumeDetachTimeoutSeconds:
                        description: nodeVolumeDetachTimeoutSeconds is how long volumes
                          may take to detach. Omitted or 0, there is no end to it.
                        format: int32
                        minimum: 0
                        type: integer
                      order:
                        description: order says which machines are removed first when
                          the pool shrinks. Omitted, it is Random.
                        enum:
                        - Random
                        - Newest
                        - Oldest
                        type: string
                    type: object
                  machineTaints:
                    description: machineTaints are taints that Cluster API puts on
                      the Nodes in place. They need its feature gate MachineTaintPropagation.
                    items:
                      description: MachineTaint defines a taint equivalent to corev1.Taint,
                        but additionally having a propagation field.
                      properties:
                        effect:
                          description: effect is the effect for the taint. Valid values
                            are NoSchedule, PreferNoSchedule and NoExecute.
                          enum:
                          - NoSchedule
                          - PreferNoSchedule
                          - NoExecute
                          type: string
                        key:
                          description: |-
                            key is the taint key to be applied to a node.
                            Must be a valid qualified name of maximum size 63 characters
                            with an optional subdomain prefix of maximum size 253 characters,
                            separated by a `/`.
                          maxLength: 317
                          minLength: 1
                          pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*\/)?([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9]$
                          type: string
                        propagation:
                          description: |-
                            propagation defines how this taint should be propagated to nodes.
                            Valid values are 'Always' and 'OnInitialization'.
                            Always: The taint will be continuously reconciled. If it is not set for a node, it will be added during reconciliation.
                            OnInitialization: The taint will be added during node initialization. If it gets removed from the node later on it will not get added again.
                          enum:
                          - Always
                          - OnInitialization
                          type: string
                        value:
                          description: |-
                            value is the taint value corresponding to the taint key.
                            It must be a valid label value of maximum size 63 characters.
                          maxLength: 63
                          minLength: 1
                          pattern: ^(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])?$
                          type: string
                      required:
                      - effect
                      - key
                      - propagation
                      type: object
                    maxItems: 64
                    type: array
                    x-kubernetes-list-map-keys:
                    - key
                    - effect
                    x-kubernetes-list-type: map
                  metadata:
                    description: metadata goes on the MachineDeployments and their
                      Machines. A machine type's is merged over the profile's, by
                      key.
                    properties:
                      annotations:
                        additionalProperties:
                          description: MetadataValue is the value of a label or an
                            annotation. In a profile it may hold placeholders.
                          maxLength: 16384
                          type: string
                        description: annotations go on the built object.
                        maxProperties: 64
                        type: object
                      labels:
                        additionalProperties:
                          description: MetadataValue is the value of a label or an
                            annotation. In a profile it may hold placeholders.
                          maxLength: 16384
                          type: string
                        description: labels go on the built object.
                        maxProperties: 64
                        type: object
                    type: object
                  minReadySeconds:
                    description: minReadySeconds is how long a machine must be Ready
                      before it counts as available.
                    format: int32
                    minimum: 0
                    type: integer
                  readinessGates:
                    description: readinessGates are more conditions that a Machine
                      needs to be Ready.
                    items:
                      description: MachineReadinessGate contains the type of a Machine
                        condition to be used as a readiness gate.
                      properties:
                        conditionType:
                          description: |-
                            conditionType refers to a condition with matching type in the Machine's condition list.
                            If the conditions doesn't exist, it will be treated as unknown.
                            Note: Both Cluster API conditions or conditions added by 3rd party controllers can be used as readiness gates.
                          maxLength: 316
                          minLength: 1
                          pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                          type: string
                        polarity:
                          description: |-
                            polarity of the conditionType specified in this readinessGate.
                            Valid values are Positive, Negative and omitted.
                            When omitted, the default behaviour will be Positive.
                            A positive polarity means that the condition should report a true status under normal conditions.
                            A negative polarity means that the condition should report a false status under normal conditions.
                          enum:
                          - Positive
                          - Negative
                          type: string
                      required:
                      - conditionType
                      type: object
                    maxItems: 32
                    type: array
                    x-kubernetes-list-map-keys:
                    - conditionType
                    x-kubernetes-list-type: map
                  remediation:
                    description: remediation says how many unhealthy machines of a
                      MachineDeployment are replaced at a time.
                    minProperties: 1
                    properties:
                      maxInFlight:
                        anyOf:
                        - type: integer
                        - type: string
                        description: |-
                          maxInFlight determines how many in flight remediations should happen at the same time.

                          Remediation only happens on the MachineSet with the most current revision, while
                          older MachineSets (usually present during rollout operations) aren't allowed to remediate.

                          Note: In general (independent of remediations), unhealthy machines are always
                          prioritized during scale down operations over healthy ones.

                          MaxInFlight can be set to a fixed number or a percentage.
                          Example: when this is set to 20%, the MachineSet controller deletes at most 20% of
                          the desired replicas.

                          If not set, remediation is limited to all machines (bounded by replicas)
                          under the active MachineSet's management.
                        x-kubernetes-int-or-string: true
                    type: object
                  rollout:
                    description: rollout paces the replacement of machines, in each
                      MachineDeployment.
                    properties:
                      after:
                        description: after replaces the pool's machines once, when
                          that time has come. Only a pool can set it, not a profile.
                        format: date-time
                        type: string
                      maxSurge:
                        anyOf:
                        - type: integer
                        - type: string
                        description: maxSurge is how many machines may exist above
                          the count, as a number or a percentage. Cluster API's default
                          is 1.
                        maxLength: 4
                        pattern: ^(100|[1-9]?[0-9])%$
                        x-kubernetes-int-or-string: true
                        x-kubernetes-validations:
                        - message: must be a number from 0 up, or a percentage from
                            0% to 100%
                          rule: type(self) in [string] || (self >= 0 && self <= 2147483647)
                      maxUnavailable:
                        anyOf:
                        - type: integer
                        - type: string
                        description: maxUnavailable is how many machines may be missing,
                          as a number or a percentage. Cluster API's default is 0.
                        maxLength: 4
                        pattern: ^(100|[1-9]?[0-9])%$
                        x-kubernetes-int-or-string: true
                        x-kubernetes-validations:
                        - message: must be a number from 0 up, or a percentage from
                            0% to 100%
                          rule: type(self) in [string] || (self >= 0 && self <= 2147483647)
                    type: object
                    x-kubernetes-validations:
                    - message: 'after is for a TenantCluster''s pool: leave it out'
                      rule: '!has(self.after)'
                type: object
              resources:
                description: resources are more objects for each cluster, in its namespace
                  of the management cluster.
                items:
                  description: ProfileResource is an object that is built for each
                    cluster, in the cluster's namespace.
                  properties:
                    copyOf:
                      description: copyOf names an object to copy. The copy follows
                        its source at once.
                      properties:
                        secret:
                          description: secret names a Secret. Its type and data are
                            copied into each tenant's namespace.
                          properties:
                            name:
                              description: name is the object's name.
                              maxLength: 253
                              pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?|([-a-z0-9.]*\$\([A-Za-z0-9._-]+\))+[-a-z0-9.]*)$
                              type: string
                            namespace:
                              description: namespace is the object's namespace.
                              maxLength: 63
                              pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?|([-a-z0-9]*\$\([A-Za-z0-9._-]+\))+[-a-z0-9]*)$
                              type: string
                          required:
                          - name
                          - namespace
                          type: object
                      required:
                      - secret
                      type: object
                    enabledIf:
                      description: enabledIf is a Go template over the params and
                        builtin.cluster. Unless it gives true, the resource is not
                        built.
                      maxLength: 1024
                      minLength: 1
                      type: string
                    name:
                      description: name is what the profile and the status call the
                        resource.
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      type: string
                    object:
                      description: |-
                        object is a namespaced object of any kind but Secret, with placeholders and without a name or a namespace.
                        It is at most 256 KiB.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    objectName:
                      description: objectName is the built object's name, with placeholders.
                        Omitted, it is $(cluster.name)-NAME.
                      maxLength: 253
                      minLength: 1
                      type: string
                    waitForReady:
                      description: waitForReady keeps the cluster from being Ready
                        until the object is, by kstatus and its Ready condition.
                      type: boolean
                  required:
                  - name
                  type: object
                  x-kubernetes-validations:
                  - message: set object or copyOf, but not both
                    rule: has(self.object) != has(self.copyOf)
                maxItems: 32
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              rollout:
                description: rollout says how an edit reaches the clusters.
                properties:
                  freezes:
                    description: freezes are when no turn starts, whatever the windows.
                      They count toward no deadline.
                    items:
                      description: Freeze is a span of time in which no turn starts.
                      properties:
                        from:
                          description: from is when it begins.
                          format: date-time
                          type: string
                        reason:
                          description: reason is shown to the tenants whose clusters
                            wait.
                          maxLength: 128
                          type: string
                        to:
                          description: to is when it ends.
                          format: date-time
                          type: string
                      required:
                      - from
                      - to
                      type: object
                      x-kubernetes-validations:
                      - fieldPath: .to
                        message: must be after from
                        rule: self.from < self.to
                    maxItems: 32
                    type: array
                    x-kubernetes-list-type: atomic
                  maxConcurrentClusters:
                    description: maxConcurrentClusters is how many clusters take a
                      change at a time. Omitted, it is 1; 0 pauses the rollout.
                    format: int32
                    maximum: 1000
                    minimum: 0
                    type: integer
                  maxConcurrentPools:
                    description: maxConcurrentPools is how many pools of one cluster
                      replace their machines at a time, after its control plane. Omitted,
                      it is 1.
                    format: int32
                    maximum: 50
                    minimum: 1
                    type: integer
                  progressDeadline:
                    description: |-
                      progressDeadline is how long a turn may last, such as 2h. Omitted, a turn is overdue once no machine has come up or
                      gone for an hour. Then the profile is Stalled, or the cluster is passed over if its tenant causes the delay.
                    maxLength: 32
                    pattern: ^([0-9]{1,5}[hms])+$
                    type: string
                  scope:
                    description: |-
                      scope says which changes take a turn. Omitted, it is AllChanges: every change of what is built, and of the content of
                      an add-on's source. Under Machines only those that may replace machines do, and the rest reach all clusters at once.
                    enum:
                    - Machines
                    - AllChanges
                    type: string
                  stages:
                    description: stages take a change one after another. A cluster
                      is in the first that selects it, and the rest come last.
                    items:
                      description: RolloutStage is a set of clusters that take a change
                        before those of the next stage.
                      properties:
                        approvedRevision:
                          description: approvedRevision names a TenantProfileRevision
                            of this profile, as tenantry plan and tenantry rollout
                            status print it.
                          maxLength: 253
                          type: string
                        clusterSelector:
                          description: clusterSelector selects TenantClusters by their
                            own labels, which their tenants can edit. Omitted, every
                            cluster matches.
                          properties:
                            matchExpressions:
                              description: matchExpressions is a list of label selector
                                requirements. The requirements are ANDed.
                              items:
                                description: |-
                                  A label selector requirement is a selector that contains values, a key, and an operator that
                                  relates the key and values.
                                properties:
                                  key:
                                    description: key is the label key that the selector
                                      applies to.
                                    type: string
                                  operator:
                                    description: |-
                                      operator represents a key's relationship to a set of values.
                                      Valid operators are In, NotIn, Exists and DoesNotExist.
                                    type: string
                                  values:
                                    description: |-
                                      values is an array of string values. If the operator is In or NotIn,
                                      the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                      the values array must be empty. This array is replaced during a strategic
                                      merge patch.
                                    items:
                                      type: string
                                    type: array
                                    x-kubernetes-list-type: atomic
                                required:
                                - key
                                - operator
                                type: object
                              type: array
                              x-kubernetes-list-type: atomic
                            matchLabels:
                              additionalProperties:
                                type: string
                              description: |-
                                matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                map is equivalent to an element of matchExpressions, whose key field is "key", the
                                operator is "In", and the values array contains only "value". The requirements are ANDed.
                              type: object
                          type: object
                          x-kubernetes-map-type: atomic
                        maxConcurrentClusters:
                          description: |-
                            maxConcurrentClusters is how many clusters have a turn at a time during this stage. Omitted, it is the rollout's.
                            At 0 the stage waits until someone raises it.
                          format: int32
                          maximum: 1000
                          minimum: 0
                          type: integer
                        name:
                          description: name is what status and messages call the stage.
                            The name rest is that of the clusters that no stage selects.
                          maxLength: 63
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                          type: string
                        namespaceSelector:
                          description: namespaceSelector selects clusters by their
                            Namespace's labels. Omitted, every namespace matches.
                          properties:
                            matchExpressions:
                              description: matchExpressions is a list of label selector
                                requirements. The requirements are ANDed.
                              items:
                                description: |-
                                  A label selector requirement is a selector that contains values, a key, and an operator that
                                  relates the key and values.
                                properties:
                                  key:
                                    description: key is the label key that the selector
                                      applies to.
                                    type: string
                                  operator:
                                    description: |-
                                      operator represents a key's relationship to a set of values.
                                      Valid operators are In, NotIn, Exists and DoesNotExist.
                                    type: string
                                  values:
                                    description: |-
                                      values is an array of string values. If the operator is In or NotIn,
                                      the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                      the values array must be empty. This array is replaced during a strategic
                                      merge patch.
                                    items:
                                      type: string
                                    type: array
                                    x-kubernetes-list-type: atomic
                                required:
                                - key
                                - operator
                                type: object
                              type: array
                              x-kubernetes-list-type: atomic
                            matchLabels:
                              additionalProperties:
                                type: string
                              description: |-
                                matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                map is equivalent to an element of matchExpressions, whose key field is "key", the
                                operator is "In", and the values array contains only "value". The requirements are ANDed.
                              type: object
                          type: object
                          x-kubernetes-map-type: atomic
                        requireApproval:
                          description: |-
                            requireApproval keeps every revision but approvedRevision from the stage's clusters, new ones too.
                            A cluster needs no approval to return to the revision that it last ran, while that is the newest.
                          type: boolean
                        soak:
                          description: soak is how long the stage's clusters must
                            stay healthy on a change before the next stage starts,
                            such as 24h.
                          maxLength: 32
                          pattern: ^([0-9]{1,5}[hms])+$
                          type: string
                      required:
                      - name
                      type: object
                    maxItems: 16
                    type: array
                    x-kubernetes-list-type: atomic
                  windows:
                    description: windows are when a turn may start, for clusters with
                      no maintenanceWindows. Omitted, at any time.
                    items:
                      description: Window is a recurring span of time.
                      properties:
                        duration:
                          description: duration is how long it stays open, from 1h
                            to 336h. Give this or end.
                          maxLength: 32
                          pattern: ^([0-9]{1,5}[hms])+$
                          type: string
                        end:
                          description: end says when the window closes, as a second
                            cron line. Unlike duration, it follows daylight saving
                            time.
                          maxLength: 128
                          type: string
                        start:
                          description: 'start says when the window opens, as a cron
                            line of five fields: minute, hour, day of month, month
                            and day of week.'
                          maxLength: 128
                          minLength: 1
                          type: string
                        timeZone:
                          description: timeZone is the IANA name of the zone that
                            start and end are in, such as Europe/Berlin. Omitted,
                            it is UTC.
                          maxLength: 64
                          pattern: ^[A-Za-z][-+\w]*(/[A-Za-z][-+\w]*)*$
                          type: string
                      required:
                      - start
                      type: object
                    maxItems: 8
                    type: array
                    x-kubernetes-list-type: atomic
                type: object
              versions:
                description: versions are the Kubernetes versions on offer. Omitted,
                  any will do.
                items:
                  description: ProfileVersion is one Kubernetes version on offer.
                  properties:
                    deprecated:
                      description: deprecated refuses the version for new use. Clusters
                        on it get a warning and go on scaling.
                      type: boolean
                    expires:
                      description: |-
                        expires is when clusters on the version start being upgraded to the next on offer, each in its turn and window.
                        It is read from the live profile, and makes no revision.
                      format: date-time
                      type: string
                    params:
                      additionalProperties:
                        x-kubernetes-preserve-unknown-fields: true
                      description: params are values that go with the version, such
                        as a machine image. They need no declaration.
                      maxProperties: 256
                      type: object
                    version:
                      description: version is the Kubernetes version.
                      maxLength: 64
                      pattern: ^v?[0-9]+\.[0-9]+\.[0-9]+([-+][0-9A-Za-z.+-]+)?$
                      type: string
                  required:
                  - version
                  type: object
                maxItems: 100
                type: array
                x-kubernetes-list-map-keys:
                - version
                x-kubernetes-list-type: map
            required:
            - controlPlane
            - infrastructure
            type: object
          status:
            description: status is how far the recipe has reached its clusters.
            properties:
              clusters:
                description: clusters counts the profile's clusters by their place
                  in the rollout.
                properties:
                  passedOver:
                    description: passedOver is the number that need a turn and cannot
                      take one now.
                    format: int32
                    type: integer
                  rolling:
                    description: rolling is the number that have a turn.
                    format: int32
                    type: integer
                  total:
                    description: total is the number of TenantClusters that name the
                      profile.
                    format: int32
                    type: integer
                  upToDate:
                    description: upToDate is the number that are on the present revision
                      and have no turn.
                    format: int32
                    type: integer
                  waiting:
                    description: waiting is the number that wait for a turn.
                    format: int32
                    type: integer
                required:
                - passedOver
                - rolling
                - total
                - upToDate
                - waiting
                type: object
              conditions:
                description: |-
                  conditions has UpToDate, which counts the clusters that are rolling or were passed over, and Stalled.
                  Every user may read a profile, so neither names a cluster.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                maxItems: 32
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              observedGeneration:
                description: observedGeneration is the most recent generation observed
                  by the controller.
                format: int64
                type: integer
              revision:
                description: revision is the TenantProfileRevision of the present
                  spec.
                maxLength: 253
                type: string
              stages:
                description: stages are the rollout's stages in order, if it has any.
                items:
                  description: StageStatus is how far the present revision has got
                    in one stage.
                  properties:
                    clusters:
                      description: clusters counts the stage's clusters by their place
                        in the rollout.
                      properties:
                        passedOver:
                          description: passedOver is the number that need a turn and
                            cannot take one now.
                          format: int32
                          type: integer
                        rolling:
                          description: rolling is the number that have a turn.
                          format: int32
                          type: integer
                        total:
                          description: total is the number of TenantClusters that
                            name the profile.
                          format: int32
                          type: integer
                        upToDate:
                          description: upToDate is the number that are on the present
                            revision and have no turn.
                          format: int32
                          type: integer
                        waiting:
                          description: waiting is the number that wait for a turn.
                          format: int32
                          type: integer
                      required:
                      - passedOver
                      - rolling
                      - total
                      - upToDate
                      - waiting
                      type: object
                    idleSince:
                      description: idleSince is since when the stage could give turns
                        and none of its clusters has had one.
                      format: date-time
                      type: string
                    name:
                      description: name is the stage's name.
                      maxLength: 63
                      type: string
                    reached:
                      description: |-
                        reached are, in a stage that requires approval, the last revisions that the earlier stages have finished and that
                        have not been reverted, oldest first. Of the revisions before the present one, only these can be rolled out in it.
                      items:
                        maxLength: 253
                        type: string
                      maxItems: 16
                      type: array
                      x-kubernetes-list-type: atomic
                    revision:
                      description: revision is the one that most of the stage's clusters
                        run. Its new clusters are built from that, unless it requires
                        approval.
                      maxLength: 253
                      type: string
                    soakEndTime:
                      description: soakEndTime is when a Soaking stage is done, if
                        its clusters stay healthy.
                      format: date-time
                      type: string
                    state:
                      description: state is Pending until the earlier stages are Done.
                      enum:
                      - Pending
                      - Progressing
                      - Soaking
                      - Done
                      type: string
                  required:
                  - clusters
                  - name
                  - state
                  type: object
                maxItems: 17
                type: array
                x-kubernetes-list-type: atomic
              turns:
                description: turns are the clusters that may take a change now.
                items:
                  description: Turn lets one cluster take a change.
                  properties:
                    cluster:
                      description: cluster is a hash of the TenantCluster's namespace,
                        name and UID. Only those who may read it can tell which it
                        is.
                      maxLength: 64
                      type: string
                    name:
                      description: name is the TenantCluster's name, in a status that
                        v0.1 wrote.
                      maxLength: 253
                      type: string
                    namespace:
                      description: namespace is the TenantCluster's namespace, in
                        a status that v0.1 wrote.
                      maxLength: 63
                      type: string
                    target:
                      description: target names the revision and namespaced params
                        that the turn was given for.
                      maxLength: 253
                      type: string
                  required:
                  - target
                  type: object
                maxItems: 5000
                type: array
                x-kubernetes-list-type: atomic
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
