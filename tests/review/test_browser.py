"""The console in Chromium, in front of a real proxy."""

import json
import re
import threading

import pytest
import yaml
from playwright.sync_api import expect, sync_playwright

from guard.core.attribution import Attribution
from guard.core.case import Case
from guard.core.finding import Finding
from guard.review import StoreSettings
from guard.review.archive import Archive
from guard.review.database import Database
from guard.review.entry import Entry
from tests.review.support import ADMIN, CASE, TOKEN, verdict
from tests.support.programs import program
from tests.support.upstream import SSE, Raw, error
from tests.support.wire import WRITERS, Say

SCRIPT = "<script>document.title = 'ran'</script><img src=x onerror=\"document.title = 'ran'\">"


@pytest.fixture
def chromium(serve):
    """Playwright runs an event loop in this thread, so it starts after the upstream and stops before it."""
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"))


@pytest.fixture
def log_in(chromium):
    """Opens a page of the console as a new person. No page may raise an error, or fetch from another host."""
    pages, faults = [], []

    def open_page(server, path="", **options):
        pages.append(page := chromium.new_page(**options))
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda fault: faults.append(fault))
        page.on("request", lambda sent: sent.url.startswith(f"{server.url}/guard/ui") or faults.append(sent.url))
        page.goto(f"{server.url}/guard/ui{path}#token={TOKEN}", wait_until="commit")
        expect(page.get_by_role("button", name="Log out")).to_be_visible()
        page.wait_for_load_state()
        return page

    yield open_page
    for page in pages:
        page.close()
    assert not faults


def press(page, key):
    """Presses a key that leads to another page, once the buttons are ready."""
    page.wait_for_load_state()
    expect(page.locator("button:disabled")).to_have_count(0)
    with page.expect_navigation():
        page.keyboard.press(key)


def listed(server):
    return server.http.get("/guard/verdicts", headers=ADMIN).json()["verdicts"]


def labels(server):
    return {row["question"]: (row["answer_correct"], row["from_queue"]) for row in listed(server)}


def fits(page):
    """Whether nothing is cut off at the side, on the page or inside a card."""
    return page.evaluate("[...document.querySelectorAll('html, .card')].every(e => e.scrollWidth <= e.clientWidth)")


def test_search_filter_export_and_label_from_the_keyboard(serve, upstream, sqlite_url, log_in):
    upstream.script(lambda call: f"{SCRIPT} Ask li.wei@fastmail.com." if call.prompt != "fine" else "Paris.")
    server = serve({"store": {"url": sqlite_url, "keep_passed": 0}}, checks=["pii"])
    flagged, passed = (server.chat(question).headers["x-guard-id"] for question in ("Whom do I ask?", "fine"))
    server.service.store.submit(verdict("block"), [Case(input="大桥在哪里？")], Attribution(user="ann"))
    # With the content security policy off, only escaping stands between the answer and the browser.
    page = log_in(server, bypass_csp=True, viewport={"width": 390, "height": 600})
    expect(page.locator("tbody tr")).to_have_count(2)
    assert fits(page)

    page.get_by_label("Action").select_option("block")
    with page.expect_download() as download:
        page.get_by_role("button", name="JSONL").click()
    assert json.loads(download.value.path().read_text(encoding="utf-8"))["user"] == "ann"
    page.get_by_label("Action").select_option("")

    def search(text):
        page.get_by_role("searchbox").fill(text)
        press(page, "Enter")

    for text, question in [("ann", "大桥在哪里？"), ("哪里", "大桥在哪里？"), ("WHOM ask", "Whom do I ask?")]:
        search(text)
        expect(page.locator(".preview b")).to_have_text([question])
    search(f"X-Guard-Id: {passed}")
    expect(page.locator("h1")).to_have_text("Only the scores of this answer were kept")
    expect(page.locator(".finding .score")).to_have_text("0.00")
    search("0" * 32)
    expect(page.locator(".empty")).to_contain_text("No stored answer has this id")
    search("whom")
    page.keyboard.press("j")
    press(page, "Enter")
    expect(page.locator(".reply .text")).to_have_text(f"{SCRIPT} Ask [EMAIL].")
    expect(page.locator("mark")).to_have_text("[EMAIL]")
    assert page.locator("main script, main img").count() == 0
    assert flagged[:8] in page.title() and fits(page)

    page.get_by_text(flagged).scroll_into_view_if_needed()
    expect(page.get_by_role("button", name="Wrong")).to_be_in_viewport()
    press(page, "w")
    expect(page.get_by_role("button", name="Wrong")).to_have_attribute("aria-pressed", "true")
    assert labels(server)["Whom do I ask?"] == (False, False)


