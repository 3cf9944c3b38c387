"""What a request must pass before an app sees it."""

import asyncio
import ipaddress
import secrets
import socket
from dataclasses import dataclass

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_BODY = 4 * 2**20  # bytes, as in UDPipe
_SILENT_SECONDS = 30
_TOO_LARGE = f"A request may have {MAX_BODY // 2**20} MiB. Send the text in parts."
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'; base-uri 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def is_loopback(host: str) -> bool:
    return ipaddress.ip_address(host).is_loopback if _is_address(host) else host == "localhost"


def _is_address(host: str) -> bool:
    try:
        ipaddress.ip_address(host)
    except ValueError:
        return False
    return True


@dataclass(frozen=True)
class Guard:
    app: ASGIApp
    host: str  # on which it listens
    token: str | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        received = 0

        async def limited() -> Message:
            nonlocal received
            try:
                message = await asyncio.wait_for(receive(), _SILENT_SECONDS)
            except TimeoutError:  # or it would keep its place in the queue for ever
                raise HTTPException(408, "The rest of the request did not come.") from None
            if (received := received + len(message.get("body", b""))) > MAX_BODY:
                raise HTTPException(413, _TOO_LARGE)
            return message

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        await (self._answer(Request(scope)) or self.app)(scope, limited, with_headers)

    def _answer(self, request: Request) -> Response | None:
        """None if the app may have the request."""
        headers, host = request.headers, request.headers.get("host", "")
        if not self._is_ours(host):
            return PlainTextResponse("This server does not answer to that Host.", 400)
        is_own_origin = headers.get("origin", f"//{host}").partition("//")[2] == host
        if not is_own_origin or headers.get("sec-fetch-site", "none") not in (
            "none",
            "same-origin",
        ):
            return PlainTextResponse(
                "Another site's page may not use this server. Type its address.", 403
            )
        if int(headers.get("content-length", 0)) > MAX_BODY:
            return PlainTextResponse(_TOO_LARGE, 413)
        return self._without_token(request) if self.token else None

    def _is_ours(self, header: str) -> bool:
        """Another site can lead a browser here only under a name of its own."""
        name = (
            header[1:].partition("]")[0] if header[:1] == "[" else header.partition(":")[0]
        ).lower()
        if is_loopback(name) or name == self.host.lower():
            return True
        own = socket.gethostname().lower()
        return not is_loopback(self.host) and (_is_address(name) or name in (own, f"{own}.local"))

    def _without_token(self, request: Request) -> Response | None:
        assert self.token
        cookie, token = f"depspectrum{request.scope['server'][1]}", self.token.encode()
        if secrets.compare_digest(request.query_params.get("token", "").encode(), token):
            response = RedirectResponse("/", 303)  # so that the address bar does not keep it
            response.set_cookie(cookie, self.token, httponly=True, samesite="strict")
            return response
        if secrets.compare_digest(request.cookies.get(cookie, "").encode(), token):
            return None
        return PlainTextResponse("Open the address that the command printed, with its token.", 401)
