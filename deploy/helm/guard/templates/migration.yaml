{{- if .Values.storeSecret.name }}
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ include "guard.name" . }}-migrate
  labels: {{- include "guard.labels" . | nindent 4 }}
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  backoffLimit: 3
  template:
    metadata:
      labels: {{- include "guard.labels" . | nindent 8 }}
    spec:
      {{- include "guard.pod" . | nindent 6 }}
      restartPolicy: Never
      containers:
        - name: migrate
          {{- include "guard.container" . | nindent 10 }}
          args: [migrate]
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {memory: 512Mi}
{{- end }}
