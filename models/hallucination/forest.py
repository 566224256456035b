"""Fitting the boosted trees, claim by claim."""

from collections.abc import Collection, Iterator, Mapping, Sequence

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier

from guard.checks.hallucination.examine import Head
from guard.checks.hallucination.model import Forest, Network, for_forest
from models.hallucination.corpus import RAGTRUTH, SEED, Answer

DEPTH = 4
CLAIM_WEIGHTS = dict.fromkeys(RAGTRUTH, 1.0) | {"plain": 0.35, "plain_buried": 0.2, "altered": 0.03, "summedits": 0.04}
Measured = Sequence[tuple[Answer, list[dict[str, float]]]]


def fit_forest(data: Measured, heads: Mapping[Head, Network], rising: Collection[str]) -> Forest:
    """The `rising` inputs can only raise the score."""
    rows, labels, weights = zip(*_labelled(data, heads), strict=True)
    names = list(rows[0])
    x = np.array([[row[name] for name in names] for row in rows])
    trees = HistGradientBoostingClassifier(
        max_iter=200,
        learning_rate=0.04,
        max_depth=DEPTH,
        min_samples_leaf=30,
        early_stopping=False,
        monotonic_cst=[int(name in rising) for name in names],
        random_state=SEED,
    ).fit(x, labels, weights)

    roots, nodes = [], []
    for (tree,) in trees._predictors:
        roots.append(root := len(nodes))
        for at, node in enumerate(tree.nodes, root):
            if node["is_leaf"]:
                nodes.append((0, 0.0, at, at, round(float(node["value"]), 5)))
            else:
                branches = root + int(node["left"]), root + int(node["right"])
                nodes.append((int(node["feature_idx"]), float(node["num_threshold"]), *branches, 0.0))
    forest = Forest(names=names, depth=DEPTH, roots=roots, nodes=nodes, bias=trees._baseline_prediction.item())
    # scikit-learn has no public export, so make sure that its private one still means the same.
    np.testing.assert_allclose(list(map(forest.odds, rows[:200])), trees.decision_function(x[:200]), atol=0.002)
    return forest


def _labelled(data: Measured, heads: Mapping[Head, Network]) -> Iterator[tuple[dict[str, float], bool, float]]:
    """Where a false answer has no spans, the claim that the networks doubt most is taken to be the false one."""
    for answer, rows in data:
        kept = [at for at, claim in enumerate(answer.claims) if for_forest(claim)]
        weight = CLAIM_WEIGHTS[answer.name]
        if answer.labels:
            yield from ((rows[at], answer.labels[at], weight) for at in kept)
        elif kept and answer.name not in RAGTRUTH:
            _, worst = max((heads[answer.claims[at].head].odds(rows[at]), at) for at in kept)
            yield rows[worst], True, weight
