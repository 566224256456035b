"""One request's samples, reflections and judge calls."""

import asyncio
import hashlib
import re
from collections import defaultdict
from collections.abc import Awaitable, Generator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any
from urllib.parse import quote

import httpx

from guard.core.case import Case, Message, Reply
from guard.core.errors import Failed, Unchecked
from guard.core.protocols import Draw, Llm
from guard.formats import CHAT
from guard.formats.base import Format, model_of, only
from guard.formats.transcript import Choice
from guard.formats.wire import Json, dumps, integer, loads, objects
from guard.llm.budget import Allowance
from guard.llm.caching import is_cached, needs_breakpoint
from guard.llm.caller import Caller, Target, usable
from guard.llm.endpoint import Headers
from guard.llm.quirks import CAPS, Quirks, thinking_budget
from guard.llm.resampling import harmless_copy, privacy_keys, reusable_header, runs_tools
from guard.llm.upstreams import Upstreams

_ACCOUNT_HEADERS = (b"openai-organization", b"openai-project", b"anthropic-workspace-id")
_FOR_GENERATION = ("store", "cache_salt", "prompt_cache_retention")
_ASSUMED_CAP = 4096
"""For a retry in a format that needs a cap on tokens, where the request has none."""
_DEPLOYMENT = re.compile(rb"(?<=/openai/deployments/)[^/?]+")


@dataclass(frozen=True)
class Origin:
    """The user's request, as it goes upstream."""

    format: Format
    body: Json
    prompt: Case
    path: str = ""
    """Empty where a case stands for the request."""
    query: str = ""
    headers: Headers = ()


@dataclass(frozen=True)
class _SampleCall:
    target: Target
    body: Json
    simpler: Json | None
    """For a server that refuses the cache breakpoint, or a user's turn after a tool's result."""


