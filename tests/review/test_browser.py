from playwright.sync_api import expect, sync_playwright

from tests.review.support import ADMIN, TOKEN
from tests.support.programs import program

SCRIPT = "<script>document.title = 'ran'</script><img src=x onerror=\"document.title = 'ran'\">"


def test_log_in_filter_open_and_label_from_the_keyboard(serve, upstream, sqlite_url):
    chromium = program("chromium")
    upstream.script(lambda call: f"{SCRIPT} Ask li.wei@fastmail.com." if call.prompt == "Whom do I ask?" else "Paris.")
    server = serve({"store": {"url": sqlite_url, "keep_passed": 1}}, checks=["pii"])
    flagged = server.chat("Whom do I ask?").headers["x-guard-id"]
    server.chat()

    def labels():
        rows = server.http.get("/guard/verdicts", headers=ADMIN).json()["verdicts"]
        return [(row["answer_correct"], row["from_queue"]) for row in rows]

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        # With the content security policy off, only escaping stands between the answer and the browser.
        page, fetched, errors = browser.new_page(bypass_csp=True), [], []
        expect.set_options(timeout=60_000)
        page.on("request", lambda request: fetched.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(f"{server.url}/guard/ui")
        page.get_by_label("Admin token").fill(TOKEN)
        page.keyboard.press("Enter")
        expect(page.locator("tbody tr")).to_have_count(2)

        def press(key):
            page.wait_for_load_state()
            page.keyboard.press(key)

        page.get_by_label("Action").select_option("flag")
        page.get_by_role("button", name="Filter").click()
        expect(page.locator("tbody tr")).to_have_count(1)
        press("j")
        press("Enter")
        expect(page.locator(".reply .text")).to_have_text(f"{SCRIPT} Ask [EMAIL].")
        expect(page.locator("mark")).to_have_text("[EMAIL]")
        assert page.locator("main script, main img").count() == 0
        assert flagged[:8] in page.title()

        press("w")
        expect(page.get_by_role("button", name="Wrong")).to_have_attribute("aria-pressed", "true")
        assert labels() == [(None, False), (False, False)]

        page.get_by_role("link", name="Review queue").click()
        for done in ("0", "1"):
            expect(page.locator(".stat > b")).to_have_text(done)
            press("r")
        expect(page.get_by_role("heading")).to_have_text("The queue is empty")
        assert labels() == [(True, True)] * 2
        browser.close()
    assert not errors
    assert all(address.startswith(f"{server.url}/guard/ui") for address in fetched)
