"""What is particular to the middleware. The tests of shapes, streams and faults run against it too."""

import asyncio
from contextlib import asynccontextmanager

import pytest
import yaml
from fastapi import BackgroundTasks, FastAPI, Request
from fastapi.responses import JSONResponse
from fastapi.testclient import TestClient
from starlette.middleware.trustedhost import TrustedHostMiddleware

from guard import GuardError, GuardMiddleware
from tests.support.servers import request, until
from tests.support.wire import Say, chat_body, messages_body

CHECKS = {"word": {"type": "tests.support.checks:Word"}, "rated": {"type": "tests.support.checks:judged"}}
CONFIG = {"store": {"enabled": False}, "policies": {"default": {"checks": CHECKS}}}


def model_server(prefix="/v1", **options):
    """It says what the user said, and rates every answer 1."""

    @asynccontextmanager
    async def lifespan(app):
        yield {"seen": app.state.seen}
        app.state.seen.append("stopped")

    app = FastAPI(lifespan=lifespan)
    app.state.seen = []

    @app.post(f"{prefix}/chat/completions")
    async def chat(request: Request, later: BackgroundTasks):
        said = (await request.json())["messages"][-1]["content"]
        if said == "crash":
            raise KeyError(said)
        later.add_task(request.state.seen.append, request.headers.get("x-guard-purpose", "primary"))
        return chat_body([Say("1" if said == "Rate it." else said)])

    app.post("/v1/messages")(lambda: messages_body([Say("BAD.")]))
    app.add_exception_handler(Exception, lambda *_: JSONResponse({"oops": True}, 500))
    app.get("/healthz")(lambda: "mine")
    app.post("/survey/responses")(lambda: "thanks")
    app.add_middleware(TrustedHostMiddleware, allowed_hosts=["testserver"])
    app.add_middleware(GuardMiddleware, **options)
    return app


@pytest.mark.parametrize("prefix", ["/v1", "/openai/v1", ""])
def test_one_line_guards_the_app_and_extra_calls_stay_in_it(prefix):
    app = model_server(prefix, config=CONFIG)
    with TestClient(app) as client:
        replies = [client.post(f"{prefix}/chat/completions", json=request(text)) for text in ("Fine.", "BAD.")]
    assert [reply.headers["x-guard-action"] for reply in replies] == ["pass", "block"]
    assert replies[0].headers["x-guard-coverage"] == "full"
    assert sorted(app.state.seen) == ["judge", "judge", "primary", "primary", "stopped"]


def test_a_client_cannot_pose_as_an_extra_call():
    app = model_server(config=CONFIG)
    with TestClient(app) as client:
        reply = client.post("/v1/chat/completions", json=request("BAD."), headers={"x-guard-purpose": "sample"})
    assert reply.headers["x-guard-action"] == "block"
    assert "sample" not in app.state.seen


def test_the_apps_routes_come_before_the_guards():
    with TestClient(model_server(config=CONFIG)) as client:
        assert client.get("/healthz").json() == "mine"
        assert client.post("/survey/responses").json() == "thanks"
        assert client.get("/guard/nothing").json() == {"detail": "Not Found"}
        assert "guard_requests_in_flight" in client.get("/metrics").text
        scored = client.post("/guard/score", json={"input": "Hi", "actual_output": "Fine.", "model": "m"}).json()
    assert (scored["action"], scored["coverage"]) == ("pass", "full")


@pytest.mark.parametrize(
    ("settings", "status", "ours"),
    [
        ({}, 200, {}),
        ({"upstream": {"provider": "anthropic", "messages": False}}, 200, {}),
        ({"unguarded": "refuse"}, 403, {}),
        ({"upstream": {"messages": True}}, 200, {"x-guard-action": "block", "x-guard-coverage": "full"}),
        ({"upstream": {"provider": "anthropic"}}, 200, {"x-guard-action": "block", "x-guard-coverage": "full"}),
    ],
)
def test_the_messages_route_is_the_apps_own_until_it_is_switched_on(caplog, settings, status, ours):
    config = CONFIG | {"policies": {"default": {"checks": {"word": CHECKS["word"]}}}} | settings
    with TestClient(model_server(config=config)) as client:
        reply, _ = (client.post("/v1/messages", json=request()) for _ in range(2))
    shown = {name: value for name, value in reply.headers.items() if name in ("x-guard-action", "x-guard-coverage")}
    assert (reply.status_code, shown) == (status, ours)
    assert caplog.text.count("`upstream.messages: true`") == (not ours)


def test_what_the_app_raises_reaches_its_own_handler():
    with TestClient(model_server(config=CONFIG), raise_server_exceptions=False) as client:
        reply = client.post("/v1/chat/completions", json=request("crash"))
    assert (reply.status_code, reply.json()) == (500, {"oops": True})


def test_an_app_that_listens_for_a_disconnect_can_stop_its_own_work():
    app, work = FastAPI(), []

    @app.post("/v1/chat/completions")
    async def chat(request: Request):
        await request.body()
        work.append(asyncio.create_task(asyncio.Event().wait()))
        await asyncio.wait([*work, asyncio.create_task(request.receive())], return_when=asyncio.FIRST_COMPLETED)
        work[0].cancel()

    app.add_middleware(GuardMiddleware, config=CONFIG | {"upstream": {"timeout_s": 0.5}})
    with TestClient(app) as client:
        assert client.post("/v1/chat/completions", json=request()).status_code == 504
        until(lambda: work[0].cancelled(), timeout=5)


def test_with_no_arguments_it_reads_the_file_that_the_environment_names(tmp_path, monkeypatch):
    (tmp_path / "guard.yaml").write_text(yaml.safe_dump(CONFIG))
    monkeypatch.setenv("GUARD_CONFIG", str(tmp_path / "guard.yaml"))
    with TestClient(model_server()) as client:
        assert client.post("/v1/chat/completions", json=request("BAD.")).headers["x-guard-reasons"] == "word"
    monkeypatch.setenv("GUARD_CONFIG", str(tmp_path / "missing.yaml"))
    with pytest.raises(GuardError, match=r"missing\.yaml"):
        GuardMiddleware(FastAPI())
