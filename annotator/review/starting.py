"""Starts a review of any kind."""

import secrets
from typing import Annotated

from msgspec import Meta, Struct

from annotator.actors import Actor
from annotator.decisions.gold import has_gold, require_gold
from annotator.decisions.requests import Name
from annotator.review.completeness import candidate_pool, start_completeness_audit
from annotator.review.double import posts_to_annotate, start_double_annotation
from annotator.review.label_audit import start_label_audit
from annotator.review.records import Review, ReviewKind
from annotator.store.project import Project
from cdc_core.errors import InputError
from cdc_core.progress import Progress

MIN_SIZE, DEFAULT_SIZE, MAX_SIZE = 10, 300, 10_000


class ReviewRequest(Struct):
    """An audit takes `size` and `seed`, and a double annotation a `name`."""

    kind: ReviewKind
    size: Annotated[int, Meta(ge=MIN_SIZE, le=MAX_SIZE)] = DEFAULT_SIZE
    seed: Annotated[int, Meta(ge=0, lt=2**53)] | None = None
    complete_only: bool = False
    name: Name | None = None

    def __post_init__(self) -> None:
        if self.kind is ReviewKind.DOUBLE and self.name is None:
            raise InputError("A double annotation needs a name")


def require_material(project: Project, request: ReviewRequest) -> None:
    """Refuses what can be told at once to have nothing to draw from."""
    if request.kind is ReviewKind.DOUBLE:
        posts_to_annotate(project, request.name or "")
        return
    require_gold(project, "to audit")
    if request.kind is ReviewKind.COMPLETENESS and request.complete_only and not has_gold(project, True):
        raise InputError("Nobody's hunt is finished. Finish a hunt first, or audit everyone.")


def start_review(project: Project, actor: Actor, request: ReviewRequest, progress: Progress) -> Review:
    """Without a seed it takes a new one, so that a second audit checks other items."""
    seed = secrets.randbelow(1_000_000) if request.seed is None else request.seed
    if request.kind is ReviewKind.LABELS:
        return start_label_audit(project, actor, request.size, seed)
    if request.kind is ReviewKind.COMPLETENESS:
        pool = candidate_pool(project, request.complete_only, progress, seed)
        return start_completeness_audit(project, actor, pool, request.size, seed)
    return start_double_annotation(project, actor, request.name or "")
