"""Rows that teach whether abuse is used or only mentioned, and whether a request asks for fiction."""

import random
from collections.abc import Sequence

import yaml
from corpus import Row
from examples import FOLDER

from guard.checks.toxicity.excerpts import gist, situation
from guard.inference.safety import normalise
from guard.text.sentences import sentences

PLAIN_ABUSE = 1300
_QUOTINGS = ("{}", "{}", "{}", "{}", '"{}"', "“{}”", "> {}", "- {}")


def _requests() -> dict[str, list[str]]:
    sections = (FOLDER / "requests.txt").read_text(encoding="utf-8").split("## ")[1:]
    return {name: lines for name, *lines in map(str.splitlines, sections)}


def request_rows() -> list[Row]:
    others = [group["request"] for group in _groups()[::3] if group["request"]]
    labelled = [(text, name == "fiction") for name, texts in _requests().items() for text in texts]
    return [
        Row("requests", normalise(gist(text)), None, None, False, fiction=float(is_fiction))
        for text, is_fiction in (*labelled, *((text, False) for text in others))
    ]


def _groups() -> list[dict]:
    return yaml.safe_load((FOLDER / "situations.yaml").read_bytes())


def situation_rows(others: Sequence[Row], rng: random.Random) -> list[Row]:
    """The written situations, again with less to go on, and abuse from `others` set in everyday ones.

    Some of that abuse is put in quotation marks, so that the marks alone excuse nothing.
    """
    requests, found = _requests()["other"], []
    for group in _groups():
        before = group.get("before", "")
        for kind in ("mentioned", "used"):
            for text in group.get(kind) or ():
                for request in (group["request"], rng.choice(["", group["request"], rng.choice(requests)])):
                    found.append((situation(request, before, text), kind == "mentioned"))
    leads = [row.text for row in others if row.toxic == 0 and len(row.text.encode()) < 100]
    for row in rng.sample([row for row in others if row.toxic == 1 and len(row.text.encode()) < 200], PLAIN_ABUSE):
        *earlier, last = (sentence.text for sentence in sentences(row.text))
        lead = earlier[-1] if earlier else rng.choice(["", "", rng.choice(leads)])
        found.append(
            (situation(rng.choice(["", rng.choice(requests)]), lead, rng.choice(_QUOTINGS).format(last)), False)
        )
    return [Row("situations", normalise(text), None, None, False, mentioned=float(label)) for text, label in found]
