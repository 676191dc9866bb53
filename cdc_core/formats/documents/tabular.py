"""Documents from the rows of a table, and from plain lines."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

from cdc_core.documents import Document
from cdc_core.errors import InputError
from cdc_core.formats.delimited import HEADER_LINES, UNCLOSED, Row, Unclosed, Unended, header_key
from cdc_core.formats.documents.columns import choose_columns, flat_document, listed, option_for, written_time
from cdc_core.formats.documents.fields import finished, is_rounded
from cdc_core.formats.documents.json_records import Outcome
from cdc_core.formats.documents.options import DATE_ORDERS
from cdc_core.formats.documents.times import date_order_shown, parse_time
from cdc_core.formats.files import ENCODING_ADVICE, UNDECODABLE, LineError, read_ahead

DATE_LOOKAHEAD = 50_000  # rows searched for a date that tells day from month
_LINKS = ("reply_to", "retweet_of", "thread")
_FAILED_FORMULA = ("#NAME?", "#VALUE!", "#REF!", "#ERROR!")


def _require_decoded(text: str) -> None:
    if not text.isascii() and UNDECODABLE.search(text):
        raise InputError(f"These bytes are not text in the expected encoding. {ENCODING_ADVICE}")


def parse_line(line: str, ordinal: int) -> list[Outcome]:
    _require_decoded(line)
    return [finished(Document("", line.lstrip("\ufeff").strip()), str(ordinal))]


@dataclass(frozen=True)
class RowParser:
    headers: Sequence[str]
    places: dict[str, int]
    date_order: str | None

    def values(self, cells: Sequence[str]) -> dict[str, str]:
        values = {field: cells[at].strip() for field, at in self.places.items() if at < len(cells)}
        for field in ("id", *_LINKS):
            if (value := values.get(field, "")).startswith('="') and value.endswith('"'):
                values[field] = value[2:-1]  # how exporters keep a spreadsheet from rounding an id
        return values

    def is_header(self, cells: Sequence[str]) -> bool:
        """Files that were joined end to end repeat it, some with a byte-order mark."""
        return list(map(header_key, cells)) == list(map(header_key, self.headers))

    def __call__(self, cells: list[str], ordinal: int) -> list[Outcome]:
        if isinstance(cells, Unclosed):
            raise InputError(UNCLOSED)
        width = len(self.headers)
        if isinstance(cells, Unended) and len(cells) < width:
            raise InputError(f"The last row has {len(cells)} of {width} cells. It may have been cut short.")
        if len(cells) <= self.places["text"] or any(map(str.strip, cells[width:])):
            raise InputError(
                f"The row has {len(cells)} cells and the header {width}. A text that holds the delimiter or "
                "a line break must be in quotes."
            )
        text, values = cells[self.places["text"]], self.values(cells)
        if not values["text"] or (text == self.headers[self.places["text"]] and self.is_header(cells)):
            return [None]
        if values["text"] in _FAILED_FORMULA:
            raise InputError(
                f"The text is {values['text']}: a spreadsheet took the post for a formula. Import the file "
                "as it was before the spreadsheet saved it."
            )
        _require_decoded("".join(values.values()))
        outcomes: list[Outcome] = [finished(flat_document(text, values, self.date_order), str(ordinal))]
        for field in _LINKS:
            if is_rounded(values.get(field)):
                outcomes.append(
                    f"The post was read without its {field} link, as a spreadsheet has rounded that to "
                    f"{values[field]}. Export it as text, or leave it out with {option_for(field)} ''."
                )
        return outcomes


def row_parser(
    headers: Sequence[str], rows: Iterator[Row], named: dict[str, str], date_order: str | None, file: str
) -> tuple[RowParser, Iterator[Row]]:
    """Reads ahead only as far as it takes to tell day from month, and hands those rows back."""
    try:
        places = choose_columns(headers, named)
    except InputError as error:
        raise InputError(f"{file}: {error}") from None
    if "text" not in places:
        raise InputError(
            f"{file}: No column is known to hold the text. The columns are {listed(headers)}. Name one with "
            "--text-column; add --no-header if the first row is a post, or use --format text for plain lines."
        )
    parser = RowParser(headers, places, date_order)
    if date_order or "time" not in places:
        return parser, rows

    def order_of(row: Row) -> str | None:
        return date_order_shown(str(written_time(parser.values(row[1]))))

    head, rest = read_ahead(rows, HEADER_LINES)
    rows = chain(head, rest)
    if not any(map(order_of, head)):
        return parser, rows
    head, rest = read_ahead(rows, DATE_LOOKAHEAD, lambda row: order_of(row) in DATE_ORDERS)
    if (order := order_of(head[-1])) in DATE_ORDERS:
        return RowParser(headers, places, order), chain(head, rest)
    for line, cells in filter(order_of, head):
        try:
            parse_time(written_time(parser.values(cells)))
        except InputError as error:
            raise LineError(file, line, str(error)) from None
    return parser, chain(head, rest)