def test_two_reviewers_on_two_replicas_get_different_answers_and_replace_no_label_unseen(serve, postgres, log_in):
    config = {"store": {"url": postgres.new_database()}}
    one, two = serve(config, checks=["pii"]), serve(config, checks=["pii"])
    for number in range(4):
        one.service.store.submit(verdict(), [Case(input=f"Question {number}", actual_output="Yes.")])
    ids = {row["question"]: row["id"] for row in listed(one)}
    ann, bob = log_in(one, "/queue"), log_in(two, "/queue")

    def question(page):
        return page.locator(".asked .text").inner_text()

    anns, bobs = question(ann), question(bob)
    assert anns != bobs

    press(ann, "r")
    third = question(ann)
    assert third not in (anns, bobs)
    press(ann, "k")
    press(ann, "w")
    press(ann, "j")
    expect(ann.locator("h1")).to_have_text("Review queue")
    assert question(ann) == third and labels(one)[anns] == (False, True)

    # Time stands still from here, so the second press comes too soon for anybody to have read the answer.
    ann.clock.pause_at("2100-01-01")
    press(ann, "r")
    ann.wait_for_load_state()
    ann.keyboard.press("r")
    expect(ann.get_by_role("button", name="Right")).to_be_disabled()
    assert sum(label is not None for label, _ in labels(one).values()) == 2

    ann.goto(f"{one.url}/guard/ui/verdicts/{ids[bobs]}")
    press(ann, "w")
    press(bob, "r")
    expect(bob.get_by_role("alert")).to_contain_text("already been labelled wrong, so your label was not saved")
    assert labels(one)[bobs] == (False, False)
    press(bob, "r")
    assert labels(one)[bobs] == (True, True)
    press(ann, "x")
    expect(ann.get_by_role("alert")).to_contain_text("already been labelled right")


def test_a_slider_shows_the_figures_that_a_count_by_hand_gives(serve, sqlite_url, log_in):
    server = serve(
        {"store": {"url": sqlite_url}}, checks={"confidence": {"profile": "quick"}, "pii": {}}, mode="shadow"
    )
    policy = server.service.guard.policy()
    stored = [
        # Confidence, its parts, the chance that the answer had of being kept, and its label. It flags below 0.6.
        (0.2, {}, 1, False),
        (0.55, {}, 1, True),
        (0.9, {"rejected": 1}, 1, False),
        (0.6, {}, 0.25, None),
        (0.7, {}, 0.25, False),
        (0.8, {}, 0.25, True),
        (0.95, {}, 0.2, True),
    ]
    rows = []
    for score, parts, chance, label, test in [*((*one, False) for one in stored), (0.65, {}, 1, False, True)]:
        judged = policy.decide({"confidence": Finding(score=score, parts=parts), "pii": Finding(score=0)})
        case = CASE.model_copy(update={"input": f"Scored {score}"})
        row = Entry.of(judged, [case], StoreSettings(keep_passed=1), Attribution(test=test)).row("full")
        rows.append(row | {"keep_probability": chance, "answer_correct": label})
    database = Database(sqlite_url)
    Archive(database).add([{"id": row["id"], "created_at": row["created_at"], "scores": None} for row in rows], rows)
    database.close()

    page = log_in(server, "/overview", viewport={"width": 390, "height": 800})
    expect(page.locator(".stat > b")).to_have_text(["20", "3", "0"])
    assert fits(page)
    slider = page.get_by_role("form", name="confidence")
    for threshold, share, more, fewer, wrong, right in [
        ("0.6", 3 / 20, 0, 0, 2, 1),
        ("0", 1 / 20, 0, 2, 1, 0),
        ("0.5", 2 / 20, 0, 1, 2, 0),
        ("1", 20 / 20, 4, 0, 3, 3),
        ("0.8", 11 / 20, 2, 0, 3, 1),
    ]:
        slider.get_by_role("slider").fill(threshold)
        expect(slider.locator(".stack [data-figure]")).to_have_text(
            [f"{share:.1%}", *map(str, (more, fewer, wrong, right))]
        )
    assert re.search(r"3 of 3 labelled wrong, and stop 1 of 3 labelled right", slider.inner_text())
    checks = yaml.safe_load(slider.locator("pre").inner_text())["policies"]["default"]["checks"]
    assert checks == {"confidence": {"flag_below": 0.8}, "pii": None}
    slider.get_by_role("button", name="Show them").click()
    expect(page.locator(".preview b")).to_have_text(["Scored 0.7", "Scored 0.6"])


