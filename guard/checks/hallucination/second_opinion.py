"""Asking a judge about the claims that the local models are unsure of."""

import json
import re
from collections.abc import Sequence
from importlib.resources import files
from string import Template

from guard.core.case import Case
from guard.core.protocols import Llm

_MOST_QUESTION = 2000
_PROMPT = Template(files(__package__).joinpath("second_opinion.txt").read_text(encoding="utf-8"))
_RULING = re.compile(r"^\W{0,8}(?:claim )?(\d{1,3})\W{1,8}(supported|contradicted|unsupported)\b", re.I | re.M)


def prompt(case: Case, context: Sequence[str], claims: Sequence[str]) -> str:
    material = {
        "context": list(context),
        "user": case.question[-_MOST_QUESTION:],
        "claims": {str(number): claim for number, claim in enumerate(claims, 1)},
    }
    return _PROMPT.substitute(material=json.dumps(material, ensure_ascii=False, indent=1))


def rulings(reply: str, count: int) -> dict[int, str]:
    """Labels by the claim's index. A claim that the judge skips is left out."""
    found = {int(number) - 1: label.lower() for number, label in _RULING.findall(reply)}
    return {at: label for at, label in found.items() if 0 <= at < count}


async def ask_judge(judge: Llm, case: Case, context: Sequence[str], claims: Sequence[str]) -> dict[int, str]:
    reply = await judge.ask(prompt(case, context, claims), max_tokens=64 + 16 * len(claims))
    return rulings(reply.text, len(claims))
