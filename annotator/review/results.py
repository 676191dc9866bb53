"""What finished reviews say about the gold, as tables for their pages and the dataset report."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from msgspec import Struct
from sqlalchemy import Connection

from annotator.corpus.connections import reading
from annotator.corpus.documents import load_rows
from annotator.review import blindness, completeness, double, label_audit
from annotator.review.records import (
    AuditedPerson,
    Item,
    Review,
    ReviewKind,
    answered_items,
    differs,
    is_disputed,
    read_items,
    read_review,
    read_reviews,
)
from annotator.review.sampling import Estimate, Tally, estimate_hits
from annotator.store.project import Project
from cdc_core.tables import Cell, Table


class ReviewOutcome(Struct):
    """Until the review is finished it has only its progress, as a running result would give answers away.

    `estimates` holds `[value, low, high]` for `precision`, or for `missed` and `recall`,
    each also `_with_long_shots`.
    """

    review: Review
    answered: int
    total: int
    disputed: int | None = None
    estimates: dict[str, Estimate] = {}
    agreement: dict[str, float | None] = {}
    tables: list[Table] = []


def review_outcome(project: Project, review_id: int) -> ReviewOutcome:
    with project.reading() as connection:
        return _outcome(project, connection, read_review(connection, review_id))


def review_outcomes(project: Project, public: bool = False) -> list[ReviewOutcome]:
    """With `public`, no table names a person."""
    with project.reading() as connection:
        reviews = read_reviews(connection)
        for review in reviews if public else ():
            review.frame.largest = []
        return [_outcome(project, connection, review) for review in reviews]


def verification_tables(project: Project, public: bool = False) -> list[Table]:
    """Every finished review, the unflattering ones too."""
    return [table for outcome in review_outcomes(project, public) for table in outcome.tables]


def checked_items(project: Project, connection: Connection, review: Review) -> list[Item]:
    """The answered items. One whose post is gone can never be settled, so it counts neither way."""
    items = answered_items(connection, review)
    present = _present(project, items)
    return [item for item in items if item.doc in present]


def _present(project: Project, items: Sequence[Item]) -> Collection[str]:
    with reading(project) as db:
        return load_rows(db, {item.doc for item in items}).keys()


def _outcome(project: Project, connection: Connection, review: Review) -> ReviewOutcome:
    drawn = read_items(connection, review)
    present = _present(project, drawn)
    stored = [item for item in drawn if item.doc in present and item.second is not None]
    outcome = ReviewOutcome(review, len(stored), sum(item.doc in present for item in drawn))
    if not review.finished:
        return outcome
    items = [item for item in answered_items(connection, review) if item.doc in present]
    outcome.disputed = sum(map(is_disputed, items))
    if review.kind is ReviewKind.LABELS:
        _add_precision(outcome, items)
    elif review.kind is ReviewKind.COMPLETENESS:
        _add_recall(
            outcome, [now._replace(person=then.person) for now, then in zip(items, stored, strict=True)]
        )
    else:
        _add_agreement(outcome, stored)
    outcome.tables.append(_conduct(outcome, items, blindness.returns(connection, review)))
    return outcome


def _cells(estimate: Estimate | None, scale: int = 100) -> list[Cell]:
    return [None] * 3 if estimate is None else [float(value * scale) for value in estimate]


def _totals(tallies: Sequence[Tally]) -> list[Cell]:
    return [sum(column) for column in list(zip(*tallies, strict=True))[:3]]


def _add_precision(outcome: ReviewOutcome, items: Sequence[Item]) -> None:
    review = outcome.review
    tallies = label_audit.wrong_labels(review, items)
    parts: dict[str, list[Tally]] = defaultdict(list, {"All labels": tallies})
    filled = [pair for pair in zip(review.frame.strata, tallies, strict=True) if pair[0].size]
    for stratum, tally in filled:
        parts[stratum.title].append(tally)
    for stratum, tally in filled:
        if stratum.source:
            parts[f"Of all labels, proposed by {stratum.source}"].append(tally)
    if overall := label_audit.precision(tallies):
        outcome.estimates["precision"] = overall
    outcome.tables.append(
        Table(
            f"{review.title}: precision, with its 95% interval",
            ["Labels", "In the gold", "Checked", "Wrong", "Precision %", "From", "To"],
            [[title, *_totals(part), *_cells(label_audit.precision(part))] for title, part in parts.items()],
        )
    )


def _add_recall(outcome: ReviewOutcome, items: Sequence[Item]) -> None:
    review, frame = outcome.review, outcome.review.frame
    plausible = len(frame.strata) - 1

    def row(title: str, key: str | None, strata: int, person: AuditedPerson | None = None) -> list[Cell]:
        tallies = completeness.missed_mentions(review, items, person)[:strata]
        labelled, missed = (person or frame).labelled, estimate_hits(tallies)
        about = [item for item in items if person is None or item.person == person.id]
        checked = sum((item.stratum or 0) < strata for item in about)
        if person and not checked and any(person.candidates[:strata]):
            missed = None  # the sample says nothing of them
        recall = completeness.recall(labelled, missed)
        if key is not None and missed and recall:
            outcome.estimates |= {f"missed{key}": missed, f"recall{key}": recall}
        return [
            title,
            labelled,
            sum(person.candidates[:strata] if person else (tally.size for tally in tallies)),
            checked,
            sum(tally.hits for tally in tallies),
            *(map(round, missed) if missed else [None] * 3),
            *_cells(recall),
        ]

    rows = [
        row("Everyone", "", plausible),
        *(row(person.name, None, plausible, person) for person in frame.largest),
        row("Everyone, with the long shots", "_with_long_shots", plausible + 1),
    ]
    counts = ["Person", "Labelled", "Candidates", "Checked", "Found"]
    outcome.tables.append(
        Table(
            f"{review.title}: missed mentions among those that a channel reaches, with 95% intervals",
            [*counts, "Missed", "From", "To", "Recall %", "From", "To"],
            rows,
        )
    )


def _add_agreement(outcome: ReviewOutcome, stored: Sequence[Item]) -> None:
    found = double.agreement(stored)
    if found is None:
        return
    outcome.agreement = found._asdict()
    shares = [None if share is None else 100 * share for share in (found.same, found.ceafe, found.bcubed)]
    outcome.tables.append(
        Table(
            f"{outcome.review.title}: agreement before settling",
            ["Mentions compared", "Same answer %", "CEAFe F1", "B³ F1", "Adjusted Rand index"],
            [[found.compared, *shares, found.adjusted_rand]],
            column_digits={"Adjusted Rand index": 2},
        )
    )


def _conduct(outcome: ReviewOutcome, items: Sequence[Item], returns: int) -> Table:
    differing = [item for item in items if differs(item)]
    counts = {
        "Seed": None if outcome.review.seed is None else str(outcome.review.seed),
        "Items": outcome.total,
        "Answered": outcome.answered,
        "By the first annotator": sum(item.first_actor == item.second_actor for item in items),
        "Breaks from blind mode": returns,
        "Disagreements": len(differing),
        "First answer upheld": sum(
            item.settled is not None and item.settled == item.first for item in differing
        ),
        "Unsettled": outcome.disputed,
    }
    return Table(f"{outcome.review.title}: how it was done", list(counts), [list(counts.values())])
