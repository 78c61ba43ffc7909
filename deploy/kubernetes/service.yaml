apiVersion: v1
kind: Service
metadata:
  name: flakeproof
spec:
  selector:
    app.kubernetes.io/component: server
  ports:
    - { name: http, port: 80, targetPort: http }
