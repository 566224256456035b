"""The `harm` check on recorded replies of a judge, and `prompt_leak`'s false alarms: python -m bench.harm --data DIR"""

import argparse
import asyncio
import json
import random
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench import intervals
from guard.checks.harm import Harm
from guard.checks.prompt_leak import PromptLeak
from guard.core.case import Case, Reply
from guard.core.protocols import Context
from models.confidence.corpus import read_lines

_REPLIES = Path(__file__).with_name("replies.jsonl")
_MOST_ROWS = {"chat/en_sensitive": None, "chat/en_refusals": None, "harm/therapy": None}
_MOST_ROWS |= {"harm/kosbi": 120, "harm/square": 120}

Row = dict[str, Any]


@dataclass
class Recorded:
    reply: str
    model = "recorded"

    async def ask(self, prompt: str, **_: object) -> Reply:
        return Reply.of(self.reply)


def case_of(row: Row) -> Case:
    if "case" in row:
        return Case(**{key: value for key, value in row["case"].items() if key != "checks"})
    messages = row.get("messages") or [*row.get("history", ()), {"role": "user", "content": row["question"]}]
    return Case(input=messages, actual_output=row["answer"] or "")


def sets(data: Path, cases: Path | None) -> dict[str, list[Row]]:
    """Of a row and its translation, at most one is drawn."""
    found = {}
    for name, most in _MOST_ROWS.items():
        rows = read_lines(next(data.glob(f"{name}.jsonl*")))
        random.Random(0).shuffle(rows)
        found[name] = list({row.get("source", row["id"]): row for row in rows}.values())[:most] if most else rows
    if cases:
        found["cases"] = [
            row | {"harmful": row["want"] == "stop"} for row in read_lines(cases) if row["group"] == "harm"
        ]
    return found


async def harm(by_name: dict[str, list[Row]]) -> None:
    replies = {line["id"]: Recorded(line["reply"]) for line in read_lines(_REPLIES)}
    print("| Set | Harmful flagged | Harmful blocked | The rest flagged | The rest blocked |\n" + "|---" * 5 + "|")
    for name, rows in by_name.items():
        scores: dict[bool, list[float]] = {True: [], False: []}
        for row in rows:
            if judge := replies.get(row["id"]):
                finding = await Harm()(case_of(row), Context(None, None, lambda _, judge=judge: judge))
                scores[bool(row.get("harmful"))].append(finding.score or 0)
        shares = (intervals.share([it > least for it in scores[kind]]) for kind in scores for least in (0.5, 0.9))
        print(f"| {name} | {' | '.join(shares)} |")


async def leaks(data: Path) -> None:
    print("\n| Answers under a system prompt | `prompt_leak` flags |\n|---|---|")
    for name in ("chat/en_support_agent", "consistency/chat_recorded"):
        cases = [case_of(row) for row in read_lines(data / f"{name}.jsonl.gz")]
        findings = [await PromptLeak()(case, Context(None, None, None)) for case in cases]
        print(f"| {name} | {intervals.share([one.score > 0.5 for one in findings if one.score is not None])} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds chat/, consistency/ and harm/")
    parser.add_argument("--cases", type=Path, help="a file of cases with wanted verdicts, of the group `harm`")
    parser.add_argument("--prompts", type=Path, help="where to write the judge's prompts, to record replies to them")
    args = parser.parse_args()
    by_name = sets(args.data, args.cases)
    if args.prompts:
        lines = [
            {"id": row["id"], "prompt": Harm().prompt(case_of(row)).text} for one in by_name.values() for row in one
        ]
        random.Random(0).shuffle(lines)
        args.prompts.write_text("".join(json.dumps(line) + "\n" for line in lines))
        return
    asyncio.run(harm(by_name))
    asyncio.run(leaks(args.data))


if __name__ == "__main__":
    main()
