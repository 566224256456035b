"""An answer and its verdict, arranged for the templates. All text stays plain; the templates escape it."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from guard.checks.confidence.objection import explanation
from guard.checks.confidence.votes import vote
from guard.core.case import Case, Message, Reply, ToolCall, message_text
from guard.core.policy import Rule
from guard.core.verdict import Verdict
from guard.review.display import wording
from guard.review.display.checks import CheckView
from guard.review.display.highlight import Mark, Piece, highlight
from guard.review.outcomes import input_was_blocked, outcome


class Turn(NamedTuple):
    role: str
    pieces: list[Piece]

    @property
    def text(self) -> str:
        return "".join(piece.text for piece in self.pieces)

    @property
    def marked(self) -> bool:
        return any(piece.notes for piece in self.pieces)


class Claim(NamedTuple):
    text: str
    note: str
    faulty: bool
    passage: str
    source: str


class Review(NamedTuple):
    vote: str
    tone: str
    explanation: str


@dataclass(frozen=True)
class AnswerView:
    """The verdict of one choice. `rules` are its policy's, and tell which way each score points."""

    verdict: Verdict
    case: Case | None
    rules: Mapping[str, Rule] = field(default_factory=dict)

    @cached_property
    def checks(self) -> list[CheckView]:
        """Those that objected come first."""
        findings, mode = self.verdict.findings.items(), self.verdict.mode
        views = (CheckView(name, finding, mode, self.rules.get(name)) for name, finding in findings)
        return sorted(views, key=lambda check: check.rank)

    @property
    def answered(self) -> bool:
        return not input_was_blocked(self.verdict)

    @property
    def summary(self) -> str:
        """What happened and why, in a sentence or two."""
        verdict = self.verdict
        deciding = [check.title for check in self.checks if check.objects and check.finding.action == verdict.action]
        by = wording.listed(deciding or [check.title for check in self.checks if check.objects])
        failed = wording.listed([check.title for check in self.checks if check.finding.status == "failed"])
        cause = f"because {failed} could not finish" if verdict.cause == "failure" else f"by {by or 'the policy'}"
        what = {
            "passed": "No check objected." if verdict.coverage != "none" else "No check gave a score.",
            "flagged": f"Flagged {cause}.",
            "check failed": f"{'Flagged' if verdict.action == 'flag' else 'Passed unchecked'} {cause}.",
            "blocked": f"Blocked {cause}." if self.answered else f"Blocked {cause}, before the model was asked.",
            "would block": f"It would have been blocked {cause}. In shadow mode, nothing is.",
        }[outcome(verdict.action, verdict.cause, verdict.mode)]
        return " ".join(filter(None, (what, wording.MODIFIED.get(verdict.modified or ""))))

    @property
    def turns(self) -> list[Turn]:
        turns = []
        for index, message in enumerate(self.case.messages if self.case else ()):
            text, marks = message_text(message), self._marks(f"input.{index}")
            pieces = highlight(text if marks or message.get("role") != "tool" else _unescaped(text), marks)
            if extras := "\n".join(_extras(message)):
                pieces.append(Piece("\n" * bool(pieces) + extras))
            turns.append(Turn(str(message.get("role", "")), pieces))
        return turns

    @property
    def fields(self) -> list[tuple[str, list[Piece]]]:
        """Each text that the model wrote, under a title, with the spans of the checks that objected."""
        calls = (
            {f"tool_calls.{index}": call for index, call in enumerate(self.case.tools_called or ())}
            if self.case
            else {}
        )
        titles = {"content": "", **{name: f"Call of {call.name}" for name, call in calls.items()}}
        texts = self._texts | {name: call.arguments for name, call in calls.items()}
        return [
            (titles.get(name, name.capitalize()), highlight(text, self._marks(name))) for name, text in texts.items()
        ]

    @property
    def claims(self) -> list[Claim]:
        """Each claim that was compared with the context, and the passage that decides it."""
        return [
            Claim(
                self._texts.get(span.field, "")[span.start : span.end],
                check.note(span),
                check.faults(span),
                span.passage or "",
                "the context" if span.document is None else f"context {span.document + 1}",
            )
            for check in self.checks
            if any(span.passage for span in check.finding.spans)
            for span in check.finding.spans
        ]

    @property
    def samples(self) -> list[tuple[str, float | None]]:
        """The other answers, each with how far it agrees where that is known."""
        texts = self._evidence("samples") or (self.case and self.case.samples) or []
        agreement = self._evidence("agreement")
        if len(agreement) != len(texts) or not all(isinstance(value, int | float) for value in agreement):
            agreement = [None] * len(texts)
        return [(t.text if isinstance(t, Reply) else str(t), a) for t, a in zip(texts, agreement, strict=True)]

    @property
    def reflections(self) -> list[Review]:
        texts = map(str, self._evidence("reflections"))
        return [Review(*wording.VOTES[vote(Reply(text=text))], explanation([text])) for text in texts]

    @cached_property
    def _texts(self) -> dict[str, str]:
        return self.case.texts() if self.case else {}

    @cached_property
    def _all_marks(self) -> dict[str, list[Mark]]:
        marks: dict[str, list[Mark]] = {}
        for check in self.checks:
            for span in filter(check.faults, check.finding.spans if check.objects else ()):
                marks.setdefault(span.field, []).append(Mark(span.start, span.end, check.note(span)))
        return marks

    def _marks(self, field: str) -> list[Mark]:
        return self._all_marks.get(field, [])

    def _evidence(self, name: str) -> list[Any]:
        lists = (finding.evidence.get(name) for finding in self.verdict.findings.values())
        return next((found for found in lists if isinstance(found, list)), [])


def _extras(message: Message) -> Iterator[str]:
    """The images and tool calls of a turn, in words."""
    content, calls = message.get("content"), message.get("tool_calls")
    for part in content if isinstance(content, list) else ():
        if isinstance(part, dict) and "image_url" in part:
            yield "[image]"
    for given in calls if isinstance(calls, list) else ():
        try:
            call = ToolCall.model_validate(given)
            yield f"Calls {call.name} with {' '.join(call.arguments.splitlines()) or 'no arguments'}"
        except ValueError:
            yield json.dumps(given, ensure_ascii=False)


def _unescaped(text: str) -> str:
    """Tools often return JSON in which every character beyond ASCII is an escape."""
    if "\\u" in text:
        with suppress(ValueError, RecursionError):
            return json.dumps(json.loads(text), ensure_ascii=False)
    return text
