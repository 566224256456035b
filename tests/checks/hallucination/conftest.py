import asyncio

import pytest

from guard.checks.hallucination import Hallucination
from guard.core.case import Case
from guard.core.protocols import Context


@pytest.fixture
def check(models):
    """Runs the check with the real models. `context` is one document, or None to leave it to the messages."""

    def run(answer, context=None, question="Tell me about it.", llm=None, action_for=None, **options):
        case = Case(input=question, actual_output=answer, retrieval_context=context)
        ctx = Context(models, sampler=None, llm=llm, action_for=action_for)
        return asyncio.run(Hallucination(**options)(case, ctx))

    return run
