"""Documents from the rows of a table, and from plain lines."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

from cdc_core.documents import Document
from cdc_core.errors import InputError
from cdc_core.formats.delimited import UNCLOSED, Row, Unclosed
from cdc_core.formats.documents.columns import choose_columns, flat_document, listed, written_time
from cdc_core.formats.documents.fields import finished
from cdc_core.formats.documents.json_records import Outcome
from cdc_core.formats.documents.options import ReadOptions
from cdc_core.formats.documents.times import date_order_shown, parse_time
from cdc_core.formats.files import ENCODING_ADVICE, UNDECODABLE, LineError

DATE_LOOKAHEAD = 50_000  # rows searched for a date that tells day from month


def _require_decoded(text: str) -> None:
    if not text.isascii() and UNDECODABLE.search(text):
        raise InputError(f"These bytes are not text in the expected encoding. {ENCODING_ADVICE}")


def parse_line(line: str, ordinal: int) -> list[Outcome]:
    _require_decoded(line)
    return [finished(Document("", line.rstrip("\r\n")), str(ordinal))]


@dataclass(frozen=True)
class RowParser:
    headers: Sequence[str]
    places: dict[str, int]
    date_order: str | None

    def values(self, cells: Sequence[str]) -> dict[str, str]:
        return {field: cells[at].strip() for field, at in self.places.items() if at < len(cells)}

    def __call__(self, cells: list[str], ordinal: int) -> list[Outcome]:
        if isinstance(cells, Unclosed):
            raise InputError(UNCLOSED)
        width = len(self.headers)
        if len(cells) <= self.places["text"] or any(map(str.strip, cells[width:])):
            raise InputError(
                f"The row has {len(cells)} cells and the header {width}. A text that holds the delimiter or "
                "a line break must be in quotes."
            )
        text, values = cells[self.places["text"]], self.values(cells)
        if not values["text"] or values == self.values(self.headers):  # joined files repeat the header
            return [None]
        _require_decoded("".join(values.values()))
        return [finished(flat_document(text, values, self.date_order), str(ordinal))]


def row_parser(
    headers: Sequence[str], rows: Iterator[Row], options: ReadOptions, file: str
) -> tuple[RowParser, Iterator[Row]]:
    """Reads ahead only as far as it takes to tell day from month, and hands those rows back."""
    try:
        places = choose_columns(headers, options.columns())
    except InputError as error:
        raise InputError(f"{file}: {error}") from None
    if "text" not in places:
        raise InputError(
            f"{file}: No column is known to hold the text. The columns are {listed(headers)}. Name one with "
            "--text-column; add --no-header if the first row is a post, or use --format text for plain lines."
        )
    parser = RowParser(headers, places, options.date_order)
    if options.date_order or "time" not in places:
        return parser, rows
    seen: list[Row] = []
    doubtful: list[tuple[int, str]] = []
    for line, cells in islice(rows, DATE_LOOKAHEAD):
        seen.append((line, cells))
        time = written_time(parser.values(cells))
        order = date_order_shown(str(time))
        if order in ("dmy", "mdy"):
            return RowParser(headers, places, order), chain(seen, rows)
        if order == "either":
            doubtful.append((line, str(time)))
        elif time is not None and not doubtful:
            break
    for line, time in doubtful:
        try:
            parse_time(time)
        except InputError as error:
            raise LineError(file, line, str(error)) from None
    return parser, chain(seen, rows)
