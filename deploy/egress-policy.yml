# A Kubernetes policy that lets gateway pods reach only what they need.
# The addresses are examples. Give UPSTREAM_ALLOWED_NETWORKS the same range for the model.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: pii-gateway-egress
spec:
  podSelector:
    matchLabels: {app: pii-gateway}
  policyTypes: [Egress]
  egress:
    - to:
        - ipBlock: {cidr: 203.0.113.0/24} # The model provider.
        - ipBlock: {cidr: 198.51.100.10/32} # The identity provider's JWKS.
      ports: [{protocol: TCP, port: 443}]
    - to:
        - podSelector:
            matchLabels: {app: postgres}
      ports: [{protocol: TCP, port: 5432}]
    - to:
        - podSelector:
            matchLabels: {app: redis}
      ports: [{protocol: TCP, port: 6379}]
    - to:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: kube-system}
          podSelector:
            matchLabels: {k8s-app: kube-dns}
      ports: [{protocol: UDP, port: 53}, {protocol: TCP, port: 53}]
