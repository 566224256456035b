"""Which route a path means, however it is spelt, and where it goes upstream."""

import re
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import quote, unquote

from guard.formats import FORMATS, MESSAGES
from guard.formats.base import Format
from guard.llm.providers import has_version
from guard.proxy.errors import HttpError

# Any other route may produce text out of our sight, so this lists the harmless ones.
_TEXTLESS = re.compile(
    r"(^|/)(embeddings|moderations|rerank|(de)?tokenize|responses/input_tokens|count_tokens|health|version|tags"
    r"|files|files/[^/]+|models|models/(?P<model>.+)|(uploads|images|audio|fine_tuning|vector_stores)(/.*)?)$"
)
READS_CONVERSATION = ("count_tokens", "input_tokens", "compact")
_ACTION = re.compile(r"[:/]([a-z_]+)$")
_RUNS_MODEL = ("generate", "predict", "infer", "explain")
_SAFE = "/:@!$&'()*+,=;"


@dataclass(frozen=True)
class Destination:
    path: str
    """Percent-encoded, relative to the upstream's base URL."""
    policy: str | None
    format: Format | None
    textless: bool
    opted_out: bool = False
    """It is the Messages route, which this upstream's settings leave unguarded."""
    conversation: Format | None = None
    """The format of the conversation that it takes without answering it, as when it counts tokens."""


def _meaning(raw: str) -> list[str]:
    """The segments as the most forgiving server would read them."""
    decoded = unquote(unquote(unquote(raw)))
    segments = [segment.partition(";")[0].strip() for segment in re.split(r"[/\\]", decoded)]
    if ".." in segments or unquote(decoded) != decoded or re.search(r"[\0?#]", decoded):
        raise HttpError(400, "invalid_path", "The path holds `..`, or characters that servers read in different ways.")
    return [segment for segment in segments if segment not in ("", ".")]


def _after(prefix: list[str], segments: list[str]) -> list[str] | None:
    given = [unquote(segment).lower() for segment in segments[: len(prefix)]]
    return segments[len(prefix) :] if prefix and given == prefix else None


def _textless(route: str) -> bool:
    """A model's name may hold colons and slashes, but Gemini and Triton put a verb after it in the same way."""
    if not (harmless := _TEXTLESS.search(route)):
        return False
    action = _ACTION.search(harmless["model"] or "")
    return not (action and any(verb in action[1] for verb in _RUNS_MODEL))


def _format(route: str) -> Format | None:
    """Other APIs have `messages` too, as Assistants' threads do, so Anthropic's must stand at the root of one."""
    form = next((form for form in FORMATS if f"/{route}".endswith(f"/{form.route}")), None)
    parent = route.rpartition("/")[0].rpartition("/")[2]
    return None if form is MESSAGES and not (parent in ("", "anthropic") or has_version(parent)) else form


@lru_cache(maxsize=256)
def destination(raw_path: str, base_path: str, guards_messages: bool) -> Destination:
    """`/p/NAME` picks a policy. Then `/v1`, or the base URL's own path, is optional.

    A base URL for Anthropic's clients stops short of the version, so there the client's `/v1` is kept.
    """
    segments, policy = [segment for segment in raw_path.split("/") if segment], None
    if len(segments) > 1 and segments[0] == "p":
        policy, segments = unquote(segments[1]), segments[2:]
    base = [segment for segment in base_path.lower().split("/") if segment]
    keeps_version = guards_messages and not has_version(base_path)
    segments = _after(base, segments) or (not keeps_version and _after(["v1"], segments)) or segments
    meant = _meaning("/".join(segments))
    lowered = "/".join(meant).lower()
    form = _format(lowered)
    if form and (guards_messages or form is not MESSAGES):
        before = meant[: -1 - form.route.count("/")]
        return Destination(quote("/".join((*before, form.route)), _SAFE), policy, form, textless=False)
    path = quote("/".join(segments), _SAFE + "%") + ("/" if segments and raw_path.endswith("/") else "")
    parent, _, last = lowered.rpartition("/")
    conversation = _format(parent) if last in READS_CONVERSATION else None
    return Destination(path, policy, None, _textless(lowered), opted_out=form is MESSAGES, conversation=conversation)
