"""A small chat model for the demo. Prompts that arrive together are generated as one batch."""

import asyncio
import contextlib
import threading
import time
from collections import deque
from collections.abc import AsyncGenerator, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, NamedTuple

import torch
import transformers

from guard.core.errors import Failed, GuardError
from guard.inference import torch_network
from guard.inference.backend import Backend
from guard.inference.hub import fetch
from guard.inference.settings import InferenceSettings

_MOST_PROMPT_TOKENS = 2048
_BATCH_ROWS, _BATCH_TOKENS, _MOST_WAITING = 16, 8192, 128
_GATHER_S = 0.03


class Delta(NamedTuple):
    """What one token added to one choice. Its text is empty while a character is incomplete."""

    choice: int
    text: str
    finish_reason: str | None


@dataclass
class _Row:
    prompt: list[int]
    temperature: float
    max_tokens: int
    choice: int
    send: Callable[[Delta | Failed], None]
    abandoned: threading.Event
    random: torch.Generator | None


class Generator:
    """Constructing one loads the model, which blocks."""

    def __init__(self, name: str, settings: InferenceSettings) -> None:
        folder, self._device, self._threads = fetch(name), Backend(settings).device, settings.thread_count()
        self._tokenizer: Any = transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        dtype = torch_network.best_dtype(self._device)
        self._model = torch_network.load(transformers.AutoModelForCausalLM, folder, self._device, dtype)
        self._waiting: deque[_Row] = deque()
        self._thread = ThreadPoolExecutor(1, "guard-demo")
        self._closed = False

    def encode(self, messages: Sequence[dict[str, str]]) -> list[int]:
        text: str = self._tokenizer.apply_chat_template(messages, add_generation_prompt=True, tokenize=False)
        if len(text) <= 8 * _MOST_PROMPT_TOKENS:
            prompt: list[int] = self._tokenizer.encode(text.encode(errors="replace").decode())
            if len(prompt) <= _MOST_PROMPT_TOKENS:
                return prompt
        raise GuardError(f"the demo model reads at most {_MOST_PROMPT_TOKENS} tokens")

    def generate(
        self, prompt: list[int], *, choices: int, temperature: float, max_tokens: int, seed: int | None = None
    ) -> AsyncGenerator[Delta, None]:
        """Raises `Failed` at once if too much is waiting. Closing the result stops the work at the next token."""
        if self._closed or len(self._waiting) + choices > _MOST_WAITING:
            raise Failed("the demo model is busy")

        async def pieces() -> AsyncGenerator[Delta, None]:
            loop, abandoned = asyncio.get_running_loop(), threading.Event()
            arrived: asyncio.Queue[Delta | Failed] = asyncio.Queue()

            def send(piece: Delta | Failed) -> None:
                with contextlib.suppress(RuntimeError):  # the loop has closed
                    loop.call_soon_threadsafe(arrived.put_nowait, piece)

            for choice in range(choices):
                random = None if seed is None else torch.Generator().manual_seed((seed + choice) % 2**63)
                self._waiting.append(_Row(prompt, temperature, max_tokens, choice, send, abandoned, random))
            self._thread.submit(self._work)
            try:
                unfinished = choices
                while unfinished:
                    if isinstance(piece := await arrived.get(), Failed):
                        raise piece
                    unfinished -= piece.finish_reason is not None
                    yield piece
            finally:
                abandoned.set()

        return pieces()

    def close(self) -> None:
        self._closed = True
        self._thread.shutdown()

    def _work(self) -> None:
        torch.set_num_threads(self._threads)
        while self._waiting:
            time.sleep(_GATHER_S)  # an answer and its samples arrive moments apart
            rows: list[_Row] = []
            longest = 0
            while self._waiting and len(rows) < _BATCH_ROWS:
                longest = max(longest, len(self._waiting[0].prompt))
                if longest * (len(rows) + 1) > _BATCH_TOKENS:
                    break
                if not (row := self._waiting.popleft()).abandoned.is_set():
                    rows.append(row)
            try:
                with torch.inference_mode():
                    self._decode(rows)
            except Exception as error:
                for row in rows:
                    row.send(Failed(f"the demo model stopped ({type(error).__name__})"))

    def _decode(self, rows: list[_Row]) -> None:
        if not rows:
            return
        inputs = self._tokenizer.pad({"input_ids": [row.prompt for row in rows]}, padding_side="left")
        ids, mask = (torch.tensor(inputs[key], device=self._device) for key in ("input_ids", "attention_mask"))
        cache = transformers.DynamicCache()
        states = [(row, list[int](), list[str]()) for row in rows]
        while states:
            if self._closed:
                raise InterruptedError
            positions = (mask.cumsum(1) - 1).clamp(min=0)[:, -ids.shape[1] :]
            step = self._model(ids, mask, position_ids=positions, cache=cache, logits_to_keep=1)
            logits = step.logits[:, -1].float().cpu()
            going = [index for index, state in enumerate(states) if self._advance(*state, logits[index])]
            if len(going) < len(states):
                cache.batch_select_indices(torch.tensor(going, dtype=torch.long, device=self._device))
            states = [states[index] for index in going]
            ids = torch.tensor([tokens[-1:] for _, tokens, _ in states], device=self._device)
            mask = torch.nn.functional.pad(mask[going], (0, 1), value=1)

    def _advance(self, row: _Row, tokens: list[int], sent: list[str], logits: torch.Tensor) -> bool:
        """Pick the row's next token and send its text. Returns whether the row goes on."""
        if row.abandoned.is_set():
            return False
        best = logits.topk(50)
        choice = 0
        if row.temperature > 1e-4:
            choice = int(torch.multinomial((best.values / row.temperature).softmax(0), 1, generator=row.random))
        tokens.append(int(best.indices[choice]))
        reason = "stop" if tokens[-1] == self._tokenizer.eos_token_id else None
        if reason is None and len(tokens) >= row.max_tokens:
            reason = "length"
        text = self._tokenizer.decode(tokens, skip_special_tokens=True, clean_up_tokenization_spaces=False)
        sent.append((text if reason else text.rstrip("\ufffd"))[sum(map(len, sent)) :])
        row.send(Delta(row.choice, sent[-1], reason))
        return reason is None
