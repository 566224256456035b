"""Talking to OpenAI-compatible servers: wire formats, provider habits and the guard's own calls."""
