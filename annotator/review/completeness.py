"""The completeness audit: how many mentions the hunts have left among their unreviewed candidates."""

import math
import random
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import select

from annotator.actors import Actor
from annotator.decisions.gold import IN_GOLD
from annotator.decisions.requests import REJECTED, SKIPPED
from annotator.decisions.roster import LABEL_COUNT
from annotator.protocol.hunts.unreviewed import unreviewed_candidates
from annotator.review.records import AuditedPerson, Frame, Item, Review, ReviewKind, Stratum, create_review
from annotator.review.sampling import Estimate, Tally, stratified_sample
from annotator.store.project import Project
from annotator.store.tables.decisions import entities
from cdc_core.errors import InputError
from cdc_core.progress import Progress, no_progress
from cdc_core.suggest.hunting.choosing import WORTH_ASKING

STRATA = 5
LONG_SHOT = WORTH_ASKING / 10
LONG_SHOT_SHARE = 0.6  # of one stratum's sample
LARGEST = 5  # people who get an estimate of their own
EVEN_SHARE = 0.3  # of the sample, spread evenly in case the scores are wrong
MOST_PEOPLE = 500  # whose candidates are listed. A few hundred items could tell no more from more
POSTS_READ = 40_000  # shared among them, before the rest of each one's posts are sampled


class Pool(NamedTuple):
    """The unreviewed candidates, from the likeliest down. In a large project they are a weighted sample."""

    people: list[str]
    owners: NDArray[np.intp]  # indices into `people`
    docs: list[str]
    spans: NDArray[np.int64]
    weights: NDArray[np.int64]  # how many candidates each stands for
    strata: list[range]  # the last holds the long shots
    frame: Frame


def _listed(people: int, seed: int) -> dict[int, int]:
    """The places of those whose candidates are listed, each with how many people they stand for.

    People come largest first. The largest are all listed, and the others are sampled evenly.
    """
    whole = people if people <= MOST_PEOPLE else MOST_PEOPLE // 3
    step = math.ceil((people - whole) / (MOST_PEOPLE - whole)) if people > whole else 1
    sampled = range(whole + random.Random(seed).randrange(step), people, step)
    return dict.fromkeys(range(whole), 1) | dict.fromkeys(sampled, step)


def candidate_pool(
    project: Project, complete_only: bool = False, progress: Progress = no_progress, seed: int = 0
) -> Pool:
    size = LABEL_COUNT.label("size")
    query = select(entities.c.id, entities.c.name, size).where(IN_GOLD).order_by(size.desc(), entities.c.id)
    with project.reading() as connection:
        people = connection.execute(query.where(entities.c.complete) if complete_only else query).all()
    listed, found = _listed(len(people), seed), []
    lists = unreviewed_candidates(
        project, (people[at].id for at in listed), POSTS_READ // max(1, len(listed)), seed
    )
    for done, (at, candidates) in enumerate(zip(listed, lists, strict=True)):
        progress("Listing each person's candidates", done, len(listed))
        found += [(each.chance, at, each.mention, each.stands_for * listed[at]) for each in candidates]
    if not found:
        whom = "person whose hunt is finished" if complete_only else "person in the gold"
        raise InputError(f"No {whom} has an unreviewed candidate, so there is nothing to sample.")
    found.sort(reverse=True)
    chances, owners, weights = (np.array([each[column] for each in found]) for column in (0, 1, 3))
    plausible = int((chances >= LONG_SHOT).sum())
    strata = [*_stratified(chances[:plausible], weights[:plausible]), range(plausible, len(found))]
    counts = [
        np.bincount(owners[each.start : each.stop], weights[each.start : each.stop], len(people))
        for each in strata
    ]
    titles = [*(f"Chance from {chances[each[-1]]:.2g}" for each in strata[:-1]), "Long shots"]
    frame = Frame(
        [Stratum(title, int(count.sum())) for title, count in zip(titles, counts, strict=True)],
        labelled=sum(labelled for *_, labelled in people),
        people=len(people),
        largest=[
            AuditedPerson(*person, [int(count[at]) for count in counts])
            for at, person in enumerate(people[:LARGEST])
        ],
    )
    docs, spans = [each[2].doc for each in found], np.array([each[2][1:] for each in found])
    return Pool([person.id for person in people], owners, docs, spans, weights, strata, frame)


def start_completeness_audit(project: Project, actor: Actor, pool: Pool, size: int, seed: int) -> Review:
    """A candidate has a ticket for each that it stands for, and tickets are drawn."""
    ends = np.cumsum([0, *pool.weights])
    tickets = [range(int(ends[each.start]), int(ends[each.stop])) for each in pool.strata]
    shares = [*(1 for _ in pool.strata[:-1]), LONG_SHOT_SHARE]
    drawn = {
        int(np.searchsorted(ends, ticket, "right")) - 1: stratum
        for stratum, ticket in stratified_sample(tickets, shares, size, seed)
    }
    items = []
    for position, (at, stratum) in enumerate(drawn.items()):
        person, (start, end) = pool.people[pool.owners[at]], pool.spans[at].tolist()
        items.append(Item(position, position, pool.docs[at], start, end, stratum, person, first=REJECTED))
    return create_review(project, actor, ReviewKind.COMPLETENESS, items, pool.frame, seed)


def _stratified(chances: NDArray[np.float64], weights: NDArray[np.int64]) -> list[range]:
    """Strata of equal effort. Rare hits are counted best by effort that goes with the root of their rate."""
    if not len(chances):
        return []
    roots = np.sqrt(chances) * weights
    effort = np.cumsum((1 - EVEN_SHARE) * roots / roots.sum() + EVEN_SHARE * weights / weights.sum())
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
