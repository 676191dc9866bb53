"""Which of a table's first rows is its header."""

from collections.abc import Mapping, Sequence

from cdc_core.formats.delimited import header_key
from cdc_core.formats.documents.columns import choose_columns, has_column


def header_row(rows: Sequence[list[str]], field: str, named: Mapping[str, str], is_table: bool) -> int | None:
    """The row that names a column for `field`.

    One known word is weak evidence: a title may be "Tweets", a cell may say "comment", and so may a line
    of a file that is no table at all. Such a row must look like a header in other ways too.
    """
    named = {key: name for key, name in named.items() if not name.isdecimal()}  # any row has a third cell
    candidates = [at for at, cells in enumerate(rows) if has_column(cells, field, named)]
    for at in candidates:
        if len(choose_columns(rows[at], named, strict=False)) > 1:
            return at
    widths = [_filled(cells) for cells in rows]
    for at in sorted(candidates, key=lambda at: widths[at] == 1):
        cells = rows[at]
        exact = field in named or field in map(header_key, cells)
        below_titles = all(width < max(2, widths[at]) for width in widths[:at])
        below = widths[at + 1] if at + 1 < len(rows) else widths[at]
        is_title = widths[at] == 1 and cells[0].strip() and below > 1
        is_prose = at > 0 and widths[at] > 1 == below
        if not is_table:
            if exact and at == 0:
                return at
        elif exact or (
            below_titles and not (is_title or is_prose or any(cell.strip().isdecimal() for cell in cells))
        ):
            return at
    return None


def first_wide_row(rows: Sequence[list[str]]) -> int:
    """Where a table with no known header starts: below any rows of a single cell."""
    return next((at for at, cells in enumerate(rows) if _filled(cells) > 1), 0)


def numbered_headers(width: int) -> list[str]:
    return [f"Column {number}" for number in range(1, width + 1)]


def _filled(cells: list[str]) -> int:
    return sum(1 for cell in cells if cell.strip())
