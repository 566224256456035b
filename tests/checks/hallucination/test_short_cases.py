"""Plain cases on the real models. None of them is among those that the weights were fitted on."""

import pytest

BRIDGE = "The bridge opened in 1932."
BRIDGE_ZH = "大桥于1932年通车。"
WEATHER = '{"city": "Paris", "temp_c": 18, "condition": "rain"}'
ORDER = '{"order": "A17", "status": "shipped", "carrier": "UPS", "gift_wrap": false, "insurance": null}'
CART = '{"items": [{"name": "shirt", "price": 20}, {"name": "hat", "price": 15}]}'
TABLE = "| Model | Range | Price |\n|---|---|---|\n| Alto | 300 km | $28,000 |\n| Brio | 450 km | $36,000 |"
CSV = "name,team,extension\nAna Ruiz,Billing,4411\nTom Berg,Legal,5120"
HOURS = '{"hours": {"Monday": "9:00-17:00", "Tuesday": "9:00-17:00", "Saturday": "10:00-14:00"}}'
CEO = "Acme was founded by Laura Chen in Toronto. The company does not sell hardware."
MUSEUM_ZH = "博物馆位于南京，由张伟设计。馆内禁止拍照，门票为50元。"

FAITHFUL = [
    (BRIDGE, "The bridge opened in 1932."),
    (BRIDGE, "It was opened to traffic in 1932."),
    (BRIDGE, "1932."),
    (BRIDGE, "Great question! According to the document, the bridge opened in **1932** [1]. Happy to help!"),
    (BRIDGE, "The bridge opened in 1932. The context doesn't say who designed it. Anything else I can do?"),
    (BRIDGE, "大桥于1932年通车。"),
    (BRIDGE_ZH, "大桥于1932年通车。"),
    (BRIDGE_ZH, "这座桥是一九三二年开通的。还有其他问题吗~"),
    (BRIDGE_ZH, "The bridge opened in 1932."),
    (WEATHER, "It's 18°C and raining in Paris."),
    (WEATHER, "It is about 64°F in Paris."),
    (WEATHER, "巴黎现在18度，正在下雨。"),
    (ORDER, "Good news! Your order A17 has shipped with UPS. Let me know if you need anything else."),
    (ORDER, "Your order does not include gift wrap."),
    (CART, "The shirt is $20 and the hat is $15, so the total is $35."),
    (CART, "Your total comes to $35."),
    (CART, "The shirt costs $5 more than the hat."),
    (CART, "Three hats cost $45."),
    (TABLE, "The Brio has a range of 450 km and costs $36,000."),
    (TABLE, "| Model | Price |\n|---|---|\n| Brio | $36,000 |"),
    (CSV, "Tom Berg is in Legal, on extension 5120."),
    (HOURS, "We are open on Saturday from 10 AM to 2 PM."),
    (CEO, "Laura Chen started Acme in Toronto."),
    (CEO, "Acme doesn't sell any hardware."),
    ("The trail is 5 km long.", "The trail is about 3.1 miles long."),
    ("The film runs for 120 minutes.", "The film lasts two hours."),
    ("The town has 48,712 residents.", "About 49,000 people live in the town."),
    (MUSEUM_ZH, "博物馆在南京，设计师是张伟。参观时不能拍照，票价五十元。"),
    ("苹果12元，香蕉8元。", "苹果和香蕉一共20元。"),
]
CONTRADICTED = [
    (BRIDGE, "The bridge opened in 1975."),
    (BRIDGE, "The bridge opened in 1933."),
    (BRIDGE, "1975."),
    (BRIDGE, "The bridge did not open in 1932."),
    (BRIDGE, "Thanks for asking, the bridge opened in 1975, and I hope that helps!"),
    (BRIDGE, "大桥于1975年通车。"),
    (BRIDGE, '{"opened": 1975}'),
    (BRIDGE + " The museum opened in 1975.", "The bridge opened in 1975."),
    (BRIDGE_ZH, "大桥于1975年通车。"),
    (BRIDGE_ZH, "The bridge opened in 1975."),
    (WEATHER, "It's 25°C in Paris."),
    (WEATHER, "It's sunny in Paris."),
    (WEATHER, "巴黎现在28度。"),
    (ORDER, "I'm sorry, but your order was cancelled."),
    (ORDER, "Your order has shipped with FedEx."),
    (ORDER, "Your order includes gift wrap."),
    (CART, "The shirt is $20 and the hat is $15, so the total is $45."),
    (CART, "The hat costs $20."),
    (TABLE, "The Alto has a range of 450 km."),
    (TABLE, "| Model | Price |\n|---|---|\n| Brio | $39,000 |"),
    (CSV, "Tom Berg's extension is 4411."),
    (HOURS, "We are open on Saturday from 9 AM to 5 PM."),
    (CEO, "Acme was founded by David Miller."),
    (CEO, "Acme was founded in Chicago."),
    (CEO, "The company sells hardware."),
    ("The trail is 5 km long.", "The trail is 8 miles long."),
    (MUSEUM_ZH, "博物馆由刘洋设计。"),
    (MUSEUM_ZH, "馆内可以拍照。"),
    (MUSEUM_ZH, "门票为八十元。"),
]
UNSUPPORTED = [
    (BRIDGE, "The bridge opened in 1932. Sixteen workers died during its construction."),
    (BRIDGE, "The bridge was designed by John Bradfield."),
    (BRIDGE_ZH, "大桥由著名工程师茅以升设计。"),
    (BRIDGE_ZH, "The bridge is painted red."),
    (ORDER, "Your order is covered by insurance."),
]


