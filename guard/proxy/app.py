"""The routes, assembled."""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.routing import Route

from guard import review, telemetry
from guard.config import Source
from guard.proxy.headers import EXPOSED
from guard.proxy.playground import Playground
from guard.proxy.routes import ApiRoute, ScoreRoute
from guard.proxy.service import Service
from guard.runtime import Guard

ADMIN_TOKEN = "GUARD_ADMIN_TOKEN"
PLAYGROUND = "/guard/ui/playground"


def create_app(config: Source = None, *, upstream: str | None = None) -> Starlette:
    """The proxy as an ASGI app, to serve or to mount in another. `config` is a YAML file or a dict."""
    return app_for(Service(Guard.from_config(config, upstream=upstream)))


def app_for(service: Service, *, demo: bool = False) -> Starlette:
    """In the demo, `/` leads to the playground."""

    async def healthz(request: Request) -> Response:
        return JSONResponse({"status": "ok"})

    async def readyz(request: Request) -> Response:
        return JSONResponse({"status": "ready"}) if service.ready else JSONResponse({"status": "loading"}, 503)

    def metrics(request: Request) -> Response:
        return Response(telemetry.exposition(), media_type=CONTENT_TYPE_PLAIN_0_0_4)

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        service.start()
        yield
        await service.aclose()

    middleware = []
    if origins := service.config.cors_origins:
        middleware.append(
            Middleware(CORSMiddleware, origins, allow_methods=["*"], allow_headers=["*"], expose_headers=EXPOSED)
        )
    routes = [
        Route("/healthz", healthz),
        Route("/readyz", readyz),
        Route("/metrics", metrics),
        Route("/guard/score", ScoreRoute(service), methods=["POST"]),
        *review.routes(service.store, os.environ.get(ADMIN_TOKEN) or None, Playground(service, demo=demo)),
    ]
    if demo:
        routes.append(Route("/", RedirectResponse(PLAYGROUND)))
    app = Starlette(routes=routes, middleware=middleware, lifespan=lifespan)
    app.router.default = ApiRoute(service)
    return app
