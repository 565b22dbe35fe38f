apiVersion: cluster.x-k8s.io/v1beta1
kind: Cluster
metadata:
  name: shop
  namespace: team-a
spec:
  clusterNetwork:
    pods: {cidrBlocks: [192.168.0.0/16]}
  topology:
    class: prod
    classNamespace: platform
    version: v1.35.0
    variables: [{name: image, value: stable}]
    workers:
      machineDeployments:
      - class: general
        name: web
        replicas: 2
        nodeDrainTimeout: 1m
        variables:
          overrides: [{name: image, value: edge}]
