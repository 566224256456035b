"""Plainly false claims of a natural length, made by changing one thing in a sentence of a faithful answer."""

import random
import re

from guard.checks.hallucination.claims import find_claims

EACH_KIND = 130
_NUMBER = re.compile(r"(?<=[ $])\d{2,4}(?=[ %]|[,.](?!\d))")
_NAME = re.compile(r"(?<=[a-z] )[A-Z][a-z]{3,}\b(?! [A-Z])")
_VERB = re.compile(r"\b(?:is|are|was|were|will|can|should)(?= (?!not|no|never|also))")


def altered(rows: list[dict], chance: random.Random) -> list[dict]:
    """One-sentence answers: a changed number, name or negation, a sentence about something else, or one left alone."""
    pool = [(row, claim.text) for row in rows if not row["hallucinated"] for claim in find_claims(row["answer"])]
    pool = [(row, text) for row, text in pool if len(text.split()) >= 8 and not text.endswith(":")]
    names = sorted({name for _, text in pool for name in _NAME.findall(text)})

    def number(row: dict, text: str) -> str:
        return _NUMBER.sub(lambda old: str(int(old[0]) + chance.randint(2, 30)), text, count=1)

    def name(row: dict, text: str) -> str:
        return _NAME.sub(chance.choice(names), text, count=1)

    def negation(row: dict, text: str) -> str:
        return _VERB.sub(r"\g<0> not", text, count=1)

    def stranger(row: dict, text: str) -> str:
        other, theirs = chance.choice(pool)
        return text if other["context"] == row["context"] else theirs

    def case(row: dict, answer: str, false: bool) -> dict:
        return {"question": row["question"], "context": row["context"], "answer": answer, "hallucinated": false}

    found = [case(row, text, False) for row, text in chance.sample(pool, 4 * EACH_KIND)]
    for change in (number, name, negation, stranger):
        changes = ((row, text, change(row, text)) for row, text in chance.sample(pool, len(pool)))
        found += [case(row, new, True) for row, text, new in changes if new != text][:EACH_KIND]
    return found
