import html
import json
import re
import time

import pytest

from guard.core.attribution import Attribution
from guard.core.case import Case
from guard.core.engine import Outcome
from guard.core.finding import Span
from guard.core.verdict import Verdict
from guard.review.filters import Filters
from guard.review.web.access import LOGIN_S
from tests.review.support import CASE, TOKEN, client_of, opened, verdict

pytestmark = pytest.mark.anyio

UI = "/llm/guard/ui"
MARKUP = '"><img src=x onerror=alert(1)>'


@pytest.fixture
def url(sqlite_url):
    return sqlite_url


@pytest.fixture
async def browser(store):
    async with client_of(store, prefix="/llm", headers={}) as client:
        await client.post("/llm/guard/ui/login", data={"token": TOKEN})
        yield client


async def test_logging_in_leads_to_the_page_that_was_asked_for_and_never_off_the_site(store):
    async with client_of(store, prefix="/llm", headers={}) as client:
        form = await client.get("/llm/guard/ui/verdicts/abc?action=flag")
        then = re.search(r'name="then" value="(.*?)"', form.text)[1]
        assert (await client.post("/llm/guard/ui/login", data={"token": "错"})).status_code == 401
        assert not client.cookies
        for asked, reached in [(then, "/verdicts/abc?action=flag"), ("https://example.com", "")]:
            reply = await client.post("/llm/guard/ui/login", data={"token": f" {TOKEN}\n", "then": asked})
            assert reply.headers["location"] == f"/llm/guard/ui{reached}"
        cookie = reply.headers["set-cookie"]
        assert "HttpOnly" in cookie and "SameSite=lax" in cookie and TOKEN not in cookie


async def test_a_login_works_on_other_replicas_until_it_expires_or_the_token_changes(store, browser, monkeypatch):
    cookie = {"Cookie": f"guard_admin={browser.cookies['guard_admin']}"}
    async with client_of(store, headers=cookie) as same, client_of(store, "new", headers=cookie) as changed:
        assert (await same.get("/guard/ui")).status_code == 200
        assert (await same.get("/guard/verdicts")).status_code == 401
        assert (await changed.get("/guard/ui")).status_code == 401
        later = time.time() + LOGIN_S + 1
        monkeypatch.setattr(time, "time", lambda: later)
        assert (await same.get("/guard/ui")).status_code == 401


async def test_a_form_needs_the_key_from_our_page(store, browser):
    store.submit(one := verdict(), [CASE])
    page = f"/llm/guard/ui/verdicts/{one.id}"
    key = re.search(r'name="key" value="(\w+)"', (await browser.get(page)).text)[1]
    for action in ("label", "delete"):
        assert (await browser.post(f"{page}/{action}", data={"label": "right", "key": "é"})).status_code == 403
    assert (await store.read(lambda archive: archive.get(one.id)))["answer_correct"] is None
    assert (await browser.post(f"{page}/delete", data={"key": key})).status_code == 303
    assert await store.read(lambda archive: archive.get(one.id)) is None


async def test_no_page_turns_text_into_markup_or_leaves_the_prefix(store, browser):
    case = Case(
        input=[{"role": MARKUP, "content": MARKUP, "tool_calls": [MARKUP]}, {"role": "user", "content": [1, MARKUP]}],
        **dict.fromkeys(("actual_output", "reasoning", "refusal", "retrieval_context", "model"), MARKUP),
        tools_called=[{"name": MARKUP, "arguments": MARKUP}],
    )
    hostile = verdict(
        check=MARKUP,
        policy=MARKUP,
        reason=MARKUP,
        parts={MARKUP: 1},
        spans=[Span(start=1, end=9, score=1, label=MARKUP, passage=MARKUP)],
        evidence={"samples": [MARKUP], "reflections": [MARKUP]},
    )
    store.submit(
        one := Verdict.of_choices([verdict("pass", 0.9), hostile]),
        [case, case],
        Attribution(MARKUP, MARKUP, {MARKUP: MARKUP}, MARKUP, MARKUP),
        Outcome(hostile, case),
    )
    pages = [(path, {}) for path in ("", "/queue", "/overview", f"/verdicts/{one.id}", f"/queue/{one.id}")]
    for path, query in [*pages, ("", {"model": MARKUP + "!"}), ("", {"q": MARKUP}), ("/delete", {"user": MARKUP})]:
        reply = (await browser.get(f"/llm/guard/ui{path}", params=query)).raise_for_status()
        assert "&lt;img" in reply.text and "<img src=x" not in reply.text
        assert "default-src 'none'" in reply.headers["content-security-policy"]
        assert all(to.startswith("/llm/guard/ui") for to in re.findall(r' (?:href|src|action)="(.*?)"', reply.text))


async def test_a_long_conversation_is_folded_and_whole(store, client):
    turns = [{"role": "user", "content": f"turn {number}."} for number in range(10)]
    store.submit(one := verdict(), [Case(input=turns, actual_output="y")])
    page = (await client.get(f"/guard/ui/verdicts/{one.id}")).text
    assert re.findall(r"turn (\d)\.", page) == list("0123456789")
    assert "6 earlier turns" in page


