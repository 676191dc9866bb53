"""The label audit: how many of the gold's labels are right."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from sqlalchemy import select

from annotator.actors import Actor
from annotator.decisions.gold import IN_GOLD, require_gold
from annotator.decisions.requests import BUILT_IN
from annotator.review.records import Frame, Item, Review, ReviewKind, Stratum, create_review
from annotator.review.sampling import Estimate, Tally, estimate_hits, stratified_sample
from annotator.store.project import Project
from annotator.store.tables.decisions import entities, labels, names
from cdc_core.names.gazetteer import first_names
from cdc_core.text.folding import plain

# A label falls in the first that fits. The number is how much likelier it is to be drawn.
STRATA = {"Unread bulk labels": 3, "Bare first names": 3, "Shared spellings": 3, "Other labels": 1}


def start_label_audit(project: Project, actor: Actor, size: int, seed: int) -> Review:
    """Each outside source's labels are strata of their own, so that the audit says how right they are."""
    require_gold(project, "to audit")
    by_source = _stratified_labels(project)
    strata = [members for parts in by_source.values() for members in parts]
    frame = Frame(
        [
            Stratum(title, len(members), source)
            for source, parts in by_source.items()
            for title, members in zip(STRATA, parts, strict=True)
        ]
    )
    shares = [stratum.size * STRATA[stratum.title] for stratum in frame.strata]
    items = [
        Item(at, at, label.doc, label.start, label.end, stratum, first=label.entity, first_actor=label.actor)
        for at, (stratum, label) in enumerate(stratified_sample(strata, shares, size, seed))
    ]
    return create_review(project, actor, ReviewKind.LABELS, items, frame, seed)


def _stratified_labels(project: Project) -> dict[str | None, list[list[Any]]]:
    with project.reading() as connection:
        started = set(connection.scalars(select(names.c.key)))
        in_gold = set(connection.scalars(select(entities.c.id).where(IN_GOLD)))
        wanted = select(labels)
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
    strata: dict[str | None, list[list[Any]]] = {None: [[] for _ in STRATA]}
    for row in rows:
        if row.entity in in_gold:
            source = " and ".join(name for name in row.proposed_by if name != BUILT_IN) or None
            parts = strata.setdefault(source, [[] for _ in STRATA])
            parts[0 if row.unread else stratum_of[row.text]].append(row)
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
