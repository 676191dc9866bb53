"""The completeness audit: how many mentions the hunts have left among their unreviewed candidates."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import func, select

from annotator.actors import Actor
from annotator.decisions.gold import IN_GOLD
from annotator.decisions.requests import REJECTED, SKIPPED
from annotator.review.records import AuditedPerson, Frame, Item, Review, ReviewKind, Stratum, create_review
from annotator.review.sampling import Estimate, Tally, draw
from annotator.store.project import Project
from annotator.store.tables.decisions import entities, labels
from cdc_core.documents import Mention
from cdc_core.errors import InputError
from cdc_core.progress import Progress, no_progress

STRATA = 5
LARGEST = 5  # people who get an estimate of their own
EVEN_SHARE = 0.3  # of the sample, spread evenly in case the scores are wrong


class Candidate(NamedTuple):
    score: float
    person: str
    mention: Mention


class Pool(NamedTuple):
    """Every unreviewed candidate, in strata from the likeliest down."""

    strata: list[list[Candidate]]
    frame: Frame


def candidate_pool(project: Project, complete_only: bool = False, progress: Progress = no_progress) -> Pool:
    from annotator.protocol.hunts import unreviewed_candidates

    size = select(func.count()).where(labels.c.entity == entities.c.id).scalar_subquery()
    query = select(entities.c.id, entities.c.name, size).where(IN_GOLD).order_by(size.desc(), entities.c.id)
    with project.reading() as connection:
        people = connection.execute(query.where(entities.c.complete) if complete_only else query).all()
    candidates = []
    for done, person in enumerate(people):
        progress("Listing each person's candidates", done, len(people))
        found = unreviewed_candidates(project, person.id)
        candidates += [Candidate(score, person.id, mention) for mention, score in found]
    if not candidates:
        whom = "person whose hunt is finished" if complete_only else "person in the gold"
        raise InputError(f"No {whom} has an unreviewed candidate, so there is nothing to sample.")
    strata = _stratified(candidates)
    counts = [Counter(candidate.person for candidate in members) for members in strata]
    frame = Frame(
        [Stratum(f"Scores {each[0].score:.2g} to {each[-1].score:.2g}", len(each)) for each in strata],
        labelled=sum(labelled for *_, labelled in people),
        people=len(people),
        largest=[
            AuditedPerson(*person, [count[person.id] for count in counts]) for person in people[:LARGEST]
        ],
    )
    return Pool(strata, frame)


def start_completeness_audit(project: Project, actor: Actor, pool: Pool, size: int, seed: int) -> Review:
    items = [
        Item(at, at, *candidate.mention, stratum, candidate.person, first=REJECTED)
        for at, (stratum, candidate) in enumerate(draw(pool.strata, [1] * len(pool.strata), size, seed))
    ]
    return create_review(project, actor, ReviewKind.COMPLETENESS, items, pool.frame, seed)


def _stratified(candidates: list[Candidate]) -> list[list[Candidate]]:
    """Strata of equal effort. A rare kind of hit is counted best by effort in proportion to √rate."""
    candidates.sort(key=lambda candidate: (-candidate.score, candidate.person, candidate.mention))
    roots = [math.sqrt(max(candidate.score, 1e-9)) for candidate in candidates]
    by_score, evenly = (1 - EVEN_SHARE) / sum(roots), EVEN_SHARE / len(roots)
    strata: list[list[Candidate]] = [[] for _ in range(STRATA)]
    effort = 0.0
    for candidate, root in zip(candidates, roots, strict=True):
        strata[min(int(effort * STRATA), STRATA - 1)].append(candidate)
        effort += root * by_score + evenly
    return [members for members in strata if members]


def missed_mentions(
    review: Review, items: Sequence[Item], person: AuditedPerson | None = None
) -> list[Tally]:
    """Of everyone, or of one of the largest people. `items` keep the ids that people had at the draw."""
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
