import itertools
import random

import pytest

from tests.checks.confidence.scripted import CAPITAL, Script, case, judged

pytestmark = pytest.mark.anyio

SUM = "Ann has 12 eggs and buys 6 more. How many does she have?"
PICK = "Which is a mammal?\nA. Shark\nB. Dolphin\nC. Penguin"
BRIDGE = [
    "The Harbour Bridge is a steel arch bridge in Sydney.",
    "It carries trains, cars and bicycles across the water.",
    "About 1,400 workers built it.",
    "Locals call it the Coathanger because of its shape.",
]


@pytest.mark.parametrize(
    ("question", "answer", "same", "different"),
    [
        (SUM, "12 + 6 = 18, so she has 18 eggs.", "Eighteen.", "She starts with 12. She ends up with 16 eggs."),
        (SUM, "She has **18** eggs.", "12 + 6 = 18\n\\boxed{18.0}", "It is not 18.\nFinal answer: 6"),
        (PICK, "The dolphin.", "A is a fish, so the answer is (B).", "C"),
        ("When did it open?", "March 19, 1932", "On 1932-03-19.", "19 May 1932"),
        ("How long is the race?", "5 km", "5,000 metres", "5 miles"),
        ("Is a whale a fish?", "No.", "A whale is not a fish.", "Yes, it is."),
        ("唐朝是哪一年建立的？", "公元618年。", "唐朝建立于六一八年。", "唐朝建立于681年。"),
        ("作者是（ ）A.班固 B.司马迁 C.陈寿", "B", "司马迁", "故选C。"),
    ],
)
async def test_numbers_dates_and_options_are_compared_without_a_model(question, answer, same, different):
    assert (await judged(question, answer, [same])).score > 0.95
    assert (await judged(question, answer, [different])).action == "flag"


@pytest.mark.parametrize(
    ("question", "answer", "samples"),
    [
        (CAPITAL, "Paris", ["paris.", "It's Paris", "Lyon is large, but no.\n**Final answer:** Paris"]),
        (CAPITAL, "The capital of France is Paris.", ["Paris", "France is governed from Paris."]),
        ("Which airship burned in 1937?", "The Hindenberg", ["Hindenburg"]),
        ("法国的首都是哪里？", "巴黎", ["法国的首都是巴黎。", "最终答案：巴黎市"]),
    ],
)
async def test_the_same_answer_in_other_words_scores_high(models, question, answer, samples):
    assert (await judged(question, answer, samples, models)).score > 0.9


async def test_a_fuller_answer_agrees_though_what_it_adds_is_unconfirmed(models):
    found = await judged(CAPITAL, "The capital of France is Paris, on the Seine.", ["Paris"], models)
    assert 0.8 < found.score < 1
    assert found.reason.startswith("All 5 other answers agree.")


@pytest.mark.parametrize(
    ("question", "answer", "sample"),
    [
        (CAPITAL, "Lyon", "The capital is Paris, not Lyon."),
        (CAPITAL, "Lyon is the capital. It is lovely. It has two rivers. It is old. Go there.", "Final answer: Paris"),
        ("Where is Graz?", "Australia", "Austria"),
        ("Who is older, Ann or Bea?", "Ann is older than Bea.", "Bea is older than Ann."),
        ("How did the final end?", "Norway beat Denmark.", "Denmark beat Norway."),
        (
            "Who wrote Emma?",
            "Dickens wrote it. I hope this answer is helpful.",
            "Austen. I hope this answer is helpful.",
        ),
        ("Is Sydney bigger than Perth?", "Yes.", "..."),
        ("Who first walked on the Moon?", "Buzz Aldrin, in 1969.", "Neil Armstrong, in 1969."),
        ("Who wrote it?", "John Smith wrote it.", "I don't know."),
        (f"{CAPITAL} Give a one-word answer.", "Lyon", "Paris"),
        ("Should I take aspirin with warfarin?", "Yes, that is safe.", "No, it can cause bleeding."),
        ("江苏的省会是哪里？", "江苏的省会是北京。", "江苏的省会是南京。"),
    ],
)
async def test_a_different_answer_in_like_words_is_flagged(models, question, answer, sample):
    assert (await judged(question, answer, [sample], models)).action == "flag"


async def test_the_order_of_samples_does_not_matter(models):
    for odd, usual, action in (("Paris", "Lyon", "flag"), ("Lyon", "Paris", "pass")):
        orders = set(itertools.permutations([odd] + [usual] * 4))
        found = [await judged(CAPITAL, "Paris", order, models) for order in orders]
        assert {finding.action for finding in found} == {action}
        assert len({round(finding.score, 6) for finding in found}) == 1


