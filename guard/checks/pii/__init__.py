"""Personal data and secrets in an answer."""

from guard.checks.pii.check import Pii
from guard.checks.pii.scan import find

__all__ = ["Pii", "find"]
