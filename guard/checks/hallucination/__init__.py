"""Whether an answer's claims are borne out by its context."""

from guard.checks.hallucination.check import Hallucination

__all__ = ["Hallucination"]
