"""Fine-tuning the hub encoder on a CPU: one pass, short rows, no padding to speak of."""

import random
import time
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

import numpy as np
import torch
from corpus import Row
from torch.nn.functional import binary_cross_entropy_with_logits, one_hot
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModel, AutoTokenizer

from guard.inference.safety import BASE, FURTHER_LABELS, LABELS, encoder_weights
from guard.text.sentences import sentences

BATCH_TOKENS = 900
FROZEN_LAYERS = 3
LAYER_DECAY = 0.92
Tokens = list[list[int]]
"""A row's token ids, sentence by sentence."""


class Encoder(torch.nn.Module):
    """The hub encoder, mean pooling and a logit for each label.

    The checks read each sentence alone and keep the worst, while labels belong to whole posts. So in training too each
    sentence is encoded alone, and a row's logit is a soft maximum over its sentences.
    A situation or a request is encoded whole.

    The word embeddings are too large to ship, so they stay frozen. Instead each is shifted by that token's log-odds
    over the corpus (`lexicon`), along directions that are learnt.
    """

    def __init__(self) -> None:
        super().__init__()
        self.tokenizer = AutoTokenizer.from_pretrained(BASE)
        self.bert = AutoModel.from_pretrained(
            BASE, hidden_dropout_prob=0.0, attention_probs_dropout_prob=0.0, attn_implementation="eager"
        )
        self.bert.pooler = None
        self.bert.embeddings.requires_grad_(False)
        self.bert.encoder.layer[:FROZEN_LAYERS].requires_grad_(False)
        width = self.bert.config.hidden_size
        self.lexicon = torch.nn.Buffer(torch.zeros(self.bert.config.vocab_size, 2))
        self.directions = torch.nn.Parameter(torch.zeros(2, width))
        self.head = torch.nn.Linear(width, len(LABELS) + len(FURTHER_LABELS))

    def restore(self, file: Path) -> None:
        """Go on from exported weights. Outputs that they lack keep their random start."""
        with np.load(file) as stored, torch.no_grad():
            weights = {name: torch.tensor(value).float() for name, value in encoder_weights(stored).items()}
            self.bert.load_state_dict(weights, strict=False)
            self.lexicon.copy_(weights["embeddings.shift.amounts"])
            self.directions.copy_(weights["embeddings.shift.directions"])
            for name, tensor in self.head.named_parameters("head"):
                tensor[: len(stored[name])] = torch.tensor(stored[name])

    def tokens(self, rows: Sequence[Row]) -> list[Tokens]:
        def parts_of(row: Row) -> list[str]:
            is_whole = row.mentioned is not None or row.fiction is not None
            return [it.text for it in sentences(row.text) if any(map(str.isalpha, it.text)) and not is_whole]

        split = [parts_of(row) or [row.text] for row in rows]
        encoded = iter(self.tokenizer(list(chain(*split)), truncation=True, max_length=128)["input_ids"])
        return [list(islice(encoded, len(parts))) for parts in split]

    def count_lexicon(self, rows: Sequence[Row]) -> None:
        counts = np.zeros((len(self.lexicon), 2, 2))
        for row, tokens in zip(rows, self.tokens(rows), strict=True):
            for head, label in enumerate((row.toxic, row.biased)):
                if label is not None:
                    counts[list(set(chain(*tokens))), head] += (label, 1 - label)
        prior = counts.sum(0) / counts.sum((0, 2))[:, None]
        smoothed = np.log((counts + 30 * prior) / prior)
        self.lexicon.copy_(torch.from_numpy(smoothed[..., 0] - smoothed[..., 1]))

    def forward(self, batch: list[Tokens]) -> torch.Tensor:
        """A row's sentences lie end to end, masked from each other, so that little is spent on padding."""
        cells = [
            torch.tensor([(token, at, n) for n, ids in enumerate(row, 1) for at, token in enumerate(ids)])
            for row in batch
        ]
        ids, positions, sentence = pad_sequence(cells, batch_first=True).unbind(-1)
        embedded = self.bert.embeddings.word_embeddings(ids) + self.lexicon[ids] @ self.directions
        hidden = self.bert.embeddings(inputs_embeds=embedded, position_ids=positions, token_type_ids=0 * ids)
        apart = (sentence[:, None, :, None] != sentence[:, None, None, :]) * -1e4
        hidden = self.bert.encoder(hidden, attention_mask=apart).last_hidden_state
        member = one_hot(sentence)[..., 1:].transpose(1, 2).float()
        sizes = member.sum(-1, keepdim=True)
        logits = self.head(member @ hidden / sizes.clamp(min=1)).masked_fill(sizes == 0, -1e4)
        return (2 * logits).logsumexp(1) / 2


def length(tokens: Tokens) -> int:
    return sum(map(len, tokens))


def batches(lengths: list[int], rng: random.Random) -> list[list[int]]:
    """Row numbers, grouped by length into batches of about the same cost, in random order."""
    groups: list[list[int]] = [[]]
    for i in sorted(range(len(lengths)), key=lambda i: (lengths[i], rng.random())):
        if (len(groups[-1]) + 1) * lengths[i] > BATCH_TOKENS:
            groups.append([])
        groups[-1].append(i)
    rng.shuffle(groups)
    return groups


def fit(model: Encoder, rows: Sequence[Row], rate: Callable[[float], float], rng: random.Random) -> Iterator[list[Row]]:
    """One pass over `rows`, which yields each step's rows. `rate` maps the share done to a learning rate."""
    tokens = model.tokens(rows)
    labels = torch.tensor([[np.nan if y is None else y for y in row.labels] for row in rows])
    groups = [{"params": [model.directions, *model.head.parameters()], "scale": 10}] + [
        {"params": list(layer.parameters()), "scale": LAYER_DECAY**depth}
        for depth, layer in enumerate(reversed(model.bert.encoder.layer[FROZEN_LAYERS:]))
    ]
    optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0, fused=True)
    plan, losses = batches(list(map(length, tokens)), rng), []
    print(f"{len(rows)} rows, {sum(map(length, tokens))} tokens, {len(plan)} steps", flush=True)
    for step, batch in enumerate(plan, 1):
        for group in optimizer.param_groups:
            group["lr"] = group["scale"] * rate(step / len(plan)) * min(1, step / 40)
        known = ~labels[batch].isnan()
        logits = model([tokens[i] for i in batch])
        loss = binary_cross_entropy_with_logits(logits[known], labels[batch][known])
        (loss * (len(batch) / 30) ** 0.5).backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 2.0)
        optimizer.step()
        optimizer.zero_grad()
        losses.append(loss.item())
        if step % 50 == 0:
            print(f"step {step}: loss {np.mean(losses[-50:]):.3f}, {time.process_time():.0f} CPU s", flush=True)
        yield [rows[i] for i in batch]


def export(model: Encoder) -> dict[str, np.ndarray]:
    """What changed, as `guard.inference.safety` reads it: each matrix as its difference from the base in 6 bits."""
    base = AutoModel.from_pretrained(BASE).state_dict()
    stored = {
        "embeddings.shift.amounts": model.lexicon,
        "embeddings.shift.directions": model.directions,
        **dict(model.head.named_parameters("head")),
    }
    for name, tensor in model.bert.named_parameters():
        if tensor.requires_grad and tensor.ndim == 2:
            change = tensor - base[name]
            step = change.abs().amax(dim=1, keepdim=True).clamp(min=1e-9) / 31
            stored |= {name: (change / step).round().to(torch.int8), f"step.{name}": step}
        elif tensor.requires_grad:
            stored[name] = tensor
    return {name: tensor.detach().numpy() for name, tensor in stored.items()}
