"""The `upstream`, `judges` and `budget` sections of the configuration."""

import os
from typing import Annotated, Any

import httpx
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, NonNegativeFloat, PositiveInt, field_validator

from guard.core.errors import GuardError
from guard.llm.providers import PROVIDERS, Sampling, provider_for


def _base_url(value: str) -> str:
    try:
        url = httpx.URL(value.strip())
    except httpx.InvalidURL as error:
        raise ValueError(f"not a URL ({error})") from None
    if url.scheme not in ("http", "https") or not url.host:
        raise ValueError("must start with http:// or https://, as in https://api.openai.com/v1")
    if url.userinfo:
        raise ValueError("must not hold a user name or password; use api_key_env")
    return str(url)


def secret(variable: str) -> str:
    """The key in an environment variable that the configuration names."""
    value = os.environ.get(variable, "").strip()
    if not value:
        # What does not look like a name may be the key itself, pasted in the wrong place.
        name = variable if variable.isidentifier() and variable.isupper() else "named in the configuration"
        raise GuardError(f"the environment variable {name} should hold a key, but is not set")
    return value


class EndpointSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    base_url: Annotated[str, AfterValidator(_base_url)] | None = None
    api_key_env: str | None = None
    model: str | None = None
    provider: str | None = None
    max_extra_calls: PositiveInt | None = None
    extra_body: dict[str, Any] = {}

    @field_validator("provider")
    @classmethod
    def _known(cls, name: str | None) -> str | None:
        if name is not None and name not in PROVIDERS:
            raise ValueError(f"must be one of {', '.join(PROVIDERS)}")
        return name

    @property
    def provider_name(self) -> str:
        """The preset that is named, or else the one for the host."""
        return self.provider or provider_for(self.base_url or "")


class JudgeSettings(EndpointSettings):
    temperature: NonNegativeFloat | None = None


class UpstreamSettings(EndpointSettings):
    messages: bool | None = None
    sampling: Sampling | None = None
    extra_api_key_env: str | None = None
    privacy_keys: list[str] = []
    rate_limit_reserve: Annotated[float, Field(ge=0, le=1)] = 0.2
    sample_cache_s: NonNegativeFloat = 0
    timeout_s: Annotated[float, Field(gt=0)] = 600

    @field_validator("sampling", mode="before")
    @classmethod
    def _bare_off(cls, value: Any) -> Any:
        """YAML reads a bare `off` as false."""
        return "off" if value is False else value

    @property
    def effective_sampling(self) -> Sampling:
        return self.sampling or (PROVIDERS[self.provider_name].sampling if self.base_url else "parallel")


class BudgetSettings(BaseModel):
    """Caps on the tokens of the guard's own calls."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    tokens_per_request: PositiveInt | None = None
    tokens_per_minute: PositiveInt | None = None
    tokens_per_day: PositiveInt | None = None
