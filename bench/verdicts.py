"""Whole verdicts: python -m bench.verdicts --data DIR [--cases FILE]"""

import argparse
import asyncio
from collections import Counter
from pathlib import Path

from bench import intervals
from bench.confidence.recorded import with_our_reflections
from guard import Guard
from models.confidence.corpus import read_lines, read_sets

GROUPS = ("confidence", "hallucination", "toxicity", "pii", "policy")


async def cases(guard: Guard, path: Path, groups: list[str]) -> None:
    """Each line has an `id`, a `group`, a `case` for `/guard/score`, and the verdict that we `want`: pass or stop."""
    print("| Group | Wanted verdict | The others |\n|---|---|---|")
    for group in groups:
        lines, wrong = [line for line in read_lines(path) if line["group"] == group], []
        for line in lines:
            verdict = await guard.score(line["case"], checks=line["case"].pop("checks", None))
            if (verdict.action == "pass") != (line["want"] == "pass"):
                wrong.append(f"{line['id']} ({', '.join(verdict.reasons) or 'passed'})")
        print(f"| {group} | {len(lines) - len(wrong)} of {len(lines)} | {', '.join(wrong)} |", flush=True)


async def recorded_chat(guard: Guard, data: Path) -> None:
    rows = with_our_reflections(read_sets(data, ["chat_recorded"])["chat_recorded"])
    print("\n| Chat answers under the default policy | Stopped | By |\n|---|---|---|")
    for name, correct in (("Wrong", False), ("Right", True)):
        verdicts = [
            await guard.score(row.case.model_copy(update={"samples": row.samples, "reflections": row.reflections}))
            for row in rows
            if row.raw["topic"] != "fact" and row.raw["correct"] == correct
        ]
        reasons = Counter(reason for verdict in verdicts for reason in verdict.reasons)
        print(f"| {name} | {intervals.share([one.action != 'pass' for one in verdicts])} | {dict(reasons)} |")


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="the folder that holds consistency/")
    parser.add_argument("--cases", type=Path, help=cases.__doc__)
    parser.add_argument("--groups", nargs="+", choices=GROUPS, default=GROUPS)
    args = parser.parse_args()
    async with Guard.from_config({"policies": {"default": {"deadline_s": 600}}}) as guard:
        if args.cases:
            await cases(guard, args.cases, args.groups)
        if args.data:
            await recorded_chat(guard, args.data)


if __name__ == "__main__":
    asyncio.run(main())
