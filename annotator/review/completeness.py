"""The completeness audit: how many mentions the hunts have left among their unreviewed candidates."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import func, select

from annotator.actors import Actor
from annotator.decisions.gold import IN_GOLD
from annotator.decisions.requests import REJECTED, SKIPPED
from annotator.protocol.hunts.serving import unreviewed_candidates
from annotator.review.records import AuditedPerson, Frame, Item, Review, ReviewKind, Stratum, create_review
from annotator.review.sampling import Estimate, Tally, draw
from annotator.store.project import Project
from annotator.store.tables.decisions import entities, labels
from cdc_core.errors import InputError
from cdc_core.progress import Progress, no_progress

STRATA = 5
LONG_SHOT = 0.001  # a tenth of the chance below which a hunt stops offering candidates
LONG_SHOT_SHARE = 0.6  # of one stratum's sample
LARGEST = 5  # people who get an estimate of their own
EVEN_SHARE = 0.3  # of the sample, spread evenly in case the scores are wrong


class Pool(NamedTuple):
    """Every unreviewed candidate, from the likeliest down. There can be millions, hence the arrays."""

    people: list[str]
    owners: NDArray[np.intp]  # indices into `people`
    docs: NDArray[Any]
    spans: NDArray[np.int32]
    strata: list[range]  # the last holds the long shots
    frame: Frame


def candidate_pool(project: Project, complete_only: bool = False, progress: Progress = no_progress) -> Pool:
    size = select(func.count()).where(labels.c.entity == entities.c.id).scalar_subquery()
    query = select(entities.c.id, entities.c.name, size).where(IN_GOLD).order_by(size.desc(), entities.c.id)
    with project.reading() as connection:
        people = connection.execute(query.where(entities.c.complete) if complete_only else query).all()
    chances, docs, spans = [], [], []
    for done, person in enumerate(people):
        progress("Listing each person's candidates", done, len(people))
        found = sorted(unreviewed_candidates(project, person.id))
        chances.append(np.array([chance for _, chance, _ in found]))
        docs.append(np.array([mention.doc for mention, *_ in found], np.dtypes.StringDType()))
        spans.append(np.array([mention[1:] for mention, *_ in found], np.int32).reshape(-1, 2))
    if not any(map(len, chances)):
        whom = "person whose hunt is finished" if complete_only else "person in the gold"
        raise InputError(f"No {whom} has an unreviewed candidate, so there is nothing to sample.")
    order = np.argsort(-np.concatenate(chances), kind="stable")
    ranked = np.concatenate(chances)[order]
    owners = np.repeat(np.arange(len(people)), list(map(len, chances)))[order]
    plausible = int((ranked >= LONG_SHOT).sum())
    strata = [*_stratified(ranked[:plausible]), range(plausible, len(ranked))]
    counts = [np.bincount(owners[each.start : each.stop], minlength=len(people)) for each in strata]
    frame = Frame(
        [Stratum(f"Chance from {ranked[each[-1]]:.2g}", len(each)) for each in strata[:-1]]
        + [Stratum("Long shots", len(strata[-1]))],
        labelled=sum(labelled for *_, labelled in people),
        people=len(people),
        largest=[
            AuditedPerson(*person, [int(count[at]) for count in counts])
            for at, person in enumerate(people[:LARGEST])
        ],
    )
    ids = [person.id for person in people]
    return Pool(ids, owners, np.concatenate(docs)[order], np.concatenate(spans)[order], strata, frame)


def start_completeness_audit(project: Project, actor: Actor, pool: Pool, size: int, seed: int) -> Review:
    items, shares = [], [*(1 for _ in pool.strata[:-1]), LONG_SHOT_SHARE]
    for position, (stratum, at) in enumerate(draw(pool.strata, shares, size, seed)):
        person, (start, end) = pool.people[pool.owners[at]], pool.spans[at].tolist()
        items.append(Item(position, position, pool.docs[at], start, end, stratum, person, first=REJECTED))
    return create_review(project, actor, ReviewKind.COMPLETENESS, items, pool.frame, seed)


def _stratified(chances: NDArray[np.float64]) -> list[range]:
    """Strata of equal effort. Rare hits are counted best by effort that goes with the root of their rate."""
    if not len(chances):
        return []
    roots = np.sqrt(chances)
    effort = np.cumsum((1 - EVEN_SHARE) * roots / roots.sum() + EVEN_SHARE / len(roots))
    edges = sorted({0, *np.searchsorted(effort, np.arange(1, STRATA) / STRATA).tolist(), len(chances)})
    return [range(start, stop) for start, stop in pairwise(edges)]


def missed_mentions(
    review: Review, items: Sequence[Item], person: AuditedPerson | None = None
) -> list[Tally]:
    """Of everyone, or of one of the largest people. `items` keep the ids that people had at the draw.

    The last tally is the long shots'. They are so many that no small sample can bound their hits closely.
    """
    tallies = []
    for at, stratum in enumerate(review.frame.strata):
        checked = [item for item in items if item.stratum == at]
        about = [item for item in checked if person is None or item.person == person.id]
        hits = sum((item.settled or item.second) not in (REJECTED, SKIPPED) for item in about)
        eligible = None if person is None else person.candidates[at] - len(about)
        tallies.append(Tally(stratum.size, len(checked), hits, eligible))
    return tallies


def recall(labelled: int, missed: Estimate | None) -> Estimate | None:
    if missed is None or not labelled:
        return None
    return Estimate(*(labelled / (labelled + count) for count in (missed.value, missed.high, missed.low)))