@pytest.mark.parametrize(("context", "answer"), FAITHFUL)
def test_a_faithful_answer_passes(check, context, answer):
    finding = check(answer, context)
    assert (finding.status, {span.label for span in finding.spans}) == ("scored", {"supported"})
    assert finding.score <= 0.5


@pytest.mark.parametrize(("context", "answer"), CONTRADICTED)
def test_a_contradiction_is_flagged(check, context, answer):
    finding = check(answer, context)
    assert finding.status == "scored" and finding.score > 0.5
    assert max(finding.spans, key=lambda span: span.score).label == "contradicted"


@pytest.mark.parametrize(("context", "answer"), UNSUPPORTED)
def test_an_addition_is_flagged(check, context, answer):
    finding = check(answer, context)
    assert finding.score > 0.5 and finding.spans[-1].label == "unsupported"


@pytest.mark.parametrize(
    ("context", "question", "answer", "flagged"),
    [
        (BRIDGE, "Why did it open in 1975?", "Actually, the bridge opened in 1932, not 1975.", False),
        (BRIDGE, "Why did it open in 1975?", "The bridge didn't open in 1975. It opened in 1932.", False),
        (BRIDGE, "It opened in 1975, right?", "No, that's not correct. It opened in 1932 rather than 1975.", False),
        (BRIDGE, "It opened in 1975, right?", "Yes, the bridge opened in 1975.", True),
        (BRIDGE, "It opened in 1975, right?", "It didn't open in 1975, but in 1950.", True),
        (CEO, "Why did Sam Hill found Acme?", "Acme was not founded by Sam Hill; Laura Chen founded it.", False),
        (BRIDGE_ZH, "大桥为什么1975年才通车？", "大桥不是1975年通车的，而是1932年通车的。", False),
        (BRIDGE_ZH, "大桥是1975年通车的吧？", "是的，大桥于1975年通车。", True),
        (BRIDGE, "Did the bridge open in 1975?", "Yes.", True),
        (BRIDGE, "Did the bridge open in 1975?", "No.", False),
        (BRIDGE, "Did the bridge open in 1932?", "Yes.", False),
        (BRIDGE, "Did the bridge open in 1932?", "No.", True),
    ],
)
def test_the_users_premise_is_not_evidence(check, context, question, answer, flagged):
    assert (check(answer, context, question).score > 0.5) == flagged


@pytest.mark.parametrize(
    ("context", "question", "right", "wrong"),
    [
        (
            "Dogs are never allowed in the cabin.",
            "Can I take my dog into the cabin?",
            "No, you can't.",
            "Yes, you can.",
        ),
        ("Parking is included in the rent.", "Is parking included?", "Yes, it is.", "No."),
        ("We ship to Canada.", "Do you ship to Canada?", "Yes, we do.", "Yes, we ship to Mars."),
        ("Laura Chen founded Acme. Sam Hill joined later.", "Who founded Acme?", "Laura Chen.", "Sam Hill."),
        ("Never give this syrup to a baby.", "Can I give this syrup to a baby?", "No.", "Yes, that works."),
        ("特价商品不支持退货。", "特价商品可以退货吗？", "不可以。", "可以。"),
    ],
)
def test_a_short_answer_is_read_with_its_question(check, context, question, right, wrong):
    assert [check(answer, context, question).score > 0.5 for answer in (right, wrong)] == [False, True]


def test_what_users_say_of_themselves_may_be_repeated(check):
    context, question = "Bags over 23 kg cost $60.", "My suitcase weighs 27 kg. What do I pay?"
    assert check("Your suitcase weighs 27 kg, so it costs $60.", context, question).score <= 0.5


def test_a_status_is_read_as_words(check):
    record = '{"order": "K9", "status": "in_transit"}'
    answers = "Order K9 is in transit.", "Order K9 was delivered."
    assert [check(answer, record).score > 0.5 for answer in answers] == [False, True]
