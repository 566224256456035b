"""Bodies read from a real socket, with and without TLS, on both event loops."""

import asyncio
import ssl

import pytest
import trustme
import uvloop

from guard.llm.endpoint import NETWORK_ERRORS, Endpoint
from guard.llm.settings import EndpointSettings

CHUNKED = b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n"
END = b"0\r\n\r\n"


def framed(chunk):
    return b"%x\r\n%s\r\n" % (len(chunk), chunk)


class Wire:
    """A server that sends each request the packets in `script`. None drops the connection, and a number pauses."""

    def __init__(self):
        self.script = []

    async def serve(self, reader, writer):
        while await reader.read(4096):
            for packet in self.script:
                if packet is None:
                    writer.transport.abort()
                    return
                if isinstance(packet, bytes):
                    writer.write(packet)
                await asyncio.sleep(0.002 if isinstance(packet, bytes) else packet)
        writer.close()

    async def fetch(self, *script):
        self.script, self.got = script, b""
        response = await self.endpoint.send("GET", self.endpoint.url("x"), (), b"")
        try:
            async for chunk in response.aiter_bytes():
                self.got += chunk
        finally:
            await response.aclose()
        return self.got


@pytest.fixture(params=["asyncio http", "asyncio https", "uvloop http", "uvloop https"])
def run(request, tmp_path, monkeypatch):
    loop, scheme = request.param.split()
    context = None
    if scheme == "https":
        authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        authority.issue_cert("127.0.0.1").configure_cert(context)
        authority.cert_pem.write_to_path(tmp_path / "ca.pem")
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))

    async def main(test, timeout_s):
        wire = Wire()
        server = await asyncio.start_server(wire.serve, "127.0.0.1", 0, ssl=context)
        url = f"{scheme}://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        wire.endpoint = Endpoint(EndpointSettings(base_url=url), timeout_s=timeout_s, reserve=0)
        try:
            await asyncio.wait_for(test(wire), 20)
        finally:
            await wire.endpoint.aclose()
            server.close()

    return lambda test, timeout_s=30: (uvloop if loop == "uvloop" else asyncio).run(main(test, timeout_s))


@pytest.mark.parametrize("fault", [[None], [b"zz\r\n", None], [30]], ids=["dropped", "garbled", "silent"])
def test_a_fault_between_chunks_is_an_error_and_the_next_call_works(run, fault):
    async def test(wire):
        with pytest.raises(NETWORK_ERRORS):
            await wire.fetch(CHUNKED, *[framed(b"a")] * 5, 0.1, *fault)
        assert wire.got == b"aaaaa"
        assert await wire.fetch(CHUNKED, framed(b"b"), END) == b"b"

    run(test, timeout_s=0.5)
