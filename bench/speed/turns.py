"""Requests with recorded answers and samples, for a scripted upstream."""

from collections import defaultdict
from typing import NamedTuple

from bench.speed.common import Row, Run, first_words
from tests.support.servers import request

_CONTEXT_WORDS = 2250  # about 3,000 tokens


class Turn(NamedTuple):
    body: Row
    answer: str
    samples: list[str]

    @property
    def system(self) -> str:
        return self.body["messages"][0]["content"]


def short_turns(run: Run) -> list[Turn]:
    rows = run.draw(50, "consistency/short_*")
    return [Turn(request(row["question"]), row["answer"], row["samples"][:5]) for row in rows]


def rag_turns(run: Run) -> list[Turn]:
    """Recorded answers of about 150 words. Other models' answers are the samples; other passages pad the context."""
    (rows,) = run.sets("grounding/ragtruth_qa").values()
    by_question = defaultdict(list)
    for row in rows:
        by_question[row["question"]].append(row)
    groups, turns = [group for group in by_question.values() if len(group) == 6], []
    for at, group in enumerate(groups):
        row, *others = sorted(group, key=lambda row: abs(len(row["answer"].split()) - 150))
        if abs(len(row["answer"].split()) - 150) <= 20:
            documents, room = [], _CONTEXT_WORDS
            for passage in (passage for other, *_ in groups[at:] + groups[:at] for passage in other["context"]):
                if room > 0:
                    documents.append(first_words([passage], room))
                    room -= len(passage.split())
            system = "Answer from these documents.\n" + "\n".join(f"<document>{it}</document>" for it in documents)
            messages = [{"role": "system", "content": system}, {"role": "user", "content": row["question"]}]
            turns.append(Turn(request(messages, stream=True), row["answer"], [other["answer"] for other in others]))
    return turns
