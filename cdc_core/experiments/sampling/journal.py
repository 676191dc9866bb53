"""Finished runs, kept on disk so that a stopped experiment carries on where it was."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from cdc_core.version import __version__


def run_key(*inputs: object) -> str:
    """A name for everything that a run's result depends on, so other data or settings never reuse it."""
    return hashlib.sha256(repr((__version__, inputs)).encode()).hexdigest()[:24]


class Journal:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.results: dict[str, Any] = {}
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
        for line in path.read_bytes().splitlines():
            with suppress(ValueError):  # a line that a crash cut short
                self.results.update(json.loads(line))

    def add(self, results: dict[str, Any]) -> None:
        self.results.update(results)
        with self.path.open("ab", buffering=0) as file:
            file.write(b"\n" + json.dumps(results).encode())
