---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: replaced
spec:
  template:
    metadata:
      labels: {app: replaced}
      annotations:
        traffic.sidecar.istio.io/excludeInboundPorts: "9901"
        config.linkerd.io/skip-inbound-ports: "9901"
        drainproxy.io/replaced: '{"spec/containers/app/readinessProbe/tcpSocket/port": "http", "spec/containers/app/lifecycle/preStop": {"exec": {"command": ["sh", "-c", "leave"]}}, "spec/terminationGracePeriodSeconds": null}'
    spec:
      containers:
        - name: app
          ports:
            - {name: app-http, containerPort: 8080}
          readinessProbe: {tcpSocket: {port: 8080}}
          lifecycle:
            preStop:
              httpGet:
                path: /drain
                port: 9901
      terminationGracePeriodSeconds: 30
      initContainers:
        - name: drain-proxy
          image: drain-proxy:0.1.0
          restartPolicy: Always
          env:
            - name: DRAIN_PORTS
              value: "8000:8080"
            - name: DRAIN_GRACE_PERIOD
              value: "30"
            - name: DRAIN_ADMIN_NODE_IP
              valueFrom:
                fieldRef:
                  fieldPath: status.hostIP
          ports:
            - name: http
              containerPort: 8000
            - name: drain-metrics
              containerPort: 9902
          lifecycle:
            preStop:
              exec:
                command: [drain-proxy, drain]
          startupProbe:
            httpGet:
              path: /live
              port: 9902
            periodSeconds: 1
            failureThreshold: 60
          readinessProbe:
            httpGet:
              path: /ready
              port: 9902
            periodSeconds: 2
            failureThreshold: 2
          livenessProbe:
            httpGet:
              path: /live
              port: 9902
            timeoutSeconds: 5
          resources:
            requests:
              cpu: 50m
              memory: 64Mi
            limits:
              memory: 256Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
            runAsNonRoot: true
            seccompProfile:
              type: RuntimeDefault
---
apiVersion: v1
kind: Service
metadata:
  name: replaced
spec:
  selector: {app: replaced}
  ports:
    - {port: 80, targetPort: http}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: signalled
spec:
  template:
    metadata:
      labels: {app: signalled}
      annotations:
        traffic.sidecar.istio.io/excludeInboundPorts: "9901"
        config.linkerd.io/skip-inbound-ports: "9901"
        drainproxy.io/replaced: '{"spec/containers/app/readinessProbe/tcpSocket/port": "http", "spec/terminationGracePeriodSeconds": null, "spec/shareProcessNamespace": null}'
    spec:
      containers:
        - name: app
          ports:
            - {name: app-http, containerPort: 8080}
          readinessProbe: {tcpSocket: {port: 8080}}
          securityContext: {runAsUser: 101, runAsGroup: 101}
          lifecycle:
            preStop:
              httpGet:
                path: /drain
                port: 9901
      terminationGracePeriodSeconds: 30
      shareProcessNamespace: true
      initContainers:
        - name: drain-proxy
          image: drain-proxy:0.1.0
          restartPolicy: Always
          env:
            - name: DRAIN_PORTS
              value: "8000:8080"
            - name: DRAIN_GRACE_PERIOD
              value: "30"
            - name: DRAIN_STOP_SIGNAL
              value: QUIT
            - name: DRAIN_ADMIN_NODE_IP
              valueFrom:
                fieldRef:
                  fieldPath: status.hostIP
          ports:
            - name: http
              containerPort: 8000
            - name: drain-metrics
              containerPort: 9902
          lifecycle:
            preStop:
              exec:
                command: [drain-proxy, drain]
          startupProbe:
            httpGet:
              path: /live
              port: 9902
            periodSeconds: 1
            failureThreshold: 60
          readinessProbe:
            httpGet:
              path: /ready
              port: 9902
            periodSeconds: 2
            failureThreshold: 2
          livenessProbe:
            httpGet:
              path: /live
              port: 9902
            timeoutSeconds: 5
          resources:
            requests:
              cpu: 50m
              memory: 64Mi
            limits:
              memory: 256Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
            runAsUser: 101
            runAsGroup: 101
            seccompProfile:
              type: RuntimeDefault
---
apiVersion: v1
kind: Service
metadata:
  name: signalled
spec:
  selector: {app: signalled}
  ports:
    - {port: 80, targetPort: http}
