# kubeadm in Docker containers, by Cluster API's development provider. It takes any version that has a kindest/node image.
# Fill in: a CNI under addons. The management cluster must be a kind cluster with the Docker socket mounted.
# Disk eviction is off, because every Node sees the whole host's disk.
apiVersion: tenancy.cluster.x-k8s.io/v1alpha1
kind: TenantProfile
metadata:
  name: kubeadm-docker
spec:
  # Containers are named after the cluster alone.
  clusterNames: Unique
  limits:
    maxNodesTotal: 10
    maxSurge: 1
  clusterNetwork:
    pods: {cidrBlocks: [192.168.0.0/16]}
    services: {cidrBlocks: [10.128.0.0/12]}
  infrastructure:
    template:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
      kind: DevCluster
      spec:
        backend:
          docker: {}
  controlPlane:
    allowedOverrides: [labels, env, args]
    template:
      apiVersion: controlplane.cluster.x-k8s.io/v1beta2
      kind: KubeadmControlPlane
      spec:
        kubeadmConfigSpec:
          clusterConfiguration:
            apiServer:
              certSANs: [localhost, 127.0.0.1, 0.0.0.0, host.docker.internal]
          initConfiguration:
            nodeRegistration:
              kubeletExtraArgs:
              - {name: eviction-hard, value: "nodefs.available<0%,nodefs.inodesFree<0%,imagefs.available<0%"}
          joinConfiguration:
            nodeRegistration:
              kubeletExtraArgs:
              - {name: eviction-hard, value: "nodefs.available<0%,nodefs.inodesFree<0%,imagefs.available<0%"}
  bootstrap:
    template:
      apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
      kind: KubeadmConfigTemplate
      spec:
        template:
          spec:
            joinConfiguration:
              nodeRegistration:
                kubeletExtraArgs:
                - {name: eviction-hard, value: "nodefs.available<0%,nodefs.inodesFree<0%,imagefs.available<0%"}
  machineTypes:
  - name: small
    template:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
      kind: DevMachineTemplate
      spec:
        template:
          spec:
            backend:
              docker: {}
