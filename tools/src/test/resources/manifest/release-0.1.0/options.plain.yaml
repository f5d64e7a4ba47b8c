---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: replaced
spec:
  template:
    metadata:
      labels: {app: replaced}
    spec:
      containers:
        - name: app
          ports:
            - {name: http, containerPort: 8080}
          readinessProbe: {tcpSocket: {port: http}}
          lifecycle:
            preStop:
              exec:
                command: [sh, "-c", leave]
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
    spec:
      containers:
        - name: app
          ports:
            - {name: http, containerPort: 8080}
          readinessProbe: {tcpSocket: {port: http}}
          securityContext: {runAsUser: 101, runAsGroup: 101}
---
apiVersion: v1
kind: Service
metadata:
  name: signalled
spec:
  selector: {app: signalled}
  ports:
    - {port: 80, targetPort: http}
