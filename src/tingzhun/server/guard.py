"""Who may ask, and how much they may send. It stands before every route and socket."""

import asyncio
import ipaddress
import re
import secrets
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.types import Message as Event

from tingzhun.core.messages import Message, language
from tingzhun.server.errors import refusal
from tingzhun.server.service import Limits

_UPLOADS = ("/api/recordings", "/v1/audio/transcriptions")
_PUBLIC = ("/healthz", "/page/base.css", "/page/icon.svg")  # the last two dress the token's form
# These can do without the workspace, and call `require_token` for a request that does not.
_OPEN = re.compile(r"/api/(live|ask)|/v1/(audio/transcriptions|models(/[^/]*)?)")
_HAS_TOKEN = "tingzhun.has_token"
_COOKIE_SECONDS = 365 * 24 * 3600
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; media-src 'self' blob:; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


@dataclass(frozen=True)
class Access:
    token: str
    hosts: Collection[str] = ()  # names besides loopback, which count only if it is shared
    is_shared: bool = False  # other machines may reach it, so even recognition needs the token


def require_token(connection: HTTPConnection) -> None:
    """Refuse a request to an open route that turns out to need the workspace."""
    if not connection.scope[_HAS_TOKEN]:
        raise HTTPException(401, Message("needs_token"))


def is_loopback(host: str) -> bool:
    address = _address(host)
    return address.is_loopback if address else host.lower() == "localhost"


class Guard:
    def __init__(self, app: ASGIApp, access: Access, limits: Limits, workspace: str) -> None:
        self._app, self._access, self._limits, self._workspace = app, access, limits, workspace

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        maximum = self._limits.upload if scope["path"] in _UPLOADS else self._limits.body
        received, is_reading = 0, scope["type"] == "http"

        async def counted() -> Event:
            nonlocal received, is_reading
            try:
                async with asyncio.timeout(self._limits.stall if is_reading else None):
                    message = await receive()
            except TimeoutError:
                raise HTTPException(408, Message("request_stalled")) from None
            is_reading = message.get("more_body", False)
            if (received := received + len(message.get("body", b""))) > maximum:
                raise HTTPException(413, _too_large(maximum))
            return message

        async def with_headers(message: Event) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        connection = HTTPConnection(scope)
        language.set("zh" if connection.query_params.get("lang") == "zh" else "en")
        answer = self._answer(connection)
        if not answer and int(connection.headers.get("content-length", 0)) > maximum:
            answer = refusal(413, _too_large(maximum))
        if answer and scope["type"] == "websocket":
            return await send({"type": "websocket.close", "code": 1008})
        return await (answer or self._app)(scope, counted, with_headers)

    def _answer(self, connection: HTTPConnection) -> Response | None:
        """Return the answer to a request that is not to reach the application."""
        headers, path, token = connection.headers, connection.scope["path"], self._access.token
        host = headers.get("host", "").lower()
        if not self._is_own(host):
            return refusal(403, Message("unknown_host"))
        is_visit = path == "/" and headers.get("sec-fetch-mode") == "navigate"
        is_foreign = headers.get("sec-fetch-site") in ("cross-site", "same-site") and not is_visit
        if is_foreign or headers.get("origin", f"://{host}").lower().partition("://")[2] != host:
            return refusal(403, Message("foreign_site"))
        if connection.query_params.get("workspace") not in (None, self._workspace):
            return refusal(412, Message("other_workspace"))
        cookie = f"tingzhun-{self._workspace}"  # browsers share cookies between ports
        in_address = connection.query_params.get("token", "").strip()
        if path == "/" and _is(in_address, token):
            answer = RedirectResponse(".", 303)
            answer.set_cookie(cookie, token, _COOKIE_SECONDS, httponly=True, samesite="lax")
            return answer
        bearer = headers.get("authorization", "").partition(" ")[2].strip()
        given = bearer, in_address, connection.cookies.get(cookie)
        connection.scope[_HAS_TOKEN] = has_token = any(_is(each, token) for each in given)
        if has_token or path in _PUBLIC or (_OPEN.fullmatch(path) and not self._access.is_shared):
            return None
        if path == "/" and "text/html" in headers.get("accept", ""):
            form = Path(__file__).with_name("token.html").read_text("utf-8")
            is_wrong = "token" in connection.query_params
            return HTMLResponse(form.replace(" hidden", "") if is_wrong else form, 401)
        return refusal(401, Message("needs_token"))

    def _is_own(self, host: str) -> bool:
        """Return whether the host is ours. An attacker can point a name here, but no address."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
        except ValueError:
            return False
        is_allowed = bool(_address(name)) or name in self._access.hosts
        return is_loopback(name) or (self._access.is_shared and is_allowed)


def _too_large(maximum: int) -> Message:
    return Message("request_too_large", maximum=maximum / 10**6)


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


def _is(given: str | None, token: str) -> bool:
    return secrets.compare_digest((given or "").encode(errors="replace"), token.encode())
