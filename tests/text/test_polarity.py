import pytest

from guard.text.polarity import as_statement


@pytest.mark.parametrize(
    ("question", "statement"),
    [
        ("Can I bring my dog?", "You can bring your dog."),
        ("do you ship to Peru", "We ship to Peru."),
        ("Is the pool heated?", "The pool heated."),
        ("It opened in 1975, right?", "It opened in 1975."),
        ("请问可不可以退货？", "可以退货"),
        ("酒店有早餐吗", "酒店有早餐"),
        ("Please cancel my order.", None),
    ],
)
def test_a_question_as_what_a_yes_would_assert(question, statement):
    assert as_statement(question) == statement
