import pytest

from guard.checks.semantic_similarity import SemanticSimilarity
from guard.core.case import Case
from guard.core.protocols import Context

pytestmark = pytest.mark.anyio

EXPECTED = "The shop opens at nine in the morning."


async def find(models, answer, expected=EXPECTED):
    case = Case(input="When?", actual_output=answer, expected_output=expected)
    return await SemanticSimilarity()(case, Context(models, sampler=None, llm=None))


@pytest.mark.parametrize("answer", ["The store is open from 9 a.m.", "<think>Cats purr.</think>商店早上九点开门。"])
async def test_the_same_meaning_scores_high_in_either_language(models, answer):
    assert (await find(models, answer)).score > 0.75


async def test_another_topic_scores_low(models):
    assert 0 <= (await find(models, "Volcanic rock is rich in iron.")).score < 0.2


@pytest.mark.parametrize(("answer", "expected"), [(" ", EXPECTED), ("At nine.", None), ("At nine.", "")])
async def test_an_empty_side_is_skipped(answer, expected):
    finding = await find(None, answer, expected)
    assert (finding.status, finding.score) == ("skipped", None)
