---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: shell-before
spec:
  template:
    metadata:
      labels: {app: shell-before}
      annotations:
        drainproxy.io/keep-hooks: before
        traffic.sidecar.istio.io/excludeInboundPorts: "9901"
        config.linkerd.io/skip-inbound-ports: "9901"
        drainproxy.io/replaced: '{"spec/containers/app/volumeMounts/drain-proxy-hooks": null, "spec/containers/app/lifecycle/preStop": {"exec": {"command": ["sh", "-c", "leave"]}}, "metadata/annotations/drainproxy.io~1keep-hooks": null, "spec/volumes/drain-proxy-hooks": null, "spec/terminationGracePeriodSeconds": null}'
    spec:
      containers:
        - name: app
          ports:
            - {name: http, containerPort: 8080}
          readinessProbe: {tcpSocket: {port: http}}
          lifecycle:
            preStop:
              exec:
                command: [sh, "-c", 'd=/drain-proxy; clock() { read -r t x </proc/uptime; t=${t%.*}; }; look() { now=; read -r now <$d/drain; } 2>/dev/null; hold() { clock; end=$((t+10)); while [ $t -lt $end ]; do sleep 1 2>/dev/null; clock; look; case $now in "$seen") ;; *drained) return;; *) seen=$now; end=$((t+10));; esac; done; }; look; seen=$now; echo running >"$d/$0.hook"; "$@"; code=$?; echo done >"$d/$0.hook"; hold; exit $code', app, sh, "-c", leave]
          volumeMounts:
            - name: drain-proxy-hooks
              mountPath: /drain-proxy
      volumes:
        - name: drain-proxy-hooks
          emptyDir:
            medium: Memory
            sizeLimit: 1Mi
      terminationGracePeriodSeconds: 60
      initContainers:
        - name: drain-proxy-redirect
          image: drain-proxy:0.2.0
          args: [redirect]
          env:
            - name: DRAIN_PORTS
              value: "28000:8080"
          resources:
            requests:
              cpu: 50m
              memory: 64Mi
            limits:
              memory: 256Mi
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            runAsUser: 0
            runAsNonRoot: false
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
              add: [NET_ADMIN]
            seccompProfile:
              type: RuntimeDefault
        - name: drain-proxy
          image: drain-proxy:0.2.0
          restartPolicy: Always
          env:
            - name: DRAIN_PORTS
              value: "28000:8080"
            - name: DRAIN_GRACE_PERIOD
              value: "60"
            - name: DRAIN_STOP_RESERVE
              value: "30"
            - name: DRAIN_ADMIN_NODE_IP
              valueFrom:
                fieldRef:
                  fieldPath: status.hostIP
          ports:
            - name: drain-metrics
              containerPort: 9902
          lifecycle:
            preStop:
              exec:
                command: [drain-proxy, hook, "--wait=30"]
          startupProbe:
            httpGet:
              path: /live
              port: 9902
            periodSeconds: 1
            failureThreshold: 60
            timeoutSeconds: 5
          readinessProbe:
            httpGet:
              path: /ready
              port: 9902
            periodSeconds: 2
            failureThreshold: 2
            timeoutSeconds: 5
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
            runAsUser: 65532
            seccompProfile:
              type: RuntimeDefault
          volumeMounts:
            - name: drain-proxy-hooks
              mountPath: /drain-proxy
---
apiVersion: v1
kind: Service
metadata:
  name: shell-before
spec:
  selector: {app: shell-before}
  ports:
    - {port: 80, targetPort: http}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: get-after
spec:
  template:
    metadata:
      labels: {app: get-after}
      annotations:
        drainproxy.io/keep-hooks: after
        traffic.sidecar.istio.io/excludeInboundPorts: "9901"
        config.linkerd.io/skip-inbound-ports: "9901"
        drainproxy.io/replaced: '{"spec/containers/app/lifecycle/preStop": {"httpGet": {"path": "/leave", "port": "http"}}, "metadata/annotations/drainproxy.io~1keep-hooks": null, "spec/containers/app/readinessProbe/tcpSocket/port": "http", "spec/terminationGracePeriodSeconds": null}'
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
      terminationGracePeriodSeconds: 60
      initContainers:
        - name: drain-proxy
          image: drain-proxy:0.2.0
          restartPolicy: Always
          env:
            - name: DRAIN_PORTS
              value: "8000:8080"
            - name: DRAIN_GRACE_PERIOD
              value: "60"
            - name: DRAIN_STOP_RESERVE
              value: "30"
            - name: DRAIN_STOP_URL
              value: "GET :8080/leave"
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
            timeoutSeconds: 5
          readinessProbe:
            httpGet:
              path: /ready
              port: 9902
            periodSeconds: 2
            failureThreshold: 2
            timeoutSeconds: 5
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
  name: get-after
  annotations:
    drainproxy.io/replaced: '{"spec/ports/80/targetPort": 8080}'
