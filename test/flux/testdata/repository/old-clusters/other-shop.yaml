apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: shop, namespace: team-b, labels: {owner: web}}
spec:
  clusterNetwork: {pods: {cidrBlocks: [10.1.0.0/16]}}
  topology:
    classRef: {name: legacy, namespace: platform}
    version: v1.35.0
    controlPlane: {replicas: 1}
    workers:
      machineDeployments:
      - {name: web, class: worker, replicas: 1}
