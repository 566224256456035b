import asyncio
import json

from playwright.sync_api import sync_playwright

from guard.checks.registry import build_rule
from guard.review import StoreSettings, calibrate
from tests.evaluate.workspace import RELEASED, RIGHT, WRONG
from tests.support.programs import program

LONG_ID = "support-ticket-from-the-spring-campaign-000123"
CUT_OFF = (
    "[...document.querySelectorAll('html, b, .card, .plot')].filter(e => e.scrollWidth > e.clientWidth + 1).length"
)
SMALLEST = "Math.min(...[...document.querySelectorAll('main *')].map(e => parseFloat(getComputedStyle(e).fontSize)))"


def test_neither_report_is_cut_off_or_shrunk_on_a_phone(work):
    work.run(RIGHT, WRONG | {"id": LONG_ID, "retrieval_context": ["x" * 300]}, baseline=RELEASED)
    labels, other = work.folder / "labels.json", work.folder / "calibration.html"
    labels.write_text(json.dumps([{"id": LONG_ID, "score": n / 300, "correct": n > 60} for n in range(300)]))
    check = calibrate.Configured("confidence", build_rule("confidence", None))
    asyncio.run(calibrate.run(labels, store=StoreSettings(), output=work.folder / "c.json", check=check, report=other))

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program("chromium"))
        page = browser.new_page(viewport={"width": 390, "height": 800})
        for report in (work.report, other):
            page.goto(report.as_uri())
            assert page.get_by_text(LONG_ID).first.is_visible()
            assert page.evaluate(CUT_OFF) == 0
            assert page.evaluate(SMALLEST) >= 10