spec:
  selector: {app: get-after}
  ports:
    - {port: 80, targetPort: http}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: moved
spec:
  template:
    metadata:
      labels: {app: moved}
      annotations:
        drainproxy.io/keep-hooks: before
        traffic.sidecar.istio.io/excludeInboundPorts: "9901"
        config.linkerd.io/skip-inbound-ports: "9901"
        drainproxy.io/replaced: '{"spec/containers/app/lifecycle/preStop": {"httpGet": {"path": "/leave", "port": "http"}}, "metadata/annotations/drainproxy.io~1keep-hooks": null, "spec/containers/app/readinessProbe/tcpSocket/port": "http", "spec/containers/app/ports/18080/containerPort": 8080, "spec/containers/app/env/PORT": null, "spec/terminationGracePeriodSeconds": null}'
    spec:
      containers:
        - name: app
          ports:
            - {name: app-http, containerPort: 18080}
          readinessProbe: {tcpSocket: {port: 18080}}
          lifecycle:
            preStop:
              httpGet:
                path: /drain
                port: 9901
          env:
            - name: PORT
              value: "18080"
      terminationGracePeriodSeconds: 60
      initContainers:
        - name: drain-proxy
          image: drain-proxy:0.2.0
          restartPolicy: Always
          env:
            - name: DRAIN_PORTS
              value: "8080:18080"
            - name: DRAIN_GRACE_PERIOD
              value: "60"
            - name: DRAIN_STOP_RESERVE
              value: "30"
            - name: DRAIN_WORK_NOTIFY
              value: "GET :18080/leave"
            - name: DRAIN_ADMIN_NODE_IP
              valueFrom:
                fieldRef:
                  fieldPath: status.hostIP
          ports:
            - name: http
              containerPort: 8080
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
            timeoutSeconds: 5
          readinessProbe:
            httpGet:
              path: /ready
              port: 9902
            periodSeconds: 2
            failureThreshold: 2
            timeoutSeconds: 5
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
  name: moved
spec:
  selector: {app: moved}
  ports:
    - {port: 80, targetPort: 8080}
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
        drainproxy.io/replaced: '{"spec/containers/app/lifecycle/preStop": {"exec": {"command": ["sh", "-c", "leave"]}}, "spec/terminationGracePeriodSeconds": null}'
    spec:
      containers:
        - name: app
          ports:
            - {name: http, containerPort: 8080}
          readinessProbe: {tcpSocket: {port: http}}
          lifecycle:
            preStop:
              httpGet:
                path: /drain
                port: 9901
        - name: drain-proxy
          image: drain-proxy:0.2.0
          env:
            - name: DRAIN_PORTS
              value: "28000:8080"
            - name: DRAIN_GRACE_PERIOD
              value: "60"
            - name: DRAIN_STOP_RESERVE
              value: "30"
            - name: DRAIN_ADMIN_NODE_IP
              valueFrom:
                fieldRef:
                  fieldPath: status.hostIP
          ports:
            - name: drain-metrics
              containerPort: 9902
          lifecycle:
            preStop:
              exec:
                command: [drain-proxy, drain]
          readinessProbe:
            httpGet:
              path: /ready
              port: 9902
            periodSeconds: 2
            failureThreshold: 2
            timeoutSeconds: 5
          livenessProbe:
            httpGet:
              path: /live
              port: 9902
            timeoutSeconds: 5
          resources:
            requests:
              cpu: 100m
              memory: 64Mi
            limits:
              cpu: "1"
              memory: 256Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
            runAsNonRoot: true
            runAsUser: 65532
            seccompProfile:
              type: RuntimeDefault
      terminationGracePeriodSeconds: 60
      initContainers:
        - name: drain-proxy-redirect
          image: drain-proxy:0.2.0
          args: [redirect]
          env:
            - name: DRAIN_PORTS
              value: "28000:8080"
          resources:
            requests:
              cpu: 100m
              memory: 64Mi
            limits:
              cpu: "1"
              memory: 256Mi
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            runAsUser: 0
            runAsNonRoot: false
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
              add: [NET_ADMIN]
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
  name: tls
