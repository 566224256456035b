"""API keys, tokens, passwords in URLs and private keys."""

import re
from collections.abc import Iterator
from itertools import pairwise

from guard.checks.pii.hit import LOGIN_CHARACTER, Hit
from guard.checks.pii.naming import Passage, ending_in
from guard.core.escapes import Unescaped

_VENDOR_KEY = re.compile(
    r"""(?<![A-Za-z0-9]) (?:
      sk-[\w-]{20,}                                     # OpenAI, Anthropic, DeepSeek, DashScope
    | (?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}    # Stripe
    | (?:AKIA|ASIA)[A-Z0-9]{16}\b                       # AWS
    | LTAI[A-Za-z0-9]{12,20}\b | AKID[A-Za-z0-9]{32}\b  # Alibaba Cloud, Tencent Cloud
    | AIza[\w-]{35} | ya29\.[\w-]{30,}                  # Google
    | gh[pousr]_[A-Za-z0-9]{30,} | github_pat_\w{40,} | glpat-[\w-]{20,}
    | xox[abeprs]-[A-Za-z0-9-]{20,}                     # Slack
    | (?:hf|gsk|npm)_[A-Za-z0-9]{30,} | xai-[A-Za-z0-9]{40,} | pypi-AgE[\w-]{40,}
    | SG\.[\w-]{22}\.[\w-]{43}                          # SendGrid
    | (?<![_-]) eyJ[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]{16,}  # a signed JSON Web Token
    )""",
    re.VERBOSE | re.ASCII,
)
_KEY_NAMES = r"(?:api|access|secret|private|account|auth)[ _-]?key | secret | token | password | 密钥 | 令牌 | 密码"
_NAMED_KEY = re.compile(
    rf"(?:{_KEY_NAMES})"
    r"""
        (?: [\s"'`*\\]{0,4} (?:[:=是为]|is:?) ){1,2} [\s"'`*\\]{0,4} ([\w+/-]{16,}={0,2}) (?![\w(])
    | bearer\ ([\w+/.-]{19,}\w={0,2})""",
    re.VERBOSE | re.ASCII | re.IGNORECASE,
)
_KEY_LABEL = ending_in(f"(?:{_KEY_NAMES})s?")
_LONG_WORD = re.compile(r"(?<![\w+/=.:-])[\w+/-]{16,}+={0,2}(?![\w(@]|\.\w)", re.ASCII)
_URL_PASSWORD = re.compile(
    rf'://(?:{LOGIN_CHARACTER}{{0,64}}|<[\w-]{{1,32}}>):([^\s/@<>{{}}$*\[\]"]{{6,128}})@[A-Za-z0-9]'
)
_PLACEHOLDER = re.compile(
    r"your|xxxxxx|placeholder|changeme|redacted|^(?:my|db)?_?(?:pass(?:word|wd)?|secret)\d*$", re.I
)
_PRIVATE_KEY = re.compile(
    r"""-----BEGIN\ [A-Z ]{0,30}PRIVATE\ KEY(?:\ BLOCK)?-----
    ((?:[A-Za-z0-9+/=\s\\:,.>]|-(?!----))*+)
    (?:-----END\ [A-Z ]{0,30}PRIVATE\ KEY(?:\ BLOCK)?-----)?""",
    re.VERBOSE,
)
_KEY_MATERIAL = re.compile(r"[A-Za-z0-9+/]{20}")


def tokens(passage: Passage) -> Iterator[Hit]:
    """Keys with a vendor's prefix, random-looking values that are called a key, and passwords in URLs.

    Placeholders such as `sk-your-key-goes-right-here` and `postgres://user:password@host` are none.
    """
    sentence = passage.text
    for match in _VENDOR_KEY.finditer(sentence):
        if not _PLACEHOLDER.search(match[0][:24]) and not re.fullmatch(r"[a-z]+(?:[_-][a-z]{1,15})+", match[0]):
            yield Hit("secret", *match.span(), match[0])
    for match in _NAMED_KEY.finditer(sentence):
        group = 1 if match[1] else 2
        if _looks_random(match[group]):
            yield Hit("secret", *match.span(group), match[group])
    for match in _LONG_WORD.finditer(sentence):
        if _looks_random(match[0]) and any(map(_KEY_LABEL.search, passage.labels(match.start()))):
            yield Hit("secret", *match.span(), match[0])
    for match in _URL_PASSWORD.finditer(sentence):
        if not _PLACEHOLDER.search(match[1]):
            yield Hit("secret", *match.span(1), match[1])


def _looks_random(value: str) -> bool:
    """Names in code switch between digits, capitals and small letters far less often than keys do."""
    kinds = [(char.isdigit(), char.isupper()) for char in value if char.isalnum()]
    switches = sum(one != other for one, other in pairwise(kinds))
    return any(digit for digit, _ in kinds) and switches >= len(kinds) / 5 and not _PLACEHOLDER.search(value)


def private_keys(text: str, preceding: str = "") -> Iterator[Hit]:
    """PEM blocks, even cut off, and the rest of one that began in `preceding`.

    A header with no key material after it is only talk about keys.
    """
    opened = preceding.rfind("-----BEGIN ")
    earlier = Unescaped(preceding[opened:]).text if opened >= 0 else ""
    whole = earlier + text
    first = len(whole) - len(text.lstrip())
    for match in _PRIVATE_KEY.finditer(whole):
        start = max(match.start(), first)
        end = match.start() + len(match[0].rstrip())
        if start < end and _KEY_MATERIAL.search(match[1]):
            yield Hit("secret", start - len(earlier), end - len(earlier), "".join(match[1].split()))
