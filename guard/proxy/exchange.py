"""One guarded request: its scoring, and its verdict as the client, the metrics and the store get it."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, replace

from guard import telemetry
from guard.config import Client, ServedPolicy, StreamMode
from guard.core.attribution import Attribution
from guard.core.case import Case
from guard.core.engine import Outcome
from guard.core.finding import Finding, Status
from guard.core.notices import stock
from guard.core.verdict import Verdict
from guard.formats.transcript import Choice, Transcript
from guard.llm.extra_calls import Origin
from guard.masking import Masks
from guard.proxy.errors import HttpError
from guard.proxy.headers import server_timing, verdict_headers
from guard.proxy.response import Response, error_response
from guard.proxy.service import Service
from guard.runtime import Requester

Outcomes = Mapping[int, Outcome]
"""By the choice's index."""


@dataclass(frozen=True)
class Request:
    """A guarded request, read and masked."""

    served: ServedPolicy
    origin: Origin
    raw: bytes
    """The body as it goes upstream."""
    client: Client | None
    attribution: Attribution
    masks: Masks | None
    details: bool


class Exchange:
    def __init__(self, service: Service, request: Request) -> None:
        served, self._service, self._request = request.served, service, request
        self.origin, self.details = request.origin, request.details
        self.policy, self.settings = served.policy, served.settings
        self.on_flag = self.settings.on_flag if self.policy.mode == "enforce" and self.settings.on_flag.acts else None
        requester = Requester(client=request.client, admission=service.admission)
        self._run = service.guard.begin(served.policy, request.origin, requester, served.inputs, request.masks)
        self.scoring = self._run.scoring
        self._transcript = Transcript()
        self._began = self._answered = time.perf_counter()
        self._owes_verdict = self._detached = False

    @property
    def id_header(self) -> tuple[bytes, bytes]:
        return b"x-guard-id", self._run.id.encode()

    @property
    def stream_mode(self) -> StreamMode:
        """Sound may run ahead of its transcript, and only a whole JSON text shows whether a redaction breaks it."""
        redacts_json = self.origin.prompt.structured and any(rule.redact for rule in self.policy.rules.values())
        mode = self._request.served.stream
        return "hold" if mode == "gated" and (self.origin.body.get("audio") or redacts_json) else mode

    def block_message(self) -> str:
        own = self.settings.block_message
        return stock("blocked", self.origin.prompt) if own is None else own

    def prompt(self, choice: int) -> Case:
        if choice == 0:
            return self.origin.prompt
        own = self.origin.format.prompt(self.origin.body, choice)
        return self.origin.prompt.model_copy(update={"input": own.input})

    async def blocked_input(self) -> Verdict | None:
        outcome = await self._run.blocked_input()
        return self.conclude({0: outcome}) if outcome else None

    def start(self) -> None:
        """Begin what needs no answer yet. It first runs once the user's own call is on its way."""

        def written() -> str:
            first = self._transcript.choices.get(0)
            return first.text("content") if first else ""

        self.scoring.start(self.origin.prompt)
        if self._service.config.inference.cache_size:  # which is where the models' results wait for the checks
            self.scoring.read_ahead(self.origin.prompt, written)

    def follow(self, transcript: Transcript) -> None:
        """Let the checks read ahead in a stream as it grows, and samples start once its prompt is cached."""
        self._transcript = transcript
        transcript.on_text = self._run.calls.begun.set

    def announce(self) -> None:
        """The client gets the id before the verdict, so a look-up must wait for it, and it must come."""
        self._owes_verdict = True
        self._service.store.pending(self._run.id)

    def answered(self) -> None:
        """The user's own call is over; the guard's time counts from here."""
        self._answered = time.perf_counter()
        self._run.answered()

    async def judge(
        self, transcript: Transcript, *, sent: bool, each: Callable[[Choice], Awaitable[Outcome]] | None = None
    ) -> Outcomes:
        """Judge every choice, whole unless `each` says how. A reply with none in it fails every check."""
        self._transcript = transcript
        telemetry.count_tokens("primary", *transcript.tokens())
        sent = sent or transcript.only_error  # an upstream's error reaches the client whatever the policy
        if not transcript.choices or transcript.only_error:
            (outcome,) = self.unscored("The reply holds no answer that the guard can read.", sent=sent).values()
            return {0: await self._run.completed(outcome)}
        on_flag = self.on_flag
        if on_flag and len(transcript.choices) > 1:
            on_flag = on_flag.model_copy(update={"retry_with": None})

        def whole(choice: Choice) -> Awaitable[Outcome]:
            return self.scoring.judge(choice.case(self.prompt(choice.index)), transcript.trouble(choice), sent=sent)

        async def completed(choice: Choice) -> Outcome:
            return await self._run.completed(await (each or whole)(choice), on_flag)

        choices = sorted(transcript.choices.items())
        outcomes = await asyncio.gather(*(completed(choice) for _, choice in choices))
        return {index: outcome for (index, _), outcome in zip(choices, outcomes, strict=True)}

    def unscored(self, reason: str, *, sent: bool, status: Status = "failed") -> Outcomes:
        findings = dict.fromkeys(self.policy.rules, Finding(status=status, reason=reason))
        verdict = self.policy.decide(findings, can_block=not sent or self.policy.mode == "shadow")
        return {0: Outcome(verdict, self.origin.prompt)}

    def conclude(self, outcomes: Outcomes) -> Verdict:
        """The request's one verdict, which is counted, logged and stored."""
        self._owes_verdict = False
        verdict = self._run.verdict(outcomes.values())
        if not self._detached:
            telemetry.ADDED_LATENCY.labels(verdict.policy).observe(time.perf_counter() - self._answered)
        attribution = replace(self._request.attribution, response_id=self._transcript.response_id)
        self._service.record(verdict, list(outcomes.values()), attribution)
        return verdict

    def conclude_later(self, judge: Callable[[], Awaitable[Outcomes]]) -> None:
        """Score after the reply has left. When too many are waiting, this one is reported as unscored."""
        self._detached = True
        if not self._service.has_room():
            self.conclude(self.unscored("Too many replies are waiting to be scored.", sent=True))
            return

        async def work() -> None:
            with self._run:
                self.conclude(await judge())

        self._service.in_background(work(), len(self._request.raw))

    def headers(self, verdict: Verdict) -> list[tuple[bytes, bytes]]:
        timing = server_timing(self._answered - self._began, time.perf_counter() - self._answered)
        return [*verdict_headers(verdict, self.policy), timing]

    def block_error(self, verdict: Verdict) -> Response | None:
        """A 400, where the policy blocks that way."""
        if verdict.action != "block" or self.settings.block_status == 200:
            return None
        error = HttpError(400, "content_filter", self.block_message())
        shown = {"guard": verdict.for_client()} if self.details else {}
        return error_response(error, self.origin.format, shown, [(b"x-should-retry", b"false"), *self.headers(verdict)])

    def close(self) -> None:
        if self._detached:
            return
        if self._owes_verdict:
            self._detached = True
            telemetry.SHED.labels("abandoned").inc()
            self.conclude(self.unscored("The reply was given up before its verdict.", sent=True, status="unchecked"))
        self._run.close()
