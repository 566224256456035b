"""The part of a chat completion request that the demo model understands. Other fields, tools included, are ignored."""

from pydantic import BaseModel, Field

_SYSTEM = "Answer in one short sentence."
_DEFAULT_TOKENS, _MOST_TOKENS = 64, 512


class _Part(BaseModel):
    text: str = ""


class _Message(BaseModel):
    role: str = Field(pattern=r"^[a-z]+$")
    content: str | list[_Part] | None = None

    @property
    def text(self) -> str:
        return "\n".join(part.text for part in self.content) if isinstance(self.content, list) else self.content or ""


class _StreamOptions(BaseModel):
    include_usage: bool | None = None


class ChatRequest(BaseModel):
    messages: list[_Message] = Field(min_length=1)
    n: int | None = Field(None, ge=1, le=16)
    temperature: float | None = Field(None, ge=0, le=2)
    max_tokens: int | None = Field(None, ge=1)
    max_completion_tokens: int | None = Field(None, ge=1)
    seed: int | None = None
    stream: bool | None = None
    stream_options: _StreamOptions | None = None

    @property
    def token_limit(self) -> int:
        return min(self.max_completion_tokens or self.max_tokens or _DEFAULT_TOKENS, _MOST_TOKENS)

    def chat(self) -> list[dict[str, str]]:
        """Without a system message the model is asked to be brief, since it rambles."""
        turns = [{"role": "system" if m.role == "developer" else m.role, "content": m.text} for m in self.messages]
        return turns if turns[0]["role"] == "system" else [{"role": "system", "content": _SYSTEM}, *turns]