class ExtraCalls:
    """Implements `Sampler`, and hands out `Llm`s. `close` cancels whatever is still running."""

    def __init__(self, upstreams: Upstreams, origin: Origin, extra_allowances: Sequence[Allowance] = ()) -> None:
        self.upstreams, self.origin = upstreams, origin
        self.caller = Caller([*upstreams.budget.for_request(), *extra_allowances])
        self.answered = asyncio.Event()
        """Set once the user's own call is over. Samples that must not compete with it wait for this."""
        self.begun = asyncio.Event()
        """May be set sooner, once its answer has begun. The provider has cached its prompt by then."""
        self._samples: dict[Draw, asyncio.Future[Reply]] = {}
        self._tasks: list[asyncio.Task[Any]] = []

    def llm(self, judge: str | None) -> Llm:
        return _Asker(self, judge)

    def target(self, judge: str | None, route: str = "") -> tuple[Target, Json]:
        """Where a judge's calls go, or the answering model's, and the keys that each such call carries.

        Calls to the upstream take the form of the user's, unless they need one of OpenAI's own routes.
        """
        upstreams, origin = self.upstreams, self.origin
        if judge is not None and judge not in upstreams.judges:
            raise Failed(f"No judge is named {judge}.")
        settings = upstreams.judges[judge] if judge else None
        own: Json = {"model": settings.model} if settings and settings.model else {}
        private = privacy_keys(origin.body, upstreams.settings.privacy_keys)
        if endpoint := upstreams.judge_endpoints.get(judge or ""):
            form: Format = CHAT if route else endpoint.provider.format
            url = endpoint.url(endpoint.provider.path(route or form.route, endpoint.base))
            same_server = upstreams.main and upstreams.main.base.netloc == endpoint.base.netloc
            target = Target(endpoint, form, url, endpoint.signed(()), private if same_server else {})
            return target, only(origin.body, ("model",)) | own | endpoint.extra_body
        if (endpoint := upstreams.main) is None:
            raise Failed("No upstream or judge is configured to call.")
        if not endpoint.provider.asks and upstreams.sampling == "off":
            raise Unchecked("This upstream gets no extra calls: each would run its whole workflow.")
        key = upstreams.judge_keys.get(judge or "") or upstreams.extra_key
        foreign = _ACCOUNT_HEADERS if key else ()  # they must match the key, and go with the app's
        headers = endpoint.signed([h for h in origin.headers if reusable_header(h[0]) and h[0] not in foreign], key)
        usual = origin.format if origin.path else endpoint.provider.format
        form = CHAT if route else usual
        inherited = only(origin.body, ("model",)) | form.identity(origin.body)
        keys = inherited | own | endpoint.extra_body | (settings.extra_body if settings else {})
        path = origin.path or endpoint.provider.path(usual.route, endpoint.base)
        url = endpoint.url(path.removesuffix(usual.route) + route if route else path, origin.query)
        return Target(endpoint, form, _deployed(url, own["model"]) if own else url, headers, private), keys

    def thinking(self, judge: str | None, target: Target) -> Json:
        """The request's thinking switches, where the call is to the same model in the same format."""
        settings, origin = self.upstreams.judges[judge] if judge else None, self.origin
        same_model = target.endpoint is self.upstreams.main and not (settings and settings.model)
        return origin.format.thinking(origin.body) if same_model and target.format is origin.format else {}

    def draw(self, draws: Sequence[Draw]) -> list[Awaitable[Reply]]:
        alike: dict[Draw, list[Draw]] = defaultdict(list)
        for draw in draws:
            if draw not in self._samples:
                self._samples[draw] = asyncio.get_running_loop().create_future()
                if (cached := self._cached(draw)) is not None:
                    self._samples[draw].set_result(cached)
                else:
                    alike[replace(draw, index=0)].append(draw)
        for group in alike.values():
            try:
                call = self._sample_call(group[0])
            except (Failed, Unchecked) as cause:
                self._fail(group, cause)
                continue
            size = call.target.endpoint.provider.max_n if call.target.format.takes_n else 1
            for start in range(0, len(group), size):
                self._tasks.append(asyncio.create_task(self._sample(call, group[start : start + size])))
        return [_Shared(self._samples[draw]) for draw in draws]

    async def answer_again(self, judge: str) -> Reply:
        """A judge's answer to the user's request, under the same stop sequences and cap on tokens."""
        origin = self.origin
        harmless_copy(origin.body, origin.format)  # the copy for another server would not show every effect
        target, keys = self.target(judge)
        form = target.format
        body = form.sample(self._repeated(target), "")
        if form.stop_field and (stop := origin.body.get(origin.format.stop_field or "")):
            body[form.stop_field] = [stop] if isinstance(stop, str) else stop
        if cap := max(integer(origin.body.get(key)) for key in CAPS) or (_ASSUMED_CAP if form.needs_cap else 0):
            body[target.token_field(origin.body)] = cap
        if (temperature := self.upstreams.judges[judge].temperature) is not None:
            body["temperature"] = temperature
        transcript = await self.caller.call(target, body | keys, "retry")
        return usable(transcript, next(iter(transcript.choices.values()), None))

    def _repeated(self, target: Target) -> Json:
        """The user's request in the target's format, less what must not be sent twice."""
        origin, form = self.origin, target.format
        to_upstream = target.endpoint is self.upstreams.main
        if to_upstream and self.upstreams.sampling == "off":
            raise Unchecked("Sampling is switched off for this upstream.")
        if to_upstream and form is origin.format:
            return harmless_copy(origin.body, form)
        if origin.format.history_hidden(origin.body):
            raise Unchecked("Not sampled: the other model cannot see the stored conversation.")
        return harmless_copy(target.endpoint.provider.format.request_for(origin.prompt), form)

    def _sample_call(self, draw: Draw) -> _SampleCall:
        origin = self.origin
        target, keys = self.target(draw.source)
        form, request = target.format, self._repeated(target)
        keys |= {target.token_field(origin.body): draw.max_tokens}
        keys |= {} if draw.temperature is None else {"temperature": draw.temperature}
        body = form.sample(request, draw.instruction) | keys
        if self._reads_cache(target, body) and needs_breakpoint(request, target.endpoint.provider):
            return _SampleCall(target, form.sample(request, draw.instruction, marked=True) | keys, body)
        after_tool = any(turn.get("role") in ("tool", "function") for turn in origin.prompt.messages[-1:])
        return _SampleCall(target, body, form.sample(request, "") | keys if after_tool else None)

    def _reads_cache(self, target: Target, body: Json) -> bool:
        """Whether the sample waits until the user's own call has put their shared prompt in the cache."""
        waits = self.upstreams.sampling != "parallel" and target.endpoint is self.upstreams.main
        return waits and bool(self.origin.path) and model_of(body) == model_of(self.origin.body) and self._is_cached

    @cached_property
    def _is_cached(self) -> bool:
        return self.upstreams.main is not None and is_cached(self.origin.body, self.upstreams.main.provider)

    async def _turn(self, call: _SampleCall) -> None:
        """Wait for the user's own call for as long as the sample must."""
        endpoint = call.target.endpoint
        if endpoint is not self.upstreams.main:
            return
        if self.upstreams.sampling == "after" or endpoint.quota(call.target.headers, model_of(call.body)).tight:
            await self.answered.wait()
        elif self._reads_cache(call.target, call.body):
            waits = [asyncio.create_task(event.wait()) for event in (self.begun, self.answered)]
            self._tasks += waits
            await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)

    async def _sample(self, call: _SampleCall, group: Sequence[Draw]) -> None:
        """One call for the group. Where `n` is rejected or ignored, the rest follow one by one."""
        await self._turn(call)
        target, endpoint, model = call.target, call.target.endpoint, model_of(call.body)
        rest = group
        if len(group) == 1 or "n" not in endpoint.quirks(target.url, model).rejected:
            try:
                count = {"n": len(group)} if group[1:] else {}
                simpler = call.simpler and call.simpler | count
                transcript = await self.caller.call(target, call.body | count, "sample", simpler)
            except (Failed, Unchecked) as cause:
                return self._fail(group, cause)
            choices: list[Choice | None] = [*transcript.choices.values()] or [None]
            for draw, choice in zip(group, choices, strict=False):
                try:
                    self._keep(draw, usable(transcript, choice))
                except Failed as cause:
                    self._fail([draw], cause)
            if (rest := group[len(choices) :]) and transcript.choices:
                endpoint.learn(target.url, model, Quirks(rejected=frozenset("n")))
        await asyncio.gather(*(self._sample(call, [draw]) for draw in rest))
        return None

    def _fail(self, draws: Sequence[Draw], cause: Exception) -> None:
        for draw in draws:
            # A fresh exception holds no frames, and with them no request bodies.
            self._samples[draw].set_exception((Unchecked if isinstance(cause, Unchecked) else Failed)(str(cause)))
            self._samples[draw].exception()  # nobody is obliged to await it

    def _keep(self, draw: Draw, reply: Reply) -> None:
        self._samples[draw].set_result(reply)
        if self.upstreams.sample_cache is not None:
            self.upstreams.sample_cache[self._fingerprint + repr(draw).encode()] = reply

    def _cached(self, draw: Draw) -> Reply | None:
        cache = self.upstreams.sample_cache
        return None if cache is None else cache.get(self._fingerprint + repr(draw).encode())

    @cached_property
    def _fingerprint(self) -> bytes:
        """Any header might be the credential, so all count but those that differ from call to call."""
        origin = self.origin
        varying = (b"x-stainless", b"trace", b"baggage", b"x-b3", b"x-amzn-trace")
        headers = sorted(h for h in origin.headers if reusable_header(h[0]) and not h[0].startswith(varying))
        return hashlib.sha256(dumps([repr(headers), origin.path, origin.query, origin.body])).digest()

    def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        for sample in self._samples.values():
            sample.cancel()


