# kubeadm on EC2, in a VPC of its own over three zones. The control plane spreads over them by itself; a pool does
# with failureDomains.
# Fill in: the regions on offer; the account that owns your AMIs, which are looked up by Kubernetes version; the
# instance profiles, if clusterawsadm did not make them; and a CNI and AWS's cloud controller manager under addons.
apiVersion: tenancy.cluster.x-k8s.io/v1alpha1
kind: TenantProfile
metadata:
  name: kubeadm-aws
spec:
  # The AWS provider finds cloud resources by the cluster's name alone.
  clusterNames: Unique
  rollout:
    # A change of the infrastructure or of an add-on takes a turn too, though it replaces no machine.
    scope: AllChanges
  # People log in with tenantry login.
  access: {maxDuration: 1h}
  limits:
    maxNodesTotal: 30
    maxSurge: 2
  versions:
  - version: v1.34.1
  - version: v1.35.0
  params:
  - {name: region, type: string, enum: [eu-west-1, eu-central-1, us-east-2], default: eu-west-1, immutable: true}
  - {name: imageOwner, type: string, setBy: Platform, default: "111122223333"}
  clusterNetwork:
    pods: {cidrBlocks: [192.168.0.0/16]}
  infrastructure:
    template:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
      kind: AWSCluster
      spec:
        region: $(params.region)
        # Empty means no key; left out, it means the key named default.
        sshKeyName: ""
        imageLookupOrg: $(params.imageOwner)
        imageLookupBaseOS: ubuntu-24.04
        additionalTags: {tenant: $(cluster.namespace)}
        controlPlaneLoadBalancer:
          # A load balancer's name has room for 32 characters.
          name: api-$(cluster.id)
          loadBalancerType: nlb
          # Checks /readyz and not only the port. It cannot be changed later.
          healthCheckProtocol: HTTPS
          crossZoneLoadBalancing: true
        network:
          vpc: {availabilityZoneUsageLimit: 3, availabilityZoneSelection: Ordered}
          # The provider's default opens only Calico's ports. This lets any CNI work, between the cluster's own machines.
          cni:
            cniIngressRules:
            - {description: all traffic between nodes, protocol: "-1", fromPort: -1, toPort: -1}
  controlPlane:
    machineType: control-plane
    initialReplicas: 3
    healthCheck:
      checks:
        # A Node that is Ready=False may only lack its CNI, so only one that has stopped reporting is replaced.
        unhealthyNodeConditions:
        - {type: Ready, status: Unknown, timeoutSeconds: 300}
    allowedOverrides: [labels, "args.oidc-*"]
    template:
      apiVersion: controlplane.cluster.x-k8s.io/v1beta2
      kind: KubeadmControlPlane
      spec:
        # kubeadm's certificates last a year. A machine is replaced three weeks before its own expire.
        rollout: {before: {certificatesExpiryDays: 21}}
        machineTemplate:
          spec:
            deletion: {nodeDrainTimeoutSeconds: 600}
        kubeadmConfigSpec:
          clusterConfiguration:
            controllerManager:
              extraArgs:
              - {name: cloud-provider, value: external}
          initConfiguration:
            nodeRegistration:
              name: "{{ ds.meta_data.local_hostname }}"
              kubeletExtraArgs:
              - {name: cloud-provider, value: external}
          joinConfiguration:
            nodeRegistration:
              name: "{{ ds.meta_data.local_hostname }}"
              kubeletExtraArgs:
              - {name: cloud-provider, value: external}
  bootstrap:
    template:
      apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
      kind: KubeadmConfigTemplate
      spec:
        template:
          spec:
            joinConfiguration:
              nodeRegistration:
                name: "{{ ds.meta_data.local_hostname }}"
                kubeletExtraArgs:
                - {name: cloud-provider, value: external}
  # With tokens required, only pods on the host network can use an instance's IAM role.
  machineTypes:
  - name: small
    use: Workers
    capacity: {cpu: "2", memory: 8Gi}
    template:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
      kind: AWSMachineTemplate
      spec:
        template:
          spec:
            instanceType: m6i.large
            iamInstanceProfile: nodes.cluster-api-provider-aws.sigs.k8s.io
            rootVolume: {size: 40, type: gp3, encrypted: true}
            instanceMetadataOptions: {httpTokens: required}
  - name: large
    use: Workers
    capacity: {cpu: "8", memory: 32Gi}
    template:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
      kind: AWSMachineTemplate
      spec:
        template:
          spec:
            instanceType: m6i.2xlarge
            iamInstanceProfile: nodes.cluster-api-provider-aws.sigs.k8s.io
            rootVolume: {size: 40, type: gp3, encrypted: true}
            instanceMetadataOptions: {httpTokens: required}
  # An auto scaling group. It needs the provider's feature gate MachinePool, and MachinePoolMachines for cluster-autoscaler
  # to scale it down.
  - name: group
    capacity: {cpu: "2", memory: 8Gi}
    machinePool: {}
    template:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
      kind: AWSMachinePool
      spec:
        minSize: $(pool.min)
        maxSize: $(pool.max)
        # A new instance starts before an old one goes. The warm-up must stay below machinePool.settleSeconds.
        refreshPreferences: {minHealthyPercentage: 100, maxHealthyPercentage: 110, instanceWarmup: 180}
        awsLaunchTemplate:
          instanceType: m6i.large
          iamInstanceProfile: nodes.cluster-api-provider-aws.sigs.k8s.io
          rootVolume: {size: 40, type: gp3, encrypted: true}
          instanceMetadataOptions: {httpTokens: required}
  # Only the control plane may have this type's IAM role.
  - name: control-plane
    use: ControlPlane
    capacity: {cpu: "2", memory: 8Gi}
    template:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
      kind: AWSMachineTemplate
      spec:
        template:
          spec:
            instanceType: m6i.large
            iamInstanceProfile: control-plane.cluster-api-provider-aws.sigs.k8s.io
            rootVolume: {size: 40, type: gp3, encrypted: true}
            instanceMetadataOptions: {httpTokens: required}
  poolDefaults:
    # Without a bound, one disruption budget that cannot be met stops a rollout for ever.
    deletion: {nodeDrainTimeoutSeconds: 1800, nodeVolumeDetachTimeoutSeconds: 600}
  healthCheck:
    checks:
      unhealthyNodeConditions:
      - {type: Ready, status: Unknown, timeoutSeconds: 300}
