apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: Service
    metadata: {name: web}
    spec:
      selector: &labels
        app: web
      ports:
        - port: &port 8080
  - apiVersion: apps/v1
    kind: Deployment
    metadata: &metadata
      name: web
      labels: *labels
    spec:
      template:
        metadata: *metadata
        spec:
          containers:
            - &small
              name: app
              image: example.com/web:1
              env: &env
                - {name: MODE, value: live}
              ports:
                - containerPort: *port
              readinessProbe: &probe
                tcpSocket: {port: *port}
              livenessProbe: *probe
            - <<: *small
              name: worker
              ports: []
          initContainers:
            - name: migrate
              env: *env
