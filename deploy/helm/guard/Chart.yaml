apiVersion: v2
name: guard
description: A proxy that scores every answer of an OpenAI-compatible LLM, then passes, flags or blocks it
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.25.0-0"
