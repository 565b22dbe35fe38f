---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.21.0
  labels:
    cluster.x-k8s.io/v1beta2: v1alpha1
  name: tenantaccessrequests.tenancy.cluster.x-k8s.io
spec:
  group: tenancy.cluster.x-k8s.io
  names:
    kind: TenantAccessRequest
    listKind: TenantAccessRequestList
    plural: tenantaccessrequests
    singular: tenantaccessrequest
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.cluster
      name: Cluster
      type: string
    - jsonPath: .spec.role
      name: Role
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Result
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          TenantAccessRequest asks for a short-lived client certificate of one workload cluster, in the name of the user who
          creates it. Tenantry answers it once, and deletes it after a minute. It holds no secret.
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
            description: spec is the request. It cannot change.
            properties:
              certificateRequest:
                description: |-
                  certificateRequest is a PKCS #10 request in PEM, with no extension. Its subject is CN=tenantry:USER, and
                  O=tenantry:admins or O=tenantry:viewers. Its key is ECDSA of 256 bits or more, Ed25519, or RSA of 2048 bits or more.
                maxLength: 4096
                minLength: 1
                type: string
              cluster:
                description: cluster names a TenantCluster in this namespace.
                maxLength: 63
                minLength: 1
                type: string
              role:
                description: role is what the certificate allows. Admin needs the
                  verb admin on the TenantCluster, and Viewer that or view.
                enum:
                - Admin
                - Viewer
                type: string
            required:
            - certificateRequest
            - cluster
            - role
            type: object
            x-kubernetes-validations:
            - message: 'cannot change: create another request'
              rule: self == oldSelf
          status:
            description: status is the answer.
            properties:
              certificate:
                description: certificate is the client certificate, in PEM.
                maxLength: 65536
                type: string
              certificateAuthority:
                description: certificateAuthority verifies the server, in PEM.
                maxLength: 65536
                type: string
              conditions:
                description: conditions has Ready, once the request has been answered.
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
                maxItems: 8
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              server:
                description: server is the URL of the workload cluster's API server.
                maxLength: 2048
                type: string
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
