"""The top level of the configuration."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PositiveFloat,
    PositiveInt,
    PrivateAttr,
    model_validator,
)

from guard.config.policies import Name, PolicySettings, ServedPolicy, Strings
from guard.core.errors import GuardError
from guard.inference import InferenceSettings
from guard.llm.settings import BudgetSettings, JudgeSettings, UpstreamSettings
from guard.review import StoreSettings

MIB = 2**20


class Client(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    key_env: str
    name: Name | None = None
    policy: str = "default"
    """The one that it gets when no policy's `match` holds."""
    policies: Strings = []
    """Further ones that it may ask for."""
    budget: BudgetSettings = BudgetSettings()


class Webhook(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    url_env: str
    format: Literal["json", "slack"] = "json"
    actions: Annotated[
        frozenset[Literal["flag", "block"]], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)
    ] = Field(frozenset(("flag", "block")), min_length=1)
    secret_env: str | None = None
    per_minute: PositiveInt = 30
    console_url: str | None = Field(None, pattern=r"^https?://[^\s<>|]+$")
    """Where a browser reaches the guard, for the link to the answer."""


class Limits(BaseModel):
    """Each applies to one worker."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    request_bytes: PositiveInt = 64 * MIB
    reply_bytes: PositiveInt = 64 * MIB
    buffered_bytes: PositiveInt = 1024 * MIB
    json_depth: PositiveInt = 128
    concurrent_requests: PositiveInt = 2048
    background_scorings: PositiveInt = 256
    drain_s: PositiveFloat = 120


class Config(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    upstream: UpstreamSettings = UpstreamSettings()
    judges: dict[Name, JudgeSettings] = {}
    clients: list[Client] = []
    webhooks: list[Webhook] = []
    policies: dict[Name, PolicySettings] = {"default": PolicySettings()}
    budget: BudgetSettings = BudgetSettings()
    store: StoreSettings = StoreSettings()
    inference: InferenceSettings = InferenceSettings()
    limits: Limits = Limits()
    cors_origins: Strings = []
    unguarded: Literal["relay", "refuse"] = "relay"

    _folder: Path = PrivateAttr(default_factory=Path)

    @model_validator(mode="after")
    def _grants_exist(self) -> Self:
        for at, client in enumerate(self.clients):
            if unknown := set(client.policies) - self.policies.keys():
                raise ValueError(f"clients.{at}.policies: no policy is named {min(unknown)}")
        return self

    def key_variables(self) -> list[str]:
        """The environment variables that hold keys for other servers."""
        named = [self.upstream.extra_api_key_env, *(e.api_key_env for e in (self.upstream, *self.judges.values()))]
        return [name for name in named if name]

    def build_policies(self) -> dict[str, ServedPolicy]:
        for at, client in enumerate(self.clients):
            own = self.policies.get(client.policy)
            if own is None or (own.offline and client.policy != "default"):
                raise GuardError(f"clients.{at}.policy: no policy for live traffic is named {client.policy}")
        built = {n: ServedPolicy.build(n, settings, self.judges, self._folder) for n, settings in self.policies.items()}
        for name, settings in self.policies.items():
            judge = settings.on_flag.retry_with
            on_upstream = judge and not self.judges.get(judge, JudgeSettings()).base_url
            if on_upstream and self.upstream.effective_sampling == "off":
                raise GuardError(
                    f"policies.{name}.on_flag.retry_with: upstream.sampling is off, so no request is repeated there; "
                    f"give the judge {judge} its own base_url"
                )
        return built
