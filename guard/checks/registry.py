"""From a check's entry in the configuration to a running check."""

import inspect
import pkgutil
from collections.abc import Mapping
from fnmatch import fnmatchcase
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from guard.checks.function import FunctionCheck
from guard.core.calibration import Calibration
from guard.core.check import Check, Thresholds
from guard.core.errors import GuardError, explain
from guard.core.finding import Action, Score
from guard.core.policy import Rule

BUILT_IN = {
    "confidence": "guard.checks.confidence:Confidence",
    "toxicity": "guard.checks.toxicity:Toxicity",
    "bias": "guard.checks.toxicity:Bias",
    "pii": "guard.checks.pii:Pii",
    "hallucination": "guard.checks.hallucination:Hallucination",
    "harm": "guard.checks.harm:Harm",
    "prompt_leak": "guard.checks.prompt_leak:PromptLeak",
    "classifier": "guard.checks.classifier:Classifier",
    "g_eval": "guard.checks.judged:GEval",
    "dag": "guard.checks.judged:Dag",
    "arena": "guard.checks.judged:Arena",
    "answer_relevancy": "guard.checks.judged:AnswerRelevancy",
    "faithfulness": "guard.checks.judged:Faithfulness",
    "contextual_precision": "guard.checks.judged:ContextualPrecision",
    "contextual_recall": "guard.checks.judged:ContextualRecall",
    "contextual_relevancy": "guard.checks.judged:ContextualRelevancy",
    "task_completion": "guard.checks.judged:TaskCompletion",
    "summarization": "guard.checks.judged:Summarization",
    "tool_correctness": "guard.checks.tool_correctness:ToolCorrectness",
    "semantic_similarity": "guard.checks.semantic_similarity:SemanticSimilarity",
}
BY_JUDGE = {
    "toxicity": "guard.checks.judged:JudgedToxicity",
    "bias": "guard.checks.judged:JudgedBias",
    "hallucination": "guard.checks.judged:JudgedHallucination",
}
ENTRY_POINTS = "guard.checks"


class _RuleKeys(Thresholds):
    """The keys of an entry that belong to the policy. The rest go to the check."""

    parts: dict[str, Thresholds] = {}  # noqa: RUF012
    calibration: Path | None = None
    sample_rate: Score = 1.0
    redact: bool = False
    repair: bool = False
    on_failure: Action | None = None


def build_check(kind: str, options: Mapping[str, Any], where: str = "") -> Check:
    """`kind` is a built-in type, an entry point's name or a dotted path. `where` prefixes error messages."""
    options = dict(options)
    where = where or kind
    path = BUILT_IN.get(kind)
    if kind in BY_JUDGE:
        method = options.pop("method", "local")
        if method not in ("local", "judge"):
            raise GuardError(f"{where}.method: must be local or judge")
        path = BY_JUDGE[kind] if method == "judge" else path
    target = pkgutil.resolve_name(path) if path else _users_own(kind, where)
    try:
        if inspect.isclass(target) and issubclass(target, Check):
            return target.model_validate(options)
        return FunctionCheck(function=target, options=options)
    except ValidationError as error:
        raise GuardError(explain(error, where)) from None


def _users_own(kind: str, where: str) -> Any:
    plugin = next(iter(entry_points(group=ENTRY_POINTS, name=kind)), None)
    if plugin is None and "." not in kind and ":" not in kind:
        raise GuardError(f"{where}: unknown check type {kind!r}; the built-in ones are {', '.join(BUILT_IN)}")
    try:
        return plugin.load() if plugin else pkgutil.resolve_name(kind)
    except Exception as error:
        raise GuardError(f"{where}: cannot import {kind}: {error}") from None


def _require_parts(keys: _RuleKeys, check: Check, where: str) -> None:
    """A threshold on a part that never comes would always pass."""
    if (known := check.part_names()) is None:
        return
    if "probability" in keys.parts and not keys.calibration:
        raise GuardError(f"{where}.parts.probability: that part needs a calibration file")
    for part in keys.parts:
        if part != "probability" and not any(fnmatchcase(part, pattern) for pattern in known):
            raise GuardError(f"{where}.parts.{part}: unknown part; this check has {', '.join(known) or 'none'}")


def build_rule(name: str, entry: Mapping[str, Any] | None, where: str = "", folder: Path = Path()) -> Rule:
    """Thresholds that the entry leaves out keep the check's defaults; `null` turns one off.

    A calibration file, found relative to `folder`, replaces the default flag threshold with its own.
    """
    options = dict(entry or {})
    where = where or name
    kind = str(options.pop("type", name))
    try:
        keys = _RuleKeys.model_validate({key: options.pop(key) for key in _RuleKeys.model_fields if key in options})
    except ValidationError as error:
        raise GuardError(explain(error, where)) from None
    check = build_check(kind, options, where)
    if keys.redact and check.scope != "sentence":
        raise GuardError(f"{where}.redact: only sentence checks, such as pii, can redact")
    if keys.repair and type(check).propose is Check.propose:
        raise GuardError(f"{where}.repair: a check of type {kind} cannot repair an answer")
    _require_parts(keys, check, where)

    defaults, parts, calibration = check.default_thresholds(), keys.parts, None
    if keys.calibration:
        calibration = Calibration.load(folder / keys.calibration)
        defaults, parts = Thresholds(), {"probability": Thresholds(flag_below=calibration.flag_below), **parts}
    given = keys.model_dump(include=set(Thresholds.model_fields), exclude_unset=True)
    if isinstance(check, FunctionCheck) and given:
        defaults = Thresholds()
    thresholds = defaults.model_copy(update=given)
    warnings = {} if calibration or thresholds.flag_below is None else check.default_warnings()
    others = keys.model_dump(include={"sample_rate", "redact", "repair", "on_failure"})
    return Rule(kind, check, thresholds, parts, calibration, warnings=warnings, **others)
