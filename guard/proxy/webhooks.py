"""Telling other systems of flags and blocks. A message holds no text of the conversation, and delays no request."""

import asyncio
import base64
import hmac
import logging
import re
import time
from collections.abc import Sequence
from contextlib import suppress

import aiohttp

from guard import telemetry
from guard.config import Webhook
from guard.core.attribution import Attribution
from guard.core.errors import GuardError
from guard.core.verdict import Verdict
from guard.formats.wire import Json, dumps
from guard.llm.endpoint import NETWORK_ERRORS
from guard.llm.settings import secret

log = logging.getLogger(__name__)

_PAUSES_S = (1, 5, 25)
_TIMEOUT = aiohttp.ClientTimeout(total=10)
_LAST_CHANCE_S = 5


class Webhooks:
    def __init__(self, settings: Sequence[Webhook]) -> None:
        self._receivers = [_Receiver(one, f"webhooks.{at}") for at, one in enumerate(settings)]
        self._client: aiohttp.ClientSession | None = None
        self._sending: set[asyncio.Task[None]] = set()

    def notify(self, verdict: Verdict, attribution: Attribution, address: str) -> None:
        """A flag for a failed check says nothing of the answer, and under overload would crowd out those that do."""
        if attribution.test or (verdict.action == "flag" and verdict.cause != "content"):
            return
        for receiver in self._receivers:
            if verdict.action in receiver.settings.actions and receiver.has_room():
                self._client = self._client or aiohttp.ClientSession(timeout=_TIMEOUT, trust_env=True)
                body = dumps(receiver.message(verdict, attribution, address))
                self._sending.add(task := asyncio.create_task(receiver.send(self._client, verdict.id, body)))
                task.add_done_callback(self._sending.discard)

    async def aclose(self) -> None:
        if self._sending:
            for task in (await asyncio.wait(self._sending, timeout=_LAST_CHANCE_S))[1]:
                task.cancel()
        if self._client:
            await self._client.close()


class _Receiver:
    def __init__(self, settings: Webhook, where: str) -> None:
        self.settings, self._where = settings, where
        self._url = secret(settings.url_env)
        if not re.fullmatch(r"https?://[^\s/?#]+\S*", self._url):
            raise GuardError(f"{where}.url_env: that variable must hold an http:// or https:// address")
        self._key = _key(secret(settings.secret_env), where) if settings.secret_env else None
        self._minute_ends = 0.0
        self._sent = self._left_out = 0

    def has_room(self) -> bool:
        if (now := time.monotonic()) >= self._minute_ends:
            self._minute_ends, self._sent = now + 60, 0
        if self._sent >= self.settings.per_minute:
            self._left_out += 1
            telemetry.SHED.labels("webhook").inc()
            return False
        self._sent += 1
        return True

    def message(self, verdict: Verdict, attribution: Attribution, address: str) -> Json:
        link = f"{(self.settings.console_url or address).rstrip('/')}/guard/ui/verdicts/{verdict.id}"
        left_out, self._left_out = self._left_out, 0
        if self.settings.format == "json":
            return {"event": "verdict", **verdict.scores(), **attribution.known(), "url": link, "left_out": left_out}
        done = "would have been " * (verdict.mode == "shadow") + ("blocked" if verdict.action == "block" else "flagged")
        whose = f" of {attribution.client}" if attribution.client else ""
        more = f" {left_out} more were left out by the rate limit." if left_out else ""
        # Only names from the configuration go in, and they hold none of Slack's markup.
        reasons = ", ".join(verdict.reasons)
        return {"text": f"<{link}|An answer>{whose}: {done} under the policy {verdict.policy}, by `{reasons}`.{more}"}

    async def send(self, client: aiohttp.ClientSession, verdict_id: str, body: bytes) -> None:
        status = 0
        for pause in (0, *_PAUSES_S):
            await asyncio.sleep(pause)
            headers = self._headers(verdict_id, body)
            with suppress(*NETWORK_ERRORS):
                async with client.post(self._url, data=body, headers=headers, allow_redirects=False) as reply:
                    status = reply.status
                if status < 500 and status not in (408, 429):
                    break
        if not 200 <= status < 300:  # the address itself may be the secret
            telemetry.SHED.labels("webhook").inc()
            log.warning("%s did not take verdict %s (%s).", self._where, verdict_id, status or "no reply")

    def _headers(self, verdict_id: str, body: bytes) -> dict[str, str]:
        """As the Standard Webhooks specification has them."""
        now = str(int(time.time()))
        headers = {"content-type": "application/json", "webhook-id": verdict_id, "webhook-timestamp": now}
        if self._key:
            signature = hmac.digest(self._key, f"{verdict_id}.{now}.".encode() + body, "sha256")
            headers["webhook-signature"] = f"v1,{base64.b64encode(signature).decode()}"
        return headers


def _key(written: str, where: str) -> bytes:
    if not written.startswith("whsec_"):
        return written.encode()
    try:
        return base64.b64decode(written.removeprefix("whsec_"), validate=True)
    except ValueError:
        raise GuardError(f"{where}.secret_env: what follows whsec_ must be base64") from None
