"""Keeps other sites, and other people on the network, away from a server."""

import ipaddress
import secrets
import socket
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_LOOPBACK = ("127.0.0.1", "localhost")
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' blob: data:; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_COOKIE_SECONDS = 365 * 24 * 3600


class Guard:
    """With a `secret`, the server is on the network, and every request needs it."""

    def __init__(self, app: ASGIApp, secret: str | None) -> None:
        self._app, self._secret = app, secret

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        await (self._answer(Request(scope)) or self._app)(scope, receive, send_with_headers)

    def _answer(self, request: Request) -> Response | None:
        """None where the request may pass."""
        headers, host = request.headers, request.headers.get("host", "")
        if not self._is_ours(host):
            return PlainTextResponse("This server does not answer to that name.", 403)
        is_link = headers.get("sec-fetch-mode") == "navigate" and request.scope["path"] == "/"
        from_elsewhere = headers.get("sec-fetch-site") in ("cross-site", "same-site") and not is_link
        origin = f"{request.scope['scheme']}://{host}"
        if from_elsewhere or headers.get("origin", origin) != origin:
            return PlainTextResponse("Other sites may not use this server.", 403)
        return self._check_secret(request, self._secret) if self._secret else None

    def _check_secret(self, request: Request, secret: str) -> Response | None:
        # Cookies do not tell ports apart.
        cookie = f"dartlit-{request.scope['server'][1]}"
        in_query, bearer = request.query_params.get("key"), request.headers.get("authorization", "")
        shown = in_query or bearer.removeprefix("Bearer ") or request.cookies.get(cookie, "")
        if not secrets.compare_digest(shown.encode(), secret.encode()):
            return PlainTextResponse("Scan the QR code, or open the address that dartlit play printed.", 401)
        if not (
            in_query and request.scope["path"] == "/" and "text/html" in request.headers.get("accept", "")
        ):
            return None
        response = RedirectResponse("/", 303)
        response.set_cookie(cookie, secret, _COOKIE_SECONDS, secure=True, httponly=True)
        return response

    def _is_ours(self, host: str) -> bool:
        """Another site can point its own name at this machine, but not an address."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
            if name in _LOOPBACK or not self._secret:
                return name in _LOOPBACK
            machine = socket.gethostname().lower()
            return name in (machine, f"{machine}.local") or bool(ipaddress.ip_address(name))
        except ValueError:
            return False