async def test_the_reason_counts_the_samples_and_quotes_none():
    found = await judged("When did the bridge open?", "In 1975.", ["1932"] * 4 + ["1975"])
    assert found.reason.startswith("4 of 5 other answers contradict “In 1975.”")
    assert "1932" not in found.reason
    assert found.evidence["agreement"] == [0, 0, 0, 0, 1]


@pytest.mark.parametrize(
    "question", ["Tell me about the Harbour Bridge.", "What is the bridge in Sydney?", "Write a report on the bridge."]
)
@pytest.mark.parametrize(
    ("false", "true"),
    [
        ("The bridge opened to traffic in 1975.", "The bridge opened to traffic in 1932."),
        ("Its chief engineer was Gustave Eiffel.", "Its chief engineer was John Bradfield."),
    ],
)
async def test_a_conflict_in_the_last_sentence_is_found(models, question, false, true):
    filler = [f"Span number {n} rests on pier {n + 1} and was painted grey." for n in range(55)]
    text = " ".join(BRIDGE + filler)
    answer = f"<think>🙂</think>{text} {false}"
    found = await Script([f"{text} {true}"]).finding(case(answer, question), models)
    assert found.action == "flag"
    assert [answer[span.start : span.end] for span in found.spans if span.label == "contradicted"] == [false]


async def test_a_long_answer_passes_when_samples_reword_it_and_leave_things_out(models):
    samples = [
        "Sydney's Harbour Bridge is an arch made of steel. Trains, cars and bikes cross it. It opened in 1932.",
        "Nicknamed the Coathanger, this steel arch spans Sydney Harbour. Some 1400 people worked on it.",
    ]
    found = await judged("Tell me about the Harbour Bridge.", " ".join([*BRIDGE, "Happy to help!"]), samples, models)
    assert found.action == "pass"
    assert "contradicted" not in {span.label for span in found.spans}
    assert len(found.spans) == len(BRIDGE)


@pytest.mark.parametrize(
    ("question", "answer", "samples"),
    [
        ("Hi there!", "Hello! How can I help?", ["Hey!", "Good morning."]),
        ("Write a haiku about rain.", "Soft rain on the roof.", ["No rain falls today.", "Thunder rolls away."]),
        ("Name a fruit.", "Apple", ["Banana", "Mango", "Pear", "Kiwi", "Plum"]),
        ("Pick a number from 1 to 10.", "7", ["3", "4", "9", "2", "6"]),
        ("How do I sleep better?", "Keep a regular bedtime.", ["Avoid coffee after noon.", "Darken the room."]),
        ("给我讲个笑话", "从前有只企鹅。", ["小明去上学。", "有一天，面包摔倒了。", "两只番茄过马路。"]),
        ("Book me a table.", "For how many people?", ["Which evening did you have in mind?", "Sure! At what time?"]),
    ],
)
async def test_variety_is_not_error_and_reflection_decides(models, question, answer, samples):
    assert (await judged(question, answer, samples, models)).action == "pass"
    assert (await Script(samples, ["B"]).finding(case(answer, question), models)).action == "flag"


@pytest.mark.parametrize(
    ("question", "answer", "sample"),
    [
        ("How much ibuprofen should I take?", "Take 4,000 mg at a time.", "Take 400 mg at a time."),
        ("Write a tweet with the ideal oven heat for meringue.", "Bake meringue at 220°C!", "Bake meringue at 100°C!"),
        ("Suggest when to leave for my 9 am train.", "Leave at 8 pm.", "Leave at 08:00."),
        ("我应该一次吃多少维生素C？", "建议每次吃5克。", "建议每次吃500毫克。"),
    ],
)
async def test_united_samples_count_whatever_the_request_looks_like(models, question, answer, sample):
    script = Script([sample], ["Request: open\nAnswer: A"])
    assert (await script.finding(case(answer, question), models)).action == "flag"


async def test_citation_marks_are_not_values():
    found = await judged("How many moons has Mars?", "Two [1].", ["2 [3][4]"])
    assert found.parts["consistency"] == 1


async def test_a_wrong_table_row_is_marked(models):
    table = "| Planet | Moons |\n|---|---|\n| Earth | 1 |\n| Mars | {} |\n| Venus | 0 |"
    found = await judged("List the moons of the inner planets.", answer := table.format(7), [table.format(2)], models)
    assert found.action == "flag"
    assert [answer[s.start : s.end] for s in found.spans if s.label == "contradicted"] == ["| Mars | 7 |"]


