# All that kubernetes.yaml needs. Give it to the service's account:
#   kubectl create clusterrolebinding forewarn-cordon --clusterrole=forewarn-cordon --serviceaccount=NAMESPACE:NAME
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: forewarn-cordon
rules:
  - apiGroups: [""]
    resources: [nodes]
    verbs: [get, list, patch]
