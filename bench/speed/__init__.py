"""guard's speed beside LiteLLM, UQLM and plain transformers. docs/speed.md has the method and the results."""
