"""Tables of plain records, written for spreadsheets and papers."""

import csv
import io
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

Cell = str | int | float | None

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_LATEX = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "*": "{*}", "\n": " "}
    | {"†": r"\dag{}", "‡": r"\ddag{}", "³": r"\textsuperscript{3}"}
)


def spreadsheet_text(text: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running text as a formula."""
    return "'" + text if text.startswith(_FORMULA_STARTS) else text


def latex_text(text: str) -> str:
    return text.translate(_LATEX)


def markdown_text(text: str) -> str:
    """On one line, and with nothing that Markdown would read as markup."""
    return re.sub(r"[\\`*_\[\]<>|&~$]|^#", r"\\\g<0>", " ".join(text.split()))


def _shown(cell: Cell, digits: int) -> str:
    if cell is None:
        return "–"
    if isinstance(cell, str):
        return cell
    return f"{cell:,}" if isinstance(cell, int) else f"{cell:,.{digits}f}"


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    digits: int = 1  # decimals shown to a reader; CSV keeps them all
    column_digits: Mapping[str, int] = field(default_factory=dict)  # for columns on another scale

    def shown(self, row: Sequence[Cell]) -> list[str]:
        return [
            _shown(cell, self.column_digits.get(column, self.digits))
            for column, cell in zip(self.columns, row, strict=True)
        ]

    def numeric(self) -> list[bool]:
        """For each column, whether it holds no text."""
        return [not any(isinstance(row[at], str) for row in self.rows) for at in range(len(self.columns))]

    def to_csv(self) -> str:
        out = io.StringIO()
        csv.writer(out).writerows(
            [spreadsheet_text(cell) if isinstance(cell, str) else cell for cell in row]
            for row in (self.columns, *self.rows)
        )
        return out.getvalue()

    def to_latex(self) -> str:
        """A `tabular` that needs the booktabs package."""

        def line(row: Sequence[Cell]) -> str:
            return " & ".join(map(latex_text, self.shown(row))) + r" \\"

        alignment = "".join("r" if numeric else "l" for numeric in self.numeric())
        head = [rf"\begin{{tabular}}{{{alignment}}}", r"\toprule", line(self.columns), r"\midrule"]
        return "\n".join([*head, *map(line, self.rows), r"\bottomrule", r"\end{tabular}", ""])

    def to_markdown(self) -> str:
        def line(row: Sequence[Cell]) -> str:
            return "| " + " | ".join(map(markdown_text, self.shown(row))) + " |"

        rule = "|" + "".join("--:|" if numeric else "---|" for numeric in self.numeric())
        return "\n".join([line(self.columns), rule, *map(line, self.rows)])

    def to_text(self) -> str:
        """Aligned columns for a terminal."""
        lines = [self.shown(row) for row in (self.columns, *self.rows)]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        pads = [str.rjust if numeric else str.ljust for numeric in self.numeric()]
        return "\n".join(
            "  ".join(pad(cell, width) for pad, cell, width in zip(pads, line, widths, strict=True)).rstrip()
            for line in lines
        )
