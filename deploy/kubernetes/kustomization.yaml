# Needs a PostgreSQL database, and the image built and pushed to a registry of yours. Name it under images, then:
#   kubectl create secret generic flakeproof --from-literal=DATABASE_URL=postgres://…
#   kubectl apply -k deploy/kubernetes
# The secret may also hold FLAKEPROOF_TOKEN, FLAKEPROOF_WEBHOOK_SECRET, FLAKEPROOF_SLACK_WEBHOOK and GITHUB_TOKEN.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - server.yaml
  - worker.yaml
  - service.yaml
labels:
  - pairs:
      app.kubernetes.io/name: flakeproof
    includeSelectors: true
images:
  - name: flakeproof
    newName: registry.example.org/flakeproof
    newTag: 0.1.0
configMapGenerator:
  - name: flakeproof
    files: [flakeproof.yaml]
patches:
  - path: pod.yaml
    target:
      kind: Deployment