def _deployed(url: httpx.URL, model: str) -> httpx.URL:
    """Azure's classic paths name the model, and the body's is ignored."""
    return url.copy_with(raw_path=_DEPLOYMENT.sub(quote(model, safe="").encode(), url.raw_path, count=1))


@dataclass(frozen=True)
class _Shared:
    """Every choice and check may await a sample, and one that gives up does not cancel it for the others."""

    future: asyncio.Future[Reply]

    def __await__(self) -> Generator[Any, None, Reply]:
        return asyncio.shield(self.future).__await__()


@dataclass(frozen=True)
class _Asker:
    calls: ExtraCalls
    judge: str | None

    @property
    def model(self) -> str | None:
        return model_of(self.calls.target(self.judge)[1])

    async def chat(self, turns: Sequence[Message], *, max_tokens: int) -> Reply:
        target, keys = self.calls.target(self.judge, CHAT.route)
        keys = self.calls.thinking(self.judge, target) | keys
        body = keys | {"messages": list(turns), "temperature": 0, target.token_field({}): max_tokens}
        transcript = await self.calls.caller.call(target, body, "judge")
        return usable(transcript, next(iter(transcript.choices.values()), None))

    async def moderate(self, text: str) -> Json:
        """The answering model's name would be refused there, so only a judge's own is sent."""
        target, _ = self.calls.target(self.judge, "moderations")
        target = replace(target, private={k: v for k, v in target.private.items() if k not in _FOR_GENERATION})
        settings = self.calls.upstreams.judges[self.judge or "default"]
        body = settings.extra_body | {"input": text} | ({"model": settings.model} if settings.model else {})
        results = objects((loads(await self.calls.caller.post(target, body)) or {}).get("results"))
        if len(results) != 1:
            raise Failed("The moderation reply could not be read.")
        return results[0]

    async def ask(
        self,
        prompt: str,
        *,
        reflection: bool = False,
        max_tokens: int = 2048,
        logprobs: bool = False,
        attachments: Sequence[Json] = (),
    ) -> Reply:
        origin = self.calls.origin
        target, keys = self.calls.target(self.judge)
        if reflection and origin.format.history_hidden(origin.body):
            raise Unchecked("No reflection: the request does not show the whole conversation.")
        settings = self.calls.upstreams.judges[self.judge] if self.judge else None
        if runs_tools(model_of(keys)) and not (settings and settings.model):
            raise Unchecked("Not asked: the answering model would run a hosted tool again. Name a judge's model.")
        body = target.format.question(prompt, attachments, logprobs) | self.calls.thinking(self.judge, target) | keys
        body[target.token_field(origin.body)] = max(16, max_tokens)
        chosen = settings.temperature if settings else None
        # Anthropic's models, wherever they are served, take no temperature beside a thinking budget.
        if chosen is not None or not (reflection or thinking_budget(only(body, ("thinking",)))):
            body["temperature"] = chosen or 0
        transcript = await self.calls.caller.call(target, body, "reflection" if reflection else "judge")
        return usable(transcript, next(iter(transcript.choices.values()), None))