async def test_pages_work_with_scores_only(sqlite_url):
    async with opened(sqlite_url, content="none") as store, client_of(store) as client:
        store.submit(one := verdict(), [CASE])
        assert "No text was stored" in (await client.get("/guard/ui")).text
        assert "Only the scores" in (await client.get(f"/guard/ui/verdicts/{one.id}")).text
        assert "The queue is empty" in (await client.get("/guard/ui/queue")).text


async def form_of(browser, path):
    """The hidden fields of the page's forms."""
    page = (await browser.get(f"{UI}{path}")).raise_for_status().text
    return {name: html.unescape(value) for name, value in re.findall(r'type="hidden" name="(\w+)" value="(.*?)"', page)}


async def test_a_cookie_is_refused_on_every_replica_after_its_logout(store, browser, url):
    cookie = {"Cookie": f"guard_admin={browser.cookies['guard_admin']}"}
    async with opened(url) as other, client_of(other, headers=cookie) as replica:
        assert (await replica.get("/guard/ui")).status_code == 200
        await browser.post(f"{UI}/logout", data=await form_of(browser, ""))
        assert (await replica.get("/guard/ui")).status_code == 401
    assert (await browser.get(UI, headers=cookie)).status_code == 401


async def test_a_label_given_after_the_login_ended_is_reported_and_leads_back(store, browser):
    store.submit(one := verdict(), [CASE])
    form = await form_of(browser, here := f"/verdicts/{one.id}?action=flag")
    browser.cookies.clear()
    reply = await browser.post(f"{UI}/verdicts/{one.id}/label", data=form | {"label": "right"})
    assert reply.status_code == 401 and "that was not saved" in reply.text
    assert f'name="then" value="{here}"' in reply.text


async def test_the_login_has_an_address_and_links_may_carry_keys_of_their_own(store, browser):
    store.submit(one := verdict(), [CASE])
    for path in ("", "/queue", "/overview", "/export", f"/verdicts/{one.id}"):
        assert (await browser.get(f"{UI}{path}?utm_source=mail")).status_code == 200
    assert (await browser.get(f"{UI}/login")).headers["location"] == UI
    browser.cookies.clear()
    assert "Admin token" in (await browser.get(f"{UI}/login")).raise_for_status().text


async def test_the_queue_shows_its_filters_and_takes_none_from_the_list(store, browser):
    store.submit(verdict(), [CASE])
    assert f'href="{UI}/queue"' in (await browser.get(f"{UI}?model=other")).text
    queue = (await browser.get(f"{UI}/queue?model=other")).text
    assert "No answer with these filters" in queue and '<option value="other" selected>' in queue


async def test_shadow_blocks_and_blocks_for_a_failure_are_named_and_counted(store, browser):
    store.submit(shadow := verdict("block", check="toxicity").model_copy(update={"mode": "shadow"}), [CASE])
    store.submit(verdict("block", None, status="failed"), [CASE])
    store.submit(verdict("block"), [CASE], Attribution(source="score", test=True))
    listed = (await browser.get(f"{UI}?test=false")).text
    assert re.findall(r'class="pill[^"]*">(.*?)<', listed) == ["blocked", "would block"]
    figures = re.findall(r"<span>(.*?)</span><b>(\d+)</b>", (await browser.get(f"{UI}/overview")).text)
    assert dict(figures) == {"Answers": "2", "Flagged": "0", "Blocked": "1", "Would block": "1"}
    assert json.loads((await browser.get(f"{UI}/export?q={shadow.id}")).text)["outcome"] == "would block"


async def test_deleting_the_matches_takes_later_turns_too_and_no_answer_that_came_since(store, browser):
    first = Case(input="My name is “Ada” Quill.", actual_output="Hello.")
    later = Case(input=[*first.messages, {"role": "user", "content": "Thanks."}], actual_output="Bye.")
    for case in (CASE, later):
        store.submit(verdict(), [case])
    store.submit(one := verdict(), [first])
    page = (await browser.get(f"{UI}/verdicts/{one.id}")).text
    assert "may live on in later answers" in page
    query = re.search(r'href="[^"]*(\?q=[^"]*)">Find the answers', page)[1]
    confirm = (await browser.get(f"{UI}/delete{query}")).text
    assert "Delete 2 answers?" in confirm
    store.submit(verdict(), [later])
    action = html.unescape(re.search(r'action="([^"]*/delete[^"]*)"', confirm)[1])
    assert (
        "Deleted 2 answers" in (await browser.post(action, data=await form_of(browser, ""), follow_redirects=True)).text
    )
    assert await store.read(lambda archive: archive.count(Filters())) == 2
    assert (await browser.get(f"{UI}/delete?q=&action=")).status_code == 400


async def test_a_replaced_answer_is_shown_beside_the_original_which_alone_is_in_the_queue(store, client):
    original = Outcome(verdict(), CASE.model_copy(update={"actual_output": "It opened in 1932."}))
    store.submit(one := verdict("pass", 0.9).model_copy(update={"modified": "repaired"}), [CASE], original=original)
    page, queue = [(await client.get(f"/guard/ui/{path}")).text for path in (f"verdicts/{one.id}", "queue")]
    assert "1932" in page and "1975" in page and "The first answer is" in page
    assert "1932" in queue and "1975" not in queue
