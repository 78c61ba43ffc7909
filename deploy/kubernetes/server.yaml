apiVersion: apps/v1
kind: Deployment
metadata:
  name: flakeproof-server
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/component: server
  template:
    metadata:
      labels:
        app.kubernetes.io/component: server
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "3000"
        prometheus.io/path: /metrics
    spec:
      containers:
        - name: flakeproof
          image: flakeproof
          args: [serve, --host, 0.0.0.0]
          ports:
            - { name: http, containerPort: 3000 }
          # The port opens after the migrations, which may take long on a large database.
          startupProbe:
            tcpSocket: { port: http }
            periodSeconds: 5
            failureThreshold: 120
          readinessProbe:
            httpGet: { path: /api/v1/health, port: http }
            timeoutSeconds: 5
          # Not the health route: it asks the database, and restarting this pod would not bring that back.
          livenessProbe:
            tcpSocket: { port: http }
