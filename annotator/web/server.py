"""Serves a project with waitress."""

import errno
import logging
import socket
import sys
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits
from waitress import create_server

from annotator.accounts.users import has_accounts
from annotator.corpus.vocabulary import load_vocabulary
from annotator.store.project import Project
from annotator.web.bodies import ScreeningChannel
from annotator.web.guards import is_loopback
from annotator.web.site import Site
from cdc_core.errors import InputError
from cdc_core.executor import collect_garbage_seldom
from cdc_core.names.forms import longer_names
from cdc_core.names.gazetteer import surnames
from cdc_core.names.nicknames import name_variants
from cdc_core.suggest.personhood import shipped_crf

THREADS = 32  # so that a save never queues behind requests that wait for a slow one
SWITCH_SECONDS = 0.0002
CONNECTIONS = 500  # a browser keeps up to six open
MAX_BODY_BYTES = 5 << 30  # above the limit of any route
EVERY_INTERFACE = ("0.0.0.0", "::", "")


def serve(
    project: Project | Path,
    host: str = "127.0.0.1",
    port: int = 5000,
    *,
    allowed_hosts: Sequence[str] = (),
    proxy: str | None = None,
    on_ready: Callable[[str], object],
) -> None:
    """Serves until interrupted. `on_ready` gets the URL once it is listening; port 0 takes a free one.

    Given a folder with no project, it offers to create one there.
    `proxy` is the name or address of the one HTTPS proxy whose forwarding headers are believed.
    """
    name = socket.gethostname() if host in EVERY_INTERFACE else host
    name = f"[{name}]" if ":" in name else name
    with closing(Site(project, (name, *allowed_hosts), behind_proxy=proxy is not None)) as site:
        if (proxy or not is_loopback(host)) and not (site.project and has_accounts(site.project)):
            raise InputError(
                f"This project has no accounts, so anyone who reached {'the proxy' if proxy else host} could "
                "change it. Add one first with `namesake user add NAME`, or serve on 127.0.0.1 alone."
            )
        if proxy and not allowed_hosts:
            raise InputError(
                "Behind a proxy, give the name that people type: --allow-host namesake.example.org"
            )
        with _listen(host, port) as listener:
            server = _server(site, listener, proxy)
            # A save gives up the interpreter at every query. By default each return to it would wait 5 ms
            # for a thread that is planning a sheet.
            sys.setswitchinterval(SWITCH_SECONDS)
            collect_garbage_seldom(briefly=True)
            if site.project:
                _warm_up(site.project)
            threadpool_limits(1)  # on a sheet's small tables, BLAS's threads only spin on the other cores
            on_ready(f"http://{name}:{listener.getsockname()[1]}/")
            server.run()


def _server(site: Site, listener: socket.socket, proxy: str | None) -> Any:
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a short queue is ordinary
    server = create_server(
        site,
        sockets=[listener],
        threads=THREADS,
        connection_limit=CONNECTIONS,
        asyncore_use_poll=True,
        max_request_body_size=MAX_BODY_BYTES,
        ident="namesake",
        **_proxy_settings(proxy, listener.family),
    )
    server.channel_class = partial(ScreeningChannel, site.wants_body)
    return server


def _warm_up(project: Project) -> None:
    """Loads what the first search, sheet and chart would wait for."""
    import_module("matplotlib.figure")
    load_vocabulary(project)
    longer_names("any")
    surnames()
    name_variants("")
    shipped_crf()


def _proxy_settings(proxy: str | None, family: socket.AddressFamily) -> dict[str, Any]:
    if proxy is None:
        return {"clear_untrusted_proxy_headers": False}  # kept, so that an undeclared proxy is noticed
    return {
        "trusted_proxy": proxy if proxy == "*" else _address_of(proxy, family),
        "trusted_proxy_headers": {"x-forwarded-for"},
        "url_scheme": "https",
    }


def _address_of(proxy: str, family: socket.AddressFamily) -> str:
    """Waitress compares addresses as text. Were the proxy not known, its clients would all count as one."""
    try:
        addresses = {str(found[4][0]) for found in socket.getaddrinfo(proxy.strip("[]"), None, family)}
    except (OSError, UnicodeError):
        addresses = set()
    if len(addresses) != 1:
        raise InputError(
            f"--behind-proxy {proxy} does not name one address that can reach this --host. "
            "Give the address that the proxy connects from, with no scheme or port."
        )
    return addresses.pop()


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
