---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.21.0
  labels:
    cluster.x-k8s.io/v1beta2: v1alpha1
    clusterctl.cluster.x-k8s.io/move: ""
  name: namespacedtenantprofiles.tenancy.cluster.x-k8s.io
spec:
  group: tenancy.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    kind: NamespacedTenantProfile
    listKind: NamespacedTenantProfileList
    plural: namespacedtenantprofiles
    shortNames:
    - ntp
    singular: namespacedtenantprofile
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.limits.maxNodesTotal
      name: Limit
      type: integer
    - jsonPath: .spec.exceedParent
      name: Exceeds-parent
      type: boolean
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: NamespacedTenantProfile has the name of a TenantProfile, and
          applies to every cluster of that profile in its namespace.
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
            description: spec is this team's limit, params and machine types.
            properties:
              exceedParent:
                description: exceedParent lets the limit stand above the parent's.
                  It needs the verb raise-limits.
                type: boolean
              limits:
                description: limits bound each cluster in the namespace. The smaller
                  of this and the parent's is in force.
                properties:
                  maxNodesTotal:
                    description: maxNodesTotal is the most nodes that one cluster
                      may ask for.
                    format: int32
                    minimum: 1
                    type: integer
                type: object
              machineTypes:
                description: machineTypes are those of the parent's that this team
                  may choose. Omitted, all.
                items:
                  maxLength: 63
                  minLength: 1
                  type: string
                maxItems: 64
                minItems: 1
                type: array
                x-kubernetes-list-type: set
              params:
                additionalProperties:
                  x-kubernetes-preserve-unknown-fields: true
                description: params are this team's values. Its clusters cannot override
                  them.
                maxProperties: 256
                type: object
            type: object
          status:
            description: status holds the limit in force.
            properties:
              limits:
                description: limits are the limits in force in the namespace.
                properties:
                  maxNodesTotal:
                    description: maxNodesTotal is the most nodes that one cluster
                      may ask for.
                    format: int32
                    minimum: 1
                    type: integer
                type: object
              observedGeneration:
                description: observedGeneration is the most recent generation observed
                  by the controller.
                format: int64
                type: integer
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
