"""The rows of an xlsx sheet, as the text that a CSV file would hold."""

import re
import warnings
import zipfile
from collections.abc import Callable, Iterator
from datetime import date, datetime, time
from functools import cache, partial
from typing import Any, BinaryIO

from cdc_core.errors import InputError
from cdc_core.formats.delimited import Row
from cdc_core.formats.limits import MAX_WORKBOOK

_ESCAPE = re.compile(r"_x(00[01][0-9A-F])_")  # how xlsx writes a control character


def _cell_text(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, int | float) and abs(value) >= 1e15:
        return f"{value:.14E}"  # a spreadsheet keeps 15 digits, so this is no longer the id it was
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return _ESCAPE.sub(lambda found: chr(int(found[1], 16)), str(value))


def _unreadable(name: str, error: Exception) -> InputError:
    return InputError(f"{name} is damaged or not an xlsx workbook ({error}). Save it again, as xlsx or CSV.")


def workbook_sheets(stored: BinaryIO, name: str) -> dict[str, Iterator[Row]]:
    """The visible sheets by title, each as its rows that hold anything."""
    try:
        members = zipfile.ZipFile(stored).infolist()
    except (zipfile.BadZipFile, OSError) as error:
        raise _unreadable(name, error) from None
    if not any(member.filename.startswith("xl/") for member in members):
        raise InputError(f"{name} is a zip archive, not an xlsx workbook. Unpack it and import the folder.")
    if sum(member.file_size for member in members) > MAX_WORKBOOK:
        raise InputError(f"{name} unpacks to more than the limit of {MAX_WORKBOOK:,} bytes. Save it as CSV.")
    book = cache(partial(_load, stored, name))
    visible = [sheet.title for sheet in book(False).worksheets if sheet.sheet_state == "visible"]
    return {title: _rows(book, title, name) for title in visible}


def _load(stored: BinaryIO, name: str, results: bool) -> Any:
    """With `results`, a cell with a formula holds what the spreadsheet last made of it."""
    from openpyxl import load_workbook

    try:
        with warnings.catch_warnings(action="ignore"):
            return load_workbook(stored, read_only=True, data_only=results, keep_links=False)
    except Exception as error:  # openpyxl passes on whatever its zip and XML parsers raise
        raise _unreadable(name, error) from None


def _rows(book: Callable[[bool], Any], title: str, name: str) -> Iterator[Row]:
    def values(results: bool) -> Iterator[tuple[int, Any]]:
        sheet = book(results)[title]
        sheet.reset_dimensions()  # some programs record a size that leaves rows out
        yield from enumerate(sheet.iter_rows(values_only=True), 1)

    computed = values(True)  # read only as far as there are formulas
    try:
        for number, typed in values(False):
            if any(map(_is_formula, typed)):
                results = next(row for at, row in computed if at == number)
                typed = list(map(_meant, typed, results))
            cells = [_cell_text(value) for value in typed]
            if any(map(str.strip, cells)):
                yield number, cells
    except Exception as error:
        raise _unreadable(name, error) from None


def _is_formula(value: object) -> bool:
    return value.startswith("=") if isinstance(value, str) else type(value).__name__.endswith("Formula")


def _meant(typed: object, result: object) -> object:
    """A post that starts with = is saved as a formula, which has no result."""
    return typed if isinstance(typed, str) and result in (None, "#NAME?") else result
