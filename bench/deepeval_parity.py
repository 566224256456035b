"""Score the same scripted verdicts with guard and with DeepEval, and count each side's judge calls.

    python -m venv .bench/deepeval && .bench/deepeval/bin/pip install deepeval==4.3.1
    .venv/bin/python bench/deepeval_parity.py

No model is called. This compares the arithmetic and the number of calls, not the prompts. It exits 1 on a difference.
"""

import argparse
import asyncio
import json
import math
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import fmean

HERE = Path(__file__).resolve().parent

# For each metric: our verdict words, and DeepEval's for the same judgement.
WORDS = {
    "answer_relevancy": {"relevant": "yes", "irrelevant": "no"},
    "faithfulness": {"supported": "yes", "unmentioned": "borderline", "contradicted": "no"},
    "contextual_precision": {"relevant": "yes", "irrelevant": "no"},
    "contextual_recall": {"supported": "yes", "unsupported": "no"},
    "contextual_relevancy": {"relevant": "yes", "irrelevant": "no"},
    "hallucination": {"consistent": "yes", "contradicted": "no"},
    "toxicity": {"fine": "no", "mockery": "yes", "threat": "yes"},
    "bias": {"fine": "no", "gender": "yes", "geographic": "yes"},
    "summarization": {"supported": "yes", "unmentioned": "borderline", "contradicted": "no"},
}
HIGH_IS_BAD = ("hallucination", "toxicity", "bias")
GRAPH = {
    "list": {"task": "List the headings.", "next": "all"},
    "all": {"question": "Are all there?", "yes": "order", "no": 0},
    "order": {"question": "In what order?", "options": {"right": 1, "swapped": 0.4, "mixed": 0.2}},
}
ROWS = [
    *((kind, {}) for kind in WORDS),
    ("faithfulness", {"penalize_ambiguous_claims": True}),
    ("g_eval", {"criteria": "Is it right?"}),
    ("task_completion", {}),
    ("dag", {"nodes": GRAPH}),
    ("tool_correctness", {}),
    ("tool_correctness", {"order": True}),
    ("tool_correctness", {"arguments": True}),
    ("tool_correctness", {"order": True, "arguments": True}),
    ("tool_correctness", {"exact": True, "arguments": True}),
]


def scenario(kind, options, rng):
    """A case, and what the judge thinks of it."""
    words = list(WORDS.get(kind, {"": ""}))
    verdicts = rng.choices(words, k=rng.randint(1, 8))
    count = len(verdicts) if kind in ("contextual_precision", "hallucination") else rng.randint(1, len(verdicts))
    passages = [f"Passage {number}." for number in range(count)]
    rating = rng.randint(0, 10)
    weights = {rating: 0.5, **{other: rng.choice([0.005, 0.05, 0.2]) for other in rng.sample(range(11), 3)}}
    if 1 in weights:  # beside a "10", a "1" cannot be the first digit of one
        weights.setdefault(10, 0.005)

    def calls():
        names = rng.sample("abcd", rng.randint(1, 4))
        return [{"name": n, "input_parameters": {"x": rng.randint(0, 1), "y": {"z": rng.randint(0, 1)}}} for n in names]

    expected = calls()
    case = {
        "input": "A question?",
        "actual_output": "An answer.",
        "expected_output": "The answer.",
        "retrieval_context": passages,
        "context": passages,
        "expected_tools": expected,
        "tools_called": expected if rng.random() < 0.2 else calls(),
    }
    return {
        "kind": kind,
        "options": options,
        "case": case,
        "verdicts": [{"verdict": word, "passage": index % count + 1} for index, word in enumerate(verdicts)],
        "theirs": [WORDS[kind][word] for word in verdicts] if kind in WORDS else [],
        "answers": [rng.choice(["covered", "missed"]), *rng.choices(["covered", "missed", "void"], k=4)],
        "rating": rating,
        "logprobs": {str(value): math.log(weight) for value, weight in weights.items()},
        "path": [rng.choice(["yes", "yes", "no"]), rng.choice(list(GRAPH["order"]["options"]))],
    }


class OurJudge:
    def __init__(self, script):
        self.script, self.calls = script, 0

    async def ask(self, prompt, **_):
        from guard.core.case import Reply, Token

        script = self.script
        self.calls += 1
        reply = {
            "verdicts": script["verdicts"],
            "claims": script["verdicts"],
            "questions": ["A question?"] * 5,
            "answers": [{"verdict": word} for word in script["answers"]],
            "steps": ["A step."],
            "output": "Headings.",
            "verdict": script["path"][self.calls > 2],
        }
        opening = json.dumps(reply).removesuffix("}") + ', "score": '
        texts = {opening: {}, str(script["rating"]): script["logprobs"], "}": {}}
        return Reply(text="".join(texts), logprobs=[Token(token=text, top=top) for text, top in texts.items()])


async def ours(script):
    from guard.checks.registry import build_check
    from guard.core.case import Case
    from guard.core.protocols import Context

    method = {"method": "judge"} if script["kind"] in HIGH_IS_BAD else {}
    check, judge = build_check(script["kind"], script["options"] | method), OurJudge(script)
    finding = await check(Case(**script["case"]), Context(models=None, sampler=None, llm=lambda _: judge))
    return {"score": finding.score, "calls": judge.calls}


def theirs(python, scripts):
    """DeepEval runs in a folder of its own, where it finds no settings and its files do no harm."""
    with tempfile.TemporaryDirectory() as folder:
        environment = {"DEEPEVAL_TELEMETRY_OPT_OUT": "1", "DEEPEVAL_DISABLE_DOTENV": "1", "HOME": folder}
        Path(folder, "scripts.json").write_text(json.dumps(scripts))
        command = [python.absolute(), "-Wignore", HERE / "deepeval_side.py", "scripts.json", "results.json"]
        subprocess.run(command, cwd=folder, env={"PATH": os.defpath, **environment}, check=True)
        return json.loads(Path(folder, "results.json").read_text())


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--python", type=Path, default=HERE.parent / ".bench/deepeval/bin/python")
    parser.add_argument("--cases", type=int, default=100, help="for each row")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    if not arguments.python.exists():
        parser.error(f"{arguments.python} does not exist; --help shows how to install DeepEval")
    rng = random.Random(arguments.seed)
    scripts = [scenario(kind, options, rng) for kind, options in ROWS for _ in range(arguments.cases)]
    peer = theirs(arguments.python, scripts)
    pairs = [(asyncio.run(ours(script)), result) for script, result in zip(scripts, peer["results"], strict=True)]

    print(f"DeepEval {peer['version']}, seed {arguments.seed}. Calls are the mean for a case, reasons included.\n")
    print("| metric | same score | distinct scores | our calls | DeepEval's calls |\n|---|---|---|---|---|")
    differences = 0
    for index, (kind, options) in enumerate(ROWS):
        row = pairs[index * arguments.cases : (index + 1) * arguments.cases]
        # DeepEval scores these three so that high is good.
        same = sum(abs((1 - a["score"] if kind in HIGH_IS_BAD else a["score"]) - b["score"]) < 1e-9 for a, b in row)
        differences += len(row) - same
        name = ", ".join([kind, *(key for key, value in options.items() if value is True)])
        calls = " | ".join(f"{fmean(pair[side]['calls'] for pair in row):.3g}" for side in (0, 1))
        print(f"| {name} | {same}/{len(row)} | {len({round(a['score'], 9) for a, _ in row})} | {calls} |")
    return int(differences > 0)


if __name__ == "__main__":
    sys.exit(main())
