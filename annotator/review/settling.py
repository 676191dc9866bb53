"""A reviewer settles disagreements, and the gold takes each settled answer as an ordinary decision."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from msgspec import Struct
from sqlalchemy import Connection, bindparam, select, update

from annotator.actors import Actor
from annotator.corpus.documents import documents_by_id
from annotator.decisions import requests
from annotator.decisions.changes import rows_in
from annotator.decisions.gold import UNKNOWN_ACTOR
from annotator.decisions.log import decide_within
from annotator.decisions.requests import REJECTED, SKIPPED, DecisionId, Name, Target
from annotator.decisions.undo import logged_decision
from annotator.errors import Conflict, Refusal
from annotator.protocol.answers import label_over, labels_in
from annotator.protocol.sheet import BATCH_ROWS
from annotator.review.answering import AnswerValue, RowNumbers
from annotator.review.dossiers import BlindDossier, Dossiers
from annotator.review.records import Item, Review, answered_items, is_disputed, read_review
from annotator.review.rows import ReviewRow, occurrence, review_row
from annotator.store.project import Project
from annotator.store.tables.decisions import entities
from annotator.store.tables.reviews import review_items, review_people
from cdc_core.documents import Document
from cdc_core.names.comparison import Level, compare_names
from cdc_core.names.parsing import parse_name

CHANNEL = "review"
UNCLEAR = "cannot tell"  # no person can have this id
_NAMESAKES = 3


class Side(Struct):
    """An answer that can be chosen, and who gave it."""

    answer: str
    title: str
    given_by: str
    person: BlindDossier | None


class Dispute(Struct):
    """Rows with one pair of answers, and what the `gold` says now. `disputes` counts such groups."""

    rows: list[ReviewRow]
    sides: list[Side]
    first: str | None
    gold: str | None
    gold_title: str
    dispute: int
    disputes: int
    remaining: int


class Settlement(Struct):
    """`first` and `gold` are as the dispute gave them. `id` becomes the decision's id.

    `answer` is a side's, any other person's id, or with `create` the id for a new person of that name.
    """

    id: DecisionId
    rows: RowNumbers
    answer: AnswerValue
    first: AnswerValue | None
    gold: AnswerValue | None
    create: Name | None = None


class _Disputed(Struct):
    item: Item
    post: Document
    target: Target  # the span that the gold labels, which may have been corrected, with its answer as `was`


def next_dispute(project: Project, review_id: int, index: int = 0) -> Dispute:
    """The largest first. `index` wraps around."""
    with project.reading() as connection:
        review = read_review(connection, review_id, finished=True)
        groups: dict[tuple[str | None, ...], list[_Disputed]] = defaultdict(list)
        for each in _disputed(project, connection, review):
            groups[each.item.person, each.item.first, each.item.second, each.target.was].append(each)
        if not groups:
            return Dispute([], [], None, None, "", 0, 0, 0)
        index %= len(groups)
        group = sorted(groups.values(), key=len, reverse=True)[index]
        rows: dict[int, list[_Disputed]] = defaultdict(list)
        for each in group:
            rows[each.item.row].append(each)
        shown = list(rows.values())[:BATCH_ROWS]
        asked = [occurrence(row[0].item, row[0].post) for row in shown]
        dossiers = Dossiers(project, connection, {each.item.doc for each in group}, asked)
        item, gold = group[0].item, group[0].target.was
        return Dispute(
            [review_row([each.item for each in row], row[0].post) for row in shown],
            [
                _side(connection, review, dossiers, item, gold, answer)
                for answer in _choices(connection, review, item, gold)
            ],
            item.first,
            gold,
            _title(connection, review, item, gold) if gold else "no label",
            index,
            len(groups),
            sum(map(len, groups.values())),
        )


def settle(project: Project, actor: Actor, review_id: int, given: Settlement) -> int:
    """Returns the decision's seq. Undoing that decision opens the disagreement again."""
    with project.writing() as connection:
        review = read_review(connection, review_id, finished=True)
        if earlier := logged_decision(connection, given.id):
            own = select(review_items).where(review.items, review_items.c.settled_by == earlier.seq)
            if connection.execute(own).first() is None:
                raise Conflict(f"The id {given.id!r} belongs to another decision. Give each its own id.")
            return earlier.seq
        chosen = [
            each
            for each in _disputed(project, connection, review, review_items.c.row.in_(given.rows))
            if (each.item.first, each.target.was) == (given.first, given.gold)
        ]
        if {each.item.row for each in chosen} != set(given.rows):
            raise Conflict("One of these rows has been settled or relabelled meanwhile. Nothing was changed.")
        anyone = given.create or rows_in(connection, "entities", "id", [given.answer])
        if any(
            each.item.person != chosen[0].item.person
            or not (anyone or given.answer in (each.item.first, each.item.second, SKIPPED, UNCLEAR))
            for each in chosen
        ):
            raise Refusal(f"{given.answer!r} is not one of the answers that these rows share.")
        seq = decide_within(project, connection, actor, _decision(connection, review, given, chosen)).seq
        settled = SKIPPED if given.answer == UNCLEAR else given.answer
        connection.execute(
            update(review_items).where(review.items, review_items.c.position == bindparam("at")),
            [{"at": each.item.position, "settled": settled, "settled_by": seq} for each in chosen],
        )
        return seq


