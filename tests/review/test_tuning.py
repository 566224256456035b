"""The sliders' figures must be those that the YAML beside them would give."""

import random

import pytest
import yaml

from guard.checks.registry import build_rule
from guard.core.finding import SEVERITY, Finding
from guard.review.tuning import Setting, Stored, Tuner
from tests.review.support import FIXTURES

ENTRIES = [
    ("confidence", {}),
    ("confidence", {"flag_below": None, "block_below": 0.2, "parts": {"reflection": {"flag_below": 0.3}}}),
    ("confidence", {"calibration": FIXTURES / "calibration-1.json"}),
    ("toxicity", {}),
    ("input:toxicity", {"block_above": None}),
]


@pytest.mark.parametrize("sets", ["flag", "block"])
@pytest.mark.parametrize(("name", "entry"), ENTRIES)
def test_the_pasted_policy_stops_the_answers_that_the_slider_said(name, entry, sets):
    draw, kind, rows = random.Random(1), name.removeprefix("input:"), []
    for id in range(200):
        parts = {"consistency": draw.random(), "reflection": draw.random(), "rejected": float(id % 9 == 0)}
        finding = {"score": draw.randrange(21) / 20, "parts": parts} if id % 10 else {"status": "skipped"}
        rows.append({"id": id, "keep_probability": 1, "answer_correct": None, "findings": {name: finding}})

    def stopped(rule):
        actions = {row["id"]: rule.action(Finding(**row["findings"][name])) for row in rows}
        return {id for id, action in actions.items() if SEVERITY[action] >= SEVERITY[sets]}

    setting = Setting(name, today := build_rule(kind, entry), sets)
    tuner = Tuner(setting, Stored(rows, []))
    for threshold in (0, 0.15, 0.5, 0.95, 1):
        (checks,) = yaml.safe_load(setting.yaml("default", [name], threshold))["policies"]["default"].values()
        then, now = stopped(build_rule(kind, entry | checks[kind])), stopped(today)
        assert tuple(map(set, tuner.changed(threshold))) == (then - now, now - then)
        assert tuner.effect(threshold).share == pytest.approx(len(then) / 200)
