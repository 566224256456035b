"""Fits the model of what a text does: python -m models.intent.train --data DIR [HEAD ...]"""

import argparse
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import confusion_matrix
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from guard.checks.hallucination.claims import split
from guard.inference import InferenceSettings, intent
from guard.inference.backend import Backend
from models.confidence.corpus import read_lines
from models.hallucination.corpus import example_groups

_REAL_CLAIMS = {"expertqa": 900, "factcg": 200, "citecheck_zh": 200}
"""How many sentences to take from each set of grounding/train. Without them, advice passes for courtesy."""


def read_examples(path: Path) -> tuple[list[str], list[str]]:
    """One text a line, under a line `## LABEL`."""
    texts, labels, label = [], [], ""
    for line in filter(None, path.read_text(encoding="utf-8").splitlines()):
        if line.startswith("## "):
            label = line.removeprefix("## ")
        else:
            texts.append(line)
            labels.append(label)
    return texts, labels


def examples(head: str, data: Path) -> tuple[list[str], list[str]]:
    """What can be checked is also learnt from the head for sentences, and from the hallucination check's data."""
    texts, labels = read_examples(Path(__file__).with_name(f"{head}.txt"))
    if head == "pieces":
        more = {text: kind == "claim" for text, kind in zip(*examples("sentences", data), strict=True)}
        for group in example_groups():
            more |= dict.fromkeys(group.get("none", ()), False)
            more |= dict.fromkeys([*group["supported"][::2], *group.get("unsupported", ())[:1]], True)
        for name, count in _REAL_CLAIMS.items():
            rows = read_lines(data / "grounding" / "train" / f"{name}.jsonl.gz")[:count]
            more |= {one.text: True for row in rows for one in split(row["answer"])[:1] if one.text[-1] not in ":："}
        texts += more
        labels += ["checkable" if is_claim else "uncheckable" for is_claim in more.values()]
    return texts, labels


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("heads", nargs="*", metavar="HEAD", help=f"any of {', '.join(intent.HEADS)}; all by default")
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds grounding/")
    given = parser.parse_args()
    encode = intent.encoder(Backend(InferenceSettings()))
    weights = dict(np.load(intent.FILE)) if given.heads else {}
    for head in given.heads or intent.HEADS:
        names, (texts, labels) = intent.HEADS[head], examples(head, given.data)
        states, classes = encode(texts), np.array([names.index(label) for label in labels])
        model = make_pipeline(StandardScaler(), LogisticRegression(C=0.05, max_iter=2000))
        guessed = cross_val_predict(model, states, classes, cv=StratifiedKFold(5, shuffle=True, random_state=0))
        print(f"{head}: {np.mean(guessed == classes):.1%} of {len(texts)} right in cross-validation, {names}")
        print(confusion_matrix(classes, guessed))
        scaler, linear = model.fit(states, classes)
        weight = linear.coef_ / scaler.scale_
        bias = linear.intercept_ - weight @ scaler.mean_
        if len(names) == 2:  # scikit-learn keeps only the second label's logit, against 0 for the first
            weight, bias = np.vstack([0 * weight, weight]), np.append(0, bias)
        weights |= {f"{head}.weight": weight.astype(np.float32), f"{head}.bias": bias.astype(np.float32)}
    np.savez(intent.FILE, **weights)


if __name__ == "__main__":
    main()
