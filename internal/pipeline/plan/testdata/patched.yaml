# A profile and a cluster with the size and the kinds of patches of the vSphere provider's ClusterClass.
apiVersion: tenancy.cluster.x-k8s.io/v1alpha1
kind: TenantProfile
metadata: {name: patched}
spec:
  params:
  - {name: key, type: string, optional: true, perPool: true, schema: {pattern: ".*"}}
  - {name: address, type: string, perPool: true, schema: {format: ipv4}}
  - {name: port, type: integer, perPool: true, schema: {minimum: 1}}
  - {name: secret, type: string, perPool: true, schema: {pattern: ".*"}}
  - {name: manifest, type: string, perPool: true, schema: {pattern: ".*"}}
  - {name: server, type: object, perPool: true, schema: {properties: {url: {type: string, pattern: ".*"}, thumbprint: {type: string, pattern: ".*"}}}}
  infrastructure:
    template: {apiVersion: infrastructure.example.com/v1, kind: CloudCluster}
  controlPlane:
    template:
      apiVersion: controlplane.cluster.x-k8s.io/v1beta2
      kind: KubeadmControlPlane
      spec:
        kubeadmConfigSpec:
          clusterConfiguration: {controllerManager: {extraArgs: [{name: cloud-provider, value: external}]}}
          initConfiguration: &join
            nodeRegistration: {criSocket: /var/run/containerd/containerd.sock, name: "{{ local_hostname }}", kubeletExtraArgs: [{name: cloud-provider, value: external}]}
          joinConfiguration: *join
          preKubeadmCommands: &commands
          - hostname "{{ local_hostname }}"
          - printf '%s\n' "127.0.0.1 localhost {{ local_hostname }} localhost.localdomain" "::1 localhost ip6-localhost ip6-loopback" > /etc/hosts
          - install -d -m 0700 /etc/example /etc/example/hooks /var/lib/example /var/log/example
          - systemctl enable --now example-agent.service example-agent-watchdog.timer
          - for hook in /etc/example/hooks/*.sh; do echo "running $hook"; "$hook" || exit 1; done
  bootstrap:
    template:
      apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
      kind: KubeadmConfigTemplate
      spec: {template: {spec: {joinConfiguration: *join, preKubeadmCommands: *commands}}}
  machineTypes:
  - name: standard
    template:
      apiVersion: infrastructure.example.com/v1
      kind: CloudMachineTemplate
      spec:
        template:
          spec:
            {clone: linked, site: one, store: fast, diskGiB: 40, folder: tenants, memoryMiB: 4096, cpus: 4, os: Linux, shutdown: soft,
             group: shared, server: cloud.example.com, policy: replicated, image: base, network: {cards: [{v4: true, v6: false, name: nodes}]}}
  patches:
  - name: files
    definitions:
    - target: ControlPlane
      jsonPatches: [{op: add, path: /spec/template/spec/kubeadmConfigSpec/files, value: []}]
  - name: users
    enabledIf: "{{ if .key }}true{{ end }}"
    definitions:
    - target: ControlPlane
      jsonPatches:
      - op: add
        path: /spec/template/spec/kubeadmConfigSpec/users
        valueFrom: &users {template: "[{name: admin, sudo: 'ALL=(ALL) ALL', sshAuthorizedKeys: ['{{ .key }}']}]"}
    - target: Bootstrap
      jsonPatches: [{op: add, path: /spec/template/spec/users, valueFrom: *users}]
  - name: infrastructure
    definitions:
    - target: Infrastructure
      jsonPatches:
      - {op: add, path: /spec, value: {template: {spec: {}}}}
      - {op: add, path: /spec/template/spec/controlPlaneEndpoint, valueFrom: {template: "{host: '{{ .address }}', port: {{ .port }}}"}}
      - {op: add, path: /spec/template/spec/identityRef, valueFrom: {template: "{kind: Secret, name: '{{ .secret }}'}"}}
      - {op: add, path: /spec/template/spec/server, valueFrom: {variable: server.url}}
      - {op: add, path: /spec/template/spec/thumbprint, valueFrom: {variable: server.thumbprint}}
  - name: virtualAddress
    definitions:
    - target: ControlPlane
      jsonPatches:
      - op: add
        path: /spec/template/spec/kubeadmConfigSpec/files/-
        valueFrom:
          template: |
            path: /etc/kubernetes/manifests/address.yaml
            content: {{ regexReplaceAll "(address:).*" .manifest (print "$1 " .address) | quote }}
      - op: add
        path: /spec/template/spec/kubeadmConfigSpec/files/-
        valueFrom: {template: "{path: /etc/example/hosts, owner: 'root:root', permissions: '0644', content: 127.0.0.1 kubernetes}"}
      - op: add
        path: /spec/template/spec/kubeadmConfigSpec/files/-
        valueFrom:
          template: |
            path: /etc/example/hooks/prepare.sh
            permissions: "0700"
            content: |
              #!/bin/bash
              set -euo pipefail
              test -f /etc/example/step-00.done || /usr/local/bin/prepare-node --step 00 --log /var/log/prepare-node.log
              test -f /etc/example/step-01.done || /usr/local/bin/prepare-node --step 01 --log /var/log/prepare-node.log
              test -f /etc/example/step-02.done || /usr/local/bin/prepare-node --step 02 --log /var/log/prepare-node.log
              test -f /etc/example/step-03.done || /usr/local/bin/prepare-node --step 03 --log /var/log/prepare-node.log
              test -f /etc/example/step-04.done || /usr/local/bin/prepare-node --step 04 --log /var/log/prepare-node.log
              test -f /etc/example/step-05.done || /usr/local/bin/prepare-node --step 05 --log /var/log/prepare-node.log
              test -f /etc/example/step-06.done || /usr/local/bin/prepare-node --step 06 --log /var/log/prepare-node.log
              test -f /etc/example/step-07.done || /usr/local/bin/prepare-node --step 07 --log /var/log/prepare-node.log
              test -f /etc/example/step-08.done || /usr/local/bin/prepare-node --step 08 --log /var/log/prepare-node.log
              test -f /etc/example/step-09.done || /usr/local/bin/prepare-node --step 09 --log /var/log/prepare-node.log
              test -f /etc/example/step-10.done || /usr/local/bin/prepare-node --step 10 --log /var/log/prepare-node.log
              test -f /etc/example/step-11.done || /usr/local/bin/prepare-node --step 11 --log /var/log/prepare-node.log
              test -f /etc/example/step-12.done || /usr/local/bin/prepare-node --step 12 --log /var/log/prepare-node.log
              test -f /etc/example/step-13.done || /usr/local/bin/prepare-node --step 13 --log /var/log/prepare-node.log
              test -f /etc/example/step-14.done || /usr/local/bin/prepare-node --step 14 --log /var/log/prepare-node.log
              test -f /etc/example/step-15.done || /usr/local/bin/prepare-node --step 15 --log /var/log/prepare-node.log
---
apiVersion: tenancy.cluster.x-k8s.io/v1alpha1
kind: TenantCluster
metadata: {name: shop}
spec:
  params:
    key: ssh-ed25519 AAAAall
    address: 192.0.2.10
    port: 6443
    secret: shop
    manifest: "kind: Pod\nmetadata:\n  annotations:\n    address: unset\n"
    server: {url: cloud.example.com, thumbprint: "AA:BB"}
  workers:
  - {name: web, replicas: 2}
  - {name: db, replicas: 2, params: {key: ssh-ed25519 AAAAdb}}
