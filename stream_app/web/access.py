"""Who may read: anyone on this machine or, once a token is set, whoever has it."""

import hmac
import ipaddress

from aiohttp import web

from reputation.errors import InputError
from stream_app.settings import Settings

COOKIE = "reputation_session"

SECURITY_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


class Gate:
    def __init__(self, settings: Settings) -> None:
        self._token = _bytes(settings.http_token.get_secret_value()) if settings.http_token else b""
        if not self._token and not is_loopback(settings.http_host):
            raise InputError(
                f"set REPUTATION_HTTP_TOKEN to listen on {settings.http_host}, which is not loopback"
            )
        # A browser keeps this rather than the token itself.
        self._session = hmac.new(self._token, COOKIE.encode(), "sha256").hexdigest()

    def check(self, request: web.Request) -> None:
        if not self._token:
            # A foreign page can point its own name at loopback, but that name still shows in `Host`.
            if not is_loopback(_without_port(request.host)):
                raise web.HTTPForbidden(text="Without REPUTATION_HTTP_TOKEN, use localhost or 127.0.0.1.")
            return
        scheme, _, offered = request.headers.get("Authorization", "").partition(" ")
        session = _bytes(request.cookies.get(COOKIE, ""))
        bears_token = scheme.lower() == "bearer" and self.is_token(offered)
        if not (bears_token or hmac.compare_digest(session, self._session.encode())):
            raise web.HTTPUnauthorized(text="Send the token as `Authorization: Bearer TOKEN`.")

    def is_token(self, offered: str) -> bool:
        return bool(self._token) and hmac.compare_digest(_bytes(offered), self._token)

    def remember(self, request: web.Request, response: web.StreamResponse) -> None:
        secure = request.secure or request.headers.get("X-Forwarded-Proto") == "https"
        response.set_cookie(COOKIE, self._session, httponly=True, samesite="Lax", secure=secure)


def is_loopback(host: str) -> bool:
    """
    >>> [is_loopback(host) for host in ("localhost", "::1", "0.0.0.0", "127.0.0.1.example")]
    [True, True, False, False]
    """
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def _without_port(host: str) -> str:
    return host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]


def _bytes(text: str) -> bytes:
    return text.encode(errors="surrogatepass")
