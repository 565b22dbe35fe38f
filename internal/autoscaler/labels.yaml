# Node labels that differ between equal pools. `make generate` writes the table in docs/reference/autoscaler.md from this file.
# A label with a warning hides a real difference: it is advice, and never a default.
# A label with isZone is also among those that the autoscaler is told of a pool at zero.
- name: Alibaba Cloud
  kinds: [AlibabaCloudCluster]
  labels:
  - key: topology.diskplugin.csi.alibabacloud.com/zone
    isZone: true
    reason: The disk CSI driver's copy of the zone.
    source: &autoscaler https://github.com/kubernetes/autoscaler/blob/cluster-autoscaler-1.36.1/cluster-autoscaler/cloudprovider/clusterapi/README.md
  - key: alibabacloud.com/ecs-instance-id
    reason: A topology key of the CSI driver, with one value for each instance.
    source: https://github.com/kubernetes-sigs/alibaba-cloud-csi-driver/blob/0279e67326d3e13fc8bcdde22f76cd4787908744/pkg/common/constants.go
- name: AWS
  kinds: [AWSCluster, AWSManagedCluster]
  labels:
  - key: topology.ebs.csi.aws.com/zone
    isZone: true
    reason: The EBS CSI driver's copy of the zone.
    source: *autoscaler
  - key: topology.k8s.aws/zone-id
    reason: The zone's ID, beside its name.
    source: &openshift https://github.com/openshift/cluster-autoscaler-operator/blob/5673ba0d/pkg/controller/clusterautoscaler/clusterautoscaler.go
  - key: k8s.amazonaws.com/eniConfig
    reason: Picks the VPC CNI's custom network, of which each zone has its own.
    source: *autoscaler
  - key: eks.amazonaws.com/nodegroup
    reason: The name of the EKS node group.
    source: *autoscaler
  - key: alpha.eksctl.io/nodegroup-name
    reason: The name of the eksctl node group.
    source: *autoscaler
  - key: alpha.eksctl.io/instance-id
    reason: One value for each instance that eksctl starts.
    source: *autoscaler
  - key: lifecycle
    reason: Tells spot instances from on-demand ones.
    warning: Ignoring it treats spot and on-demand Nodes as alike.
    source: *autoscaler
- name: Azure
  kinds: [AzureCluster, AzureManagedCluster, AzureASOManagedCluster]
  labels:
  - key: topology.disk.csi.azure.com/zone
    isZone: true
    reason: The disk CSI driver's copy of the zone.
    source: *autoscaler
  - key: kubernetes.azure.com/agentpool
    reason: The name of the AKS node pool.
    source: *autoscaler
  - key: agentpool
    reason: The older label for the node pool's name.
    source: *autoscaler
- name: GCP
  kinds: [GCPCluster, GCPManagedCluster]
  labels:
  - key: topology.gke.io/zone
    isZone: true
    reason: A copy of the zone.
    source: *autoscaler
- name: Hetzner
  kinds: [HetznerCluster]
  labels:
  - key: csi.hetzner.cloud/location
    reason: The location that the CSI driver ties volumes to.
    source: https://github.com/hetznercloud/csi-driver/pull/302
- name: IBM Cloud
  kinds: [IBMVPCCluster, IBMPowerVSCluster]
  labels:
  - key: ibm-cloud.kubernetes.io/worker-id
    reason: One value for each worker.
    source: *autoscaler
  - key: ibm-cloud.kubernetes.io/vpc-instance-id
    reason: One value for each VPC instance.
    source: *autoscaler
  - key: vpc-block-csi-driver-labels
    reason: Bookkeeping of the block CSI driver.
    source: *autoscaler
- name: Nutanix
  kinds: [NutanixCluster]
  labels:
  - key: nutanix.com/prism-element-name
    reason: The name of the Prism Element that runs the VM.
    source: *openshift
  - key: nutanix.com/prism-element-uuid
    reason: The ID of the Prism Element that runs the VM.
    source: *openshift
  - key: nutanix.com/prism-host-name
    reason: The name of the host that runs the VM.
    source: *openshift
  - key: nutanix.com/prism-host-uuid
    reason: The ID of the host that runs the VM.
    source: *openshift
- name: OpenStack
  kinds: [OpenStackCluster]
  labels:
  - key: topology.cinder.csi.openstack.org/zone
    isZone: true
    reason: The Cinder CSI driver's copy of the zone.
    source: https://github.com/kubernetes/cloud-provider-openstack/blob/master/docs/cinder-csi-plugin/features.md
  - key: topology.manila.csi.openstack.org/zone
    isZone: true
    reason: The Manila CSI driver's copy of the zone.
    source: https://github.com/kubernetes/cloud-provider-openstack/blob/master/docs/manila-csi-plugin/using-manila-csi-plugin.md
- name: Proxmox
  kinds: [ProxmoxCluster]
  labels:
  - key: topology.proxmox.sinextra.dev/zone
    reason: The Proxmox host that runs the VM.
    source: &proxmox https://github.com/sergelogvinov/proxmox-cloud-controller-manager/blob/2e4bc10/README.md
  - key: topology.proxmox.sinextra.dev/region
    reason: The Proxmox cluster that runs the VM.
    source: *proxmox
- name: vSphere
  kinds: [VSphereCluster]
  labels:
  - key: node.cluster.x-k8s.io/esxi-host
    reason: The ESXi host that runs the VM.
    source: https://github.com/kubernetes-sigs/cluster-api-provider-vsphere/blob/0c5d0ab18d45ced920e77b6c92b9046bf0f2f323/pkg/constants/constants.go
  - key: topology.csi.vmware.com/k8s-zone
    isZone: true
    reason: The CSI driver's copy of the zone, where its tag category has the usual name.
    source: &vsphere https://github.com/kubernetes-sigs/vsphere-csi-driver/blob/003e1e814be27572f928d666bea3d75a4e3141fa/pkg/csi/service/common/constants.go
  - key: topology.csi.vmware.com/k8s-region
    reason: The CSI driver's copy of the region, likewise.
    source: *vsphere
- name: k0s workers, on any cloud
  kinds: [K0sWorkerConfigTemplate]
  labels:
  - key: k0smotron.io/machine-name
    reason: The name of the Node's Machine.
    source: https://github.com/k0sproject/k0smotron/issues/1270