def _disputed(project: Project, connection: Connection, review: Review, *conditions: Any) -> list[_Disputed]:
    unlike = review_items.c.second.is_distinct_from(review_items.c.first)
    items = list(filter(is_disputed, answered_items(connection, review, unlike, *conditions)))
    posts = documents_by_id(project, {item.doc for item in items})
    labels = labels_in(connection, posts)
    found = []
    for item in items:
        if post := posts.get(item.doc):
            label = label_over(occurrence(item, post), labels)
            target = Target(*label.mention, was=label.person or SKIPPED) if label else Target(*item.mention)
            found.append(_Disputed(item, post, target))
    return found


def _choices(connection: Connection, review: Review, item: Item, gold: str | None) -> list[str]:
    """Both answers, what the gold has now, and whoever the second annotator's new person may already be."""
    namesakes = _namesakes(connection, review, item.second or SKIPPED)
    answers = (item.first, *namesakes, item.second, gold, item.person, SKIPPED, UNCLEAR)
    return list(dict.fromkeys(filter(None, answers)))


def _namesakes(connection: Connection, review: Review, answer: str) -> list[str]:
    name = _own_name(connection, review, answer)
    if name is None or rows_in(connection, "entities", "id", [answer]):
        return []
    people = select(entities.c.id, entities.c.name).where(entities.c.merged_into.is_(None))
    levels = {
        entity: compare_names(parse_name(name), parse_name(other))
        for entity, other in connection.execute(people.order_by(entities.c.seq))
    }
    alike = [entity for entity, level in levels.items() if level >= Level.MISSPELT]
    return sorted(alike, key=lambda entity: -levels[entity])[:_NAMESAKES]


def _own_name(connection: Connection, review: Review, entity: str) -> str | None:
    """What the second annotator called this person."""
    own = select(review_people.c.name).where(
        review_people.c.review == review.id, review_people.c.entity == entity
    )
    return connection.scalar(own)


def _title(connection: Connection, review: Review, item: Item, answer: str) -> str:
    if answer == SKIPPED:
        return "No person"
    if answer == UNCLEAR:
        return "Cannot tell"
    if answer == REJECTED:
        return f"Not {_title(connection, review, item, item.person or item.first or SKIPPED)}"
    person = rows_in(connection, "entities", "id", [answer]).get((answer,))
    return person["name"] if person else f"New person: {_own_name(connection, review, answer) or answer}"


def _side(
    connection: Connection, review: Review, dossiers: Dossiers, item: Item, gold: str | None, answer: str
) -> Side:
    first = (
        "First answer, imported"
        if item.first_actor == UNKNOWN_ACTOR
        else f"First answer, by {item.first_actor}"
    )
    unsure = ", who saw no person or could not tell" if item.second == SKIPPED else ""
    given_by = {
        gold: "The gold now, since a later correction",
        item.first: first if item.first_actor else "Not labelled so",
        item.second: f"Second answer, by {item.second_actor}{unsure}",
    }.get(
        answer,
        "Neither" if answer in (SKIPPED, UNCLEAR, item.person) else "Already in the project, with that name",
    )
    person = dossiers.person(answer)
    if person is None and (name := _own_name(connection, review, answer)):
        person = dossiers.own_person(review, answer, name)
    return Side(answer, _title(connection, review, item, answer), given_by, person)


def _decision(
    connection: Connection, review: Review, given: Settlement, chosen: Sequence[_Disputed]
) -> requests.Decision:
    targets = list({each.target.mention: each.target for each in chosen}.values())
    if given.answer in (SKIPPED, UNCLEAR):
        return requests.Skip(given.id, targets, given.answer == UNCLEAR, CHANNEL)
    if given.answer == REJECTED:
        return requests.Reject(given.id, chosen[0].item.person or given.first or "", targets, channel=CHANNEL)
    if given.gold is None:  # the reviewer's answer stands above a hunt's rejection
        targets = [Target(*target.mention, was=REJECTED) for target in targets]
    exists = rows_in(connection, "entities", "id", [given.answer])
    create = None if exists else given.create or _own_name(connection, review, given.answer)
    return requests.Label(given.id, given.answer, targets, create=create, channel=CHANNEL)
