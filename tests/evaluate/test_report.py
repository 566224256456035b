from html.parser import HTMLParser

from guard.core.errors import Failed
from guard.core.finding import Finding, Span
from guard.evaluate.report import CASES_SHOWN
from tests.evaluate.workspace import HALF, RELEASED, RIGHT, WRONG, case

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


def down_for_late_cases(case, ctx):
    if case.input == "Late":
        raise Failed("It is down.")
    return 1.0


def test_a_long_run_shows_the_worst_whole_and_lists_every_other_flag_and_failure(work):
    work.configure({"pii": {}, "own": {"type": f"{__name__}:down_for_late_cases"}})
    leaks = [case(f"leak-{n}", "Write to ann.lee@gmail.com.") for n in range(CASES_SHOWN + 1)]
    work.run(RIGHT, *leaks, leaks[0] | {"id": "both", "input": "Late"}, case("outage", "Hi", input="Late"))
    page = Page(work.report)
    assert page.inside("mark") == ["ann.lee@gmail.com"] * CASES_SHOWN
    assert {"both", "outage", *(leak["id"] for leak in leaks)} <= set(page.inside("b"))
    assert page.inside("p").count("own failed: It is down.") == 2
    assert "<span>A check failed</span><b>2</b><small>1 also flagged" in work.report.read_text()


def contradicted_by_the_last_passage(case, ctx):
    span = Span(start=0, end=8, score=0, label="contradicted", passage=case.retrieval_context[-1], document=29)
    return Finding(score=0, spans=[span])


def test_the_deciding_passage_is_printed_beside_its_claim_however_late_it_comes(work):
    work.configure({"own": {"type": f"{__name__}:contradicted_by_the_last_passage"}})
    work.run(case("late", "In 1975. Enjoy!", retrieval_context=["It is steel."] * 29 + ["It opened in 1932."]))
    texts = Page(work.report).inside("div")
    assert [text for text in texts if "19" in text][-2:] == ["In 1975.", "It opened in 1932."]


def test_it_shows_the_changes_since_the_baseline_and_what_this_run_did(work):
    cases = (HALF, RIGHT | {"actual_output": "In 1975."}, WRONG | {"actual_output": "In 1932."})
    work.run(*cases)
    work.run(baseline=RELEASED)
    page = Page(work.report)
    assert "Worse than the baseline" in page.inside("span")
    changes = ["faithfulness blocked at 0.00, was passed at 1.00", "faithfulness passed at 1.00, was blocked at 0.00"]
    assert [text for text in page.inside("p") if ", was " in text] == changes
    assert page.inside("p")[0].endswith("This run scored 0 cases with 0 model calls.")
