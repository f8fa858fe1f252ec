"""Who may use the service. The aim is that no web site which is open in the user's browser can.

Such a site has three ways in. Its scripts can call us, and then the browser names it in `Origin`. It can point its own
name at our address, and then that name is in `Host`. And it can embed our answers, which their headers forbid.
"""

import re
from collections.abc import Sequence

from starlette.middleware.cors import CORSMiddleware
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from spacy_primal._wording.quantities import shorten
from spacy_primal.errors import PrimalError

_LOOPBACK = r"localhost|127(?:\.\d{1,3}){3}|\[::1\]"
_LOOPBACK_ORIGIN = rf"https?://(?:{_LOOPBACK})(?::\d+)?"
_ADDRESS = r"(?P<name>[a-z0-9_.-]+|\[[0-9a-f:.]+\])(?P<port>:\d+)?"
_DEFAULT_PORTS = {"http": ":80", "https": ":443"}

is_loopback = re.compile(_LOOPBACK).fullmatch
_is_loopback_origin = re.compile(_LOOPBACK_ORIGIN).fullmatch
_parse_host = re.compile(_ADDRESS).fullmatch
_parse_origin = re.compile(rf"(?P<scheme>[a-z][a-z0-9+.-]*)://{_ADDRESS}/?").fullmatch


def in_url(address: str) -> str:
    """A host's name or IP address as a URL has it."""
    return f"[{address}]" if ":" in address else address


class Access:
    """The hosts and origins that the user has allowed.

    Raises:
        PrimalError: One of them does not have the form of a host or an origin.
    """

    def __init__(self, hosts: str | Sequence[str], origins: str | Sequence[str]) -> None:
        self._hosts = dict(map(_checked_host, [hosts] if isinstance(hosts, str) else hosts))
        """Each host's name without its port, by the host as it was given."""
        self.origins = [_checked_origin(each) for each in ([origins] if isinstance(origins, str) else origins)]

    def is_own(self, origin: str, host: str) -> bool:
        """Whether an origin is that of our own page. A proxy may have replaced `host`."""
        address = origin.partition("://")[2]
        return address == host or address in self._hosts

    def refusal(self, host: str, origin: str | None, own_address: str) -> str | None:
        """Why a request with these headers may not read the KB, if that is so."""
        name = parsed["name"] if (parsed := _parse_host(host)) else ""
        if not (is_loopback(name) or name == in_url(own_address) or name in self._hosts.values()):
            return (
                f'The service does not answer to the host "{shorten(host, 100)}".\n'
                "If that name is yours, start it with --allow-host NAME, or `allow_hosts=` in Python."
            )
        if origin is None or origin in self.origins or _is_loopback_origin(origin) or self.is_own(origin, host):
            return None
        return (
            f'The web site "{shorten(origin, 100)}" may not use the service.\n'
            "If you trust it, start the service with --allow-origin ORIGIN, or `allow_origins=` in Python."
        )

    @property
    def framing_origins(self) -> list[str]:
        """Who may show a preview in a frame, as Content-Security-Policy lists them. It has no way to name [::1]."""
        loopback = [f"{scheme}://{name}:*" for scheme in _DEFAULT_PORTS for name in ("localhost", "127.0.0.1")]
        return ["'self'", *loopback, *self.origins]


def _checked_host(given: str) -> tuple[str, str]:
    if not (parsed := _parse_host(given.lower())):
        raise PrimalError(f'"{given}" is no host.\nGive `allow_hosts=` each name by itself, such as kb.example.com.')
    return parsed[0], parsed["name"]


def _checked_origin(given: str) -> str:
    """The origin as a browser sends it."""
    if not (parsed := _parse_origin(given.lower())):
        raise PrimalError(
            f'"{given}" is no origin.\nGive `allow_origins=` each web site by itself, such as https://example.com.'
        )
    port = "" if parsed["port"] in (None, _DEFAULT_PORTS.get(parsed["scheme"])) else parsed["port"]
    return f"{parsed['scheme']}://{parsed['name']}{port}"


class Guard:
    """ASGI middleware that refuses foreign hosts and origins, and tells browsers which origins may read."""

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access
        self._with_cors = CORSMiddleware(
            app, access.origins, ("GET", "POST"), allow_headers=["*"], allow_origin_regex=_LOOPBACK_ORIGIN
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Pass the request on, or answer it with status 403."""
        app = self._app
        if scope["type"] == "http":
            headers = dict(scope["headers"])
            host = headers.get(b"host", b"").decode("latin-1").lower()
            origin = headers[b"origin"].decode("latin-1") if b"origin" in headers else None
            own_address, _ = scope.get("server") or ("localhost", None)
            if refusal := self._access.refusal(host, origin, own_address):
                app = JSONResponse({"detail": refusal}, 403)
            elif origin is not None:
                app = self._with_cors
        await app(scope, receive, send)
