{{- if .Values.ingress.enabled }}
{{- $host := required "set ingress.host" .Values.ingress.host }}
{{- $timeout := add .Values.longestStreamSeconds 30 | toString }}
{{- $streaming := dict
  "nginx.ingress.kubernetes.io/proxy-buffering" "off"
  "nginx.ingress.kubernetes.io/proxy-request-buffering" "off"
  "nginx.ingress.kubernetes.io/proxy-body-size" "0"
  "nginx.ingress.kubernetes.io/proxy-next-upstream" "error"
  "nginx.ingress.kubernetes.io/proxy-read-timeout" $timeout
  "nginx.ingress.kubernetes.io/proxy-send-timeout" $timeout }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: {{ include "guard.name" . }}
  labels: {{- include "guard.labels" . | nindent 4 }}
  annotations: {{- mergeOverwrite $streaming .Values.ingress.annotations | toYaml | nindent 4 }}
spec:
  ingressClassName: {{ .Values.ingress.className }}
  {{- with .Values.ingress.tlsSecret }}
  tls:
    - {hosts: [{{ $host | quote }}], secretName: {{ . | quote }}}
  {{- end }}
  rules:
    - host: {{ $host | quote }}
      http:
        paths:
          {{- range $path, $type := dict "/v1/" "Prefix" "/p/" "Prefix" "/guard/score" "Exact" "/guard/scores/" "Prefix" }}
          - path: {{ $path }}
            pathType: {{ $type }}
            backend:
              service: {name: {{ include "guard.name" $ }}, port: {name: http}}
          {{- end }}
{{- end }}
