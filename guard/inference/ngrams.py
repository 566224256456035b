"""Hashed character n-grams: the features of the safety model's linear part."""

import numpy as np
from numpy.typing import NDArray

BITS = 19
_LONGEST = 5
_MIX = np.uint64(0x9E3779B97F4A7C15)


def buckets(text: str) -> NDArray[np.intp]:
    """The distinct buckets of all runs of one to five characters, the same on every platform."""
    codes = np.frombuffer(f" {text} ".encode("utf-32-le", errors="replace"), "<u4").astype(np.uint64)
    hashes = [codes * _MIX]
    for length in range(1, _LONGEST):
        shorter = hashes[-1][:-1]
        hashes.append(((shorter ^ (shorter >> np.uint64(29))) + codes[length:]) * _MIX)
    return np.unique(np.concatenate(hashes) >> np.uint64(64 - BITS)).astype(np.intp)
