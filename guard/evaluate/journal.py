"""The output file: one verdict a line as they come, and the means to resume."""

import hashlib
import inspect
import json
import os
import shutil
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel, SecretStr

from guard.checks.function import FunctionCheck
from guard.checks.judged import Dag
from guard.core.check import Check
from guard.core.errors import GuardError
from guard.core.policy import Policy, Rule
from guard.core.verdict import Verdict
from guard.evaluate.cases import Entry

_LINE_START = b'{"case": {"number": '
_ANSWER = {"actual_output", "reasoning", "refusal", "tools_called", "contestants", "samples", "reflections", "model"}


class Identity(BaseModel):
    """What a line says of its case, by which a later run finds it again. Older files have no digests."""

    question: str = ""
    columns: dict[str, Any] = {}
    content: str | None = None
    """A digest of the whole case."""
    prompt: str | None = None
    """A digest of the case without its answer."""

    @classmethod
    def of(cls, entry: Entry) -> "Identity":
        content, prompt = (
            _digest(entry.case.model_dump_json(exclude_defaults=True, exclude=left_out)) for left_out in (None, _ANSWER)
        )
        return cls(question=entry.case.question, columns=entry.columns, content=content, prompt=prompt)


class Result(NamedTuple):
    entry: Entry
    verdict: Verdict

    @property
    def failed(self) -> bool:
        return bool(self.failures)

    @property
    def failures(self) -> list[str]:
        """A line for each check that could not do its work."""
        findings = self.verdict.findings.items()
        return [f"{name} failed: {finding.reason}" for name, finding in findings if finding.status == "failed"]

    @property
    def finished(self) -> bool:
        return all(finding.status in ("scored", "skipped") for finding in self.verdict.findings.values())


def fingerprint(policy: Policy, settings: object) -> str:
    """Changes with all that decides a verdict but the case: rules, the checks' code, and `settings` such as judges."""
    rules = {name: {**_options(rule), "check": _described(rule.check)} for name, rule in policy.rules.items()}
    return _digest([version("bsguard"), policy.name, policy.on_failure, rules, settings])


def _options(rule: Rule) -> dict[str, Any]:
    """An option that older output files knew nothing of counts only once it is set, so that those still resume."""
    return {key: value for key, value in vars(rule).items() if value or key not in ("warnings", "on_failure")}


def _described(check: Check) -> list[Any]:
    code = check.function if isinstance(check, FunctionCheck) else type(check)
    source = ""
    with suppress(OSError, TypeError):
        source = inspect.getsource(inspect.getmodule(code) or code)
    leaves = list(map(_described, check.leaf_checks())) if isinstance(check, Dag) else []
    return [getattr(code, "__qualname__", ""), source, check.model_dump(exclude={"function"}), leaves]


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, default=_encodable).encode()).hexdigest()[:32]


def _encodable(value: object) -> object:
    """Every secret prints as the same stars, which would hide a change of one."""
    if isinstance(value, SecretStr):
        return value.get_secret_value()
    return sorted(value, key=str) if isinstance(value, set | frozenset) else repr(value)


class Journal:
    """A verdict is reused if its case and fingerprint are unchanged and each check scored in full or did not apply.

    Cases are matched by content, so rows may move. The file is only appended to until the run is complete.
    """

    def __init__(self, path: Path, entries: Sequence[Entry], fingerprint: str) -> None:
        self._path = path
        self._entries = entries
        self._keys: dict[int, str] = {}
        self._identities = {entry.number: Identity.of(entry) for entry in entries}
        seen: Counter[str | None] = Counter()
        for entry in entries:
            content = self._identities[entry.number].content
            seen[content] += 1
            self._keys[entry.number] = _digest([fingerprint, content, seen[content]])

    def resume(self) -> list[Result]:
        """The results that still hold. A last line that was cut short is removed, and any other file is refused."""
        if self._path.exists() and not self._path.is_file():
            raise GuardError(f"cannot write {self._path}: not a regular file")
        verdicts: dict[str, Verdict] = {}
        with writing(self._path), self._path.open("a+b") as file:
            file.seek(0)
            for number, line in enumerate(file, 1):
                if not line.endswith(b"\n") and _LINE_START.startswith(line[: len(_LINE_START)]):
                    file.truncate(file.tell() - len(line))
                elif line.strip():
                    try:
                        record = json.loads(line)
                        verdicts[record["case"]["key"]] = Verdict.model_validate(record)
                    except (ValueError, KeyError, TypeError):
                        raise GuardError(
                            f"{self._path}, line {number} is not a verdict of guard eval; "
                            "remove the file or choose another --output"
                        ) from None
        found = (Result(e, verdicts[key]) for e in self._entries if (key := self._keys[e.number]) in verdicts)
        return [result for result in found if result.finished]

    def add(self, result: Result) -> None:
        with writing(self._path), self._path.open("ab") as file:
            file.write(self._line(result))

    def complete(self, results: Sequence[Result]) -> None:
        """Leave exactly these results, in their order."""
        target = self._path.resolve()
        draft = target.with_name(f".{target.name}.{os.getpid()}")
        with writing(self._path):
            try:
                with draft.open("wb") as file:
                    shutil.copymode(target, draft)
                    file.writelines(map(self._line, results))
                draft.replace(target)
            finally:
                draft.unlink(missing_ok=True)

    def _line(self, result: Result) -> bytes:
        number = result.entry.number
        case = {"number": number, "key": self._keys[number], **dict(self._identities[number])}
        return f"{json.dumps({'case': case, **result.verdict.for_admin()}, ensure_ascii=False)}\n".encode()


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Make the file's folder, and name the file if the system refuses."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield
    except OSError as error:
        raise GuardError(f"cannot write {path}: {error.strerror}") from None
