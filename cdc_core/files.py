"""Output files that are whole or absent."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from xopen import xopen

from cdc_core.errors import InputError


@contextmanager
def atomic_output(path: str | Path) -> Iterator[TextIO]:
    """UTF-8 text, compressed if the name ends in `.gz`, `.bz2` or `.xz`. `-` is standard output.

    An earlier file of that name stays as it was until the block ends without an error.
    """
    if str(path) == "-" or (Path(path).exists() and not Path(path).is_file()):  # a pipe cannot be replaced
        sys.stdout.flush()
        stream = os.dup(1) if str(path) == "-" else path
        with open(stream, "w", encoding="utf-8", newline="") as out:  # noqa: PTH123
            yield out
        return
    target = Path(path).resolve()
    if not target.parent.is_dir():
        raise InputError(f"Cannot write {path}, as there is no folder {target.parent}. Create it first.")
    draft = target.with_name(f".{os.getpid()}.{target.name}")
    try:
        with xopen(draft, "wt", encoding="utf-8", newline="", threads=0) as out:
            yield out
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
