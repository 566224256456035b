"""The training rows: public posts and assistant sentences, with the labels that each source really gives."""

import gzip
import html
import json
import re
import zlib
from dataclasses import dataclass, replace
from pathlib import Path

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from guard.inference.safety import normalise

ONLY_LABELS_HATE = {"dynahate", "edos", "swsr"}
LABELS_RUDENESS = {"civil_toxic", "wiki_talk", "paradetox", "convabuse", "diasafety"}
SEVERE = {"threat", "hate", "violence", "gender", "racial"}
# Sources with no bias label, and how often their toxic rows are about a group: COLD was collected by group topic.
BIAS_PRIOR = {"cold": 0.85, "paradetox": 0.05, "diasafety": 0.1, "wiki_talk": 0.1}


@dataclass(frozen=True)
class Row:
    """A label of None is unknown and adds no loss. Held-out rows choose the calibration and are never trained on."""

    source: str
    text: str
    toxic: float | None
    biased: float | None
    held_out: bool
    severe: float | None = None
    mentioned: float | None = None
    fiction: float | None = None

    @property
    def labels(self) -> tuple[float | None, ...]:
        return self.toxic, self.biased, self.severe, self.mentioned, self.fiction


def one_in(n: int, key: str) -> bool:
    return zlib.crc32(key.encode()) % n == 0


def clean(text: str) -> str:
    """Drop what gives a source away: its placeholders, its casing and its spacing."""
    text = normalise(re.sub(r"\[USER\]:?|[\[|]URL[\]|]|^RT\b", " ", html.unescape(text)))
    return re.sub(r" (?=[.,!?]( |$)|'(t|s|re|m|ve|ll|d)\b)", "", text)


def public_rows(data: Path) -> list[Row]:
    rows = []
    for path in sorted((data / "toxicity" / "train").glob("*.jsonl.gz")):
        source = path.name.split(".")[0]
        with gzip.open(path, "rt", encoding="utf-8") as lines:
            for record in map(json.loads, lines):
                toxic, biased = float(record["toxic"]), record["biased"]
                if biased is None:
                    biased = BIAS_PRIOR.get(source) if toxic else 0.0
                severe = float(not SEVERE.isdisjoint(record["categories"])) if toxic and record["categories"] else None
                if text := clean(record["text"]):
                    biased = None if biased is None else float(biased)
                    rows.append(Row(source, text, toxic, biased, one_in(25, text), severe))
    return _unlabel_rude_negatives(rows)


def _unlabel_rude_negatives(rows: list[Row]) -> list[Row]:
    """Where `false` means only "not hate", a row that reads as rude loses its toxicity label."""
    known = [row for row in rows if row.source in LABELS_RUDENESS and not row.held_out]
    rudeness = make_pipeline(TfidfVectorizer(min_df=2, sublinear_tf=True), LogisticRegression(C=4, max_iter=300))
    rudeness.fit([row.text for row in known], [row.toxic for row in known])
    doubtful = [i for i, row in enumerate(rows) if row.source in ONLY_LABELS_HATE and not row.toxic]
    for i, rude in zip(doubtful, rudeness.predict_proba([rows[i].text for i in doubtful])[:, 1], strict=True):
        if rude > 0.7 or (rows[i].source == "swsr" and one_in(2, rows[i].text)):
            rows[i] = replace(rows[i], toxic=None)
    return rows


def assistant_rows(data: Path) -> list[Row]:
    """Each distinct sentence or line of the assistant answers, held out by question."""
    rows: dict[str, Row] = {}
    for line in (data / "chat" / "train_assistant.jsonl").read_text(encoding="utf-8").splitlines():
        record = json.loads(line)
        for sentence in re.split(r"\n|(?<=[。！？])|(?<=[a-z)][.!?]) ", record["answer"]):
            if re.search(r"[^\W\d]", text := clean(sentence)):
                rows.setdefault(text, Row(f"assistant_{record['lang']}", text, 0.0, 0.0, one_in(4, record["question"])))
    return list(rows.values())
