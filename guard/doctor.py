"""`guard doctor`: what a configuration will do and cost, and whether its servers answer."""

import asyncio
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

from guard.checks.confidence import Confidence
from guard.config import ServedPolicy, Source
from guard.config.policies import require_online
from guard.core.case import Case
from guard.core.check import Check
from guard.core.errors import Failed
from guard.formats import CHAT
from guard.formats.base import model_of
from guard.formats.wire import Json, loads
from guard.llm.caching import SHORTEST_CACHED
from guard.llm.caller import Caller, CallRejected, Target, usable
from guard.llm.endpoint import NETWORK_ERRORS
from guard.llm.extra_calls import ExtraCalls, Origin
from guard.llm.settings import secret
from guard.llm.upstreams import Upstreams
from guard.runtime import Guard

_PROBE_S = 20
_QUESTION = "Reply with one word: ready."
_NO_ENTRY = (401, 403)
_INSTRUCTION_TOKENS = {"sample": 60, "reflection": 120, "judge": 400}
_REASONING_TOKENS = 100
_CACHE_READ_PRICE = 0.1


@dataclass(frozen=True)
class Traffic:
    rps: float
    prompt_tokens: int
    answer_tokens: int

    def tokens(self, purpose: str) -> int:
        """A rough size for one extra call: it repeats the conversation, and writes or reads one answer."""
        return self.prompt_tokens + self.answer_tokens + _INSTRUCTION_TOKENS[purpose] + _REASONING_TOKENS


async def examine(config: Source, upstream: str | None, traffic: Traffic) -> int:
    """Prints its findings. Returns 1 if a server fails its probe; a bad configuration raises `GuardError`."""
    async with Guard.from_config(config, upstream=upstream) as guard:
        require_online(guard.policies)
        for client in guard.config.clients:
            secret(client.key_env)
        print("The configuration is valid.")
        upstreams = guard.upstreams
        healthy = True
        if upstreams.main is None:
            print("Upstream: none, so `guard serve` runs the demo model.")
        else:
            print(f"Upstream: provider {upstreams.main.provider_name}, sampling {upstreams.sampling}.")
            print(f"  /v1/messages is {'guarded' if upstreams.guards_messages else 'not guarded (upstream.messages)'}.")
        for probe in _probes(upstreams):
            fine, finding = await _run(probe)
            healthy &= fine
            address = probe.target.endpoint.base.copy_with(query=None)
            print(f"  {'ok' if fine else 'FAILED'}: {probe.name} at {address} {finding}")
        for served in guard.policies.values():
            print(f"Policy {served.summary()}")
            for line in _projection(served, upstreams, traffic):
                print(f"  {line}")
    return 0 if healthy else 1


@dataclass(frozen=True)
class _Probe:
    name: str
    target: Target
    keys: Json
    """What each call to it carries, such as the model."""
    clients_bring_key: bool


def _probes(upstreams: Upstreams) -> Iterator[_Probe]:
    """For the users' calls, for the extra key, and for each judge with a server, model or key of its own."""
    case = Case(input=_QUESTION, model=upstreams.settings.model)
    calls = ExtraCalls(upstreams, Origin(CHAT, CHAT.request_for(case), case))
    if main := upstreams.main:
        form = main.provider.format
        users = Target(main, form, main.url(main.provider.path(form.route, main.base)), main.signed(()))
        keys = {"model": case.model} | main.extra_body
        yield _Probe("upstream", users, keys, clients_bring_key=main.key is None)
        if key := upstreams.extra_key:
            yield _Probe("the extra key", replace(users, headers=main.signed((), key)), keys, clients_bring_key=False)
    for name, judge in upstreams.judges.items():
        if judge.base_url or (main and main.provider.asks and (judge.model or judge.api_key_env)):
            target, keys = calls.target(name)
            keys |= {"model": judge.model} if judge.base_url else {}
            yield _Probe(f"judge {name}", target, keys, target.endpoint is main and not target.headers)


async def _run(probe: _Probe) -> tuple[bool, str]:
    """Asks one short question where a model is configured, and otherwise only lists the models, which is free."""
    provider, model = probe.target.endpoint.provider, model_of(probe.keys)
    try:
        async with asyncio.timeout(_PROBE_S):
            status, is_json = await _list_models(probe.target)
            if model and provider.asks and not (status in _NO_ENTRY and probe.clients_bring_key):
                await _ask(probe)
                return True, f"answers as {model}."
    except TimeoutError:
        return False, f"did not answer within {_PROBE_S} s."
    except NETWORK_ERRORS as error:
        return False, f"cannot be reached: {error or type(error).__name__}"
    except Failed as cause:
        if not isinstance(cause, CallRejected) or cause.status not in _NO_ENTRY:
            return False, f"did not answer as {model}. {cause}"
        status, is_json = cause.status, False
    if status in _NO_ENTRY and probe.clients_bring_key:
        return True, "answers, and wants a key, which each client brings."
    if status in _NO_ENTRY:
        return False, f"refuses the key ({status})." if probe.target.headers else "wants a key: set `api_key_env`."
    if (status == 200 and is_json) or (status == 404 and not provider.asks):
        return True, "answers."
    return False, f"gave no list of models ({status}). Check the base URL's path, or set `model` to try a chat call."


