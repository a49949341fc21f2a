"""Who may ask: the token or its cookie, under a known host name, and not from another site."""

import base64
import hashlib
import hmac
from http import HTTPStatus
from pathlib import Path

from aiohttp import web
from aiohttp.typedefs import Handler
from yarl import URL

from adapters.config.host_settings import HostSettings
from adapters.panel.sessions import SIGNED_IN_FOR, Sessions
from adapters.panel.sign_in import address_of, is_loopback, read_sign_in_link
from adapters.panel.wire import ApiError

OPEN_PATH = "/healthz"
_SIGN_IN_PAGE = (Path(__file__).with_name("static") / "sign-in.html").read_text("utf-8")
# Files need the token, so that page holds its script, which the policy allows by its hash.
_SIGN_IN_SCRIPT = _SIGN_IN_PAGE.partition("<script>")[2].partition("</script>")[0]
_SCRIPT_HASH = base64.b64encode(hashlib.sha256(_SIGN_IN_SCRIPT.encode()).digest()).decode()

_LOGO = "/static/logo.svg"
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; "
    f"script-src 'self' 'sha256-{_SCRIPT_HASH}'; style-src 'self'; "
    "img-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'; require-trusted-types-for 'script'",
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "Server": "Guildmate",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


async def add_headers(request: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(_HEADERS)
    if request.path == _LOGO and response.status == HTTPStatus.OK:
        # As the tab's icon, it would be fetched again at each change of the address.
        response.headers["Cache-Control"] = "max-age=86400"


class Access:
    def __init__(self, host: HostSettings, token: str) -> None:
        self._names = {_host_name(name) for name in (host.panel_host, *host.panel_hostnames)}
        self._public = not is_loopback(host.panel_host)
        self._token = token
        self._sessions = Sessions(host.data_dir, _encoded(token))
        # A cookie goes to every port of a host. So named, two panels can share one.
        self._cookie = f"guildmate-{hmac.new(_encoded(token), b'cookie', 'sha256').hexdigest()[:8]}"

    @web.middleware
    async def guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        self._check_host(request)
        if request.path == OPEN_PATH:
            return await handler(request)
        by_cookie = self._sessions.is_open(request.cookies.get(self._cookie, ""))
        if request.path == "/" and "token" in request.query:
            token, view = read_sign_in_link(request.query["token"])
            if by_cookie:
                return _redirect(view)
            if _same(token, self._token):
                return self._sign_in(request, view)
        scheme, _, bearer = request.headers.get("Authorization", "").partition(" ")
        by_bearer = scheme.lower() == "bearer" and _same(bearer, self._token)
        if not (by_bearer or by_cookie):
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
            message = "The panel does not know that host name. Add the name to panel_hostnames."
            raise ApiError(HTTPStatus.FORBIDDEN, "foreign_host", message)

    def _sign_in(self, request: web.Request, view: str) -> web.Response:
        response = _redirect(view)
        response.set_cookie(
            self._cookie,
            self._sessions.begin(),
            max_age=SIGNED_IN_FOR,
            httponly=True,
            samesite="Strict",
            secure=request.headers.get("X-Forwarded-Proto") == "https",
        )
        return response

    async def sign_out(self, request: web.Request) -> web.Response:
        self._sessions.end(request.cookies.get(self._cookie, ""))
        response = web.Response(status=HTTPStatus.NO_CONTENT)
        response.del_cookie(self._cookie)
        return response


def _redirect(view: str) -> web.Response:
    """Takes the token out of the address bar. Given no view, a browser keeps the one it has."""
    return web.Response(status=HTTPStatus.SEE_OTHER, headers={"Location": f"./{view}"})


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
        page = _SIGN_IN_PAGE
        response.text = page.replace(" hidden>", ">") if request.query.get("token") else page
        response.content_type = "text/html"
    response.headers["WWW-Authenticate"] = "Bearer"
    return response