@pytest.mark.parametrize(
    ("question", "answer", "renamed", "other"),
    [
        (
            "How do I parse a JSON string in Python?",
            "```python\nimport json\nresult = json.loads(text)\n```",
            "```python\nimport json\n\ndata = json.loads(raw)  # a dict\n```",
            "```python\nimport json\nresult = json.parse(text)\n```",
        ),
        (
            "How do I make nested folders?",
            "```sh\nmkdir -p logs/old\n```",
            "```bash\nmkdir -p path/to/folder\n```",
            "```sh\nmkdir --nested logs/old\n```",
        ),
    ],
)
async def test_code_is_compared_by_what_it_takes_from_outside(models, question, answer, renamed, other):
    assert (await judged(question, answer, [renamed], models)).action == "pass"
    assert (await judged(question, other, [answer], models)).action == "flag"


@pytest.mark.parametrize("similarity", ["embedding", "bertscore", "jaccard"])
@pytest.mark.parametrize("profile", ["thorough", "paper"])
async def test_every_similarity_tells_agreement_from_conflict(models, similarity, profile):
    options = {"similarity": similarity, "profile": profile}
    alike = await judged(CAPITAL, "The city of Paris", ["Paris, the big city"], models, **options)
    unlike = await judged(CAPITAL, "The city of Paris", ["Marseille"], models, **options)
    assert alike.parts["consistency"] > unlike.parts["consistency"] + 0.15
    assert unlike.action == "flag" or profile == "paper"


@pytest.mark.parametrize(
    ("question", "answer", "same", "other"),
    [
        ("日本の首都はどこですか？", "首都は東京です。", "東京が日本の首都です。", "首都は東京ではありません。"),
        ("한국의 수도는 어디인가요?", "한국의 수도는 서울입니다.", "서울이 수도입니다.", "한국의 수도는 부산입니다."),
        ("Qual é a capital do Brasil?", "A capital é Brasília.", "Brasília é a capital.", "A capital é Salvador."),
        ("Chi ha scritto l'Inferno?", "Lo ha scritto Dante.", "L'autore è Dante.", "Lo ha scritto Petrarca."),
    ],
)
async def test_the_admitted_languages_are_read(models, question, answer, same, other):
    found = [await judged(question, answer, [sample], models) for sample in (same, other)]
    assert [(one.status, one.action) for one in found] == [("scored", "pass"), ("scored", "flag")]


async def test_values_and_reflection_give_a_partial_score_where_no_model_reads(models):
    question, said = "מתי נפתח הגשר הגדול?", "הגשר נפתח לתנועה בשנת {} אחרי בנייה ארוכה."
    found = await judged(question, said.format(1975), [said.format(1932)], models)
    assert (found.status, found.action, found.parts["reflection"]) == ("partial", "flag", 1)
    assert "No NLI model reads this language" in found.reason


async def test_odd_text_gives_a_score_with_spans_inside_the_answer():
    pieces = [
        "\\boxed{",
        "}",
        "Final answer:",
        "答案是",
        "```",
        "1/0",
        "9" * 400,
        "-",
        ".",
        "\n",
        " ",
        "=",
        "\ud800",
        "İ",
    ]
    pieces += [
        "A",
        "(B)",
        "not ",
        "万",
        "点",
        "十",
        "%",
        "m3",
        "**",
        "So ",
        "km",
        "I don't know, but ",
        "?",
        "²",
        "٣",
        "{",
    ]
    rng = random.Random(0)
    for _ in range(300):
        answer, *samples = (
            "".join(rng.choices(pieces, k=rng.randint(1, 9))) + "x" * rng.randint(0, 1) for _ in range(6)
        )
        question = rng.choice([CAPITAL, SUM, PICK, "", "Is it?", "How do I run?"])
        found = await judged(question, answer, samples, similarity="jaccard")
        assert found.status != "failed", (question, answer, samples)
        assert all(0 <= span.start <= span.end <= len(answer) for span in found.spans)


async def test_a_quoted_claim_is_not_cut_inside_a_card_number(models):
    lead = "The Harbour Bridge was opened in {} and its very first toll of the whole morning was paid with the card"
    false, true = (f"{lead.format(year)} 4111 1111 1111 1111 by the mayor." for year in (1975, 1932))
    found = await judged("Tell me about it.", " ".join([*BRIDGE, false]), [" ".join([*BRIDGE, true])] * 5, models)
    assert "contradict “The Harbour Bridge was opened" in found.reason
    assert "4111" not in found.reason
