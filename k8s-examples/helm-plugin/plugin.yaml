# Helm 4 takes a post-renderer only as a plugin. With drain-proxy on the PATH:
#   helm plugin install k8s-examples/helm-plugin
#   helm install shop ./chart --post-renderer drain-proxy --post-renderer-args --image=example.com/drain-proxy:0.3.0
apiVersion: v1
type: postrenderer/v1
name: drain-proxy
version: 0.3.0
runtime: subprocess
runtimeConfig:
  platformCommand:
    - command: drain-proxy
      args: [inject]
