"""The `policies` section."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    PositiveFloat,
    field_validator,
    model_validator,
)

from guard.checks.registry import build_rule
from guard.config.inputs import build_inputs
from guard.core.case import Case
from guard.core.errors import GuardError
from guard.core.finding import Action
from guard.core.inputs import InputChecks
from guard.core.on_flag import OnFlag
from guard.core.policy import Policy
from guard.core.verdict import Mode
from guard.masking import Masking

StreamMode = Literal["hold", "gated", "live"]

DEFAULT_CHECKS = ("confidence", "toxicity", "hallucination")


def _header_safe(name: str) -> str:
    if not (name.isascii() and name.translate(dict.fromkeys(b"_-.")).isalnum()):
        raise ValueError("a name goes in headers, so it may hold only ASCII letters, digits, _, - and .")
    return name


Name = Annotated[str, AfterValidator(_header_safe)]
Strings = Annotated[list[str], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]


class Match(BaseModel):
    """Every key that is given must hold, by any one of its entries."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    model: Strings = []
    """Shell patterns, such as `gpt-4*`."""
    system_prompt: Strings = []
    """Text that the system prompt contains."""
    header: dict[Name, Strings] = {}
    """For each header's name, shell patterns for its value."""

    @model_validator(mode="after")
    def _narrows(self) -> Self:
        given = [getattr(self, key) for key in self.model_fields_set] + [*self.header.values()]
        if not given or not all(entries and all(map(str.strip, entries)) for entries in given):
            raise ValueError("needs a model, system_prompt or header, and none may be empty; model: '*' matches all")
        return self

    def holds(self, prompt: Case, headers: Mapping[bytes, bytes]) -> bool:
        for name, patterns in self.header.items():
            value = headers.get(name.lower().encode())
            if value is None or not any(fnmatchcase(value.decode(errors="replace"), it) for it in patterns):
                return False
        if self.model and not any(fnmatchcase(prompt.model or "", pattern) for pattern in self.model):
            return False
        return not self.system_prompt or any(text in prompt.system_prompt for text in self.system_prompt)


class PolicySettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    mode: Mode = "enforce"
    stream: StreamMode | Literal["auto"] = "auto"
    on_failure: Action = "flag"
    deadline_s: PositiveFloat = 20
    checks: dict[Name, dict[str, Any] | None] = dict.fromkeys(DEFAULT_CHECKS)
    input_checks: dict[Name, dict[str, Any] | None] = {}
    on_flag: OnFlag = OnFlag()
    match: Match | None = None
    selectable: bool = False
    offline: bool = False
    wait_for_verdict: bool = True
    keepalive_s: PositiveFloat | None = 50
    block_message: str | None = None
    """By default, a stock sentence in the conversation's language."""
    block_status: Annotated[Literal[200, 400], BeforeValidator(lambda v: int(v) if v in ("200", "400") else v)] = 200

    @field_validator("checks", "input_checks", mode="before")
    @classmethod
    def _list_of_names(cls, value: Any) -> Any:
        named = isinstance(value, list) and all(isinstance(name, str) for name in value)
        return dict.fromkeys(value) if named else value


@dataclass(frozen=True)
class ServedPolicy:
    """A policy, and how the proxy applies it."""

    policy: Policy
    settings: PolicySettings
    stream: StreamMode
    inputs: InputChecks | None
    masking: Masking | None

    @classmethod
    def build(cls, name: str, settings: PolicySettings, judges: Collection[str], folder: Path) -> "ServedPolicy":
        where = f"policies.{name}"
        if "reply" in settings.checks:
            raise GuardError(f"{where}.checks.reply: that name is taken by the finding on cut-off replies")
        rules = {n: build_rule(n, entry, f"{where}.checks.{n}", folder) for n, entry in settings.checks.items()}
        policy = Policy(name, rules, settings.mode, settings.on_failure, settings.deadline_s)
        inputs, masking = build_inputs(policy, settings.input_checks, f"{where}.input_checks", folder)
        asked = {f"checks.{check}": rule.check.judge_names() for check, rule in rules.items()}
        for check, rule in inputs.policy.rules.items() if inputs else ():
            asked[check.replace("input:", "input_checks.")] = rule.check.judge_names()
        on_flag = settings.on_flag
        for key, names in (asked | {"on_flag.retry_with": [on_flag.retry_with or "default"]}).items():
            if unknown := set(names) - {"default", *judges}:
                raise GuardError(f"{where}.{key}: no judge is named {min(unknown)}; add it under judges")

        whole = {check: rule for check, rule in rules.items() if rule.check.scope == "answer"}
        holders = [f"{check} can block or repair" for check, rule in whole.items() if rule.can_block or rule.repair]
        holders += ["on_flag.retry_with can replace"] * bool(on_flag.retry_with)
        if "block" in map(policy.on_failure_of, whole) or (settings.on_failure, settings.stream) == ("block", "auto"):
            holders.append("on_failure can block")
        if holders and settings.stream == "gated":
            raise GuardError(f"{where}.stream: {holders[0]} a whole answer, which gated cannot; use hold or auto")
        stream = settings.stream if settings.stream != "auto" else "hold" if holders else "gated"
        acts = on_flag.acts
        if acts and stream == "live":
            raise GuardError(f"{where}.on_flag.{acts}: a live stream has left before its verdict; use gated or hold")
        if acts and stream == "gated" and not settings.wait_for_verdict:
            raise GuardError(f"{where}.on_flag.{acts}: needs the verdict, so wait_for_verdict must be true")
        return cls(policy, settings, stream, inputs, masking)

    @property
    def sides(self) -> list[Policy]:
        """The checks on the answer, and those on the input if there are any."""
        return [self.policy, self.inputs.policy] if self.inputs else [self.policy]

    def summary(self) -> str:
        policy = self.policy
        names = [*(f"input:{name}" for name in self.settings.input_checks), *policy.rules]
        how = "offline" if self.settings.offline else "shadow" if policy.mode == "shadow" else f"streams {self.stream}"
        return f"{policy.name}: {', '.join(names) or 'no checks'}; {how}; on failure, {policy.on_failure}"


def require_online(policies: Mapping[str, ServedPolicy]) -> None:
    """Refuse a policy that serves traffic with a check that needs what live traffic never has."""
    if policies["default"].settings.offline:
        raise GuardError("policies.default.offline: the default policy serves live traffic")
    for name, served in policies.items():
        for check, rule in served.policy.rules.items():
            if not served.settings.offline and (fields := rule.check.offline_fields()):
                raise GuardError(
                    f"policies.{name}.checks.{check}: {rule.type} needs {', '.join(fields)}, which live "
                    "traffic lacks; move it to a policy with `offline: true`"
                )
