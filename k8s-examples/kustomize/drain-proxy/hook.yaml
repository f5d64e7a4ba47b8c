# The app's hook. A patch would need the container's name, so it is copied from here. This is not part of the output.
apiVersion: drainproxy.io/v1
kind: DrainProxyHook
metadata:
  name: hook
  annotations:
    config.kubernetes.io/local-config: "true"
httpGet:
  path: /drain
  port: 27901
