"""Fits the model of what a sentence or a request does: python -m models.confidence.intent"""

from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import confusion_matrix
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from guard.inference import InferenceSettings, intent
from guard.inference.backend import Backend

EXAMPLES = Path(__file__).with_name("examples")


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


def main() -> None:
    encode = intent.encoder(Backend(InferenceSettings()))
    weights = {}
    for head, names in intent.HEADS.items():
        texts, labels = read_examples(EXAMPLES / f"{head}.txt")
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
