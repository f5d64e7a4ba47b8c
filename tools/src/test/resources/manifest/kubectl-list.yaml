apiVersion: v1
items:
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"apps/v1","kind":"Deployment"}
    name: web
    namespace: shop
  spec:
    template:
      metadata:
        labels:
          app: web
      spec:
        containers:
        - image: example.com/web:1
          name: app
          ports:
          - containerPort: 8080
            name: http
          readinessProbe:
            httpGet:
              path: /health
              port: http
        priorityClassName: high
  status: {}
- apiVersion: v1
  kind: Service
  metadata:
    name: web
    namespace: shop
  spec:
    ports:
    - port: 80
      protocol: TCP
      targetPort: http
    selector:
      app: web
kind: List
