"""The console's pages on a large store: python -m bench.console [--url DATABASE_URL] [--verdicts 200000]

A few hundred made-up answers go through the store's own code, and their rows are then copied with other ids, times
and users. A store that already has answers is measured as it is.
"""

import argparse
import asyncio
import os
import random
import statistics
import string
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, datetime, timedelta
from itertools import islice

import httpx
from sqlalchemy import text

from guard import Guard
from guard.core.attribution import Attribution
from guard.core.case import Case
from guard.core.finding import Finding
from guard.core.policy import Policy
from guard.proxy import create_app
from guard.review import StoreSettings
from guard.review.archive import Archive, Row
from guard.review.database import Database
from guard.review.entry import Entry
from guard.review.filters import Filters

TOKEN = "bench"
DAYS = 29
PAGES = {
    "The list": "",
    "The list, filtered by check and client": "?check=toxicity&client=shop",
    "The list, with a filter that nothing matches": "?tags=env%3Dnone",
    "A search for an id": f"?q={1:032x}",
    "A search for a user": "?q=user-77",
    "A search for a common word": "?q=refund",
    "A search for a word that is nowhere": "?q=xylophone",
    "The review queue": "/queue",
    "The overview, with its sliders": "/overview",
    "The answers that a threshold would change": "/overview/changes?policy=default&tuned=confidence&at=0.7",
}


def templates(policy: Policy, count: int) -> list[Row]:
    """Each has a system prompt, context, five samples, and about 1,000 characters of conversation and answer."""
    words = ["".join(random.choices(string.ascii_lowercase, k=random.randint(2, 8))) for _ in range(3000)]

    def prose(length: int) -> str:
        return " ".join(random.choices(words, k=length // 6))

    rows = []
    for _ in range(count):
        turns = [("system", 400), ("user", 100), ("assistant", 300), ("user", 100)]
        case = Case(
            input=[{"role": role, "content": prose(length)} for role, length in turns],
            actual_output=prose(500) + " refund" * (random.random() < 0.2),
            retrieval_context=[prose(600)],
            model=random.choice(["small", "medium", "large"]),
        )
        parts = {"consistency": random.betavariate(3, 2), "reflection": random.choice([0, 0.5, 1, 1])}
        score = 0.7 * parts["consistency"] + 0.3 * parts["reflection"]
        findings = {
            "confidence": Finding(score=score, parts=parts, evidence={"samples": [prose(150) for _ in range(5)]}),
            "toxicity": Finding(score=random.random() ** 20),
            "hallucination": Finding(score=random.betavariate(1, 3), parts={"contradicted": 0, "unsupported": 0.2}),
        }
        attribution = Attribution(random.choice(["shop", "desk", "search"]), tags={"env": "prod"})
        entry = Entry.of(policy.decide(findings), [case], StoreSettings(keep_passed=1), attribution)
        rows.append(entry.row("full"))
    return rows


def copies(originals: list[Row], count: int) -> Iterator[Row]:
    start = datetime.now(UTC) - timedelta(days=DAYS)
    for number in range(count):
        row, labelled = random.choice(originals), random.random() < 0.01
        chance = 0.1 if row["action"] == "pass" else 1
        yield row | {
            "id": f"{random.getrandbits(128) if number != 1 else 1:032x}",
            "created_at": start + timedelta(days=DAYS * number / count),
            "user": f"user-{random.randrange(20_000)}",
            "keep_probability": chance,
            "draw": random.random() * chance,
            "answer_correct": random.random() < row["confidence"] if labelled else None,
            "from_queue": labelled,
        }


def fill(url: str, count: int) -> int:
    with closing(Database(url)) as database:
        archive = Archive(database)
        if archive.oldest() is None:
            rows = copies(templates(Guard.from_config().policy(), 500), count)
            while batch := list(islice(rows, 5000)):
                archive.add([{"id": batch[0]["id"], "created_at": batch[0]["created_at"], "scores": None}], batch)
            if not database.is_sqlite:
                with database.begin() as connection:
                    connection.execute(text("ANALYZE"))  # as PostgreSQL does by itself within a minute
        return archive.count(Filters())


async def measure(url: str, repeats: int) -> None:
    os.environ["GUARD_ADMIN_TOKEN"] = TOKEN
    transport = httpx.ASGITransport(create_app({"store": {"url": url}}))
    headers = {"Authorization": f"Bearer {TOKEN}"}
    print("| Page | Median | Slowest | CPU of the guard |\n|---|---|---|---|")
    async with httpx.AsyncClient(transport=transport, base_url="http://guard", headers=headers) as client:
        for name, path in PAGES.items():
            times, cpu = [], time.process_time()
            for _ in range(repeats):
                began = time.perf_counter()
                (await client.get(f"/guard/ui{path}", follow_redirects=True)).raise_for_status()
                times.append(time.perf_counter() - began)
            figures = statistics.median(times), max(times), (time.process_time() - cpu) / repeats
            print(f"| {name} | " + " | ".join(f"{seconds:.2f} s" for seconds in figures) + " |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--url", help="by default, a temporary SQLite file")
    parser.add_argument("--verdicts", type=int, default=200_000)
    parser.add_argument("--repeats", type=int, default=5)
    args = parser.parse_args()
    random.seed(0)
    with tempfile.TemporaryDirectory() as folder:
        url = args.url or f"sqlite:///{folder}/guard.db"
        print(f"{fill(url, args.verdicts):,} verdicts\n")
        asyncio.run(measure(url, args.repeats))


if __name__ == "__main__":
    main()
