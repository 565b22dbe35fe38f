# An add-on of two servers that want the same port. Each answers with its own name.
apiVersion: apps/v1
kind: Deployment
metadata: {name: one, namespace: default}
spec:
  selector:
    matchLabels: {app: one}
  template:
    metadata:
      labels: {app: one}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
      - name: one
        image: busybox:1.37
        command: [sh, -c, "echo one >/tmp/index.html && exec httpd -f -p $PORT -h /tmp"]
        env: [{name: PORT, value: "9402"}]
        ports: [{containerPort: 9402}]
        readinessProbe: {httpGet: {port: 9402}, periodSeconds: 2}
---
apiVersion: v1
kind: Service
metadata: {name: one, namespace: default}
spec:
  selector: {app: one}
  ports: [{port: 80, targetPort: 9402}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: two, namespace: default}
spec:
  selector:
    matchLabels: {app: two}
  template:
    metadata:
      labels: {app: two}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
      - name: two
        image: busybox:1.37
        command: [sh, -c, "echo two >/tmp/index.html && exec httpd -f -p $PORT -h /tmp"]
        env: [{name: PORT, value: "9402"}]
        ports: [{containerPort: 9402}]
        readinessProbe: {httpGet: {port: 9402}, periodSeconds: 2}
---
apiVersion: v1
kind: Service
metadata: {name: two, namespace: default}
spec:
  selector: {app: two}
  ports: [{port: 80, targetPort: 9402}]
