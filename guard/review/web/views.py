"""Stored answers, arranged for the templates. All text stays plain; the templates escape it."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from guard.core.case import Case, Message, Reply, message_text
from guard.core.finding import Span
from guard.core.verdict import Verdict
from guard.review.archive import Row
from guard.review.entry import worst_choice


class Piece(NamedTuple):
    text: str
    notes: Sequence[str] = ()
    """Why it is highlighted, if it is."""


@dataclass(frozen=True)
class Choice:
    number: int
    verdict: Verdict
    case: Case | None

    @property
    def turns(self) -> list[tuple[str, str]]:
        return [(str(m.get("role", "")), _turn_text(m)) for m in self.case.messages] if self.case else []

    @property
    def objections(self) -> dict[str, list[Span]]:
        """The spans that made a check flag or block. Some checks also list the claims that they found no fault in."""
        return {
            name: [span for span in finding.spans if span.label != "supported"]
            for name, finding in self.verdict.findings.items()
            if finding.action in ("flag", "block")
        }

    @property
    def fields(self) -> Iterator[tuple[str, list[Piece]]]:
        """Each text that the model wrote, under a title, with the spans of the checks that objected."""
        if self.case is None:
            return
        objections = self.objections
        calls = {f"tool_calls.{index}": call for index, call in enumerate(self.case.tools_called or ())}
        for field, text in self.case.texts().items():
            spans = [(name, span) for name, spans in objections.items() for span in spans if span.field == field]
            if call := calls.get(field):
                yield f"Call of {call.name}", highlight(call.arguments, spans)
            else:
                yield "" if field == "content" else field.capitalize(), highlight(text, spans)

    @property
    def samples(self) -> list[tuple[str, float | None]]:
        """The other answers, each with how far it agrees where that is known."""
        texts = self._evidence("samples") or (self.case and self.case.samples) or []
        agreement = self._evidence("agreement")
        if len(agreement) != len(texts) or not all(isinstance(value, int | float) for value in agreement):
            agreement = [None] * len(texts)
        return [(t.text if isinstance(t, Reply) else str(t), a) for t, a in zip(texts, agreement, strict=True)]

    @property
    def reflections(self) -> list[Any]:
        return self._evidence("reflections")

    def _evidence(self, name: str) -> list[Any]:
        lists = (finding.evidence.get(name) for finding in self.verdict.findings.values())
        return next((found for found in lists if isinstance(found, list)), [])


def choices(row: Row) -> list[Choice]:
    """The worst choice first."""
    verdict = Verdict.model_validate(row["verdict"])
    cases = [Case.model_validate(case) for case in row["cases"]]
    found = [Choice(i + 1, one, cases[i] if cases else None) for i, one in enumerate(verdict.choices or [verdict])]
    return [found.pop(worst_choice(verdict)), *found]


def highlight(text: str, spans: Iterable[tuple[str, Span]]) -> list[Piece]:
    """Cut the text into pieces that join to it again. Spans that overlap become one piece with all their notes."""
    merged: list[tuple[int, int, dict[str, None]]] = []
    for check, span in sorted(spans, key=lambda pair: pair[1].start):
        start, end = max(span.start, 0), min(span.end, len(text))
        notes = {span.label or check: None}
        if start >= end:
            continue
        if merged and start < merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1]), merged[-1][2] | notes
        else:
            merged.append((start, end, notes))
    pieces, done = [], 0
    for start, end, notes in merged:
        pieces += [Piece(text[done:start]), Piece(text[start:end], list(notes))]
        done = end
    return [piece for piece in (*pieces, Piece(text[done:])) if piece.text]


def totals(tally: Sequence[Row]) -> dict[str, float]:
    """The figures over the list. `traffic` is an estimate, since only some passes are kept."""

    def rows(**wanted: Any) -> int:
        return sum(group["rows"] for group in tally if all(group[key] == value for key, value in wanted.items()))

    return {
        "traffic": sum(group["traffic"] for group in tally),
        "kept": rows(),
        "flagged": rows(action="flag", cause="content"),
        "blocked": rows(action="block", cause="content"),
        "failures": rows(cause="failure"),
        "labelled": rows() - rows(answer_correct=None),
        "from_queue": rows(from_queue=True),
    }


def _turn_text(message: Message) -> str:
    content, calls = message.get("content"), message.get("tool_calls")
    images = (part for part in content if "image_url" in part) if isinstance(content, list) else ()
    notes = ["[image]" for part in images if isinstance(part, dict)]
    return "\n".join(filter(None, [message_text(message), *notes, calls and json.dumps(calls, ensure_ascii=False)]))
