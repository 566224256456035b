"""An upstream that breaks HTTP's chunked framing, on each kind of call."""

import gzip
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest

from tests.support.checks import own
from tests.support.servers import request
from tests.support.upstream import SSE
from tests.support.wire import chunk


class Garbling(BaseHTTPRequestHandler):
    """Sends one good chunk, then a bad size line, and closes."""

    def do_POST(self):
        self.rfile.read(int(self.headers["content-length"]))
        status, headers, body = self.server.reply
        fields = "".join(f"{name}: {value}\r\n" for name, value in {"transfer-encoding": "chunked", **headers}.items())
        self.wfile.write(b"HTTP/1.1 %d X\r\n%s\r\n%x\r\n%s\r\n" % (status, fields.encode(), len(body), body))
        time.sleep(0.1)
        self.wfile.write(b"zz\r\n")


@pytest.fixture
def garbling():
    with ThreadingHTTPServer(("127.0.0.1", 0), Garbling) as server:
        server.url, server.reply = f"http://127.0.0.1:{server.server_port}/v1", (200, {}, b"{")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize(
    ("route", "reply"),
    [
        ("embeddings", (200, {}, b"{")),
        ("chat/completions", (500, {}, b"{")),
        ("chat/completions", (200, SSE | {"content-encoding": "gzip"}, gzip.compress(chunk({"content": "One."}))[:-8])),
    ],
    ids=["relayed", "error body", "gzip stream"],
)
def test_the_clients_reply_breaks_off(serve, garbling, route, reply):
    garbling.reply = reply
    server = serve({"upstream": {"base_url": garbling.url, "timeout_s": 0.5}}, checks={"word": own("Word")})
    with pytest.raises(httpx.RemoteProtocolError):
        server.http.post(f"/v1/{route}", json=request(stream=True), timeout=20)


def test_an_extra_call_fails_before_the_deadline(serve, garbling):
    config = {"upstream": {"timeout_s": 0.5}, "judges": {"default": {"base_url": garbling.url}}}
    reply = serve(config, checks={"rated": own("judged")}, deadline_s=600).chat()
    assert reply.headers["x-guard-reasons"] == "rated:failed"
