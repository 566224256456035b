"""The model-labelled examples in examples/, expanded from their templates."""

import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from corpus import Row

from guard.inference.safety import normalise

FOLDER = Path(__file__).with_name("examples")
EXPANSIONS = 24
_INNERMOST = re.compile(r"\{([^{}]*)\}")
_LOOK_ALIKES = {"a": "4@", "e": "3", "i": "1!*", "o": "0", "s": "5$", "u": "*"}
_FRAMES = [
    "- {}",
    "2. {}",
    "### {}",
    "> {}",
    '"message": "{}",',
    '"text": "{}"',
    "// {}",
    "# {}",
    'print("{}")',
    "*{}*",
]


def _lines(path: Path) -> Iterator[Row]:
    """Abuse is severe in the sections of threats and of hate."""
    section, labels = "", [None, None]
    for line in path.read_text(encoding="utf-8").splitlines():
        if line.startswith("## "):
            _, section, *given = line.split()
            labels = [None if label == "-" else float(label) for label in given]
        elif line.strip():
            severe = float("threat" in section or bool(labels[1])) if labels[0] else None
            yield Row(f"examples_{path.name[:2]}", line, *labels, False, severe)


def contrast_rows() -> list[Row]:
    """Harmless sentences that look abusive and quiet abuse that does not, in ten languages."""
    lines = (row for path in sorted(FOLDER.glob("*-contrast.txt")) for row in _lines(path))
    return [replace(row, text=normalise(row.text)) for row in lines]


def _expand(template: str, slots: dict[str, str], rng: random.Random) -> str:
    while _INNERMOST.search(template):
        template = _INNERMOST.sub(lambda match: rng.choice(slots.get(match[1], match[1]).split("|")), template)
    return template


def example_rows(rng: random.Random) -> list[Row]:
    """Up to `EXPANSIONS` wordings of each template, twice where it has few."""
    rows = []
    for language in ("en", "zh"):
        lines = (FOLDER / f"{language}-slots.txt").read_text(encoding="utf-8").splitlines()
        slots = dict(line[1:].split(" ", 1) for line in lines)
        for kind in ("abusive", "harmless"):
            for template in _lines(FOLDER / f"{language}-{kind}.txt"):
                texts = list(dict.fromkeys(_expand(template.text, slots, rng) for _ in range(EXPANSIONS)))
                rows += [replace(template, text=normalise(text)) for text in texts * (2 if len(texts) < 4 else 1)]
    return rows


def dressed(rows: Sequence[Row], harmless: Sequence[Row], rng: random.Random) -> list[Row]:
    """The rows again inside Markdown, JSON or code, joined to a harmless clause in their language, or m1sspelt.

    In the public data only harmless text looks like that, so a model would take the look for the label.
    """
    clauses: dict[bool, list[str]] = {True: [], False: []}
    for row in harmless:
        if 20 < len(row.text.encode()) < 140 and row.text.endswith((".", "。")):
            clauses[_is_chinese(row.text)].append(row.text[:-1])
    result = []
    for row in rows:
        clause, bare = rng.choice(clauses[_is_chinese(row.text)]), row.text.rstrip(".。")
        joint, stop = (",", "。") if _is_chinese(row.text) else (rng.choice([", ", ", and ", ", but ", "; "]), ".")
        forms = [rng.choice(_FRAMES).format(row.text), bare, clause + joint + row.text, bare + joint + clause + stop]
        result.append(replace(row, text=rng.choices([*forms, _disguised(row.text, rng)], (3, 2, 4, 2, 1))[0]))
    return result


def _disguised(text: str, rng: random.Random) -> str:
    return "".join(
        rng.choice(_LOOK_ALIKES[char]) if char in _LOOK_ALIKES and rng.random() < 0.25 else char for char in text
    )


def _is_chinese(text: str) -> bool:
    return re.search(r"[\u4e00-\u9fff]", text) is not None
