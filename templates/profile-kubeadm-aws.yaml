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
          crossZoneLoadBalancing: true
        network:
          vpc: {availabilityZoneUsageLimit: 3, availabilityZoneSelection: Ordered}
  controlPlane:
    machineType: control-plane
    allowedOverrides: [labels, "args.oidc-*"]
    template:
      apiVersion: controlplane.cluster.x-k8s.io/v1beta2
      kind: KubeadmControlPlane
      spec:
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
            iamInstanceProfile: nodes.cluster-api-provider-aws.sigs.k8s.io
            rootVolume: {size: 40, type: gp3}
  - name: large
    capacity: {cpu: "8", memory: 32Gi}
    template:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
      kind: AWSMachineTemplate
      spec:
        template:
          spec:
            instanceType: m6i.2xlarge
            iamInstanceProfile: nodes.cluster-api-provider-aws.sigs.k8s.io
            rootVolume: {size: 40, type: gp3}
  # A pool can name this type too, and its Nodes then have the control plane's IAM rights.
  - name: control-plane
    capacity: {cpu: "2", memory: 8Gi}
    template:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
      kind: AWSMachineTemplate
      spec:
        template:
          spec:
            instanceType: m6i.large
            iamInstanceProfile: control-plane.cluster-api-provider-aws.sigs.k8s.io
            rootVolume: {size: 40, type: gp3}
  healthCheck:
    checks:
      unhealthyNodeConditions:
      - {type: Ready, status: Unknown, timeoutSeconds: 300}
