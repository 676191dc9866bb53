"""The label audit: how many of the gold's labels are right."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from sqlalchemy import select

from annotator.actors import Actor
from annotator.decisions.gold import IN_GOLD
from annotator.review.records import Frame, Item, Review, ReviewKind, Stratum, create_review
from annotator.review.sampling import Estimate, Tally, draw, estimate_hits
from annotator.store.project import Project
from annotator.store.tables.decisions import entities, labels, names
from cdc_core.errors import InputError
from cdc_core.names.gazetteer import first_names
from cdc_core.text.folding import plain

# A label falls in the first that fits. The number is how much likelier it is to be drawn.
STRATA = {"Unread bulk labels": 3, "Bare first names": 3, "Shared spellings": 3, "Other labels": 1}


def start_label_audit(project: Project, actor: Actor, size: int, seed: int) -> Review:
    strata = _stratified_labels(project)
    if not any(strata):
        raise InputError("There are no labels to audit yet. Label a name first.")
    shares = [len(members) * weight for members, weight in zip(strata, STRATA.values(), strict=True)]
    items = [
        Item(at, at, label.doc, label.start, label.end, stratum, first=label.entity, first_actor=label.actor)
        for at, (stratum, label) in enumerate(draw(strata, shares, size, seed))
    ]
    frame = Frame([Stratum(title, len(members)) for title, members in zip(STRATA, strata, strict=True)])
    return create_review(project, actor, ReviewKind.LABELS, items, frame, seed)


def _stratified_labels(project: Project) -> list[list[Any]]:
    with project.reading() as connection:
        started = set(connection.scalars(select(names.c.key)))
        in_gold = set(connection.scalars(select(entities.c.id).where(IN_GOLD)))
        wanted = select(*labels.primary_key, labels.c.entity, labels.c.text, labels.c.unread, labels.c.actor)
        rows = connection.execute(
            wanted.where(labels.c.entity.is_not(None)).order_by(*labels.primary_key)
        ).all()
    spellings = {text: plain(text).lstrip("#@") for text in {row.text for row in rows}}
    bearers = defaultdict(set)
    for entity, text in {(row.entity, row.text) for row in rows}:
        bearers[spellings[text]].add(entity)
    stratum_of = {
        text: 1
        if spelling in started or spelling in first_names()
        else 2
        if len(bearers[spelling]) > 1
        else 3
        for text, spelling in spellings.items()
    }
    strata: list[list[Any]] = [[] for _ in STRATA]
    for row in rows:
        if row.entity in in_gold:
            strata[0 if row.unread else stratum_of[row.text]].append(row)
    return strata


def wrong_labels(review: Review, items: Sequence[Item]) -> list[Tally]:
    """A disagreement counts against the label until it is settled in its favour."""
    tallies = []
    for at, stratum in enumerate(review.frame.strata):
        wrong = [(item.settled or item.second) != item.first for item in items if item.stratum == at]
        tallies.append(Tally(stratum.size, len(wrong), sum(wrong)))
    return tallies


def precision(tallies: Sequence[Tally]) -> Estimate | None:
    wrong, total = estimate_hits(tallies), sum(tally.size for tally in tallies)
    return wrong and Estimate(1 - wrong.value / total, 1 - wrong.high / total, 1 - wrong.low / total)
