"""A report's parts as tables for the terminal, pages, spreadsheets and papers. Scores are out of 100."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from math import ceil
from pathlib import Path

from cdc_core.formats.clusterings.tables import delimited_text
from cdc_core.metrics.analysis import Analysis, Outcome
from cdc_core.metrics.breakdowns import HEADINGS, Group
from cdc_core.metrics.comparing import Comparison
from cdc_core.metrics.evaluation import Result
from cdc_core.metrics.scores import HEADLINE_METRICS, TITLES
from cdc_core.tables import Cell, Table, spreadsheet_text

_INTERVAL = ("95% low", "95% high")
_ANSWERED = "Answered (%)"
_P_DIGITS = {"p": 3, "p (Holm)": 3}


def _percent(*fractions: float | None) -> list[Cell]:
    return [None if fraction is None else 100 * fraction for fraction in fractions]


def _p_value(p: float) -> float:
    """Rounded up, so that none looks smaller than it is."""
    return ceil(round(1000 * p, 6)) / 1000


def _f1_interval(result: Result, metric: str) -> list[Cell]:
    return _percent(*result.intervals.get(metric, {}).get("f1", (None, None)))


def shown_metrics(result: Result, all_counted: bool = False) -> list[str]:
    """Those that a table shows. The ones that are biased on partial gold must be asked for."""
    return [name for name in result.metrics if all_counted or "biased" not in result.notes.get(name, "")]


def noted(table: Table, notes: Iterable[Iterable[str]]) -> Table:
    """With a last column of each row's notes, if any has one."""
    cells = ["; ".join(filter(None, own)) for own, _ in zip(notes, table.rows, strict=False)]
    if not any(cells):
        return table
    rows = [[*row, cell] for row, cell in zip(table.rows, cells, strict=True)]
    return replace(table, columns=(*table.columns, "Note"), rows=rows)


def marked(table: Table, marks: Sequence[str]) -> Table:
    """With the marks in every row, so that no figure is copied without them."""
    return noted(table, [marks] * len(table.rows))


def scores_table(result: Result, metrics: Sequence[str], marks: Sequence[str] = ()) -> Table:
    rows = [
        [
            TITLES[name],
            *_percent(*(result.metrics[name].get(part) for part in ("precision", "recall", "f1"))),
            *_f1_interval(result, name),
            100 * result.answered,
        ]
        for name in metrics
    ]
    table = Table("Scores", ("Metric", "Precision", "Recall", "F1", *_INTERVAL, _ANSWERED), rows)
    return noted(table, ([result.notes.get(name, ""), *marks] for name in metrics))


def responses_table(results: Sequence[Result], metrics: Sequence[str]) -> Table:
    """One row a response: the headline metrics or else the first in full, then the F1 of the others."""
    in_full = [name for name in metrics if name in HEADLINE_METRICS] or metrics[:1]
    others = [name for name in metrics if name not in in_full]
    biased = {name for name in metrics if "biased" in results[0].notes.get(name, "")}
    titles = {name: TITLES[name] + ("†" if name in biased else "") for name in metrics}
    columns = ["Response"]
    rows: list[list[Cell]] = [[result.file] for result in results]
    for place, name in enumerate(in_full):
        columns += [f"{titles[name]} {part}" for part in ("P", "R", "F1")]
        columns += [f"{titles[name]} {bound}" if place else bound for bound in _INTERVAL]
        for row, result in zip(rows, results, strict=True):
            row += _percent(
                *(result.metrics.get(name, {}).get(part) for part in ("precision", "recall", "f1"))
            )
            row += _f1_interval(result, name)
    for row, result in zip(rows, results, strict=True):
        row += _percent(
            *(None if name in result.undefined else result.metrics[name]["f1"] for name in others)
        )
        row.append(100 * result.answered)
    title = "Responses" + (" († biased on partial gold)" if biased else "")
    table = Table(title, (*columns, *(titles[name] for name in others), _ANSWERED), rows)
    return noted(table, (result.marks for result in results))


def comparisons_table(comparisons: Sequence[Comparison]) -> Table:
    rows = [
        [
            TITLES[pair.metric],
            pair.first,
            pair.second,
            *_percent(pair.difference, *pair.interval),
            _p_value(pair.p),
            _p_value(pair.p_holm),
        ]
        for pair in comparisons
    ]
    columns = ("Metric", "First", "Second", "F1 gap", *_INTERVAL, "p", "p (Holm)")
    return Table("Paired test", columns, rows, column_digits=_P_DIGITS)


def side_by_side_table(results: Sequence[Result], comparisons: Sequence[Comparison]) -> Table:
    """The headline metrics of two responses and of any baseline, with the tests between the first two."""
    tests = {
        pair.metric: [*_percent(pair.difference, *pair.interval), _p_value(pair.p)] for pair in comparisons
    }
    untested: list[Cell] = [None] * 4 if tests else []
    rows: list[list[Cell]] = [
        [
            f"{TITLES[name]} F1",
            *_percent(*(result.metrics.get(name, {}).get("f1") for result in results)),
            *tests.get(name, untested),
        ]
        for name in HEADLINE_METRICS
    ]
    rows.append([_ANSWERED, *_percent(*(result.answered for result in results)), *untested])
    columns = ("Metric", *(result.file for result in results), *(("Gap", *_INTERVAL, "p") if tests else ()))
    title = "Scores, and the paired test of first less second" if tests else "Scores"
    return Table(title, columns, rows, column_digits=_P_DIGITS)


def worst_first(people: Iterable[Outcome]) -> list[Outcome]:
    return sorted(people, key=lambda person: (person.score, -person.mentions))


def people_table(people: Iterable[Outcome]) -> Table:
    columns = (
        "Person",
        "Id",
        "Mentions",
        "Aligned with",
        "Score",
        "Pieces",
        "Split off",
        "Merged in",
        "Missing",
    )
    rows: list[list[Cell]] = [
        [
            *(person.name, person.id, person.mentions, person.home if person.aligned else None),
            *(100 * person.score, person.pieces, person.split, person.merged, person.missing),
        ]
        for person in people
    ]
    return Table("People", columns, rows)


def breakdown_tables(breakdowns: Mapping[str, Sequence[Group]]) -> dict[str, Table]:
    return {
        f"by-{key}": Table(
            f"CEAFe by {key}",
            (HEADINGS[key], "People", "Their mentions", "Precision", "Recall", "F1"),
            [
                [row.group, row.people, row.mentions, *_percent(row.precision, row.recall, row.f1)]
                for row in groups
            ],
        )
        for key, groups in breakdowns.items()
    }


def errors_csv(response: str, analysis: Analysis, header: bool = True) -> Iterator[str]:
    rows = (
        [spreadsheet_text(cell) if isinstance(cell, str) else cell for cell in (response, kind, *mention)]
        for kind, mention in analysis.errors()
    )
    columns = ("response", "error", "doc", "start", "end", "gold_entity", "response_entity")
    return delimited_text(chain([columns] if header else [], rows), ",")


def write_tables(folder: Path, tables: Mapping[str, Table]) -> None:
    """Each as CSV and as LaTeX."""
    for name, table in tables.items():
        (folder / f"{name}.csv").write_text(table.to_csv(), encoding="utf-8", newline="")
        (folder / f"{name}.tex").write_text(table.to_latex(), encoding="utf-8")
