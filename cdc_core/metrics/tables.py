"""A report's parts as tables for the terminal, pages, spreadsheets and papers. Scores are out of 100."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from math import ceil

from cdc_core.formats.clusterings.tables import delimited_text
from cdc_core.metrics.analysis import Analysis, Outcome
from cdc_core.metrics.breakdowns import HEADINGS, Group
from cdc_core.metrics.evaluation import Comparison, Result
from cdc_core.metrics.scores import TITLES
from cdc_core.tables import Cell, Table, spreadsheet_text

_INTERVAL = ("95% low", "95% high")


def _percent(*fractions: float | None) -> list[Cell]:
    return [None if fraction is None else 100 * fraction for fraction in fractions]


def _p_value(p: float) -> str:
    """Rounded up, so that none looks smaller than it is."""
    return f"{ceil(round(1000 * p, 6)) / 1000:.3f}"


def _f1_interval(result: Result, metric: str) -> list[Cell]:
    return _percent(*result.intervals.get(metric, {}).get("f1", (None, None)))


def scores_table(result: Result) -> Table:
    rows = [
        [
            TITLES[name],
            *_percent(values.get("precision"), values.get("recall"), values["f1"]),
            *_f1_interval(result, name),
            result.notes.get(name, ""),
        ]
        for name, values in result.metrics.items()
    ]
    return Table("Scores", ("Metric", "Precision", "Recall", "F1", *_INTERVAL, "Note"), rows)


def responses_table(results: Sequence[Result]) -> Table:
    """One row a response: the first metric in full, then the F1 of the others."""
    headline, *others = results[0].metrics
    biased = {name for name, note in results[0].notes.items() if "biased" in note}
    titles = {name: TITLES[name] + ("†" if name in biased else "") for name in results[0].metrics}
    rows = [
        [
            result.file,
            *_percent(*(result.metrics[headline].get(part) for part in ("precision", "recall", "f1"))),
            *_f1_interval(result, headline),
            *_percent(*(None if name in result.undefined else result.metrics[name]["f1"] for name in others)),
        ]
        for result in results
    ]
    in_full = [f"{titles[headline]} {part}" for part in ("P", "R", "F1")]
    title = "Responses" + (" († biased on partial gold)" if biased else "")
    return Table(title, ("Response", *in_full, *_INTERVAL, *(titles[name] for name in others)), rows)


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
    return Table("Paired test", columns, rows)


def side_by_side_table(first: Result, second: Result, comparisons: Sequence[Comparison]) -> Table:
    tests = {
        pair.metric: [*_percent(pair.difference, *pair.interval), _p_value(pair.p)] for pair in comparisons
    }
    rows = [
        [
            TITLES[name],
            *_percent(values["f1"], second.metrics[name]["f1"]),
            *tests.get(name, [None] * 4),
            first.notes.get(name, ""),
        ]
        for name, values in first.metrics.items()
    ]
    columns = ("Metric", first.file, second.file, "Gap", *_INTERVAL, "p", "Note")
    return Table("F1, and the paired test of first less second", columns, rows)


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
