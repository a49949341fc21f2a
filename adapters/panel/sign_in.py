"""The panel's token, its address, and the link that signs a browser in."""

import errno
import ipaddress
import os
import re
import secrets
import socket
import tempfile
from pathlib import Path
from urllib.parse import unquote_plus

from filelock import FileLock
from yarl import URL

from adapters.config.host_settings import HostSettings
from models.errors import GuildmateError, InputError

TOKEN_FILE = "panel-token"
SHORTEST_PUBLIC_TOKEN = 16
_FEWEST_DIFFERENT_CHARACTERS = 6
_LOOPBACK_OF = {"0.0.0.0": "127.0.0.1", "::": "::1"}
_LINK = re.compile(r"/\?token=(?P<token>[^&#\s>]+)(?P<view>#/[\w/]+)?", re.ASCII)


class PortError(GuildmateError):
    """The panel's port cannot be taken, though another may be."""


def panel_token(host: HostSettings) -> str:
    """Makes one if there is none yet. The data folder must exist."""
    return chosen_token(host) or _stored_token(host.data_dir / TOKEN_FILE)


def chosen_token(host: HostSettings) -> str:
    """The operator's own token, or nothing."""
    token = host.panel_token.get_secret_value().strip() if host.panel_token else ""
    weak = len(token) < SHORTEST_PUBLIC_TOKEN or len(set(token)) < _FEWEST_DIFFERENT_CHARACTERS
    if token and weak and not is_loopback(host.panel_host):
        raise InputError(
            f"GUILDMATE_PANEL_TOKEN is too easy to guess for a panel on {host.panel_host}. Use at "
            f"least {SHORTEST_PUBLIC_TOKEN} random characters, or unset it to have one made."
        )
    return token


def address_of(name: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(name.strip("[]"))
    except ValueError:
        return None


def is_loopback(name: str) -> bool:
    address = address_of(name)
    return address.is_loopback if address else name.lower() == "localhost"


def panel_url(host: HostSettings, port: int) -> URL:
    name = host.panel_host.strip("[]")
    try:
        return URL.build(scheme="http", host=_LOOPBACK_OF.get(name, name), port=port, path="/")
    except ValueError:
        raise _bad_address(host) from None


def sign_in_link(url: URL, token: str) -> str:
    return str(url.with_query(token=token))


def read_sign_in_link(pasted: str) -> tuple[str, str]:
    """The token and the view, such as #/feeds, from a whole link or from a token alone."""
    link = _LINK.search(pasted)
    return (unquote_plus(link["token"]), link["view"] or "") if link else (pasted, "")


def listen(host: HostSettings) -> socket.socket:
    """Apart from serving, so that a port in use is known before a model is downloaded."""
    name, port = host.panel_host.strip("[]"), host.panel_port
    try:
        return socket.create_server(
            (name, port), family=socket.AF_INET6 if ":" in name else socket.AF_INET
        )
    except (OSError, TypeError) as error:  # TypeError is for a name that cannot be encoded
        code = getattr(error, "errno", None)
        if code not in (errno.EADDRINUSE, errno.EACCES):
            raise _bad_address(host) from None
        why = "is already in use" if code == errno.EADDRINUSE else "is reserved for root"
        raise PortError(
            f"The panel's port {port} {why}. Choose another with --panel-port."
        ) from None


def _bad_address(host: HostSettings) -> InputError:
    return InputError(
        f"panel_host: {host.panel_host} is not an address of this machine. "
        "Use 127.0.0.1, or 0.0.0.0 for all of them."
    )


def _stored_token(path: Path) -> str:
    try:
        with FileLock(path.with_suffix(".lock"), timeout=30):  # shards may start together
            if path.exists() and (token := path.read_text("utf-8-sig", "replace").strip()):
                return token
            token = secrets.token_urlsafe(32)
            descriptor, draft = tempfile.mkstemp(dir=path.parent)  # for the owner alone
            with os.fdopen(descriptor, "w") as file:
                print(token, file=file)
            Path(draft).replace(path)
            return token
    except OSError as error:
        raise GuildmateError(
            f"The panel token in {path} cannot be used ({error.strerror or error}). "
            "Mend its permissions, or set GUILDMATE_PANEL_TOKEN."
        ) from None
