"""The linear n-gram model. It is cheap, so it sees every row."""

from collections.abc import Sequence

import numpy as np
from corpus import Row
from scipy.sparse import csr_matrix
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize

from guard.inference.ngrams import BITS, buckets
from guard.inference.safety import normalise


def presence(rows: Sequence[Row]) -> csr_matrix:
    found = [buckets(normalise(row.text)) for row in rows]
    starts = np.cumsum([0, *map(len, found)])
    return csr_matrix((np.ones(starts[-1], np.float32), np.concatenate(found), starts), (len(rows), 2**BITS))


def fit_linear(rows: Sequence[Row]) -> dict[str, np.ndarray]:
    """Logistic regression on unit vectors of inverse document frequencies."""
    present = presence(rows)
    rarity = (1 + np.log((1 + len(rows)) / (1 + present.getnnz(axis=0)))).astype(np.float16)
    features = normalize(present.multiply(rarity.astype(np.float32)).tocsr())
    fits = []
    for labels in np.array([(row.toxic, row.biased) for row in rows], float).T:
        known = ~np.isnan(labels)
        model = LogisticRegression(C=4, solver="liblinear", dual=True, tol=0.01, random_state=0)
        fits.append(model.fit(features[known], labels[known] > 0.5))
    weights = np.stack([fit.coef_[0] for fit in fits], axis=1).astype(np.float16)
    return {"rarity": rarity, "weights": weights, "bias": np.concatenate([fit.intercept_ for fit in fits])}


def most_suspect(rows: Sequence[Row], linear: dict[str, np.ndarray], count: int) -> list[Row]:
    features = normalize(presence(rows).multiply(linear["rarity"].astype(np.float32)).tocsr())
    scores = (features @ linear["weights"].astype(np.float32)).max(axis=1)
    return [rows[index] for index in np.argsort(-scores, kind="stable")[:count]]
