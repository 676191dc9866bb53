"""Serves a project with waitress."""

import errno
import logging
import socket
import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from typing import Any

from waitress import create_server

from annotator.accounts.users import has_accounts
from annotator.corpus.vocabulary import load_vocabulary
from annotator.store.project import Project
from annotator.web.app import create_app
from annotator.web.guards import is_loopback
from cdc_core.errors import InputError
from cdc_core.executor import collect_garbage_seldom
from cdc_core.names.gazetteer import surnames
from cdc_core.names.nicknames import name_variants

THREADS = 32  # so that a save never queues behind requests that wait for a slow one
SWITCH_SECONDS = 0.0005
CONNECTIONS = 500  # a browser keeps up to six open
MAX_BODY_BYTES = 5 << 30  # waitress stores a body whole before a route, with its lower limit, can refuse it
EVERY_INTERFACE = ("0.0.0.0", "::", "")


def serve(
    project: Project,
    host: str = "127.0.0.1",
    port: int = 5000,
    *,
    allowed_hosts: Sequence[str] = (),
    proxy: str | None = None,
    on_ready: Callable[[str], object],
) -> None:
    """Serves until interrupted. `on_ready` gets the URL once it is listening; port 0 takes a free one.

    `proxy` is the address of the one HTTPS proxy whose forwarding headers are believed.
    """
    if (proxy or not is_loopback(host)) and not has_accounts(project):
        raise InputError(
            f"This project has no accounts, so anyone who reached {'the proxy' if proxy else host} could "
            "change it. Add one first with `namesake user add NAME`, or serve on 127.0.0.1 alone."
        )
    if proxy and not allowed_hosts:
        raise InputError("Behind a proxy, give the name that people type: --allow-host namesake.example.org")
    name = socket.gethostname() if host in EVERY_INTERFACE else host
    name = f"[{name}]" if ":" in name else name
    with _listen(host, port) as listener:
        app = create_app(project, hosts=(name, *allowed_hosts), behind_proxy=proxy is not None)
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a short queue is ordinary
        server = create_server(
            app,
            sockets=[listener],
            threads=THREADS,
            connection_limit=CONNECTIONS,
            asyncore_use_poll=True,
            max_request_body_size=MAX_BODY_BYTES,
            ident="namesake",
            **_proxy_settings(proxy),
        )
        # A save gives up the interpreter at every query. By default each return to it would wait 5 ms
        # for a thread that is planning a batch.
        sys.setswitchinterval(SWITCH_SECONDS)
        collect_garbage_seldom()
        _warm_up(project)
        on_ready(f"http://{name}:{listener.getsockname()[1]}/")
        server.run()


def _warm_up(project: Project) -> None:
    """Loads what the first search, batch and chart would wait for."""
    import_module("matplotlib.figure")
    load_vocabulary(project)
    surnames()
    name_variants("")


def _proxy_settings(proxy: str | None) -> dict[str, Any]:
    if proxy is None:
        return {"clear_untrusted_proxy_headers": False}  # kept, so that an undeclared proxy is noticed
    return {"trusted_proxy": proxy, "trusted_proxy_headers": {"x-forwarded-for"}, "url_scheme": "https"}


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise InputError(
                f"Port {port} is in use, perhaps by another Namesake. Choose another with --port."
            ) from error
        raise InputError(
            f"Cannot listen on {host} port {port}: {error.strerror}. "
            "--host must be an address of this machine, and a --port below 1024 needs privileges."
        ) from error
