# A second pod could not have the ports, so there is one, and it stops before the next starts.
- {op: replace, path: /spec/replicas, value: 1}
- {op: replace, path: /spec/strategy, value: {type: Recreate}}

- {op: add, path: /spec/template/spec/hostNetwork, value: true}
- {op: add, path: /spec/template/spec/dnsPolicy, value: Default}
- {op: add, path: /spec/template/spec/tolerations/-, value: {key: node.kubernetes.io/not-ready, operator: Exists}}
- {op: add, path: /spec/template/spec/tolerations/-, value: {key: node.cloudprovider.kubernetes.io/uninitialized, operator: Exists}}

# Cluster API's own managers take 9443, 9440 and 8443. Probes and Services follow the ports by name.
- {op: add, path: /spec/template/spec/containers/0/args/-, value: --webhook-port=9643}
- {op: add, path: /spec/template/spec/containers/0/args/-, value: "--health-addr=:9640"}
- {op: add, path: /spec/template/spec/containers/0/args/-, value: "--diagnostics-address=:8643"}
- op: replace
  path: /spec/template/spec/containers/0/ports
  value:
  - {name: webhook-server, containerPort: 9643}
  - {name: healthz, containerPort: 9640}
  - {name: metrics, containerPort: 8643}