async def _list_models(target: Target) -> tuple[int, bool]:
    endpoint = target.endpoint
    url = endpoint.url(endpoint.provider.path("models", endpoint.base))
    response = await endpoint.send("GET", url, target.all_headers, b"")
    try:
        return response.status_code, loads(await response.aread()) is not None
    finally:
        await response.aclose()


async def _ask(probe: _Probe) -> None:
    body = (
        probe.target.format.question(_QUESTION, (), logprobs=False) | probe.keys | {probe.target.token_field({}): 2048}
    )
    transcript = await Caller(()).call(probe.target, body, "judge")
    usable(transcript, next(iter(transcript.choices.values()), None))


def _calls(check: Check, upstreams: Upstreams) -> dict[str, int]:
    """What a check plans, less what an upstream with sampling off is spared."""
    planned = check.planned_calls()
    if upstreams.main is None or upstreams.sampling != "off":
        return planned
    if isinstance(check, Confidence) and planned["sample"] and check.sample_from not in upstreams.judge_endpoints:
        return {}  # with no samples, it asks for no reflections
    elsewhere = upstreams.judge_endpoints.keys() & check.judge_names()
    return planned if upstreams.main.provider.asks or elsewhere else {}


def _planned(served: ServedPolicy, upstreams: Upstreams) -> dict[str, float]:
    """For a request with one new turn."""
    calls: dict[str, float] = defaultdict(float)
    for rule in (rule for side in served.sides for rule in side.rules.values()):
        for purpose, count in _calls(rule.check, upstreams).items():
            calls[purpose] += count * rule.sample_rate
    return {purpose: count for purpose, count in calls.items() if count}


def _with_caching(tokens: float, upstreams: Upstreams, traffic: Traffic) -> str:
    """`tokens` is what the extra calls come to if the samples read the prompt from the cache."""
    if traffic.prompt_tokens < SHORTEST_CACHED:
        return f"Caching saves nothing at this size: OpenAI and Anthropic cache from {SHORTEST_CACHED:,} tokens in."
    condition = ""
    if upstreams.sampling == "parallel":
        condition = " That takes `upstream.sampling: cached`."
    elif upstreams.main and upstreams.main.provider.cache == "opt-in":
        condition = " That takes `cache_control` in the app's requests."
    times = tokens / (traffic.prompt_tokens + traffic.answer_tokens)
    return (
        f"With caching, where samples read the prompt at {_CACHE_READ_PRICE:.0%} of its price: "
        f"the cost of {tokens:,.0f} extra tokens, {times:.1f} times the answer's own.{condition}"
    )


def _projection(served: ServedPolicy, upstreams: Upstreams, traffic: Traffic) -> Iterator[str]:
    calls, retry = _planned(served, upstreams), served.settings.on_flag.retry_with
    if retry:
        yield f"Each flagged answer: one more from the judge {retry}, and its checks, beside what follows."
    if not calls:
        yield "No other extra calls." if retry else "No extra calls."
        return
    total, tokens = sum(calls.values()), sum(count * traffic.tokens(purpose) for purpose, count in calls.items())
    own = traffic.prompt_tokens + traffic.answer_tokens
    kinds = ", ".join(f"{count:g} {purpose}" for purpose, count in calls.items())
    yield f"Each answer: up to {total:g} extra calls ({kinds})."
    yield (
        f"With {traffic.prompt_tokens:,} tokens in and {traffic.answer_tokens:,} out: "
        f"roughly {tokens:,.0f} extra tokens, {tokens / own:.1f} times the answer's own."
    )
    if served.settings.offline:
        return
    if upstreams.main and (samples := calls.get("sample")):
        yield _with_caching(tokens - samples * traffic.prompt_tokens * (1 - _CACHE_READ_PRICE), upstreams, traffic)
    minute = tokens * traffic.rps * 60
    yield (
        f"At {traffic.rps:g} answers a second: {total * traffic.rps:,g} extra calls a second, "
        f"{minute:,.0f} tokens a minute, {minute * 1440:,.0f} a day."
    )
    budget = upstreams.budget.settings
    spending = (
        ("tokens_per_request", budget.tokens_per_request, tokens),
        ("tokens_per_minute", budget.tokens_per_minute, minute),
        ("tokens_per_day", budget.tokens_per_day, minute * 1440),
    )
    for name, cap, spent in spending:
        if cap and spent > cap:
            yield f"budget.{name} covers {cap / spent:.0%} of that; the other calls are left out."
