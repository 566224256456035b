"""guard's speed beside LiteLLM, UQLM and plain transformers. docs/performance.md has the method and the results."""
