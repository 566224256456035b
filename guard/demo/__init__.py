"""What answers when there is no upstream: a model small enough for two cores. It shows the plumbing, not accuracy."""

from typing import Any

from guard.demo.upstream import DemoTransport
from guard.inference import InferenceSettings

__all__ = ["CONFIDENCE", "QUESTION", "DemoTransport", "transport"]

QUESTION = "What is the capital of France?"

# The model rambles under chain of thought and cannot grade itself, so samples just repeat the question.
CONFIDENCE: dict[str, Any] = {
    "variants": [""],
    "answer_format": "",
    "reflection_rounds": 0,
    "sample_max_tokens": 64,
    "sample_temperature": 0.7,
    "flag_below": 0.6,
}


def transport(settings: InferenceSettings) -> DemoTransport:
    return DemoTransport(settings)
