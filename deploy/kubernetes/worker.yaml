apiVersion: apps/v1
kind: Deployment
metadata:
  name: flakeproof-worker
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: worker
  template:
    metadata:
      labels:
        app.kubernetes.io/component: worker
    spec:
      containers:
        - name: flakeproof
          image: flakeproof
          args: [worker]
