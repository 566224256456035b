import pytest

from guard.checks.hallucination.claims import find_claims
from guard.checks.hallucination.words import is_time, words


def texts(answer):
    return [claim.text for claim in find_claims(answer)]


@pytest.mark.parametrize(
    "answer",
    [
        "Happy to help!",
        "Hi Sam, thanks for reaching out! I'm sorry to hear that.",
        "I hope this helps. Have a great day!",
        "Let me know if you have any other questions, comments or concerns.",
        "Would you like me to book it?",
        "I'm sorry, but I can't help with that.",
        "I don't know.",
        "The provided documents do not mention who designed it.",
        "Unable to answer based on given passages.",
        "Sure! Here's a summary of the article in 80 words:",
        "## Opening hours",
        "```python\nprint(1975)\n```",
        "还有其他问题吗~",
        "您好！很高兴为您服务。希望对您有帮助！",
        "抱歉，资料中没有提到这一点，我无法回答。",
        "如有其他问题，欢迎随时咨询。",
    ],
)
def test_no_claim(answer):
    assert texts(answer) == []


@pytest.mark.parametrize(
    ("answer", "claim"),
    [
        ("It is rich in vitamin C[2].", "It is rich in vitamin C."),
        ("She filed her tax returns[1].", "She filed her tax returns."),
        ("I'm sorry, but your order was cancelled.", "Your order was cancelled."),
        ("The text doesn't say why, but it opened late.", "It opened late."),
        ("1. Based on the passages, it is **red** (Passage 2).", "It is red."),
        ("It opened in 1975, would you like to know more?", "It opened in 1975"),
        ("Feel free to call 555-0199.", "Feel free to call 555-0199."),
        ("I'm happy to confirm that the refund was approved.", "The refund was approved."),
        ("Thanks to a new law, it is free.", "Thanks to a new law, it is free."),
        ("您可以随时取消订阅。", "您可以随时取消订阅。"),
        ("如果出现质量问题，可以全额退款。", "如果出现质量问题，可以全额退款。"),
        ("抱歉，您的订单已取消。", "您的订单已取消。"),
        ("根据提供的资料，大桥是红色的。", "大桥是红色的。"),
    ],
)
def test_a_claim_survives_the_words_around_it(answer, claim):
    assert texts(answer) == [claim]


def test_spans_point_at_sentences_and_table_rows():
    answer = "```sh\nls\n```\n🙂 It is red.\n\n| Name | Age |\n|---|---|\n| Ana | 31 |\n\nIt is tall."
    claims = find_claims(answer)
    assert [answer[claim.start : claim.end] for claim in claims] == ["🙂 It is red.", "| Ana | 31 |", "It is tall."]
    assert claims[1].text == "Name: Ana; Age: 31."


@pytest.mark.parametrize(
    ("claim", "times"),
    [("请早一点出发，晚一点到。", []), ("He rode the Midnight Express.", []), ("It ends at noon Friday.", ["t1200"])],
)
def test_only_a_time_of_day_is_read_as_one(claim, times):
    assert list(filter(is_time, words(claim))) == times
