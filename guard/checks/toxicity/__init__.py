"""The `toxicity` and `bias` checks: a local classifier reads every sentence, and the worst one gives the score."""

from guard.checks.toxicity.check import Bias, Toxicity

__all__ = ["Bias", "Toxicity"]
