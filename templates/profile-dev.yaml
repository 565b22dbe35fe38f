# For the local management cluster: Cluster API's in-memory backend, so no machine is real.
apiVersion: tenancy.cluster.x-k8s.io/v1alpha1
kind: TenantProfile
metadata:
  name: dev
spec:
  # The in-memory backend keeps clusters apart by namespace.
  clusterNames: PerNamespace
  # People log in with tenantry login.
  access: {maxDuration: 1h}
  limits:
    maxNodesTotal: 20
    maxSurge: 2
  versions:
  - version: v1.34.0
  - version: v1.35.0
  - version: v1.36.0
  clusterNetwork:
    pods: {cidrBlocks: [192.168.0.0/16]}
    services: {cidrBlocks: [10.128.0.0/12]}
  infrastructure:
    template:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
      kind: DevCluster
      spec:
        backend:
          inMemory: {}
  controlPlane:
    machineType: small
    allowedOverrides: [labels, env, "args.oidc-*"]
    template:
      apiVersion: controlplane.cluster.x-k8s.io/v1beta2
      kind: KubeadmControlPlane
      spec:
        kubeadmConfigSpec:
          clusterConfiguration:
            apiServer:
              certSANs: [localhost, 127.0.0.1]
  bootstrap:
    template:
      apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
      kind: KubeadmConfigTemplate
      spec:
        template:
          spec:
            joinConfiguration:
              nodeRegistration:
                criSocket: unix:///var/run/containerd/containerd.sock
  machineTypes:
  - name: small
    capacity: {cpu: "2", memory: 4Gi}
    template:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
      kind: DevMachineTemplate
      spec:
        template:
          spec:
            backend:
              inMemory:
                vm: {provisioning: {startupDuration: 100ms}}
                node: {provisioning: {startupDuration: 100ms}}
                apiServer: {provisioning: {startupDuration: 100ms}}
                etcd: {provisioning: {startupDuration: 100ms}}
  - name: large
    capacity: {cpu: "8", memory: 32Gi}
    template:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
      kind: DevMachineTemplate
      spec:
        template:
          spec:
            backend:
              inMemory:
                vm: {provisioning: {startupDuration: 200ms}}
                node: {provisioning: {startupDuration: 100ms}}
                apiServer: {provisioning: {startupDuration: 100ms}}
                etcd: {provisioning: {startupDuration: 100ms}}
  autoscaler:
    balancingIgnoreLabels: [example.com/rack]
