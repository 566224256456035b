"""What makes it harmless to send a user's request, or its text, again."""

from collections.abc import Collection
from fnmatch import fnmatchcase

from guard.core.errors import Unchecked
from guard.formats.base import RUNS_HOSTED, Format, only
from guard.formats.wire import Json, string

_PRIVACY = (
    "provider", "providerOptions", "zdr", "no-log", "turn_off_message_logging", "cache_salt", "prompt_cache_retention",
    "storage_routing", "inference_geo", "billing_policy",
)  # fmt: skip
_APPENDS = ("conversation", "conversation_id", "chatId", "responseChatItemId", "thread", "thread_id")
_RUNS_HOSTED = (
    "web_search_options", "enable_search", "search_parameters", "search_settings", "compound_custom", "data_sources",
    "plugins", "mcp_servers",
)  # fmt: skip
_ACTING_MODELS = (
    "*-search-*", "*-deep-research*", "*:online*", "sonar*", "*/sonar*", "bot-*", "compound*", "*/compound*",
)  # fmt: skip
_LEFT_OUT = frozenset(
    {
        # These would make the samples alike, and so the confidence falsely high.
        "seed", "random_seed", "sampling_seed", "top_p", "top_k", "min_p", "typical_p", "top_a", "do_sample",
        "use_beam_search", "cache",
        # These store the call, or cost more.
        "store", "metadata", "prediction", "service_tier", "audio", "modalities", "moderation", "best_of", "id_slot",
        "background", "speed", "diagnostics", "resumption", "fallback_credit_token",
        # The guard sets its own.
        "n", "stream", "stream_options", "logprobs", "top_logprobs", "prompt_logprobs", "include", "echo", "detail",
        "max_tokens", "max_completion_tokens", "max_output_tokens", "n_predict", "request_id",
    }
)  # fmt: skip
_PER_CALL_HEADERS = (b"idempotency", b"request-id", b"conversation", b"chat-id", b"content-")


def harmless_copy(request: Json, form: Format) -> Json:
    """The request less what a sample must not inherit. Raises `Unchecked` if repeating it would have effects."""
    if any(request.get(key) for key in _APPENDS):
        raise Unchecked("Not sampled: another call would be added to the stored conversation.")
    fallbacks = request["models"] if isinstance(request.get("models"), list) else []
    hosted = any(request.get(key) not in (None, False, []) for key in _RUNS_HOSTED) or any(
        runs_tools(string(model)) for model in (request.get("model"), *fallbacks)
    )
    if reason := RUNS_HOSTED if hosted else form.unrepeatable(request):
        raise Unchecked(f"Not sampled: {reason}.")
    return {key: value for key, value in request.items() if key not in _LEFT_OUT}


def runs_tools(model: str | None) -> bool:
    """Whether the model may run a hosted tool on any call, whatever the request says."""
    return any(fnmatchcase((model or "").lower(), pattern) for pattern in _ACTING_MODELS)


def privacy_keys(request: Json, more: Collection[str]) -> Json:
    """The keys with which the request says where its text may go and who may keep it."""
    return only(request, (*_PRIVACY, *more)) | ({"store": False} if request.get("store") is False else {})


def reusable_header(name: bytes) -> bool:
    """Extra calls keep a caller's credentials and routing headers, but not what identifies the one call."""
    return not any(word in name for word in _PER_CALL_HEADERS)
