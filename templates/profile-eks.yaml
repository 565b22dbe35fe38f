# Amazon EKS runs the control plane, in a VPC of its own over three zones. The workers are EC2 instances on Amazon Linux 2023.
# Fill in: the regions on offer, and the instance profile if clusterawsadm did not make it. EKS brings its own CNI.
# Credentials are the AWS provider's own. The API endpoint is public: see endpointAccess to restrict it.
apiVersion: tenancy.cluster.x-k8s.io/v1alpha1
kind: TenantProfile
metadata:
  name: eks
spec:
  # The AWS provider finds cloud resources by the cluster's name alone.
  clusterNames: Unique
  rollout:
    # A change of the infrastructure or of an add-on takes a turn too, though it replaces no machine.
    scope: AllChanges
  limits:
    maxNodesTotal: 30
    maxSurge: 2
  # EKS and the image lookup read only the minor, and choose the patch themselves.
  versions:
  - version: v1.34.0
  - version: v1.35.0
  params:
  - {name: region, type: string, enum: [eu-west-1, eu-central-1, us-east-2], default: eu-west-1, immutable: true}
  # EKS signs no client certificates, so this profile has no access. People log in with aws eks update-kubeconfig.
  - name: teamRole
    description: The IAM role whose users administer the team's clusters. Set it in the team's NamespacedTenantProfile.
    type: string
    pattern: arn:aws[a-z-]*:iam::[0-9]{12}:role/[A-Za-z0-9+=,.@_-]+
    optional: true
    setBy: Platform
  patches:
  - name: team-role
    description: The audit log has each person's session name. To end someone's access, take the IAM role from them.
    enabledIf: '{{ if .teamRole }}true{{ end }}'
    definitions:
    - target: ControlPlane
      jsonPatches:
      - op: add
        path: /spec/template/spec/iamAuthenticatorConfig
        valueFrom:
          template: |
            mapRoles:
            - rolearn: {{ .teamRole | quote }}
              username: 'tenantry:{{ "{{SessionName}}" }}'
              groups: [system:masters]
  clusterNetwork:
    # nodeadm derives the cluster's DNS address from this range. Pods get their addresses from the VPC.
    services: {cidrBlocks: [172.20.0.0/16]}
  infrastructure:
    template:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
      kind: AWSManagedCluster
      spec: {}
  controlPlane:
    template:
      apiVersion: controlplane.cluster.x-k8s.io/v1beta2
      kind: AWSManagedControlPlane
      spec:
        region: $(params.region)
        # Empty means no key; left out, it means the key named default.
        sshKeyName: ""
        additionalTags: {tenant: $(cluster.namespace)}
        endpointAccess: {public: true, private: true}
        network:
          vpc: {availabilityZoneUsageLimit: 3, availabilityZoneSelection: Ordered}
  bootstrap:
    template:
      apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
      kind: NodeadmConfigTemplate
      spec:
        template: {}
  # nodeadm reads its configuration from plain user data, which has no secret in it.
  machineTypes:
  - name: small
    capacity: {cpu: "2", memory: 8Gi}
    template:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
      kind: AWSMachineTemplate
      spec:
        template:
          spec:
            instanceType: m6i.large
            ami: {eksLookupType: AmazonLinux2023}
            cloudInit: {insecureSkipSecretsManager: true}
            iamInstanceProfile: nodes.cluster-api-provider-aws.sigs.k8s.io
            rootVolume: {size: 40, type: gp3, encrypted: true}
            instanceMetadataOptions: {httpTokens: required}
  - name: large
    capacity: {cpu: "8", memory: 32Gi}
    template:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
      kind: AWSMachineTemplate
      spec:
        template:
          spec:
            instanceType: m6i.2xlarge
            ami: {eksLookupType: AmazonLinux2023}
            cloudInit: {insecureSkipSecretsManager: true}
            iamInstanceProfile: nodes.cluster-api-provider-aws.sigs.k8s.io
            rootVolume: {size: 40, type: gp3, encrypted: true}
            instanceMetadataOptions: {httpTokens: required}
  # A managed node group. It needs the provider's feature gate MachinePool, and the IAM role that clusterawsadm makes with
  # eks.managedMachinePool. A pool's autoscaling becomes the group's bounds, for a cluster-autoscaler with its aws provider
  # that runs in the cluster. EKS cannot change a group's instance type, disk or subnets: rename the pool.
  - name: managed
    capacity: {cpu: "2", memory: 8Gi}
    machinePool: {cloudAutoscaling: true, noBootstrap: true}
    template:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
      kind: AWSManagedMachinePool
      spec:
        eksNodegroupName: $(pool.name)
        instanceType: m6i.large
        amiType: AL2023_x86_64_STANDARD
        diskSize: 40
        labels: $(pool.labels)
        taints: $(pool.taints)
        scaling: {minSize: $(pool.min), maxSize: $(pool.max)}
        updateConfig: {maxUnavailable: 1}
  poolDefaults:
    # Without a bound, one disruption budget that cannot be met stops a rollout for ever.
    deletion: {nodeDrainTimeoutSeconds: 1800, nodeVolumeDetachTimeoutSeconds: 600}
  healthCheck:
    checks:
      unhealthyNodeConditions:
      - {type: Ready, status: Unknown, timeoutSeconds: 300}
