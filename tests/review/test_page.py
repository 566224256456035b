import re
import time

import pytest

from guard.core.case import Case
from guard.core.finding import Span
from guard.core.verdict import Verdict
from guard.review.web.access import LOGIN_S
from guard.review.web.views import Piece, highlight
from tests.review.support import CASE, TOKEN, client_of, opened, verdict

pytestmark = pytest.mark.anyio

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
    store.submit(one := Verdict.of_choices([verdict("pass", 0.9), hostile]), [case, case])
    for path, query in [("", {}), ("", {"model": MARKUP + "!"}), ("/queue", {}), (f"/verdicts/{one.id}", {})]:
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


def test_spans_that_overlap_or_stray_lose_no_text():
    spans = [(check, Span(start=start, end=end, score=1)) for check, start, end in ("a13", "b24", "c69", "d55")]
    assert highlight("🙂你好abcd", spans) == [
        Piece("🙂"),
        Piece("你好a", ["a", "b"]),
        Piece("bc"),
        Piece("d", ["c"]),
    ]
