"""Legacy completions."""

from collections.abc import Iterator, Sequence

from guard.core.case import Case, Message, Token
from guard.core.errors import GuardError
from guard.formats.base import Format, Reader, model_of, tokens
from guard.formats.chat import demanded_format
from guard.formats.choices import ChoicesReader
from guard.formats.transcript import Choice, Fragment
from guard.formats.turns import Place, content_texts, strings
from guard.formats.wire import Json, integer, obj, objects, string
from guard.text.content import well_formed


class CompletionsReader(ChoicesReader):
    body_object = chunk_object = "text_completion"

    def read_choice(self, choice: Choice, entry: Json) -> list[Fragment]:
        logprobs = obj(entry.get("logprobs"))
        choice.logprobs += tokens(logprobs.get("content"))
        if isinstance(chosen := logprobs.get("tokens"), list):
            for token, top in zip(chosen, objects(logprobs.get("top_logprobs")), strict=False):
                choice.logprobs.append(Token.model_construct(token=string(token), top=top))
        if "message" in entry or "delta" in entry:
            self.transcript.garbled = True
        return [choice.append("content", entry, "text")] if string(entry.get("text")) else []

    def sent(self, payload: Json) -> None:
        """A completion has no role or open parts to continue from."""

    def saying(self, choice: int, text: str, streamed: bool) -> Json:
        return {"text": text}


def _prompts(body: Json) -> list[object]:
    prompt = body.get("prompt")
    return prompt if isinstance(prompt, list) and prompt and not isinstance(prompt[0], int) else [prompt]


class Completions(Format):
    route = "completions"
    token_field = "max_tokens"

    def reader(self) -> Reader:
        return CompletionsReader()

    def prompt(self, body: Json, choice: int = 0) -> Case:
        """With several prompts, each has `n` choices in a row."""
        if "prompt" not in body and "prompt_embeds" not in body:
            raise GuardError("`prompt` is required.")
        prompts = _prompts(body)
        text = string(prompts[choice // max(1, integer(body.get("n"))) % len(prompts)])
        return Case(input=well_formed(text), response_format=demanded_format(body), model=model_of(body))

    def turns(self, body: Json) -> list[Message]:
        return [{"role": "user", "content": text} for text in (*_prompts(body), body.get("suffix")) if string(text)]

    def is_text(self, body: Json) -> bool:
        return not body.get("prompt_embeds") and all(isinstance(prompt, str) for prompt in _prompts(body))

    def texts(self, body: Json) -> Iterator[Place]:
        yield from content_texts(body, "prompt")
        yield from strings(body, "suffix")

    def unrepeatable(self, body: Json) -> str | None:
        return "the request has several prompts" if len(_prompts(body)) > 1 else None

    def sample(self, body: Json, instruction: str, *, marked: bool = False) -> Json:
        """A raw prompt is continued, not answered, so it takes no instruction and needs its `stop`."""
        return dict(body)

    def question(self, text: str, attachments: Sequence[Json], logprobs: bool) -> Json:
        return {"prompt": text, "logprobs": 5} if logprobs else {"prompt": text}

    def choice_count(self, body: Json) -> int:
        return len(_prompts(body)) * super().choice_count(body)

    def history_hidden(self, body: Json) -> bool:
        return not isinstance(_prompts(body)[0], str)
