# kubeadm on vSphere VMs, with kube-vip announcing the API server's address.
# Fill in: each version's VM template; the params' defaults; the pattern of endpoint, as the addresses that tenants may
# take, outside the DHCP range; kube-vip's image; and a CNI and vSphere's cloud controller manager under addons.
# Credentials come from the VSphereClusterIdentity that identity names.
apiVersion: tenancy.cluster.x-k8s.io/v1alpha1
kind: TenantProfile
metadata:
  name: kubeadm-vsphere
spec:
  # VMs are named after their Machines, and namespaces may share a folder.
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
  - {version: v1.34.1, params: {image: ubuntu-2404-kube-v1.34.1}}
  - {version: v1.35.0, params: {image: ubuntu-2404-kube-v1.35.0}}
  params:
  - {name: endpoint, type: string, pattern: '192\.0\.2\.[1-9][0-9]', immutable: true, unique: true}
  - {name: server, type: string, setBy: Platform, default: vcenter.example.com, immutable: true}
  # The SHA-1 fingerprint of vCenter's certificate. Without one, the provider does not verify the certificate.
  - {name: thumbprint, type: string, setBy: Platform, default: "00:00:00:00:00:00:00:00:00:00:00:00:00:00:00:00:00:00:00:00"}
  - {name: identity, type: string, setBy: Platform, default: tenants}
  - {name: datacenter, type: string, setBy: Platform, default: dc1, immutable: true}
  - {name: datastore, type: string, setBy: Platform, default: datastore1}
  - {name: folder, type: string, setBy: Platform, default: tenants}
  - {name: resourcePool, type: string, setBy: Platform, default: "*/Resources"}
  - {name: network, type: string, setBy: Platform, default: VM Network, immutable: true}
  clusterNetwork:
    pods: {cidrBlocks: [192.168.0.0/16]}
  infrastructure:
    template:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
      kind: VSphereCluster
      spec:
        server: $(params.server)
        thumbprint: $(params.thumbprint)
        identityRef: {kind: VSphereClusterIdentity, name: $(params.identity)}
        controlPlaneEndpoint: {host: $(params.endpoint), port: 6443}
  controlPlane:
    machineType: small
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
              name: "{{ local_hostname }}"
              kubeletExtraArgs:
              - {name: cloud-provider, value: external}
          joinConfiguration:
            nodeRegistration:
              name: "{{ local_hostname }}"
              kubeletExtraArgs:
              - {name: cloud-provider, value: external}
          preKubeadmCommands:
          - hostnamectl set-hostname "{{ ds.meta_data.hostname }}"
          - echo "127.0.0.1 {{ ds.meta_data.hostname }}" >>/etc/hosts
          # admin.conf has no rights until kubeadm init is done, and that needs the address.
          - test ! -f /run/kubeadm/kubeadm.yaml || sed -i '/hostPath/s/admin.conf/super-admin.conf/' /etc/kubernetes/manifests/kube-vip.yaml
          files:
          - path: /etc/kube-vip.hosts
            content: 127.0.0.1 localhost kubernetes
          - path: /etc/kubernetes/manifests/kube-vip.yaml
            content: |
              apiVersion: v1
              kind: Pod
              metadata: {name: kube-vip, namespace: kube-system}
              spec:
                hostNetwork: true
                containers:
                - name: kube-vip
                  image: registry.example.com/kube-vip:v1.2.3
                  args: [manager]
                  env:
                  - {name: address, value: "$(params.endpoint)"}
                  - {name: port, value: "6443"}
                  - {name: vip_subnet, value: "32"}
                  - {name: vip_nodename, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
                  - {name: vip_arp, value: "true"}
                  - {name: vip_leaderelection, value: "true"}
                  - {name: vip_leaseduration, value: "15"}
                  - {name: vip_renewdeadline, value: "10"}
                  - {name: vip_retryperiod, value: "2"}
                  - {name: cp_enable, value: "true"}
                  - {name: cp_namespace, value: kube-system}
                  securityContext:
                    capabilities: {add: [NET_ADMIN, NET_RAW], drop: [ALL]}
                  volumeMounts:
                  - {name: kubeconfig, mountPath: /etc/kubernetes/admin.conf}
                  - {name: hosts, mountPath: /etc/hosts}
                volumes:
                - {name: kubeconfig, hostPath: {path: /etc/kubernetes/admin.conf}}
                - {name: hosts, hostPath: {path: /etc/kube-vip.hosts}}
  bootstrap:
    template:
      apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
      kind: KubeadmConfigTemplate
      spec:
        template:
          spec:
            joinConfiguration:
              nodeRegistration:
                name: "{{ local_hostname }}"
                kubeletExtraArgs:
                - {name: cloud-provider, value: external}
            preKubeadmCommands:
            - hostnamectl set-hostname "{{ ds.meta_data.hostname }}"
            - echo "127.0.0.1 {{ ds.meta_data.hostname }}" >>/etc/hosts
  machineTypes:
  - name: small
    capacity: {cpu: "2", memory: 8Gi}
    template:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
      kind: VSphereMachineTemplate
      spec:
        template:
          spec:
            template: $(params.image)
            server: $(params.server)
            datacenter: $(params.datacenter)
            datastore: $(params.datastore)
            folder: $(params.folder)
            resourcePool: $(params.resourcePool)
            cloneMode: fullClone
            numCPUs: 2
            memoryMiB: 8192
            diskGiB: 40
            network:
              devices:
              - {networkName: $(params.network), dhcp4: true}
  - name: large
    capacity: {cpu: "8", memory: 32Gi}
    template:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
      kind: VSphereMachineTemplate
      spec:
        template:
          spec:
            template: $(params.image)
            server: $(params.server)
            datacenter: $(params.datacenter)
            datastore: $(params.datastore)
            folder: $(params.folder)
            resourcePool: $(params.resourcePool)
            cloneMode: fullClone
            numCPUs: 8
            memoryMiB: 32768
            diskGiB: 40
            network:
              devices:
              - {networkName: $(params.network), dhcp4: true}
  poolDefaults:
    # Without a bound, one disruption budget that cannot be met stops a rollout for ever.
    deletion: {nodeDrainTimeoutSeconds: 1800, nodeVolumeDetachTimeoutSeconds: 600}
  healthCheck:
    checks:
      unhealthyNodeConditions:
      - {type: Ready, status: Unknown, timeoutSeconds: 300}
