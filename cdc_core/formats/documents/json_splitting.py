"""Cuts a JSON file into records without holding it whole."""

import json
import re
from collections.abc import Iterator
from itertools import chain

from cdc_core.formats.files import LineError, TextFile
from cdc_core.formats.limits import MAX_DEPTH, MAX_LINE

PIECE = 1 << 20
ARCHIVE_PREFIX = re.compile(r"\s*window\.YTD\.(\w+)\.part\d+\s*=\s*")
_BETWEEN = re.compile(r"[\s,\[\]\ufeff]*")
_CUT_OFF = "The JSON breaks off or is not valid here ({}). The records before this one were read."


def json_lines(first: str, pieces: Iterator[str], file: TextFile) -> Iterator[tuple[int, str]]:
    """One record a line. `first` is the piece that was read to recognise the file."""
    for line in chain([first], pieces):
        if len(line) == PIECE and line[-1] != "\n":
            parts = [line]
            while len(line) == PIECE and line[-1] != "\n":
                if len(parts) * PIECE > MAX_LINE:
                    raise file.too_long()
                parts.append(line := next(pieces, ""))
            line = "".join(parts)
        if not line.isspace():
            yield file.line, line


def json_values(first: str, pieces: Iterator[str], file: TextFile) -> Iterator[tuple[int, str]]:
    """The elements of arrays, or indented objects one after another."""
    scan = json.JSONDecoder(strict=False).raw_decode
    prefix = ARCHIVE_PREFIX.match(first)
    line = file.line + (len(first) == PIECE and first[-1] != "\n")
    buffer, at = first, prefix.end() if prefix else 0
    open_arrays = 0
    ended = False
    damage: LineError | None = None
    while True:
        gap = _BETWEEN.match(buffer, at)[0]  # type: ignore[index]
        at, line = at + len(gap), line + gap.count("\n")
        open_arrays += gap.count("[") - gap.count("]")
        try:
            if open_arrays > MAX_DEPTH:
                raise RecursionError
            end = scan(buffer, at)[1]
        except RecursionError:
            message = f"The JSON is nested deeper than the limit of {MAX_DEPTH} levels."
            raise LineError(file.name, line, message) from None
        except ValueError as error:
            reason = getattr(error, "msg", "a number is too long")
            if ended:
                if damage:
                    raise damage from None
                if buffer[at:].strip("; \r\n") or open_arrays > 0:
                    raise LineError(file.name, line, _CUT_OFF.format(reason)) from None
                return
            if len(buffer) - at > MAX_LINE:
                reason += f", or the record is longer than the limit of {MAX_LINE:,} characters"
                raise LineError(file.name, line, _CUT_OFF.format(reason)) from None
            parts = [buffer[at:]]
            wanted = max(PIECE // 4, len(parts[0]))  # doubling keeps the rescans of a long record linear
            try:
                while wanted > 0 and not ended:
                    parts.append(piece := next(pieces, ""))
                    wanted, ended = wanted - len(piece), not piece
            except LineError as fault:
                damage, ended = fault, True
            buffer, at = "".join(parts), 0
        else:
            yield line, buffer[at:end]
            line += buffer.count("\n", at, end)
            at = end
