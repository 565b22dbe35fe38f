# Steward runs the control plane as pods, and KubeVirt runs the workers as VMs, both in the tenant's namespace.
# Fill in: each version's image, a container disk with kubeadm and a kubelet of that version; the DataStore's name;
# pod and service ranges that the management cluster does not use; and a CNI under addons.
# The management cluster must give addresses to Services of type LoadBalancer.
# The role at the end needs a cluster administrator.
apiVersion: tenancy.cluster.x-k8s.io/v1alpha1
kind: TenantProfile
metadata:
  name: steward-kubevirt
spec:
  # All that is made lives in the tenant's namespace, or is named by the cluster's id.
  clusterNames: PerNamespace
  rollout:
    # A change of the infrastructure or of an add-on takes a turn too, though it replaces no machine.
    scope: AllChanges
  # People log in with tenantry login.
  access: {maxDuration: 1h}
  limits:
    maxNodesTotal: 20
    maxSurge: 2
  # Steward writes a kubelet configuration with the defaults of its own Kubernetes release, which a v1.34 kubelet refuses.
  versions:
  - {version: v1.35.0, params: {image: "registry.example.com/node-disk:v1.35.0"}}
  - {version: v1.35.1, params: {image: "registry.example.com/node-disk:v1.35.1"}}
  params:
  - {name: dataStore, type: string, setBy: Platform, default: default, immutable: true}
  clusterNetwork:
    pods: {cidrBlocks: [10.200.0.0/16]}
    services: {cidrBlocks: [10.201.0.0/16]}
  infrastructure:
    template:
      apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
      kind: KubevirtCluster
      metadata:
        annotations:
          # Keeps the KubeVirt provider from making a Service for control-plane VMs that never come.
          cluster.x-k8s.io/managed-by: steward
  controlPlane:
    # These pods run on your nodes. Add scheduling or labels only for tenants who may choose where, and as what.
    allowedOverrides: [resources, "args.oidc-*"]
    template:
      apiVersion: controlplane.cluster.x-k8s.io/v1alpha1
      kind: StewardControlPlane
      spec:
        dataStoreName: $(params.dataStore)
        dataStoreSchema: tenant_$(cluster.id)
        dataStoreUsername: tenant_$(cluster.id)
        addons:
          coreDNS: {}
          kubeProxy: {}
          # The API server reaches webhooks and aggregated APIs in the cluster only through this tunnel.
          konnectivity: {}
        kubelet:
          cgroupfs: systemd
          preferredAddressTypes: [InternalIP, ExternalIP]
        network:
          serviceType: LoadBalancer
        deployment:
          podAdditionalMetadata:
            # Steward reports the StewardControlPlane's own labels as its scale selector. With them on the pods, a
            # HorizontalPodAutoscaler finds the pods.
            labels:
              cluster.x-k8s.io/cluster-name: $(cluster.name)
              tenancy.cluster.x-k8s.io/built-for: $(cluster.name)
        apiServer:
          resources:
            requests: {cpu: 250m, memory: 512Mi}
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
      apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
      kind: KubevirtMachineTemplate
      spec:
        template:
          spec:
            virtualMachineBootstrapCheck: {checkStrategy: none}
            virtualMachineTemplate:
              metadata: {namespace: $(cluster.namespace)}
              spec:
                runStrategy: Always
                template:
                  spec:
                    evictionStrategy: External
                    domain:
                      cpu: {cores: 2}
                      memory: {guest: 4Gi}
                      devices:
                        disks:
                        - {name: root, disk: {bus: virtio}}
                    volumes:
                    - {name: root, containerDisk: {image: $(params.image)}}
  - name: large
    capacity: {cpu: "8", memory: 32Gi}
    template:
      apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
      kind: KubevirtMachineTemplate
      spec:
        template:
          spec:
            virtualMachineBootstrapCheck: {checkStrategy: none}
            virtualMachineTemplate:
              metadata: {namespace: $(cluster.namespace)}
              spec:
                runStrategy: Always
                template:
                  spec:
                    evictionStrategy: External
                    domain:
                      cpu: {cores: 8}
                      memory: {guest: 32Gi}
                      devices:
                        disks:
                        - {name: root, disk: {bus: virtio}}
                    volumes:
                    - {name: root, containerDisk: {image: $(params.image)}}
  poolDefaults:
    # Without a bound, one disruption budget that cannot be met stops a rollout for ever.
    deletion: {nodeDrainTimeoutSeconds: 1800, nodeVolumeDetachTimeoutSeconds: 600}
  healthCheck:
    checks:
      unhealthyNodeConditions:
      - {type: Ready, status: Unknown, timeoutSeconds: 300}
---
# The kubeadm bootstrap provider reads the control plane's version before it writes a worker's bootstrap data.
# Its own role covers only KubeadmControlPlanes.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: tenantry-kubeadm-bootstrap-steward
rules:
- apiGroups: [controlplane.cluster.x-k8s.io]
  resources: [stewardcontrolplanes]
  verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: tenantry-kubeadm-bootstrap-steward
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: tenantry-kubeadm-bootstrap-steward}
subjects:
- {kind: ServiceAccount, namespace: capi-kubeadm-bootstrap-system, name: capi-kubeadm-bootstrap-manager}
