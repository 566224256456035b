"""Which rows the encoder sees."""

import random
from collections.abc import Collection, Sequence

from corpus import Row

# Rows drawn from each source in the first phase. Sources with subtle or conversational abuse get the most.
QUOTAS = {
    "assistant_en": 2500,
    "assistant_zh": 1400,
    "civil_toxic": 3600,
    "cold": 19000,
    "convabuse": 1700,
    "davidson": 1500,
    "diasafety": 4500,
    "dynahate": 13000,
    "edos": 5000,
    "hatexplain": 5500,
    "paradetox": 4000,
    "sbic": 3300,
    "swsr": 2800,
    "toxichat_reddit": 2900,
    "wiki_talk": 4500,
}
MOSTLY_CLEAN = {"convabuse", "diasafety", "toxichat_reddit", "wiki_talk"}


def draw(
    rows: Sequence[Row], lengths: Sequence[int], share: float, seen: Collection[Row], rng: random.Random
) -> list[Row]:
    """`share` of each source's quota, among its short rows: unseen ones first, and toxic ones where they are rare."""
    drawn: list[Row] = []
    for source, quota in QUOTAS.items():
        longest, wanted = 110 if source == "toxichat_reddit" else 76, round(quota * share)
        pool = [row for row, n in zip(rows, lengths, strict=True) if row.source == source and n <= longest]
        rng.shuffle(pool)
        pool.sort(key=seen.__contains__)
        first = [row for row in pool if row.toxic][: wanted * 2 // 5] if source in MOSTLY_CLEAN else []
        taken = set(first)
        drawn += (first + [row for row in pool if row not in taken])[:wanted]
    return drawn
