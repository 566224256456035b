# The image holds the models that this configuration needs. Add your own `inference` section and checks to bake theirs in.
upstream:
  base_url: https://upstream.invalid/v1  # never called; with no upstream, the demo model would be baked in too
policies:
  default:
    checks:
      confidence: {}
      toxicity: {}
      hallucination: {}
      semantic_similarity: {}
