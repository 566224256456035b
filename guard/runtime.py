"""The engine with its models and servers attached. Every way in goes through it."""

import asyncio
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any, Self

import httpx
from pydantic import ValidationError

from guard.checks.registry import BUILT_IN, build_rule
from guard.config import Client, Config, Source, load_config
from guard.core.admission import Admission
from guard.core.case import Case
from guard.core.engine import Outcome
from guard.core.errors import GuardError, explain
from guard.core.inputs import InputChecks
from guard.core.policy import Policy
from guard.core.verdict import Verdict
from guard.core.work import off_loop
from guard.formats import CHAT
from guard.inference import open_models
from guard.llm.budget import Budget
from guard.llm.endpoint import Headers
from guard.llm.extra_calls import ExtraCalls, Origin
from guard.llm.settings import secret
from guard.llm.upstreams import Upstreams
from guard.masking import Masks, restored
from guard.run import Run


def local_models(policies: Iterable[Policy]) -> set[str]:
    return {need for policy in policies for rule in policy.rules.values() for need in rule.check.local_models()}


def as_case(given: Case | Mapping[str, Any]) -> Case:
    try:
        return Case.model_validate(given)
    except ValidationError as error:
        raise GuardError(explain(error)) from None


@dataclass(frozen=True)
class Requester:
    """Who asks for a verdict."""

    headers: Headers = ()
    """They carry its key for the upstream."""
    client: Client | None = None
    admission: Admission | None = None


_LIBRARY = Requester()


class Guard:
    """Scores cases under a configuration's policies. Build it with `from_config`."""

    def __init__(self, config: Config, *, transport: httpx.AsyncBaseTransport | None = None, workers: int = 1) -> None:
        """`transport` carries the calls to the upstream, where those are not to go over the network."""
        for variable in config.key_variables():
            secret(variable)
        self.config = config
        self.policies = config.build_policies()
        self.models = open_models(config.inference)
        self._transport = transport
        self._budget = Budget(config.budget, workers)
        self._budgets = {one.key_env: Budget(one.budget, workers, "client's ") for one in reversed(config.clients)}
        self._upstreams: dict[asyncio.AbstractEventLoop, Upstreams] = {}

    @classmethod
    def from_config(cls, config: Source = None, *, upstream: str | None = None) -> Self:
        """`config` is a YAML file or a dict. Raises `GuardError` if it is not valid."""
        return cls(load_config(config, upstream=upstream))

    @property
    def upstreams(self) -> Upstreams:
        """Connections belong to an event loop, so each loop has its own."""
        loop = asyncio.get_running_loop()
        if loop not in self._upstreams:
            self._upstreams[loop] = Upstreams(self.config.upstream, self.config.judges, self._budget, self._transport)
        return self._upstreams[loop]

    @property
    def masks(self) -> bool:
        """Whether any policy does."""
        return any(served.masking for served in self.policies.values())

    def policy(self, name: str | Policy = "default", checks: Sequence[str] | None = None) -> Policy:
        """A policy, cut down to `checks`: its own, or built-in types at their defaults."""
        if isinstance(name, str) and name not in self.policies:
            raise GuardError(f"No policy is named {name!r}.")
        policy = self.policies[name].policy if isinstance(name, str) else name
        if not checks:
            return policy
        for check in checks:
            if check not in policy.rules and check not in BUILT_IN:
                raise GuardError(f"{check!r} is neither a check of the policy {policy.name} nor a built-in type.")
        return replace(policy, rules={check: policy.rules.get(check) or build_rule(check, None) for check in checks})

    async def warm(self, policy: str | Policy = "default") -> None:
        """Load a policy's models now rather than on first use."""
        inputs = self._inputs(chosen := self.policy(policy))
        await self.models.warm(local_models([chosen, inputs.policy] if inputs else [chosen]))

    def _inputs(self, policy: Policy) -> InputChecks | None:
        """Only a policy as it is configured checks the input, not one that was cut down or made for measuring."""
        served = self.policies.get(policy.name)
        return served.inputs if served and served.policy is policy else None

    def begin(
        self, policy: Policy, origin: Origin, requester: Requester, inputs: InputChecks | None, masks: Masks | None
    ) -> Run:
        """Whoever begins a run closes it."""
        own = self._budgets[requester.client.key_env].for_request() if requester.client else ()
        calls = ExtraCalls(self.upstreams, origin, own)
        return Run(policy, calls, self.models, inputs=inputs, masks=masks, admission=requester.admission)

    async def judge(self, case: Case, policy: Policy, requester: Requester = _LIBRARY) -> Outcome:
        served, masks = self.policies.get(policy.name), None
        if served and served.masking and policy.mode == "enforce":
            case = await off_loop((masks := Masks(served.masking)).hidden, case)
        asked = case.model_copy(update={"model": case.model or self.config.upstream.model})
        origin = Origin(CHAT, CHAT.request_for(asked), asked, headers=requester.headers)
        with self.begin(policy, origin, requester, self._inputs(policy), masks) as run:
            if not (outcome := await run.blocked_input()):
                run.scoring.start(case)
                run.answered()
                outcome = await run.completed(await run.scoring.judge(case))
            if masks and outcome.replacement:
                outcome = replace(outcome, replacement=restored(masks, outcome.replacement))
            return replace(outcome, verdict=run.verdict([outcome]))

    async def score(
        self, case: Case | Mapping[str, Any], *, policy: str | Policy = "default", checks: Sequence[str] | None = None
    ) -> Verdict:
        """A check's failure is in the verdict. Only a bad case, policy or model raises, as `GuardError`."""
        chosen = self.policy(policy, checks)
        await self.warm(chosen)
        return (await self.judge(as_case(case), chosen)).with_output()

    def score_sync(
        self, case: Case | Mapping[str, Any], *, policy: str | Policy = "default", checks: Sequence[str] | None = None
    ) -> Verdict:
        """`score` for code that is not async. It runs in a thread of its own, so it works in a notebook too."""

        async def once() -> Verdict:
            try:
                return await self.score(case, policy=policy, checks=checks)
            finally:
                await self._disconnect()

        with ThreadPoolExecutor(1) as thread:
            return thread.submit(asyncio.run, once()).result()

    async def _disconnect(self) -> None:
        if upstreams := self._upstreams.pop(asyncio.get_running_loop(), None):
            await upstreams.aclose()

    async def aclose(self) -> None:
        await self._disconnect()
        await self.models.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()
