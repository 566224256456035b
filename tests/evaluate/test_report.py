from html.parser import HTMLParser

from guard.checks.registry import build_rule
from guard.core.case import Case
from guard.core.finding import Finding, Span
from guard.core.verdict import Verdict
from guard.evaluate.cases import Entry
from guard.evaluate.journal import Result
from guard.evaluate.report import CASES_SHOWN, marked
from tests.evaluate.workspace import HALF, RIGHT, WRONG, case

MARKUP = '"><img src=x onerror=alert(1)></style><script>alert(1)</script>{{ 7 * 7 }}'


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.texts, self._last = [], [], None
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))
        self._last = tag

    def handle_endtag(self, tag):
        self._last = None

    def handle_data(self, text):
        self.texts.append((self._last, text))

    def inside(self, tag):
        return [text for where, text in self.texts if where == tag]


def test_it_shows_the_distribution_the_worst_first_and_their_spans(work):
    work.run(RIGHT, HALF, WRONG, RIGHT | {"id": "again"})
    page = Page(work.report)
    (plot,) = (attributes["aria-label"] for _, attributes in page.tags if attributes.get("role") == "img")
    assert plot == "Scores by tenth: 1, 0, 0, 0, 0, 1, 0, 0, 0, 2"
    assert [name for name in page.inside("b") if name in ("right", "half", "wrong")] == ["wrong", "half", "right"]
    assert page.inside("mark") == ["大桥于1975年通车", "It opened in 1975"]


def test_text_stays_text_and_the_page_loads_nothing(work):
    work.run(
        case(
            MARKUP,
            f"1975 {MARKUP} \ud83d",
            input=[{"role": MARKUP, "content": MARKUP}],
            retrieval_context=[MARKUP],
            expected_output=MARKUP,
            tools_called=[{"name": MARKUP, "input_parameters": {MARKUP: MARKUP}}],
            contestants=[{"name": MARKUP, "actual_output": MARKUP}],
        )
    )
    page = Page(work.report)
    assert not {tag for tag, _ in page.tags} & {"img", "script", "link", "iframe"}
    assert not {name for _, attributes in page.tags for name in attributes} & {"src", "href", "onerror"}
    assert page.inside("mark") == [f"1975 {MARKUP} \ufffd"]
    assert MARKUP in page.inside("b")


def test_a_long_run_lists_only_the_worst(work):
    work.configure({"pii": {}})
    work.run(*[RIGHT] * CASES_SHOWN, case("leak", "Write to ann.lee@gmail.com."))
    page = Page(work.report)
    assert sum(tag == "details" for tag, _ in page.tags) == CASES_SHOWN
    assert page.inside("mark") == ["ann.lee@gmail.com"]


def test_overlapping_faults_keep_every_character_once_and_sound_spans_are_not_marked():
    findings = {
        "one": Finding(score=0, spans=[Span(start=1, end=4, score=0, label="wrong")]),
        "two": Finding(score=0, spans=[Span(start=0, end=1, score=0.9), Span(start=3, end=99, score=0)]),
    }
    verdict = Verdict(action="flag", coverage="full", policy="default", findings=findings)
    result = Result(Entry(1, Case(input="?", actual_output="🙂abcde"), {}), verdict)
    pieces = marked(result, dict.fromkeys(findings, build_rule("faithfulness", None)))["content"]
    assert pieces == [("🙂", []), ("ab", ["one: wrong"]), ("c", ["one: wrong", "two"]), ("de", ["two"])]
