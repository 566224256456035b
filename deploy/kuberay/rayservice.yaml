# The inference tier. Build the image with `--target ray`, push it, and put its name in both places below.
# Proxies reach it with `inference: {url: "http://guard-inference-serve-svc:8000"}`.
apiVersion: ray.io/v1
kind: RayService
metadata:
  name: guard-inference
spec:
  serveConfigV2: |
    http_options:
      host: 0.0.0.0
      port: 8000
    applications:
      - name: guard
        import_path: guard.inference.serve:app
        route_prefix: /
        args:
          needs: [nli, embed, classify, "classify:guard/intent"]
          threads: 4
          min_replicas: 2
          max_replicas: 64
  rayClusterConfig:
    enableInTreeAutoscaling: true
    headGroupSpec:
      rayStartParams:
        num-cpus: "0"
        disable-usage-stats: "true"
      template:
        spec:
          securityContext:
            runAsNonRoot: true
          containers:
            - name: ray-head
              image: guard-ray:latest
              resources:
                requests: {cpu: 1, memory: 4Gi}
                limits: {memory: 4Gi}
    workerGroupSpecs:
      - groupName: models
        replicas: 2
        minReplicas: 2
        maxReplicas: 64
        rayStartParams:
          num-cpus: "4"
        template:
          spec:
            securityContext:
              runAsNonRoot: true
            containers:
              - name: ray-worker
                image: guard-ray:latest
                resources:
                  requests: {cpu: 4, memory: 4Gi}
                  limits: {cpu: 4, memory: 4Gi}