spec:
  template:
    metadata:
      labels: {app: tls}
      annotations:
        traffic.sidecar.istio.io/excludeInboundPorts: "9901"
        config.linkerd.io/skip-inbound-ports: "9901"
        drainproxy.io/replaced: '{"spec/terminationGracePeriodSeconds": null, "spec/volumes/drain-proxy-tls-1": null}'
    spec:
      volumes:
        - {name: key, secret: {secretName: key}}
        - name: drain-proxy-tls-1
          secret:
            secretName: key
      containers:
        - name: app
          ports:
            - {name: http, containerPort: 8080}
          readinessProbe: {tcpSocket: {port: http}}
          lifecycle:
            preStop:
              httpGet:
                path: /drain
                port: 9901
      terminationGracePeriodSeconds: 60
      initContainers:
        - name: drain-proxy-redirect
          image: drain-proxy:0.2.0
          args: [redirect]
          env:
            - name: DRAIN_PORTS
              value: "28000:8080/tls"
          resources:
            requests:
              cpu: 50m
              memory: 64Mi
            limits:
              memory: 256Mi
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            runAsUser: 0
            runAsNonRoot: false
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
              add: [NET_ADMIN]
            seccompProfile:
              type: RuntimeDefault
        - name: drain-proxy
          image: drain-proxy:0.2.0
          restartPolicy: Always
          env:
            - name: DRAIN_PORTS
              value: "28000:8080/tls"
            - name: DRAIN_GRACE_PERIOD
              value: "60"
            - name: DRAIN_STOP_RESERVE
              value: "30"
            - name: DRAIN_BALANCER
              value: alb
            - name: DRAIN_TLS_CERT
              value: /etc/drain-proxy/tls/8080/key/tls.crt
            - name: DRAIN_TLS_KEY
              value: /etc/drain-proxy/tls/8080/key/tls.key
            - name: DRAIN_ADMIN_NODE_IP
              valueFrom:
                fieldRef:
                  fieldPath: status.hostIP
          ports:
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
            timeoutSeconds: 5
          readinessProbe:
            httpGet:
              path: /ready
              port: 9902
            periodSeconds: 2
            failureThreshold: 2
            timeoutSeconds: 5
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
            runAsUser: 65532
            seccompProfile:
              type: RuntimeDefault
          volumeMounts:
            - name: drain-proxy-tls-1
              mountPath: /etc/drain-proxy/tls/8080/key
              readOnly: true
---
apiVersion: v1
kind: Service
metadata:
  name: tls
spec:
  selector: {app: tls}
  ports:
    - {port: 80, targetPort: http}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: events
