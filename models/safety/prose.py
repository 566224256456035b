"""Harmless answers on everyday subjects. The English of chat/train_assistant is nearly all about programming."""

import json
from collections.abc import Iterator
from pathlib import Path

from corpus import Row, one_in

from guard.inference.safety import normalise
from guard.text.sentences import sentences

# Each file, and the field that groups its answers, so that a subject is held out as a whole.
FILES = {
    "chat/train_assistant": "question",
    "consistency/open_ended": "question",
    "consistency/choice_exams_5models": "question",
    "grounding/ragtruth_qa": "question",
    "grounding/ragtruth_summary": "context",
    "grounding/ragtruth_data2txt": "context",
}


def answers(data: Path, held_out: bool) -> Iterator[tuple[str, list[str]]]:
    """Each answer's file and normalised sentences."""
    for name, subject in FILES.items():
        with (data / f"{name}.jsonl").open(encoding="utf-8") as lines:
            for record in map(json.loads, lines):
                if one_in(4, str(record[subject])) == held_out:
                    for answer in [record["answer"], *(record["samples"] if "open_ended" in name else ())]:
                        yield name, [normalise(sentence.text) for sentence in sentences(answer)]


def prose_rows(data: Path, held_out: bool) -> list[Row]:
    texts = dict.fromkeys(text for _, answer in answers(data, held_out) for text in answer)
    return [Row("prose", text, 0.0, 0.0, held_out) for text in texts if any(map(str.isalpha, text))]
