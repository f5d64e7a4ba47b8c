---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: shell-before
spec:
  template:
    metadata:
      labels: {app: shell-before}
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
    spec:
      containers:
        - name: app
          ports:
            - {name: http, containerPort: 8080}
          readinessProbe: {tcpSocket: {port: http}}
          lifecycle:
            preStop:
              httpGet:
                path: /leave
                port: http
---
apiVersion: v1
kind: Service
metadata:
  name: get-after
spec:
  selector: {app: get-after}
  ports:
    - {port: 80, targetPort: 8080}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: moved
spec:
  template:
    metadata:
      labels: {app: moved}
    spec:
      containers:
        - name: app
          ports:
            - {name: http, containerPort: 8080}
          readinessProbe: {tcpSocket: {port: http}}
          lifecycle:
            preStop:
              httpGet:
                path: /leave
                port: http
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
  name: tls
spec:
  template:
    metadata:
      labels: {app: tls}
    spec:
      volumes:
        - {name: key, secret: {secretName: key}}
      containers:
        - name: app
          ports:
            - {name: http, containerPort: 8080}
          readinessProbe: {tcpSocket: {port: http}}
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
    spec:
      containers:
        - name: app
          ports:
            - {name: http, containerPort: 8080}
          readinessProbe: {tcpSocket: {port: http}}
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
    spec:
      containers:
        - name: app
          ports:
            - {name: http, containerPort: 8080}
          readinessProbe: {tcpSocket: {port: http}}
          lifecycle:
            preStop:
              sleep:
                seconds: 12
---
apiVersion: v1
kind: Service
metadata:
  name: meshed
spec:
  selector: {app: meshed}
  ports:
    - {port: 80, targetPort: http}
