"""A resolver's state on disk: an .npz file of arrays, with a JSON header among them."""

import json
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from cdc_core.errors import InputError
from cdc_core.resolvers.streaming.kernels import Array

_FORMAT = {"format": "namesake-stream-state", "version": 1}


def write_state(path: Path, header: Mapping[str, Any], arrays: Mapping[str, Array]) -> None:
    """An earlier state at `path` stays whole until the new one is."""
    contents: dict[str, Any] = {
        "header": np.frombuffer(json.dumps(_FORMAT | dict(header)).encode(), np.uint8)
    }
    partial = path.with_name(path.name + ".partial")
    with partial.open("wb") as file:
        np.savez(file, allow_pickle=False, **contents, **arrays)
    partial.replace(path)


def read_state(path: Path) -> tuple[dict[str, Any], dict[str, Array]]:
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file) as archive:
            arrays = dict(archive)
        header = json.loads(arrays.pop("header").tobytes())
        if _FORMAT.items() <= header.items():
            return header, arrays
    except (zipfile.BadZipFile, KeyError, ValueError, EOFError, AttributeError):
        pass
    raise InputError(
        f"{path} is not a saved state, or is damaged. Give --resume a file that --save-state wrote."
    )
