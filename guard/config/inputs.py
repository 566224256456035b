"""A policy's `input_checks`."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ValidationError

from guard.checks.pii import Pii
from guard.checks.registry import BUILT_IN, build_check, build_rule
from guard.core.errors import GuardError, explain
from guard.core.inputs import InputChecks
from guard.core.policy import Policy
from guard.masking import Masking


class _MaskKeys(BaseModel):
    mask: bool = False
    restore_in_tools: Annotated[frozenset[str], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)] = (
        frozenset()
    )


def build_inputs(
    policy: Policy, entries: Mapping[str, Mapping[str, Any] | None], where: str, folder: Path
) -> tuple[InputChecks | None, Masking | None]:
    """They run under the policy's mode, deadline and `on_failure`."""
    rules, masking = {}, None
    for name, entry in entries.items():
        options, place = dict(entry or {}), f"{where}.{name}"
        if options.get("type", name) == "pii" and (keys := _mask_keys(options, place)).mask:
            if masking:
                raise GuardError(f"{place}.mask: only one check of a policy can mask")
            options.pop("type", None)
            check = build_check("pii", options, place)
            assert isinstance(check, Pii)
            masking = Masking(f"input:{name}", check, keys.restore_in_tools)
            continue
        rule = rules[f"input:{name}"] = build_rule(name, options, place, folder)
        if (rule.type in BUILT_IN and not rule.check.reads_input) or rule.check.offline_fields():
            raise GuardError(f"{place}: {rule.type} judges an answer, so it belongs under checks")
        if rule.redact:
            raise GuardError(f"{place}.redact: input is not redacted; pii takes mask: true")
    return InputChecks(replace(policy, rules=rules)) if entries else None, masking


def _mask_keys(options: dict[str, Any], place: str) -> _MaskKeys:
    try:
        keys = _MaskKeys.model_validate({key: options.pop(key) for key in _MaskKeys.model_fields if key in options})
    except ValidationError as error:
        raise GuardError(explain(error, place)) from None
    if keys.restore_in_tools and not keys.mask:
        raise GuardError(f"{place}.restore_in_tools: needs mask: true")
    return keys
