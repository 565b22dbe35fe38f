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
                          AllowedOverride names what a tenant may override: scheduling, labels, resources, replicas, args or env.
                          args.NAME and env.NAME allow one name, and a trailing * allows every name that starts so.
                        maxLength: 140
                        pattern: ^(scheduling|labels|resources|replicas|(args|env)(\.([A-Za-z0-9._-]+\*?|\*))?)$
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
                                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                type: string
                              namespace:
                                description: namespace is the object's namespace.
                                maxLength: 63
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                            required:
                            - name
                            - namespace
                            type: object
                          secret:
                            description: secret names a Secret. Its content is copied
                              into each tenant's namespace.
                            properties:
                              name:
                                description: name is the object's name.
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                type: string
                              namespace:
                                description: namespace is the object's namespace.
                                maxLength: 63
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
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
              autoscaler:
                description: autoscaler adds to the flags that Tenantry gives for
                  cluster-autoscaler.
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
                type: object
              bootstrap:
                description: bootstrap is the bootstrap config template of every pool.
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
                                an annotation. It may hold placeholders.
                              maxLength: 16384
                              type: string
                            description: annotations go on the built object.
                            maxProperties: 64
                            type: object
                          labels:
                            additionalProperties:
                              description: MetadataValue is the value of a label or
                                an annotation. It may hold placeholders.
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
                        It may hold placeholders.
                      maxLength: 16384
                      type: string
                    description: annotations go on the built object.
                    maxProperties: 64
                    type: object
                  labels:
                    additionalProperties:
                      description: MetadataValue is the value of a label or an annotation.
                        It may hold placeholders.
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
                description: clusterNetwork goes on the Cluster.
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
                        AllowedOverride names what a tenant may override: scheduling, labels, resources, replicas, args or env.
                        args.NAME and env.NAME allow one name, and a trailing * allows every name that starts so.
                      maxLength: 140
                      pattern: ^(scheduling|labels|resources|replicas|(args|env)(\.([A-Za-z0-9._-]+\*?|\*))?)$
                      type: string
                    maxItems: 64
                    type: array
                    x-kubernetes-list-type: set
                  machineType:
                    description: |-
                      machineType names the machine type of a control plane that runs on machines.
                      For KubeadmControlPlane it defaults to the first.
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
                                an annotation. It may hold placeholders.
                              maxLength: 16384
                              type: string
                            description: annotations go on the built object.
                            maxProperties: 64
                            type: object
                          labels:
                            additionalProperties:
                              description: MetadataValue is the value of a label or
                                an annotation. It may hold placeholders.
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
                description: healthCheck becomes one MachineHealthCheck for each pool.
                  Omitted, none is built.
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
                                an annotation. It may hold placeholders.
                              maxLength: 16384
                              type: string
                            description: annotations go on the built object.
                            maxProperties: 64
                            type: object
                          labels:
                            additionalProperties:
                              description: MetadataValue is the value of a label or
                                an annotation. It may hold placeholders.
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
                description: machineTypes are the machines on offer. The first is
                  the default.
                items:
                  description: MachineType is one kind of machine on offer.
                  properties:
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
                    name:
                      description: name is what a pool calls it.
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                      type: string
                    template:
                      description: template is the infrastructure machine template
                        to build.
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
                                  or an annotation. It may hold placeholders.
                                maxLength: 16384
                                type: string
                              description: annotations go on the built object.
                              maxProperties: 64
                              type: object
                            labels:
                              additionalProperties:
                                description: MetadataValue is the value of a label
                                  or an annotation. It may hold placeholders.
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
                  required:
                  - name
                  - template
                  type: object
                maxItems: 64
                minItems: 1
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
                  description: Param declares a value that templates take as $(params.NAME).
                  properties:
                    default:
                      description: default is the value where nobody gives one. A
                        param with no default is required.
                      x-kubernetes-preserve-unknown-fields: true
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
                    pattern:
                      description: pattern is an RE2 expression that the whole of
                        a string must match.
                      maxLength: 512
                      minLength: 1
                      type: string
                    setBy:
                      description: |-
                        setBy is Platform for a param that only a NamespacedTenantProfile, a version or the default may set.
                        Omitted, it is Tenant, and then a string needs enum or pattern.
                      enum:
                      - Tenant
                      - Platform
                      type: string
                    type:
                      description: type is the type of the value.
                      enum:
                      - string
                      - integer
                      - boolean
                      type: string
                  required:
                  - name
                  - type
                  type: object
                  x-kubernetes-validations:
                  - fieldPath: .pattern
                    message: only a string can have a pattern
                    rule: '!has(self.pattern) || self.type == ''string'''
                maxItems: 64
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              rollout:
                description: rollout paces edits that replace machines.
                properties:
                  maxConcurrentClusters:
                    description: maxConcurrentClusters is how many clusters replace
                      machines at a time. Omitted, it is 1; 0 holds the rollout.
                    format: int32
                    maximum: 1000
                    minimum: 0
                    type: integer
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
                    params:
                      additionalProperties:
                        x-kubernetes-preserve-unknown-fields: true
                      description: params are values that go with the version, such
                        as a machine image. They need no declaration.
                      maxProperties: 64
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
            - bootstrap
            - controlPlane
            - infrastructure
            - machineTypes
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
                    description: rolling is the number that hold a turn.
                    format: int32
                    type: integer
                  total:
                    description: total is the number of TenantClusters that name the
                      profile.
                    format: int32
                    type: integer
                  upToDate:
                    description: upToDate is the number that are on the present revision
                      and hold no turn.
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
                description: conditions hold UpToDate, which names the clusters that
                  are rolling or were passed over.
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
                description: observedGeneration is the generation that the status
                  speaks of.
                format: int64
                type: integer
              revision:
                description: revision is the TenantProfileRevision of the present
                  spec.
                maxLength: 253
                type: string
              turns:
                description: turns are the clusters that may replace machines now.
                items:
                  description: Turn lets one cluster replace machines.
                  properties:
                    name:
                      description: name is the TenantCluster's name.
                      maxLength: 253
                      type: string
                    namespace:
                      description: namespace is the TenantCluster's namespace.
                      maxLength: 63
                      type: string
                    target:
                      description: target names the revision and namespaced params
                        that the turn was given for.
                      maxLength: 253
                      type: string
                  required:
                  - name
                  - namespace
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
