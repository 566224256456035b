"""A reply that is not streamed."""

from guard.llm.body import Body
from guard.llm.wire import dumps
from guard.proxy.edits import Edits
from guard.proxy.exchange import Exchange
from guard.proxy.headers import UNCOVERED
from guard.proxy.http import JSON, Connection
from guard.proxy.relay import decoded_headers, too_large


async def guard_plain(connection: Connection, exchange: Exchange, body: Body) -> None:
    response, raw = body.response, await _whole(body, exchange.service.config.limits.reply_bytes)
    exchange.answered()
    headers = decoded_headers(response)
    reader = exchange.origin.format.reader()
    payload, step = reader.read_body(raw)
    if reader.transcript.only_error:
        return await connection.reply(response.status_code, [*headers, UNCOVERED], raw)

    outcomes = await exchange.judge(reader.transcript, sent=False)
    verdict = exchange.conclude(outcomes)
    if error := exchange.block_error(verdict):
        return await connection.reply(400, [JSON, *error[1]], dumps(error[0]))

    edits = Edits()
    for index, outcome in outcomes.items():
        if outcome.replacement:
            edits.add_answer(reader.transcript.choices[index], outcome.replacement)
    if payload and edits.apply(step.pieces):
        reader.scrub(payload, edits.choices)
    if blocked := [index for index, outcome in outcomes.items() if outcome.verdict.action == "block"]:
        payload = reader.blocked_body(payload, blocked, exchange.block_message)
    if payload is not None and (blocked or edits.choices or exchange.details):
        raw = dumps(payload | {"guard": verdict.for_client()} if exchange.details else payload)
        headers = [*(header for header in headers if header[0] not in (b"content-type", b"etag")), JSON]
    return await connection.reply(response.status_code, [*headers, *exchange.headers(verdict)], raw)


async def _whole(body: Body, limit: int) -> bytes:
    raw = bytearray()
    while chunk := await body.read():
        raw += chunk
        if len(raw) > limit:
            raise too_large(limit)
    return bytes(raw)
