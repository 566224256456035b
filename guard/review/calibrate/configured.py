"""The check that is being calibrated, as its policy has it today and as it would be with a calibration file."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import yaml

from guard.core.calibration import Calibration
from guard.core.check import Thresholds
from guard.core.policy import Rule

_FLAGS = ("flag_below", "flag_above")


@dataclass(frozen=True)
class Configured:
    name: str
    rule: Rule
    policy: str = "default"
    entry: Mapping[str, Any] = field(default_factory=dict)
    """Its settings, as the configuration spells them."""

    @property
    def key(self) -> str:
        return f"policies.{self.policy}.checks.{self.name}"

    def own_thresholds(self) -> Iterator[tuple[str, float]]:
        """The keys that would go on flagging beside a calibration file, or in its place, and their values."""
        for name in _FLAGS:
            if self.entry.get(name) is not None:
                yield f"{self.key}.{name}", self.entry[name]
        for name, value in self._parts.get("probability", {}).items():
            if name in _FLAGS and value is not None:
                yield f"{self.key}.parts.probability.{name}", value

    def calibrated(self, calibration: Calibration) -> Rule:
        """The rule that `yaml` gives."""
        parts = {name: Thresholds(**limits) for name, limits in self._calibrated_parts(calibration).items()}
        parts.setdefault("probability", Thresholds(flag_below=calibration.flag_below))
        return replace(
            self.rule, thresholds=Thresholds(**self._blocks), parts=parts, calibration=calibration, warnings={}
        )

    def yaml(self, calibration: Calibration, file: Path) -> str:
        """The check's entry with the file in place of its flag thresholds. All that blocks today still does."""
        entry = {name: value for name, value in self.entry.items() if name not in (*_FLAGS, "parts")} | self._blocks
        if parts := self._calibrated_parts(calibration):
            entry["parts"] = parts
        entry["calibration"] = file.name
        return yaml.safe_dump({self.name: entry}, default_flow_style=None, sort_keys=False, allow_unicode=True).strip()

    @property
    def _blocks(self) -> dict[str, float]:
        """A calibration file turns off a check's default thresholds, so those that block must be spelt out."""
        return self.rule.thresholds.model_dump(exclude=set(_FLAGS), exclude_none=True)

    @property
    def _parts(self) -> dict[str, dict[str, float | None]]:
        return dict(self.entry.get("parts") or {})

    def _calibrated_parts(self, calibration: Calibration) -> dict[str, dict[str, float | None]]:
        """Thresholds on the probability replace the file's, so beside one that blocks the file's must be repeated."""
        parts = self._parts
        if blocks := {name: value for name, value in parts.pop("probability", {}).items() if name not in _FLAGS}:
            parts["probability"] = {"flag_below": calibration.flag_below, **blocks}
        return parts
