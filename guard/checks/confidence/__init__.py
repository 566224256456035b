"""How far an answer can be trusted, from other answers to the same request and the model's own review."""

from guard.checks.confidence.check import Confidence

__all__ = ["Confidence"]
