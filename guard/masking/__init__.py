"""Keeping personal data from the upstream: placeholders go there, and the values come back in the answer."""

from guard.masking.masks import Masking, Masks
from guard.masking.restoring import Restorer, restored

__all__ = ["Masking", "Masks", "Restorer", "restored"]
