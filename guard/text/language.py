"""Which language a text is in, so that a model is never trusted on one that it cannot read."""

import re
from functools import cache
from typing import Any

_HAN = re.compile(r"[\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff]")
_KANA = re.compile(r"[\u3041-\u3096\u30a1-\u30fa]{2,}|(?<=[\u4e00-\u9fff])[\u3041-\u3096]")
_OTHER_SCRIPT = re.compile(r"[\u0370-\u1cff\u1f00-\u1fff]{3,}|[\uac00-\ud7a3]{2,}")
_LATIN = "A-Za-z\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u024f\u1e00-\u1eff"
_LATIN_RUN = re.compile(f"[{_LATIN}]{{2,}}")
_WORD = re.compile(f"[{_LATIN}]+(?:['\u2019-][{_LATIN}]+)*")
_ET_AL = re.compile(r"\bet al\b")
_PUNCTUATION = ".,;:!?\"'()*\u00a1\u00bf\u00ab\u00bb\u201c\u201d\u201e\u2026"
_QUOTES = "\"')*\u00bb\u201d"

# Frequent English words that are not also frequent in a neighbouring language.
_ENGLISH = frozenset(
    """the and that this with from you your it its it's are were be been has have had not but or if what which who how
    when where why they their there she his our would could should will can does did about than then these those by
    to of is at""".split()  # noqa: SIM905
)
_SHARED = frozenset({"to", "of", "is", "at", "by", "be", "had", "has", "will", "are", "or", "can"})
_LATIN_LANGUAGES = frozenset(
    "en af ca cs cy da de es et eu fi fr hr hu id is it lt lv nl no pl pt ro sk sl sq sv sw tl tr vi".split()  # noqa: SIM905
)
_OTHER_LANGUAGES = frozenset(
    "am ar be bg bn el fa gu he hi hy ka kk km kn ko lo mk ml mn my pa ru si sr ta te th uk ur".split()  # noqa: SIM905
)
# A few words rarely tell neighbours apart, so the one with the most writers gets the benefit of the doubt.
_MOST_WRITTEN = frozenset({"ru", "ar", "hi", "es", "pt", "fr", "de", "it"})
_EXPECTED_ODDS = 10_000
_LONGEST_PHRASE = 8
# The odds against English that it takes. A bare phrase is often the name of a dish, a species or a song.
_SENTENCE_ODDS, _PHRASE_ODDS = 20, 100_000
_SAMPLE_WORDS = 200


def language(text: str, expected: str = "en") -> str:
    """The text's ISO 639-1 code. In doubt it is "en", since any other answer makes a check fail or cost more.

    Code, maths, names, fewer than three Latin words, and English with a few foreign words are "en". Chinese mixed with
    English is "zh". Text mostly in another script is named however short it is. Between neighbours, `expected` is
    favoured.
    """
    if not text.isascii() and (code := _by_script(text, expected)):
        return code
    return _among_latin(text, expected)


def language_within(sentence: str, before: str, asked_in: str) -> str:
    """The language of one sentence of an answer, given the text before it and the language of the question.

    A word or two tell nothing, and a bare phrase is mostly the name of a dish or a title. They are taken to be in the
    language around them.
    """
    own, count = language(sentence), len(_LATIN_RUN.findall(sentence))
    if own == "en" and count >= 3:
        return own
    around = asked_in if (spoken := language(before, asked_in)) == "en" else spoken
    if own == "zh":
        return "ja" if around == "ja" else own
    is_phrase = count <= _LONGEST_PHRASE and not sentence.rstrip(_QUOTES).endswith((".", "!", "?"))
    if own == "en" or (own in _LATIN_LANGUAGES and own not in _MOST_WRITTEN and is_phrase):
        return around if around in _LATIN_LANGUAGES else "en"
    return language(sentence, around)


def _by_script(text: str, expected: str) -> str | None:
    latin = len(_LATIN_RUN.findall(text))
    han = len(_HAN.findall(text))
    kana = sum(map(len, _KANA.findall(text)))
    other = _OTHER_SCRIPT.findall(text)
    if sum(map(len, other)) > max(3 * latin, han + kana):
        return _best(" ".join(other[:_SAMPLE_WORDS]), _OTHER_LANGUAGES, expected)[0]
    if kana >= 2 and kana * 4 >= han and kana + han >= latin:
        return "ja"
    if han >= 12 or (han and han * 3 >= latin):
        return "zh"
    return None


def _among_latin(text: str, expected: str) -> str:
    tokens = _ET_AL.sub("", text).split()
    words = [word for token in tokens if _WORD.fullmatch(word := token.strip(_PUNCTUATION))]
    lower = [word.lower() for word in words]
    english = sum(0.5 if word in _SHARED else 1 for word in lower if word in _ENGLISH)
    if len(words) < 3 or len(words) < 0.6 * len(tokens) or english >= max(1, 0.08 * len(words)):
        return "en"
    plain = sum(word[0].islower() and (len(word) > 1 or not word.isascii()) for word in words)
    if plain < max(2, 0.4 * len(words)) and not text.isupper():
        return "en"
    code, odds = _best(" ".join(lower[:_SAMPLE_WORDS]), _LATIN_LANGUAGES | {"la"}, expected)
    if code == "la":  # met only in mottoes, law and species
        return "en"
    is_sentence = len(words) > 5 or tokens[-1].endswith((".", "!", "?"))
    return code if odds >= (_SENTENCE_ODDS if is_sentence else _PHRASE_ODDS) else "en"


def _best(text: str, among: frozenset[str], expected: str) -> tuple[str, float]:
    """The likeliest of the given languages, and its odds against English."""
    ranking = dict(_identifier().rank(text))
    priors = dict.fromkeys(_MOST_WRITTEN, 10) | ({} if expected == "en" else {expected: _EXPECTED_ODDS})
    code = max(among & ranking.keys(), key=lambda code: ranking[code] * priors.get(code, 1))
    return code, ranking[code] / max(ranking["en"], 1e-12)


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
