"""The rows of an xlsx sheet, as the text that a CSV file would hold."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from datetime import date, datetime, time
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
    from openpyxl import load_workbook

    try:
        members = zipfile.ZipFile(stored).infolist()
    except (zipfile.BadZipFile, OSError) as error:
        raise _unreadable(name, error) from None
    if not any(member.filename.startswith("xl/") for member in members):
        raise InputError(f"{name} is a zip archive, not an xlsx workbook. Unpack it and import the folder.")
    if sum(member.file_size for member in members) > MAX_WORKBOOK:
        raise InputError(f"{name} unpacks to more than the limit of {MAX_WORKBOOK:,} bytes. Save it as CSV.")
    try:
        with warnings.catch_warnings(action="ignore"):
            book = load_workbook(stored, read_only=True, data_only=True)
    except Exception as error:  # openpyxl passes on whatever its zip and XML parsers raise
        raise _unreadable(name, error) from None
    return {sheet.title: _rows(sheet, name) for sheet in book.worksheets if sheet.sheet_state == "visible"}


def _rows(sheet: Any, name: str) -> Iterator[Row]:
    sheet.reset_dimensions()  # some programs record a size that leaves rows out
    try:
        for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
            cells = [_cell_text(value) for value in values]
            if any(map(str.strip, cells)):
                yield number, cells
    except Exception as error:
        raise _unreadable(name, error) from None
