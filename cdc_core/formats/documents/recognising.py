"""Works out what kind of file this is, and pairs its raw records with the parser for them."""

import io
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

from cdc_core.errors import InputError
from cdc_core.formats.delimited import (
    DELIMITERS,
    HEADER_LINES,
    Row,
    find_header,
    split_line,
    split_rows,
)
from cdc_core.formats.documents.columns import choose_columns, has_column, listed
from cdc_core.formats.documents.json_records import JsonParser, Outcome
from cdc_core.formats.documents.json_splitting import ARCHIVE_PREFIX, PIECE, json_lines, json_values
from cdc_core.formats.documents.options import ReadOptions
from cdc_core.formats.documents.tabular import parse_line, row_parser
from cdc_core.formats.documents.workbooks import workbook_sheets
from cdc_core.formats.files import Source, TextFile, content_suffix, open_text, require_text
from cdc_core.formats.limits import MAX_WORKBOOK

Parser = Callable[[Any, int], list[Outcome]]
"""Given a raw record and how many came before it. It is picklable, and raises `InputError` for a bad one."""

SUFFIXES = {".json": "json", ".jsonl": "json", ".ndjson": "json", ".js": "json", ".xlsx": "xlsx"}
SUFFIXES |= {".csv": "csv", ".tsv": "tsv", ".tab": "tsv"}
_JSON_START = re.compile(r'\s*(?:\{\s*(?:"|\}|$)|\[\s*(?:\{|\]\s*$|\[\s*[\[{]|$))')
_OTHER_FILES = {
    b"\xd0\xcf\x11\xe0": "an old Excel or Word file. Save it as xlsx or CSV",
    b"PAR1": "a Parquet file. Save it as CSV or JSON Lines",
    b"%PDF": "a PDF file, not a file of posts",
    b"SQLite format 3": "an SQLite database. Export its table as CSV",
}


@dataclass
class Records:
    file: TextFile
    format: str
    parse: Parser
    raw: Iterator[tuple[int, Any]]  # each with the line it starts on


@dataclass
class Sheet:
    """A table before its columns have been given their meaning."""

    file: TextFile
    format: str
    headers: list[str]
    rows: Iterator[Row]
    titles: Sequence[str] = ()  # of a workbook's sheets


@contextmanager
def open_records(source: Source, options: ReadOptions) -> Iterator[Records]:
    with open_text(source, options.encoding) as file:
        found = recognise(file, content_suffix(source), options)
        yield sheet_records(found, options) if isinstance(found, Sheet) else found


def sheet_records(sheet: Sheet, options: ReadOptions) -> Records:
    return Records(sheet.file, sheet.format, *row_parser(sheet.headers, sheet.rows, options, sheet.file.name))


def recognise(file: TextFile, suffix: str, options: ReadOptions, main_field: str = "text") -> Records | Sheet:
    """Content decides first and the name second. A JSON Lines file is known by its first line alone.

    A table's header is the row that names a column for `main_field`.
    """
    for magic, what in _OTHER_FILES.items():
        if file.magic.startswith(magic):
            raise InputError(f"{file.name} is {what}.")
    if file.magic.startswith(b"PK\x03\x04") or options.format == "xlsx":
        return _workbook(file, options, main_field)
    pieces = file.pieces(PIECE)
    first = next((piece for piece in pieces if not piece.isspace()), "")
    require_text(first if not _JSON_START.match(first) else first[:2], file.name, file.line)
    hinted = options.format or SUFFIXES.get(suffix)
    if not first:
        return Records(file, hinted or "text", parse_line, iter(()))
    archive = ARCHIVE_PREFIX.match(first)
    if hinted == "json" or (options.format is None and (archive or _JSON_START.match(first))):
        if archive and archive[1] not in ("tweet", "tweets", "community_tweet"):
            raise InputError(f"{file.name} holds an account's {archive[1]}. Its posts are in tweets.js.")
        whole = archive or first.strip() == "{" or first.lstrip().startswith("[")
        parser = JsonParser(options, named=bool(options.columns()))
        return Records(file, "json", parser, (json_values if whole else json_lines)(first, pieces, file))
    return _table_or_lines(file, first, hinted, options, main_field)


