apiVersion: v1
kind: Service
metadata:
  name: {{ include "guard.name" . }}
  labels: {{- include "guard.selector" . | nindent 4 }}
spec:
  selector: {{- include "guard.selector" . | nindent 4 }}
  ports:
    - {name: http, port: {{ .Values.service.port }}, targetPort: http}
