---
# Source: @name@/templates/deployment.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: @name@
  namespace: @namespace@
  labels: {app.kubernetes.io/name: @name@, app.kubernetes.io/version: "@version@"}
spec:
  replicas: @replicas@
  selector:
    matchLabels: {app.kubernetes.io/name: @name@}
  template:
    metadata:
      labels:
        app.kubernetes.io/name: @name@
        app.kubernetes.io/version: "@version@"
      annotations:
        checksum/config: "@checksum@"
    spec:
      terminationGracePeriodSeconds: @grace@
      serviceAccountName: @name@
      containers:
        - name: app
          image: example.com/@namespace@/@name@:@version@
          args: ["--listen=:@port@", "--log-format=json"]
          env:
            - name: POD_NAME
              valueFrom:
                fieldRef: {fieldPath: metadata.name}@variables@
          ports:
            - name: http
              containerPort: @port@
            - name: metrics
              containerPort: 9090
          readinessProbe:
            httpGet: {path: /ready, port: http}
            periodSeconds: 5
          livenessProbe:
            httpGet: {path: /live, port: @port@}
          lifecycle: @lifecycle@
          resources:
            requests: {cpu: 100m, memory: @memory@Mi}
            limits: {memory: @memory@Mi}
          volumeMounts:
            - {name: scratch, mountPath: /tmp}
      volumes:
        - name: scratch
          emptyDir: {}
---
# Source: @name@/templates/service.yaml
apiVersion: v1
kind: Service
metadata:
  name: @name@
  namespace: @namespace@
spec:
  selector:
    app.kubernetes.io/name: @name@
  ports:
    - name: http
      port: 80
      targetPort: @target@
