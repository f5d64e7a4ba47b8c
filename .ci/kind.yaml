# A cluster for the cluster tests. Kubernetes 1.34 has admission policies that mutate only behind these switches.
apiVersion: kind.x-k8s.io/v1alpha4
kind: Cluster
featureGates:
  MutatingAdmissionPolicy: true
runtimeConfig:
  admissionregistration.k8s.io/v1beta1: "true"
