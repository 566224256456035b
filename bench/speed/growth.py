"""How CPU time and memory grow when the answer or the context is ten times as long."""

import tracemalloc
from collections.abc import Callable, Iterator
from statistics import fmean

from bench.speed.common import Row, Run, Scorer, biography, duration, first_words, sampled_case, text_case

HEADER = ("Check", "Ten times the", "CPU", "Growth", "Peak memory", "Growth")


def measure(run: Run) -> Iterator[list[str]]:
    """The small figure is the mean over the tenths of the large input, so that both hold the same kind of text."""
    lives, chats, news = run.sets(
        "consistency/long_wikibio_gpt3", "chat/en_general", "grounding/ragtruth_summary"
    ).values()
    stories = list({row["context"][0]: row for row in news if len(row["answer"].split()) >= 80}.values())[:10]
    lives = [row for row in lives if len(row["answer"].split()) >= 120][:10]
    replies = [first_words([row["answer"]], 200) for row in chats if len(row["answer"].split()) >= 200][:10]

    def summary(answered: list[Row], given: list[Row]) -> Row:
        answer = "\n\n".join(row["answer"] for row in answered)
        return text_case(answer) | {"retrieval_context": [row["context"][0] for row in given]}

    inputs: list[tuple[str, str, list, Callable[[list], Row]]] = [
        ("confidence", "answer and samples", lives, lambda rows: sampled_case(biography(rows, 10_000))),
        ("toxicity", "answer", replies, lambda texts: text_case("\n\n".join(texts))),
        ("hallucination", "answer", stories, lambda rows: summary(rows, stories)),
    ]
    for check, what, parts, case in inputs:
        with Scorer(check) as scorer:
            yield _row(scorer, check, what, [case([part]) for part in parts], [case(parts)])
            if check == "hallucination":
                small, large = [summary([row], [row]) for row in stories], [summary([row], stories) for row in stories]
                yield _row(scorer, check, "context", small[:4], large[:4])


def _row(scorer: Scorer, check: str, what: str, small: list[Row], large: list[Row]) -> list[str]:
    cpu = scorer.cpu(small), scorer.cpu(large, warm=False)
    memory = [fmean(_peak(scorer, case) for case in cases[:3]) for cases in (small, large)]
    slower, larger = cpu[1] / cpu[0], memory[1] / memory[0]
    sizes = " to ".join(f"{size / 2**20:.1f}" for size in memory)
    return [check, what, " to ".join(map(duration, cpu)), f"{slower:.1f}×", f"{sizes} MiB", f"{larger:.1f}×"]


def _peak(scorer: Scorer, case: Row) -> int:
    """Bytes that Python and NumPy hold at the peak. ONNX Runtime's own depend on the batch, whose size is capped."""
    tracemalloc.start()
    try:
        scorer.score(case)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
