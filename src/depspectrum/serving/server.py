"""An app with its page, on a port."""

import logging
import mimetypes
import os
import socket
from pathlib import Path

import uvicorn
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, PlainTextResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from depspectrum.common.errors import InputError
from depspectrum.serving.guard import Guard

log = logging.getLogger(__name__)

PAGES = Path(__file__).with_name("pages")
USUAL_PORT = 8001
_FURTHER_PORTS = 20  # that are tried, if none was asked for
_MOST_CONNECTIONS = 256


def app_with_page(page: str) -> FastAPI:
    """Every refusal is plain text."""
    mimetypes.add_type("text/javascript", ".js")  # Windows' registry may say otherwise
    app = FastAPI(openapi_url=None)
    app.mount("/pages", StaticFiles(directory=PAGES))
    app.get("/")(lambda: FileResponse(PAGES / page))

    def refusal(request: Request, error: Exception) -> PlainTextResponse:
        if isinstance(error, HTTPException):
            return PlainTextResponse(error.detail, error.status_code, error.headers)
        if isinstance(error, RequestValidationError):
            faults = (f"{each['loc'][-1]}: {each['msg']}" for each in error.errors())
            return PlainTextResponse("; ".join(faults), 400)
        if isinstance(error, OSError):
            return PlainTextResponse(f"This could not be saved: {error.strerror}.", 507)
        return PlainTextResponse(str(error), 400)

    for kind in (HTTPException, RequestValidationError, OSError, InputError, ClientDisconnect):
        app.add_exception_handler(kind, refusal)
    return app


def listening(host: str, port: int | None) -> socket.socket:
    family, cause = socket.AF_INET6 if ":" in host else socket.AF_INET, ""
    for number in range(USUAL_PORT, USUAL_PORT + _FURTHER_PORTS) if port is None else [port]:
        try:
            return socket.create_server((host, number), family=family)
        except OSError as error:
            cause = os.strerror(error.errno) if error.errno and error.errno > 0 else str(error)
    raise InputError(
        f"cannot listen on {host}, port {port or USUAL_PORT}: {cause}. Change --port or --host."
    )


def address_of(bound: socket.socket, token: str | None = None) -> str:
    host, port = bound.getsockname()[:2]
    host = (
        socket.gethostname() if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    )
    return f"http://{host}:{port}/" + (f"?token={token}" if token else "")


def run(app: FastAPI, bound: socket.socket, host: str, token: str | None = None) -> None:
    # Replies go out as a head and a body, between which Nagle's algorithm would wait.
    bound.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    settings = uvicorn.Config(
        Guard(app, host, token),
        interface="asgi3",
        lifespan="off",
        ws="none",
        log_level="error",
        access_log=False,
        proxy_headers=False,
        server_header=False,
        limit_concurrency=_MOST_CONNECTIONS,
        timeout_graceful_shutdown=2,
    )
    uvicorn.Server(settings).run([bound])