def _table_or_lines(
    file: TextFile, first: str, hinted: str | None, options: ReadOptions, main_field: str
) -> Records | Sheet:
    start = file.line
    rest = iter(file)
    if len(first) == PIECE and first[-1] != "\n":
        start, first = start + 1, first + next(rest, "")
    head = [first, *islice(rest, HEADER_LINES)]
    for number, line in enumerate(head, start):
        if line.endswith(("\n", "\r")):  # a last line may be cut inside a character
            require_text(line, file.name, number)
    is_table = hinted in ("csv", "tsv") or bool(options.columns())
    delimiters = ("\t",) if options.format == "tsv" else DELIMITERS
    if hinted == "csv":  # the first wins a tie, as in a table of one column
        delimiters = (",", *delimiters)
    found = None
    if options.format != "text" and options.header:
        found = find_header(head, lambda keys: _is_header(keys, main_field, options, is_table), delimiters)
    if found is None and (options.format == "text" or not (is_table or _has_tabs(head))):
        lines = enumerate(chain(head, rest), start)
        return Records(file, "text", parse_line, (each for each in lines if not each[1].isspace()))
    at, delimiter = found or _widest(head, delimiters, options.header)
    headers = split_line(head[at], delimiter)
    if options.header:
        at += 1
    else:
        headers = _numbered(len(headers))
    rows = split_rows(chain(head[at:], rest), delimiter, start + at)
    if len(headers) == 1:  # one column needs no quotes around its commas
        rows = ((line, cells if len(cells) == 1 else [delimiter.join(cells)]) for line, cells in rows)
    return Sheet(file, "tsv" if delimiter == "\t" else "csv", headers, rows)


def _is_header(keys: list[str], main_field: str, options: ReadOptions, is_table: bool) -> bool:
    """In a file that may be plain lines, "Great post, comment, share" is no header."""
    if not has_column(keys, main_field, options.columns()):
        return False
    return is_table or len(choose_columns(keys, {})) > 1 or main_field in keys


def _has_tabs(head: list[str]) -> bool:
    """A table with no known header must not pass for plain lines, with its ids inside the text."""
    lines = [line.strip() for line in head if line.strip()]
    return len(lines) > 1 and all("\t" in line for line in lines)


def _widest(head: list[str], delimiters: Sequence[str], header: bool) -> tuple[int, str]:
    """With no known header: the delimiter that gives most lines one width, and the first such line."""

    def regular(delimiter: str) -> tuple[int, int]:
        widths = [len(split_line(line, delimiter)) for line in head]
        usual = max(widths, key=lambda width: widths.count(width) if width > 1 else 0)
        return (widths.count(usual), widths.index(usual)) if usual > 1 else (0, 0)

    delimiter = max(delimiters, key=lambda each: regular(each)[0])
    count, at = regular(delimiter)
    return at if header and count * 2 > len(head) else 0, delimiter


def _numbered(width: int) -> list[str]:
    return [f"Column {number}" for number in range(1, width + 1)]


def _workbook(file: TextFile, options: ReadOptions, main_field: str) -> Sheet:
    stored = file.stored if file.stored.seekable() else io.BytesIO(file.stored.read(MAX_WORKBOOK))
    sheets = workbook_sheets(stored, file.name)
    titles = list(sheets)
    if options.sheet is not None and options.sheet not in sheets:
        raise InputError(f"{file.name} has no sheet {options.sheet!r}. Its sheets are {listed(titles)}.")
    known, other = {}, {}
    for title in titles if options.sheet is None else [options.sheet]:
        head = list(islice(sheets[title], HEADER_LINES))
        if not head:
            continue
        headed = [
            at for at, (_, cells) in enumerate(head) if has_column(cells, main_field, options.columns())
        ]
        at = max(headed or range(len(head)), key=lambda at: min(2, sum(map(bool, head[at][1]))))
        headers = head[at][1] if options.header else _numbered(max(len(cells) for _, cells in head))
        width = len(headers)
        rest = chain(head[at + 1 :] if options.header else head, sheets[title])
        (known if headed else other)[title] = Sheet(file, "xlsx", headers, _fitted(rest, width), titles)
    if len(known) > 1:
        raise InputError(f"{file.name} has posts on the sheets {listed(list(known))}. Choose with --sheet.")
    if not known and not other:
        raise InputError(f"{file.name} is an empty workbook.")
    return next(iter((known or other).values()))


def _fitted(rows: Iterator[Row], width: int) -> Iterator[Row]:
    """A sheet's cells cannot slip sideways, so notes beside the table are left out."""
    return ((line, (cells + [""] * width)[:width]) for line, cells in rows)
