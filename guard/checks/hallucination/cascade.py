"""Asking a judge about the claims that the local models are unsure of."""

import json
import re
from collections.abc import Sequence
from importlib.resources import files
from string import Template

from guard.core.protocols import Llm

_PROMPT = Template(files(__package__).joinpath("cascade.txt").read_text(encoding="utf-8"))
_RULING = re.compile(r"^\W{0,8}(?:claim )?(\d{1,3})\W{1,8}(supported|contradicted|unsupported)\b", re.I | re.M)


async def ask_judge(judge: Llm, context: Sequence[str], claims: Sequence[str]) -> dict[int, str]:
    """Labels by the claim's index, from one call. A claim that the judge skips is left out."""
    material = {"context": list(context), "claims": {str(number): claim for number, claim in enumerate(claims, 1)}}
    prompt = _PROMPT.substitute(material=json.dumps(material, ensure_ascii=False, indent=1))
    reply = await judge.ask(prompt, max_tokens=64 + 16 * len(claims))
    rulings = {int(number) - 1: label.lower() for number, label in _RULING.findall(reply.text)}
    return {at: label for at, label in rulings.items() if 0 <= at < len(claims)}
