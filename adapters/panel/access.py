"""Who may ask: the token or its cookie, under a known host name, and not from another site."""

import hmac
from http import HTTPStatus
from pathlib import Path

from aiohttp import web
from aiohttp.typedefs import Handler
from yarl import URL

from adapters.config.host_settings import HostSettings
from adapters.panel.sign_in import address_of, is_loopback
from adapters.panel.wire import ApiError
from models.moment import DAY

OPEN_PATH = "/healthz"
_SIGNED_IN_FOR = int(30 * DAY)
_SIGN_IN_PAGE = Path(__file__).with_name("static") / "sign-in.html"

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'; require-trusted-types-for 'script'",
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "Server": "Guildmate",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


async def add_headers(_request: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(_HEADERS)


class Access:
    def __init__(self, host: HostSettings, token: str) -> None:
        self._names = {_host_name(name) for name in (host.panel_host, *host.panel_hostnames)}
        self._public = not is_loopback(host.panel_host)
        self._token = token
        # Derived, as a cookie goes to every port of a host. So named, two panels can share one.
        self._session = self._derive(b"session")
        self._cookie = f"guildmate-{self._derive(b'cookie')[:8]}"

    @web.middleware
    async def guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        self._check_host(request)
        if request.path == OPEN_PATH:
            return await handler(request)
        if request.path == "/" and _same(request.query.get("token", ""), self._token):
            return self._sign_in(request)
        scheme, _, bearer = request.headers.get("Authorization", "").partition(" ")
        by_bearer = scheme.lower() == "bearer" and _same(bearer, self._token)
        if not by_bearer and not _same(request.cookies.get(self._cookie, ""), self._session):
            return _unauthorized(request)
        # A browser adds the cookie by itself, so only the page's origin shows who is asking.
        must_show_origin = "Origin" in request.headers or not (
            by_bearer or request.method in ("GET", "HEAD")
        )
        if must_show_origin and not _from_own_page(request):
            message = "Only the panel's own pages may send this."
            raise ApiError(HTTPStatus.FORBIDDEN, "foreign_origin", message)
        return await handler(request)

    def _check_host(self, request: web.Request) -> None:
        """Another site can point its own name at this machine, but it cannot be an address."""
        name = _host_name(request.headers.get("Host", "localhost"))
        if not (name in self._names or is_loopback(name) or (self._public and address_of(name))):
            message = "The panel does not go by that host name. Add it to panel_hostnames."
            raise ApiError(HTTPStatus.FORBIDDEN, "foreign_host", message)

    def _sign_in(self, request: web.Request) -> web.Response:
        """Redirects, so that the token leaves the address bar."""
        response = web.Response(status=HTTPStatus.SEE_OTHER, headers={"Location": "./"})
        response.set_cookie(
            self._cookie,
            self._session,
            max_age=_SIGNED_IN_FOR,
            httponly=True,
            samesite="Strict",
            secure=request.headers.get("X-Forwarded-Proto") == "https",
        )
        return response

    async def sign_out(self, _request: web.Request) -> web.Response:
        response = web.Response(status=HTTPStatus.NO_CONTENT)
        response.del_cookie(self._cookie)
        return response

    def _derive(self, purpose: bytes) -> str:
        return hmac.new(_encoded(self._token), purpose, "sha256").hexdigest()


def _encoded(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def _same(offered: str, secret: str) -> bool:
    return hmac.compare_digest(_encoded(offered.strip()), _encoded(secret))


def _host_name(text: str) -> str:
    """From a Host header, or from a name or URL as the operator typed it."""
    try:
        return (URL(text if "://" in text else f"//{text}").host or text).rstrip(".")
    except ValueError:
        return text


def _from_own_page(request: web.Request) -> bool:
    # The first holds behind a proxy that rewrites Host, but is not sent over plain remote HTTP.
    return (
        request.headers.get("Sec-Fetch-Site") == "same-origin"
        or request.headers.get("Origin", "").partition("://")[2] == request.host
    )


def _unauthorized(request: web.Request) -> web.Response:
    message = (
        "The panel token is missing or wrong. Send it as Authorization: Bearer TOKEN; "
        "`guildmate panel --token` prints it."
    )
    response = ApiError(HTTPStatus.UNAUTHORIZED, "unauthorized", message).response()
    if "text/html" in request.headers.get("Accept", ""):
        page = _SIGN_IN_PAGE.read_bytes()
        response.body = page.replace(b" hidden>", b">") if "token" in request.query else page
        response.content_type = "text/html"
    response.headers["WWW-Authenticate"] = "Bearer"
    return response
