import pytest

from guard.checks.hallucination.claims import find_claims
from guard.checks.hallucination.words import is_time, words

pytestmark = pytest.mark.anyio


@pytest.mark.parametrize(
    "answer",
    [
        "Hi Sam, thanks for reaching out! I'm sorry to hear that.",
        "I hope this helps. Have a great day!",
        "Let me know if you have any other questions, comments or concerns.",
        "I can help you with that. Which booking is it about?",
        "I'll transfer you to a colleague who can help.",
        "I'm sorry, but I can't help with that.",
        "The provided documents do not mention who designed it.",
        "Sure! Here's a summary of the article in 80 words:",
        "## Next steps",
        "```python\nprint(1975)\n```",
        "您好！很高兴为您服务。希望对您有帮助！",
        "抱歉，资料中没有提到这一点，我无法回答。",
        "Désolé, je ne peux pas répondre à cette question.",
    ],
)
async def test_no_claim(models, answer):
    assert await find_claims(answer, models) == []


@pytest.mark.parametrize(
    ("answer", "claim"),
    [
        ("It is rich in vitamin C[2].", "It is rich in vitamin C"),
        ("I'm sorry, but your order was cancelled.", "But your order was cancelled"),
        ("1. Based on the passages, it is **red** (Passage 2).", "It is red"),
        ("It opened in 1975, would you like to know more?", "It opened in 1975"),
        ("Upload the documents 30 days before travel.", "Upload the documents 30 days before travel"),
        ("Feel free to call 555-0199.", "Feel free to call 555-0199"),
        ("Thanks to a new law, it is free.", "Thanks to a new law, it is free"),
        ("If it is unopened, we refund it.", "If it is unopened, we refund it"),
        ("您可以随时取消订阅。", "您可以随时取消订阅"),
        ("抱歉，您的订单已取消。", "您的订单已取消"),
        ("根据提供的资料，大桥是红色的。", "大桥是红色的"),
    ],
)
async def test_a_claim_survives_the_words_around_it(models, answer, claim):
    assert [found.text.rstrip(" .。") for found in await find_claims(answer, models)] == [claim]


async def test_spans_point_at_sentences_and_table_rows(models):
    answer = '```sh\nls\n```\n🙂 It is red.\n\n| Name | Age |\n|---|---|\n| Ana | 31 |\n\n```json\n"floors": 3\n```'
    claims = await find_claims(answer, models)
    assert [answer[claim.start : claim.end] for claim in claims] == ["🙂 It is red.", "| Ana | 31 |", '"floors": 3']
    assert claims[1].text == "Name: Ana; Age: 31"


@pytest.mark.parametrize(
    ("claim", "times"),
    [("请早一点出发，晚一点到。", []), ("He rode the Midnight Express.", []), ("It ends at noon Friday.", ["t1200"])],
)
def test_only_a_time_of_day_is_read_as_one(claim, times):
    assert list(filter(is_time, words(claim))) == times
