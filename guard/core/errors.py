"""The ways in which work stops short. Every message is one line, written for a person."""

from pydantic import ValidationError


class GuardError(Exception):
    """Bad input or configuration. Commands print the message, and routes return it as a 400."""


class Failed(Exception):
    """A check could not do its work: the finding is `failed`. Clients see the message, so it quotes no text."""


class Unreadable(Failed):
    """No model reads the text's language. A check that has other evidence may go on without it."""


class Unchecked(Exception):
    """Work was left out on purpose (over budget, unsafe to repeat): the finding is `unchecked`."""


def explain(error: ValidationError, prefix: str = "") -> str:
    """Name the first few faults and where they are, without echoing the values."""
    faults = []
    for fault in error.errors()[:3]:
        place = ".".join(str(part) for part in (prefix, *fault["loc"]) if part != "")
        cause = "unknown key" if fault["type"] == "extra_forbidden" else fault["msg"].removeprefix("Value error, ")
        faults.append(f"{place}: {cause}" if place else cause)
    return "; ".join(faults)
