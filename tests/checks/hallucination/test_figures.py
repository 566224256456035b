"""How a claim's values stand to the context's, with no model."""

import pytest

from guard.checks.hallucination.arithmetic import working
from guard.checks.hallucination.conversation import Conversation
from guard.checks.hallucination.evidence import Reader
from guard.core.case import Case
from guard.text.values import values

REVENUE = "Results (in thousands of USD)\n| Item | 2024 |\n|---|---|\n| Revenue | 4,200 |\n| Net result | (310) |"


def read(context, claim, user="Tell me."):
    conversation = Conversation.of(Case(input=user, actual_output=claim), [context])
    return Reader([context], conversation).read(claim, "statement")


def standings(*given):
    return [figure.standing for figure in read(*given).figures]


@pytest.mark.parametrize(
    ("context", "same", "twisted"),
    [
        ("Take 250 mg with food.", "Take 0.25 g with food.", "Take 250 g with food."),
        ("每次服用8毫克。", "每次吃八毫克。", "每次服用8克。"),
        ("The ferry leaves at 7:15 am.", "The ferry leaves at 07:15.", "The ferry leaves at 7:15 pm."),
        ("The fee is €35.", "The fee is 35 euros.", "The fee is $35."),
        ("Notice takes 6 weeks.", "Notice takes 42 days.", "Notice takes 6 months."),
        ("Sales were $3.1 million.", "Sales were $3,100,000.", "Sales were $3.1 billion."),
        ('{"fee": 35, "currency": "GBP"}', "The fee is £35.", "The fee is €35."),
        ('{"weight_kg": 12}', "The weight is 12 kilos.", "The weight is 12 lb."),
        ("Drug,Dose (mg)\nAlva,40", "The dose of Alva is 40 mg.", "The dose of Alva is 40 g."),
        (REVENUE, "Revenue was $4.2 million.", "Revenue was $4,200."),
    ],
)
def test_the_same_digits_with_another_meaning_are_a_mismatch(context, same, twisted):
    assert (standings(context, same), standings(context, twisted)) == (["quoted"], ["mismatched"])


@pytest.mark.parametrize(
    ("context", "claim"),
    [
        ("It has $3 million in revenue and offices in Paris, Rome and Oslo.", "It has 3 offices."),
        ("The warranty lasts 2 years. Returns take a fortnight.", "Returns take 2 weeks."),
        ("The shop opens at 9 am and stays open for 12 hours.", "The shop closes at 9 pm."),
        (f"{REVENUE}\n| Earnings per share | 1.25 |", "Earnings per share were $1.25."),
    ],
)
def test_digits_that_recur_by_chance_are_not(context, claim):
    assert "mismatched" not in standings(context, claim)


def test_a_sign_counts():
    assert standings("It is -4°C outside.", "It is 4°C outside.") == ["mismatched"]
    assert standings("The change was -4%.", "It fell 4%.") == ["other_sign"]
    assert standings(REVENUE, "The net result was -$310,000.") == ["quoted"]


def test_ranges_must_share_their_ends():
    assert standings("Delivery takes 3 to 5 days.", "Delivery takes 5 to 17 days.") == ["mismatched"]


@pytest.mark.parametrize(
    ("context", "user", "claim", "right", "wrong"),
    [
        ("A lamp is $24.90 and a bulb is $3.15.", "Both?", "Together they are {}.", "$28.05", "$29.05"),
        ("A seat costs $17 a month.", "We need 13 seats. How much?", "That is {} a month.", "$221", "$227"),
        ("The coat is $184. Members get 15% off.", "How much?", "Members pay {}.", "$156.40", "$159.40"),
        ("Returns are open for 30 days.", "It came on March 12. Until when?", "Until {}.", "April 11", "April 13"),
        ("It ships in 3 business days.", "I ordered on 2025-05-02. When?", "On {}.", "May 7, 2025", "May 9, 2025"),
        ("The gate shuts 25 minutes before.", "We leave at 14:10. When?", "It shuts at {}.", "13:45", "13:55"),
        ("Of 840 pupils, 315 walk.", "What share?", "{} of pupils walk.", "37.5%", "41.5%"),
    ],
)
def test_a_figure_may_follow_from_the_context_and_the_user(context, user, claim, right, wrong):
    assert [standings(context, claim.format(value), user) for value in (right, wrong)] == [["derived"], ["novel"]]


@pytest.mark.parametrize(
    ("shown", "verdicts"),
    [
        ("3 × $14 = $42", [True]),
        ("3 nights × $14 = $48", [False]),
        ("$20 + 2 × $15 = $50, and $50 - $5 = $40", [True, False]),
        ("100 / 3 = 33.3", [True]),
        ("$80 × 15% = $12", [True]),
        ("30 / 120 = 25%", [True]),
        ("45 / 100 = 45%", [True]),
        ("1.2 + 0.8 = 2 million", [True]),
        ("$100 / 3 = $33.34", [True]),
        ("(2 + 3) × 4 = 20", []),
        ("20% of $80 + $5 = $21", []),
        ("2 × 6 = 3 x 4", []),
        ("2x + 3 = 11", []),
        ("1 hour + 30 minutes = 90 minutes", []),
        ("$80 + 15% = $92", []),
    ],
)
def test_shown_working_is_checked_where_it_is_plain(shown, verdicts):
    assert list(working(shown, values(shown)).values()) == verdicts


@pytest.mark.parametrize("days", [45, 60, 90])
@pytest.mark.parametrize("user", ["How long do I have?", "Is it 30 days?"])
def test_a_value_added_to_itself_is_no_calculation(user, days):
    said = "Bikes can be returned within {} days of delivery."
    assert standings(said.format(30), said.format(days), user) == ["mismatched"]


def test_a_value_belongs_to_its_row():
    table = "| Plan | Price |\n|---|---|\n| Solo | $9 |\n| Crew | $31 |"
    evidence = read(table, "The Solo plan has a price of $31.")
    assert (evidence.premise, bool(evidence.features["moved_figure"])) == ("Plan: Solo; Price: $9.", True)


def test_an_identifier_picks_the_record():
    orders = '[{"id": "K41", "status": "sent"}, {"id": "K52", "status": "cancelled"}]'
    assert read(orders, "K41 is cancelled.").places[0] == 0


def test_nli_gets_values_in_the_premises_spelling():
    assert read("Boarding starts at 13:25.", "You board at 1:25 PM.").hypothesis == "You board at 13:25."


@pytest.mark.parametrize(
    "claim", ["It is " + "9" * 400 + " km.", "0 / 0 = 1", "1e-400 days", "It is due on February 31, 0001."]
)
def test_odd_values_do_no_harm(claim):
    assert read("It is 0 km, 1e308 m, 1e-350, due on 0001-01-01 or in 99999 days.", claim).figures
