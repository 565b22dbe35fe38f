apiVersion: v1
kind: List
items:
- apiVersion: v1
  kind: Node
  metadata:
    name: cp-1
    annotations:
      cluster.x-k8s.io/owner-kind: KubeadmControlPlane
      cluster.x-k8s.io/owner-name: shop
    labels:
      kubernetes.io/hostname: cp-1
      node.kubernetes.io/instance-type: m6i.large
      topology.ebs.csi.aws.com/zone: eu-west-1a
      topology.kubernetes.io/zone: eu-west-1a
  status:
    capacity:
      cpu: "2"
      memory: 7950Mi
- apiVersion: v1
  kind: Node
  metadata:
    name: web-a-1
    annotations:
      cluster.x-k8s.io/owner-kind: MachineSet
      cluster.x-k8s.io/owner-name: web-a
    labels:
      kubernetes.io/hostname: web-a-1
      node.kubernetes.io/instance-type: m6i.large
      topology.ebs.csi.aws.com/zone: eu-west-1a
      topology.kubernetes.io/zone: eu-west-1a
  status:
    capacity:
      cpu: "2"
      memory: 7950Mi
- apiVersion: v1
  kind: Node
  metadata:
    name: web-b-1
    annotations:
      cluster.x-k8s.io/owner-kind: MachineSet
      cluster.x-k8s.io/owner-name: web-b
    labels:
      kubernetes.io/hostname: web-b-1
      node.kubernetes.io/instance-type: m6i.large
      topology.ebs.csi.aws.com/zone: eu-west-1b
      topology.kubernetes.io/zone: eu-west-1b
  status:
    capacity:
      cpu: "2"
      memory: 7920Mi
- apiVersion: v1
  kind: Node
  metadata:
    name: web-c-1
    annotations:
      cluster.x-k8s.io/owner-kind: MachineSet
      cluster.x-k8s.io/owner-name: web-c
    labels:
      kubernetes.io/hostname: web-c-1
      node.kubernetes.io/instance-type: c6i.large
      topology.ebs.csi.aws.com/zone: eu-west-1c
      topology.kubernetes.io/zone: eu-west-1c
  status:
    capacity:
      cpu: "2"
      memory: 3850Mi
