"""The CPU that each check takes for one answer, beside UQLM and beside plain transformers."""

from collections.abc import Iterator
from contextlib import ExitStack
from unittest.mock import patch

from bench.speed import peers
from bench.speed.common import Run, Scorer, biography, comparison, grounded_case, sampled_case, text_case


def confidence(run: Run) -> Iterator[list[str]]:
    (lives,) = run.sets("consistency/long_wikibio_gpt3").values()
    long = [biography(lives[8 * at :], 600) for at in range(min(9, run.count(3)))]
    groups = [
        ("`short_*`", run.draw(15, "consistency/short_*"), False),
        ("`math_*` and `choice_*`", run.draw(5, "consistency/math_*", "consistency/choice_*"), True),
        ("600 words", long, False),
    ]
    jobs = [{"cases": [sampled_case(row) for row in rows], "half": half} for _, rows, half in groups]
    with Scorer("confidence") as scorer:
        ours = [scorer.cpu(job["cases"]) for job in jobs]
    for (name, rows, _), mine, peer in zip(groups, ours, peers.uqlm("scoring", groups=jobs), strict=True):
        measure = f"Confidence CPU, {name} ({len(rows)} answers)"
        yield comparison(measure, mine, f"UQLM in {peer['precision']}", peer["seconds"])


def local(run: Run) -> Iterator[list[str]]:
    """The baseline is the same check on the same models, in float32, unbatched, with no filter before a model."""
    import torch

    from guard.inference.safety import SafetyModel

    cases = {
        "toxicity": [text_case(row["answer"]) for row in run.draw(12, "chat/en_general", "chat/zh_general")],
        "hallucination": [grounded_case(row) for row in run.draw(10, "grounding/ragtruth_*")],
    }
    for check, given in cases.items():
        with Scorer(check) as fast, ExitStack() as stack:
            fast.score(given[0])
            with (
                patch("guard.inference.torch_network.best_dtype", lambda _: torch.float32),
                patch("guard.inference.backend.Backend.batch_tokens", 1),
                patch("guard.inference.local.SafetyModel", lambda backend: SafetyModel(backend, spare=False)),
            ):
                plain = stack.enter_context(Scorer(check, "torch"))
                plain.score(given[0])
            ours = theirs = 0.0
            for case in given:  # in turns, so that a drift in the machine's speed falls on both
                ours += fast.cpu([case], warm=False) / len(given)
                theirs += plain.cpu([case], warm=False) / len(given)
        yield comparison(f"{check.capitalize()} CPU ({len(given)} answers)", ours, "plain transformers", theirs)
