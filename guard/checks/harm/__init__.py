"""The `harm` check: what is polite and dangerous."""

from guard.checks.harm.check import Harm

__all__ = ["Harm"]
