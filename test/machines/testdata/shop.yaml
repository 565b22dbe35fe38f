# A server behind a Service, and a client that exits at the first request that gets no answer.
apiVersion: apps/v1
kind: Deployment
metadata: {name: server, namespace: default}
spec:
  replicas: 2
  selector:
    matchLabels: {app: server}
  template:
    metadata:
      labels: {app: server}
    spec:
      terminationGracePeriodSeconds: 8
      containers:
      - name: server
        image: busybox:1.37
        command: [sh, -c, "echo hello >/tmp/index.html && exec httpd -f -p 8080 -h /tmp"]
        readinessProbe: {httpGet: {port: 8080}, periodSeconds: 2, timeoutSeconds: 10}
        lifecycle:
          preStop: {sleep: {seconds: 7}}
---
apiVersion: v1
kind: Service
metadata: {name: server, namespace: default}
spec:
  selector: {app: server}
  ports: [{port: 80, targetPort: 8080}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: server, namespace: default}
spec:
  minAvailable: 1
  selector:
    matchLabels: {app: server}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: client, namespace: default}
spec:
  selector:
    matchLabels: {app: client}
  template:
    metadata:
      labels: {app: client}
    spec:
      terminationGracePeriodSeconds: 1
      # On the control plane, so that each request crosses from one Node to another.
      nodeSelector: {node-role.kubernetes.io/control-plane: ""}
      tolerations: [{key: node-role.kubernetes.io/control-plane, operator: Exists}]
      containers:
      - name: client
        image: busybox:1.37
        command:
        - sh
        - -c
        - |
          ask() { [ "$(wget -q -T 10 -O - "http://$1")" = hello ]; }
          until ask server.default.svc.cluster.local; do sleep 1; done
          address=$(nslookup -type=a server.default.svc.cluster.local | awk '/^Address: /{print $2}')
          touch /tmp/answered
          while ask "$address"; do sleep 1; done
          exit 1
        readinessProbe: {exec: {command: [cat, /tmp/answered]}, periodSeconds: 5, timeoutSeconds: 10}
