# kubeadm in Docker containers, by Cluster API's development provider. It takes any version that has a kindest/node image.
# The management cluster must be a kind cluster with the Docker socket mounted.
# Disk eviction is off, because every Node sees the whole host's disk.
#
# The ConfigMap is the source of the profile's add-on: a small pod network for kindest/node containers.
# Each Node gets a CNI configuration for its own pod CIDR, and a route to every other Node's. It enforces no NetworkPolicy.
apiVersion: v1
kind: ConfigMap
metadata:
  name: pod-network
  namespace: tenantry-system
data:
  pod-network.yaml: |
    apiVersion: v1
    kind: ServiceAccount
    metadata: {name: pod-network, namespace: kube-system}
    ---
    apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata: {name: pod-network}
    rules:
    - {apiGroups: [""], resources: [nodes], verbs: [list, watch]}
    ---
    apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRoleBinding
    metadata: {name: pod-network}
    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: pod-network}
    subjects:
    - {kind: ServiceAccount, name: pod-network, namespace: kube-system}
    ---
    apiVersion: apps/v1
    kind: DaemonSet
    metadata: {name: pod-network, namespace: kube-system}
    spec:
      selector:
        matchLabels: {app: pod-network}
      template:
        metadata:
          labels: {app: pod-network}
        spec:
          serviceAccountName: pod-network
          priorityClassName: system-node-critical
          hostNetwork: true
          terminationGracePeriodSeconds: 1
          tolerations:
          - {operator: Exists}
          volumes:
          - {name: node, hostPath: {path: /}}
          containers:
          - name: pod-network
            image: busybox:1.37
            securityContext:
              capabilities: {add: [NET_ADMIN]}
            volumeMounts:
            - {name: node, mountPath: /node}
            env:
            - {name: NODE, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
            command:
            - sh
            - -euc
            - |
              # kubectl, ip and iptables are the node's own.
              nat() { chroot /node iptables --wait --table nat "$@"; }

              configure() {
                nat -C POSTROUTING -s "$1" -j POD-NETWORK 2>/dev/null || nat -A POSTROUTING -s "$1" -j POD-NETWORK
                config=/node/etc/cni/net.d/10-pod-network.conflist
                [ -e $config ] && return
                echo '{"cniVersion": "0.3.1", "name": "pod-network", "plugins": [
                  {"type": "ptp", "ipam": {"type": "host-local", "dataDir": "/run/cni-ipam",
                    "routes": [{"dst": "0.0.0.0/0"}], "ranges": [[{"subnet": "'"$1"'"}]]}},
                  {"type": "portmap", "capabilities": {"portMappings": true}}]}' >$config.new
                mv $config.new $config
              }

              # Traffic between pods keeps its source address. Any other leaves with the Node's.
              nat -N POD-NETWORK 2>/dev/null || true
              nat -C POD-NETWORK -j MASQUERADE 2>/dev/null || nat -A POD-NETWORK -j MASQUERADE

              columns='{.metadata.name} {.spec.podCIDR} {.status.addresses[?(@.type=="InternalIP")].address}{"\n"}'
              while sleep 1; do
                /node/usr/bin/kubectl get nodes --watch -o jsonpath="$columns" | while read -r name cidr address _; do
                  [ -n "$address" ] || continue
                  nat -C POD-NETWORK -d "$cidr" -j RETURN 2>/dev/null || nat -I POD-NETWORK -d "$cidr" -j RETURN
                  if [ "$name" = "$NODE" ]; then
                    configure "$cidr"
                  else
                    chroot /node ip route replace "$cidr" via "$address"
                  fi
                done
              done
---
apiVersion: tenancy.cluster.x-k8s.io/v1alpha1
kind: TenantProfile
metadata:
  name: kubeadm-docker
spec:
  # Containers are named after the cluster alone.
  clusterNames: Unique
  # People log in with tenantry login.
  access: {maxDuration: 1h}
  limits:
    maxNodesTotal: 10
    maxSurge: 1
    # A container's name is its host name. It fits only if the Machine's name starts with the cluster's, as it does within these bounds.
    maxClusterNameLength: 42
    clusterNamePattern: "^[a-z0-9]+(-[a-z0-9]+)*$"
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
  addons:
  - name: pod-network
    manifests: [{configMap: {namespace: tenantry-system, name: pod-network}}]
    beforePodNetwork: true
