# An app that listens at once, and exits at once on SIGTERM.
apiVersion: v1
kind: Pod
metadata:
  name: web
  labels: {app: web}
spec:
  automountServiceAccountToken: false
  initContainers: [@init@]
  containers:
    - name: app
      image: "@image@"
      command:
        - python3
        - -c
        - |
          import os, signal, socket
          signal.signal(signal.SIGTERM, lambda *_: os._exit(0))
          listener = socket.create_server(("", 8080))
          while True:
              listener.accept()[0].close()
      ports:
        - {name: http, containerPort: 8080}
      readinessProbe:
        tcpSocket: {port: 8080}
        periodSeconds: 2
