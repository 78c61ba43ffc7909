# What the server's and the worker's pods share.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    spec:
      automountServiceAccountToken: false
      # Otherwise the service named flakeproof would add FLAKEPROOF_* variables of its own.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 45
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: flakeproof
          env:
            - name: FLAKEPROOF_CONFIG
              value: /etc/flakeproof/flakeproof.yaml
            # By name, so that a secret without it stops the pod, which would otherwise fall back on SQLite.
            - name: DATABASE_URL
              valueFrom:
                secretKeyRef: { name: flakeproof, key: DATABASE_URL }
          envFrom:
            - secretRef: { name: flakeproof }
          resources:
            requests: { cpu: 250m, memory: 512Mi }
            limits: { memory: 1536Mi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - { name: config, mountPath: /etc/flakeproof, readOnly: true }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - name: config
          configMap: { name: flakeproof }
        - name: tmp
          emptyDir: {}