def test_the_playground_streams_an_answer_with_its_evidence_and_leaves_no_trace(
    serve, upstream, sqlite_url, log_in, monkeypatch
):
    monkeypatch.setenv("SHOP_KEY", "a-client-key")
    more, said = threading.Event(), f"It opened in 1975. {SCRIPT}"
    events = WRITERS["chat/completions"][1]([Say(said)], "m", False)
    upstream.script(
        Raw([*events[:-2], more, *events[-2:]], headers=dict(SSE)),
        samples=["It opened in 1932."],
        reflection="It was 1932, not 1975.\nAnswer: B",
    )
    config = {
        "store": {"url": sqlite_url, "keep_passed": 1},
        "clients": [{"key_env": "SHOP_KEY"}],
        "policies": {"private": {"checks": {"confidence": {"k": 2}}, "stream": "live", "deadline_s": 300}},
    }
    server = serve(config, checks=["toxicity", "hallucination"], deadline_s=300)
    counted = server.metric("guard_responses_total")
    page = log_in(server, "/playground", bypass_csp=True)
    page.get_by_role("button", name="Run").click()
    expect(page.get_by_role("alert")).to_have_text("Type a question first.")

    page.get_by_label("Question").fill("When did the bridge open?")
    page.get_by_label("Policy").select_option("private")
    page.get_by_label("API key").fill("sk-mine")
    page.get_by_role("button", name="Run").click()
    expect(page.locator("#live .text")).to_contain_text("It opened in 1975.")
    more.set()
    expect(page.locator(".summary")).to_have_text("Flagged by confidence.")
    expect(page.locator(".reply .text")).to_have_text(said)
    expect(page.locator(".sample .pill")).to_have_text(["differs", "differs", "wrong", "wrong"])
    expect(page.locator("dd").first).to_contain_text(f"{len(upstream.calls) - 1} extra calls")
    assert page.locator("main script, main img").count() == 0
    assert {call.headers["authorization"] for call in upstream.calls} == {"Bearer sk-mine"}
    assert not any("cookie" in call.headers for call in upstream.calls)

    page.get_by_label("Policy").select_option("default")
    upstream.script(error(401, "Incorrect API key."))
    page.get_by_role("button", name="Run").click()
    expect(page.get_by_role("alert")).to_have_text("HTTP 401: Incorrect API key.")

    for example, outcome in zip(
        page.locator("[data-example]").all(), ["passed", "flagged", "blocked"] * 2, strict=False
    ):
        example.click()
        expect(page.locator("aside h2 .pill")).to_have_text(outcome)
    page.get_by_role("button", name="A wrong figure").click()
    expect(page.locator(".claim").first).to_contain_text(re.compile("within 60 days.*within 30 days", re.S))
    assert len(upstream.calls) == 1
    assert listed(server) == [] and server.metric("guard_responses_total") == counted
