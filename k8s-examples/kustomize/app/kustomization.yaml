# kubectl apply --kustomize k8s-examples/kustomize/app
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - app.yaml
components:
  - ../drain-proxy