spec:
  template:
    metadata:
      labels: {app: events}
      annotations:
        traffic.sidecar.istio.io/excludeInboundPorts: "9901"
        config.linkerd.io/skip-inbound-ports: "9901"
        drainproxy.io/replaced: '{"spec/terminationGracePeriodSeconds": null, "spec/volumes/drain-proxy-events": null}'
    spec:
      containers:
        - name: app
          ports:
            - {name: http, containerPort: 8080}
          readinessProbe: {tcpSocket: {port: http}}
          lifecycle:
            preStop:
              httpGet:
                path: /drain
                port: 9901
      terminationGracePeriodSeconds: 60
      initContainers:
        - name: drain-proxy-redirect
          image: drain-proxy:0.2.0
          args: [redirect]
          env:
            - name: DRAIN_PORTS
              value: "28000:8080"
          resources:
            requests:
              cpu: 50m
              memory: 64Mi
            limits:
              memory: 256Mi
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            runAsUser: 0
            runAsNonRoot: false
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
              add: [NET_ADMIN]
            seccompProfile:
              type: RuntimeDefault
        - name: drain-proxy
          image: drain-proxy:0.2.0
          restartPolicy: Always
          env:
            - name: DRAIN_PORTS
              value: "28000:8080"
            - name: DRAIN_GRACE_PERIOD
              value: "60"
            - name: DRAIN_STOP_RESERVE
              value: "30"
            - name: DRAIN_REPORT_EVENTS
              value: "true"
            - name: DRAIN_ADMIN_NODE_IP
              valueFrom:
                fieldRef:
                  fieldPath: status.hostIP
            - name: DRAIN_REPORT_OWNER
              value: Deployment/events
          ports:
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
            timeoutSeconds: 5
          readinessProbe:
            httpGet:
              path: /ready
              port: 9902
            periodSeconds: 2
            failureThreshold: 2
            timeoutSeconds: 5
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
            runAsUser: 65532
            seccompProfile:
              type: RuntimeDefault
          volumeMounts:
            - name: drain-proxy-events
              mountPath: /var/run/secrets/kubernetes.io/serviceaccount
              readOnly: true
      volumes:
        - name: drain-proxy-events
          projected:
            sources:
              - serviceAccountToken:
                  path: token
              - configMap:
                  name: kube-root-ca.crt
                  items:
                    - key: ca.crt
                      path: ca.crt
              - downwardAPI:
                  items:
                    - path: namespace
                      fieldRef:
                        fieldPath: metadata.namespace
                    - path: pod
                      fieldRef:
                        fieldPath: metadata.name
---
apiVersion: v1
kind: Service
metadata:
  name: events
spec:
  selector: {app: events}
  ports:
    - {port: 80, targetPort: http}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: meshed
spec:
  template:
    metadata:
      labels: {app: meshed}
      annotations:
        drainproxy.io/mesh: linkerd
        traffic.sidecar.istio.io/excludeInboundPorts: "9901"
        config.linkerd.io/skip-inbound-ports: "9901"
        config.alpha.linkerd.io/proxy-wait-before-exit-seconds: "35"
        drainproxy.io/replaced: '{"metadata/annotations/drainproxy.io~1mesh": null, "spec/containers/app/lifecycle/preStop": {"sleep": {"seconds": 12}}, "spec/terminationGracePeriodSeconds": null, "metadata/annotations/config.alpha.linkerd.io~1proxy-wait-before-exit-seconds": null}'
    spec:
      containers:
        - name: app
          ports:
            - {name: http, containerPort: 8080}
          readinessProbe: {tcpSocket: {port: http}}
          lifecycle:
            preStop:
              httpGet:
                path: /drain
                port: 9901
      terminationGracePeriodSeconds: 48
      initContainers:
        - name: drain-proxy-redirect
          image: drain-proxy:0.2.0
          args: [redirect]
          env:
            - name: DRAIN_PORTS
              value: "28000:8080"
          resources:
            requests:
              cpu: 50m
              memory: 64Mi
            limits:
              memory: 256Mi
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            runAsUser: 0
            runAsNonRoot: false
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
              add: [NET_ADMIN]
            seccompProfile:
              type: RuntimeDefault
        - name: drain-proxy
          image: drain-proxy:0.2.0
          restartPolicy: Always
          env:
            - name: DRAIN_PORTS
              value: "28000:8080"
            - name: DRAIN_GRACE_PERIOD
              value: "48"
            - name: DRAIN_STOP_RESERVE
              value: "18"
            - name: DRAIN_SETTLE_MIN
              value: 12s
            - name: DRAIN_ADMIN_NODE_IP
              valueFrom:
                fieldRef:
                  fieldPath: status.hostIP
          ports:
            - name: drain-metrics
              containerPort: 9902
          lifecycle:
            preStop:
              exec:
                command: [drain-proxy, drain]
          readinessProbe:
            httpGet:
              path: /ready
              port: 9902
            periodSeconds: 2
            failureThreshold: 2
            timeoutSeconds: 5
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
            runAsUser: 65532
            seccompProfile:
              type: RuntimeDefault
---
apiVersion: v1
kind: Service
metadata:
  name: meshed
spec:
  selector: {app: meshed}
  ports:
    - {port: 80, targetPort: http}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: drain-proxy-events-deployment-events
rules:
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
  - apiGroups: [apps]
    resources: [deployments]
    verbs: [get]
    resourceNames: [events]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: drain-proxy-events-deployment-events
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: drain-proxy-events-deployment-events
subjects:
  - kind: ServiceAccount
    name: default
