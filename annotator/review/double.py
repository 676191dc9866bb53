"""Double annotation: a whole name is labelled again from nothing, and the two groupings are compared."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, bindparam, select, update

from annotator.actors import Actor
from annotator.corpus.documents import documents_by_id, documents_by_row
from annotator.corpus.vocabulary import spellings_holding
from annotator.decisions.changes import rows_in
from annotator.decisions.names import started_name
from annotator.decisions.requests import SKIPPED
from annotator.protocol.answers import label_over, labels_in
from annotator.protocol.labelling.occurrences import occurrences_in, posts_with
from annotator.protocol.rows import Occurrence, fold_copies
from annotator.review.records import Frame, Item, Review, ReviewKind, create_review, read_items
from annotator.store.project import Project
from annotator.store.tables.reviews import review_items, review_people
from cdc_core.documents import Mention
from cdc_core.errors import InputError
from cdc_core.suggest.spans import tidied

MAX_POSTS = 200_000


class Agreement(NamedTuple):
    """Over the mentions that both annotators answered."""

    compared: int
    same: float  # the share with one answer, once people are matched
    ceafe: float | None
    bcubed: float | None
    adjusted_rand: float


def posts_to_annotate(project: Project, name: str) -> tuple[Mapping[str, Any], Iterable[int]]:
    """The started name's record, and the corpus rows that hold it."""
    with project.reading() as connection:
        started = started_name(connection, name)
    posts = posts_with(project, started["key"])
    if not len(posts):
        raise _nowhere(name)
    if len(posts) > MAX_POSTS:
        raise InputError(
            f"{name} is in {len(posts):,} posts. Choose a name that is in {MAX_POSTS:,} at most."
        )
    return started, posts


def _nowhere(name: str) -> InputError:
    return InputError(f"No post has the name {name}, so there is nothing to annotate.")


def start_double_annotation(project: Project, actor: Actor, name: str) -> Review:
    """The items are the name's occurrences in the corpus, so that none tells what was decided about it."""
    started, posts = posts_to_annotate(project, name)
    key = started["key"]
    spellings = spellings_holding(project, key)
    documents = documents_by_row(project, posts).values()
    found = [
        tidied(each, key, spellings) if each.missed else each
        for document in documents
        for each in occurrences_in(document, key)
    ]
    if not found:
        raise _nowhere(name)
    with project.reading() as connection:
        authors = {mention: author for mention, _, author in _first_answers(connection, found)}
    rows = sorted(fold_copies(found), key=lambda row: (" " not in row[0].spelling, row[0].spelling))
    mentions = [(row, each.mention) for row, copies in enumerate(rows) for each in copies]
    items = [
        Item(position, row, *mention, first_actor=authors.get(mention))
        for position, (row, mention) in enumerate(mentions)
    ]
    return create_review(project, actor, ReviewKind.DOUBLE, items, Frame(), name=started["name"])


def compare_with_first(project: Project, connection: Connection, review: Review) -> None:
    """Notes the first answers as they stand, and renames the second annotator's people to the project's."""
    items = read_items(connection, review, review_items.c.second.is_not(None))
    documents = documents_by_id(project, {item.doc for item in items})
    found = [Occurrence(documents[item.doc], item.start, item.end) for item in items if item.doc in documents]
    first = {mention: (answer, author) for mention, answer, author in _first_answers(connection, found)}
    overlaps = Counter((item.second or "", first[item.mention][0]) for item in items if item.mention in first)
    own = connection.scalars(select(review_people.c.id).where(review_people.c.review == review.id))
    renamed = {person: f"r{review.id}-{person}" for person in own} | match_people(overlaps)
    rows = [
        {"at": item.position, "second": renamed.get(item.second or "", SKIPPED)}
        | dict(zip(("first", "first_actor"), first.get(item.mention, (None, None)), strict=True))
        for item in items
    ]
    if rows:
        connection.execute(
            update(review_items).where(review.items, review_items.c.position == bindparam("at")), rows
        )
    if renamed:
        connection.execute(
            update(review_people).where(
                review_people.c.review == review.id, review_people.c.id == bindparam("own")
            ),
            [{"own": person, "entity": entity} for person, entity in renamed.items()],
        )


def match_people(overlaps: Mapping[tuple[str, str], int]) -> dict[str, str]:
    """Each second person is the first one with whom they share most, unless another shares more with them.

    The best one-to-one alignment would also pair off leftovers that share a stray mention.
    """
    matched: dict[str, str] = {}
    seen, taken = {SKIPPED}, set()
    for second, first in sorted(overlaps, key=lambda pair: (-overlaps[pair], pair)):
        if second not in seen and first != SKIPPED:
            seen.add(second)
            if first not in taken:
                taken.add(first)
                matched[second] = first
    return matched


def agreement(items: Sequence[Item]) -> Agreement | None:
    """`items` are as stored, so that settling and later merges do not improve the figures."""
    from cdc_core.metrics import score

    both = [item for item in items if item.first and item.second]
    if not both:
        return None
    first = {item.position: item.first for item in both if item.first != SKIPPED}
    second = {item.position: item.second for item in both if item.second != SKIPPED}
    scores = score(first, second, complete=True, metrics=("ceafe", "bcubed")) if first else {}
    return Agreement(
        len(both),
        sum(item.first == item.second for item in both) / len(both),
        scores["ceafe"].f1 if scores else None,
        scores["bcubed"].f1 if scores else None,
        _adjusted_rand(
            [
                (first.get(item.position, item.position), second.get(item.position, item.position))
                for item in both
            ]
        ),
    )


def _adjusted_rand(answers: Sequence[tuple[object, object]]) -> float:
    """Cohen's kappa on the question, for each pair of mentions, of whether they are one person."""

    def pairs(groups: Sequence[object]) -> int:
        return sum(size * (size - 1) // 2 for size in Counter(groups).values())

    both, first, second = (pairs(groups) for groups in (answers, *zip(*answers, strict=True)))
    if both == first == second:
        return 1.0
    by_chance = first * second / (len(answers) * (len(answers) - 1) // 2)
    return (both - by_chance) / ((first + second) / 2 - by_chance)


def _first_answers(connection: Connection, found: Sequence[Occurrence]) -> Iterator[tuple[Mention, str, str]]:
    """Each decided occurrence with its answer and that answer's author."""
    docs = {each.document.id for each in found}
    labels, rows = labels_in(connection, docs), rows_in(connection, "labels", "doc", docs)
    for each in found:
        if label := label_over(each, labels):
            yield each.mention, label.person or SKIPPED, rows[tuple(label.mention)]["actor"]
