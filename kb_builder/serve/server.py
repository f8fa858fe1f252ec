"""Running the application in uvicorn."""

import logging
import socket
import sys

import uvicorn
from fastapi import FastAPI

from kb_builder.serve.access import in_url, is_loopback
from kb_builder.serve.live_kb import log
from spacy_primal.errors import PrimalError

_SWITCH_SECONDS = 0.0005
"""While a thread links a long document, the event loop waits this long at each read and write. Python's is 5 ms."""
_SECONDS_TO_FINISH = 5


def listen(host: str, port: int) -> socket.socket:
    """A listening socket. It is opened before the KB is loaded, so that a port which is taken is told at once."""
    try:
        family, *_, address = socket.getaddrinfo(host.strip("[]"), port, type=socket.SOCK_STREAM)[0]
        return socket.create_server(address, family=family, backlog=2048)
    except (OSError, UnicodeError) as error:
        cause = (getattr(error, "strerror", None) or str(error)).partition(" (while")[0]
        raise PrimalError(f"Cannot listen on {host}, port {port}: {cause}.\nGive another --port or --host.") from error


def greeting(name: str, address: str, port: int, *, is_correcting: bool) -> list[str]:
    """The lines that say where the service is, and who else can reach it."""
    is_everywhere = address in ("0.0.0.0", "::")
    shown = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(address, address)
    url = f"http://{in_url(shown)}:{port}"
    lines = [f"Serving {name} at {url}/, and for OpenRefine at {url}/reconcile. Ctrl-C stops it."]
    if not is_loopback(in_url(address)):
        where = "every address of this machine" if is_everywhere else address
        lines.append(
            f"Warning: it listens on {where}, not only on loopback, and asks for no password. Anyone who can reach "
            f"it can read the KB{' and save corrections' if is_correcting else ''}."
        )
    return lines


def run(app: FastAPI, listening: socket.socket, root_path: str) -> None:
    """Answer requests until the process is interrupted."""
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    sys.setswitchinterval(_SWITCH_SECONDS)
    config = uvicorn.Config(
        app,
        root_path=root_path.rstrip("/"),
        log_level="warning",
        access_log=False,  # it would hold the users' texts
        server_header=False,
        ws="none",
        timeout_graceful_shutdown=_SECONDS_TO_FINISH,
    )
    uvicorn.Server(config).run([listening])
