{{- $_ := required "set config.upstream.base_url to the base URL that your app uses today" .Values.config.upstream.base_url }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "guard.name" . }}
  labels: {{- include "guard.labels" . | nindent 4 }}
data:
  guard.yaml: {{ mergeOverwrite (dict "limits" (dict "drain_s" .Values.longestStreamSeconds)) .Values.config | toYaml | quote }}
