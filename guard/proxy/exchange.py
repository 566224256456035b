"""One guarded request: its extra calls, its scoring and its verdict."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Mapping

from guard import telemetry
from guard.config import ServedPolicy
from guard.core.case import Case
from guard.core.engine import Outcome
from guard.core.finding import Finding
from guard.core.notices import stock
from guard.core.verdict import Verdict, new_id
from guard.llm.extra_calls import Origin
from guard.llm.transcript import Choice, Transcript
from guard.llm.wire import Json
from guard.proxy.headers import server_timing, verdict_headers
from guard.proxy.http import Refusal
from guard.proxy.service import Service

Outcomes = Mapping[int, Outcome]
"""By the choice's index."""


class Exchange:
    def __init__(self, service: Service, served: ServedPolicy, origin: Origin, *, details: bool) -> None:
        self.id = new_id()
        self.service, self.served, self.origin, self.details = service, served, origin, details
        self.scoring, self.calls = service.guard.begin(served.policy, origin)
        self._began = self._answered = time.perf_counter()
        self._detached = False

    @property
    def id_header(self) -> tuple[bytes, bytes]:
        return b"x-guard-id", self.id.encode()

    @property
    def block_message(self) -> str:
        own = self.served.settings.block_message
        return stock("blocked", self.origin.prompt) if own is None else own

    def prompt(self, choice: int) -> Case:
        if choice == 0:
            return self.origin.prompt
        own = self.origin.format.prompt(self.origin.body, choice)
        return self.origin.prompt.model_copy(update={"input": own.input})

    def answered(self) -> None:
        """The user's own call is over; the guard's time counts from here."""
        self._answered = time.perf_counter()
        self.calls.answered.set()

    async def judge(
        self, transcript: Transcript, *, sent: bool, each: Callable[[Choice], Awaitable[Outcome]] | None = None
    ) -> Outcomes:
        """Judge every choice, whole unless `each` says how. A reply with none in it fails every check."""
        telemetry.count_tokens("primary", *transcript.tokens())
        sent = sent or transcript.only_error  # an upstream's error reaches the client whatever the policy
        if not transcript.choices or transcript.only_error:
            return self.unscored("The reply holds no answer that the guard can read.", sent=sent)

        def whole(choice: Choice) -> Awaitable[Outcome]:
            return self.scoring.judge(choice.case(self.prompt(choice.index)), transcript.trouble(choice), sent=sent)

        choices = sorted(transcript.choices.items())
        outcomes = await asyncio.gather(*((each or whole)(choice) for _, choice in choices))
        return {index: outcome for (index, _), outcome in zip(choices, outcomes, strict=True)}

    def unscored(self, reason: str, *, sent: bool) -> Outcomes:
        policy = self.served.policy
        findings = dict.fromkeys(policy.rules, Finding(status="failed", reason=reason))
        return {0: Outcome(policy.decide(findings, can_block=not sent or policy.mode == "shadow"), self.origin.prompt)}

    def conclude(self, outcomes: Outcomes) -> Verdict:
        """The request's one verdict, which is counted, logged and stored."""
        self.calls.close()
        verdicts = [outcome.verdict.model_copy(update={"id": self.id}) for outcome in outcomes.values()]
        verdict = Verdict.of_choices(verdicts).model_copy(update={"usage": self.calls.caller.usage.model_copy()})
        if not self._detached:
            telemetry.ADDED_LATENCY.labels(verdict.policy).observe(time.perf_counter() - self._answered)
        self.service.record(verdict, [outcome.judged for outcome in outcomes.values()])
        return verdict

    def conclude_later(self, judge: Callable[[], Awaitable[Outcomes]]) -> None:
        """Score after the reply has left. When too many are waiting, this one is reported as unscored."""
        self._detached = True
        if not self.service.has_room():
            self.conclude(self.unscored("Too many replies are waiting to be scored.", sent=True))
            return

        async def work() -> None:
            self.conclude(await judge())

        self.service.in_background(work()).add_done_callback(lambda _: self.calls.close())

    def headers(self, verdict: Verdict) -> list[tuple[bytes, bytes]]:
        timing = server_timing(self._answered - self._began, time.perf_counter() - self._answered)
        return [*verdict_headers(verdict, self.served.policy), timing]

    def block_error(self, verdict: Verdict) -> tuple[Json, list[tuple[bytes, bytes]]] | None:
        """The body and headers of a 400, where the policy blocks that way."""
        settings = self.served.settings
        if verdict.action != "block" or settings.block_status == 200:
            return None
        body = Refusal(400, "content_filter", self.block_message).body()
        shown = {"guard": verdict.for_client()} if self.details else {}
        return body | shown, [(b"x-should-retry", b"false"), *self.headers(verdict)]

    def close(self) -> None:
        if not self._detached:
            self.calls.close()
