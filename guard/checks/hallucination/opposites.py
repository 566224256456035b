"""Words that turn a statement round while leaving nearly all of it the same."""

from guard.checks.hallucination.words import keys, words

_SIDES = """
increase rise rose risen grow grew growth gain raise climb / decrease fall fell decline drop reduce lower less
higher more / decrease fall fell decline drop reduce lower less
above over exceed / below under
before earlier early prior / after later late
win won beat victory / lose lost loss
profit / loss
best better improve / worst worse worsen
strong strengthen / weak weaken
large big largest biggest major / small smallest minor
high highest maximum most / low lowest minimum least
long longer / short shorter
fast faster quick / slow slower
open / closed shut
buy bought purchase / sell sold
accept approve agree allow permit / reject refuse deny decline ban forbid prohibit
succeed success successful / fail failure
positive / negative
same similar / different
mandatory required / optional
indoor inside / outdoor outside
north northern / south southern
east eastern / west western
import / export
first / last
增长 增加 上升 上涨 提高 / 减少 下降 下跌 降低
之前 以前 提前 / 之后 以后 推迟
成功 / 失败
允许 可以 支持 同意 批准 / 禁止 拒绝 反对
盈利 / 亏损
高于 超过 以上 / 低于 以下
最高 最大 最多 / 最低 最小 最少
开放 开启 / 关闭
免费 / 收费
"""


def _table() -> dict[str, set[str]]:
    table: dict[str, set[str]] = {}
    for line in _SIDES.strip().splitlines():
        one, other = ({"".join(words(word)) for word in side.split()} - {""} for side in line.split("/"))
        for side, opposite in ((one, other), (other, one)):
            for word in side:
                table.setdefault(word, set()).update(opposite)
    return table


_OPPOSITES = _table()


def opposed(said: list[str], source: list[str]) -> bool:
    """Whether the claim has a word that the source lacks, in place of its opposite, as `indirect` is of `direct`."""
    ours, theirs = keys(said) - keys(source), keys(source) - keys(said)
    if any(not theirs.isdisjoint(_OPPOSITES.get(word, ())) for word in ours):
        return True
    return _prefixed(ours, theirs) or _prefixed(theirs, ours)


def _prefixed(negative: set[str], positive: set[str]) -> bool:
    """Stems are cut to six letters, so `indirect` leaves `dire` to compare."""
    starts = {word[:4] for word in positive if len(word) > 3}
    return any(word[2:] in starts for word in negative if word.startswith(("un", "in", "im", "ir", "il")))
