# k0smotron runs the control plane as pods, and the workers are OpenStack servers that download k0s.
# Fill in: the params' defaults, the flavors and their capacity, and OpenStack's cloud controller manager under addons.
# Each team needs a Secret platform/openstack-NAMESPACE, with a clouds.yaml for its own project. The cloud controller
# manager's credentials end up in the team's clusters, so name that add-on's source by $(cluster.namespace) too.
# The management cluster needs a default StorageClass for etcd, and LoadBalancer addresses that the servers can reach.
# k0s brings its own CNI. Applying this profile needs the role tenantry-resource-writer too.
apiVersion: tenancy.cluster.x-k8s.io/v1alpha1
kind: TenantProfile
metadata:
  name: k0smotron-openstack
spec:
  # Servers are named after their Machines, and namespaces may share a project.
  clusterNames: Unique
  rollout:
    # A change of the infrastructure or of an add-on takes a turn too, though it replaces no machine.
    scope: AllChanges
  # People log in with tenantry login.
  access: {maxDuration: 1h}
  limits:
    maxNodesTotal: 20
    maxSurge: 2
  versions:
  - version: v1.34.1+k0s.0
  - version: v1.35.1+k0s.0
  params:
  - {name: cloud, type: string, setBy: Platform, default: openstack}
  - {name: externalNetwork, type: string, setBy: Platform, default: public, immutable: true}
  - {name: dnsServer, type: string, setBy: Platform, default: 192.0.2.53}
  - {name: image, type: string, setBy: Platform, default: ubuntu-24.04}
  clusterNetwork:
    pods: {cidrBlocks: [10.244.0.0/16]}
    services: {cidrBlocks: [10.96.0.0/12]}
  resources:
  # The copy follows its source, and is deleted only after the last server.
  - name: credentials
    copyOf: {secret: {namespace: platform, name: openstack-$(cluster.namespace)}}
  infrastructure:
    template:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
      kind: OpenStackCluster
      spec:
        identityRef: {name: $(cluster.name)-credentials, cloudName: $(params.cloud)}
        externalNetwork: {filter: {name: $(params.externalNetwork)}}
        managedSubnets:
        - cidr: 10.6.0.0/24
          # Many clouds give a new subnet no resolver, and the workers download k0s by name.
          dnsNameservers: [$(params.dnsServer)]
        managedSecurityGroups: {allowAllInClusterTraffic: true}
        # k0smotron writes the endpoint. Until it has, the OpenStack provider reports that it has none.
        apiServer: {enableFloatingIP: false}
        tags: [tenant-$(cluster.id)]
  controlPlane:
    # k0smotron's default is one replica, with one etcd member.
    initialReplicas: 3
    # These pods run on your nodes. Add scheduling, labels or env only for tenants whom you trust there.
    allowedOverrides: [resources, "args.oidc-*"]
    template:
      apiVersion: controlplane.cluster.x-k8s.io/v1beta2
      kind: K0smotronControlPlane
      spec:
        controlPlaneFlags: [--enable-cloud-provider=true]
        service: {type: LoadBalancer, apiPort: 6443, konnectivityPort: 8132}
        resources:
          requests: {cpu: 250m, memory: 1Gi}
        # Otherwise etcd's volumes outlive the cluster, and a new cluster of the same name starts with the old data.
        storage: {etcd: {autoDeletePVCs: true}}
        k0sConfig:
          apiVersion: k0s.k0sproject.io/v1beta1
          kind: ClusterConfig
          spec:
            # An overlay, since Neutron drops packets from addresses that a port does not have.
            network: {provider: calico, calico: {mode: vxlan}}
  bootstrap:
    template:
      apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
      kind: K0sWorkerConfigTemplate
      spec:
        template:
          spec:
            args: [--enable-cloud-provider, --kubelet-extra-args=--cloud-provider=external]
  machineTypes:
  - name: small
    capacity: {cpu: "2", memory: 4Gi}
    template:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
      kind: OpenStackMachineTemplate
      spec:
        template:
          spec:
            flavor: {filter: {name: m1.medium}}
            image: {filter: {name: $(params.image)}}
  - name: large
    capacity: {cpu: "8", memory: 16Gi}
    template:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
      kind: OpenStackMachineTemplate
      spec:
        template:
          spec:
            flavor: {filter: {name: m1.xlarge}}
            image: {filter: {name: $(params.image)}}
  poolDefaults:
    # Without a bound, one disruption budget that cannot be met stops a rollout for ever.
    deletion: {nodeDrainTimeoutSeconds: 1800, nodeVolumeDetachTimeoutSeconds: 600}
  healthCheck:
    checks:
      unhealthyNodeConditions:
      - {type: Ready, status: Unknown, timeoutSeconds: 300}
