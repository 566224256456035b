"""Talking to OpenAI-compatible servers: wire formats, provider quirks and the guard's own calls."""
