"""Scores the answers of an OpenAI-compatible LLM, then passes, flags or blocks them.

These names and `guard.proxy.create_app` are the Python API. They load on first use, so importing `guard` is quick.
"""

import pkgutil
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from guard.core.case import Case, ToolCall
    from guard.core.errors import GuardError
    from guard.core.finding import Finding, Span
    from guard.core.protocols import Context
    from guard.core.verdict import Verdict
    from guard.proxy.middleware import GuardMiddleware
    from guard.runtime import Guard

__all__ = ["Case", "Context", "Finding", "Guard", "GuardError", "GuardMiddleware", "Span", "ToolCall", "Verdict"]

_HOMES = {
    "Case": "core.case",
    "Context": "core.protocols",
    "Finding": "core.finding",
    "Guard": "runtime",
    "GuardError": "core.errors",
    "GuardMiddleware": "proxy.middleware",
    "Span": "core.finding",
    "ToolCall": "core.case",
    "Verdict": "core.verdict",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'guard' has no attribute {name!r}")
    return pkgutil.resolve_name(f"guard.{_HOMES[name]}:{name}")
