#!/bin/sh
# Stands in for kubectl, and answers from the files beside it.
cd "${0%/*}" || exit
case "$*" in
  *'config view'*) echo '{"contexts":[{"name":"benchmark","context":{}}]}' ;;
  *api-versions*) printf '%s\n' v1 apps/v1 admissionregistration.k8s.io/v1 ;;
  *--raw*/version) echo '{}' ;;
  *DrainSpoiled* | *--raw*/events*source*) cat Event.json ;;
  *'get pods'*) cat Pod.json ;;
  *'get replicasets'*) cat ReplicaSet.json ;;
  *'get deployments'*) cat Deployment.json ;;
  *'get services'*) cat Service.json ;;
  *) echo '{"items":[]}' ;;
esac
