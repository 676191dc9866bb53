"""The options of every command that can spread its work."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., Any])

_workers = click.option(
    "--workers", type=int, metavar="N", help="Local processes to use.  [default: one a core]"
)
_scheduler = click.option(
    "--scheduler",
    metavar="ADDRESS",
    help="Run on the Dask cluster at this address, such as tcp://127.0.0.1:8786, and not in local processes.",
)


def parallel_options(command: Command) -> Command:
    """Adds `workers` and `scheduler`, the arguments of `open_executor`."""
    return _workers(_scheduler(command))
