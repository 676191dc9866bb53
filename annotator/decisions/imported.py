"""The verb that takes in a gold file."""

from itertools import zip_longest

from sqlalchemy import Connection, select

from annotator.decisions import requests
from annotator.decisions.answers import Answers
from annotator.decisions.changes import Change
from annotator.decisions.context import Context
from annotator.decisions.gold import UNKNOWN_ACTOR
from annotator.decisions.names import new_name
from annotator.decisions.people import free_id, new_person, usable_id
from annotator.store.tables.decisions import decisions, names
from cdc_core.text.folding import plain

CHANNEL = "imported"


def import_gold(context: Context, decision: requests.ImportGold) -> list[Change]:
    """People keep their ids where they can, and importing a file twice adds nothing."""
    changes = []
    still_open = set(map(plain, decision.open_names))
    for key, name in {plain(name): name for name in (*decision.open_names, *decision.names)}.items():
        changes += new_name(context, name, closed=key not in still_open)
    answers = Answers(context)
    for number, person in enumerate(decision.people, 1):
        entity = _known_as(context, answers, person)
        if entity is None:
            keeps_id = usable_id(person.id) and context.person(person.id) is None
            entity = person.id if keeps_id else free_id(context, f"e{context.seq}-{number}")
            changes.append(new_person(context, entity, person.dossier))
        for target, decided_by in zip_longest(person.mentions, person.decided_by):
            _put(answers, target, entity, decided_by)
    for target in decision.unclear:
        if answers.answer(target.mention) is None:  # any answer of the project's says more
            _put(answers, target, None, None)
    return changes + answers.changes()


def _put(answers: Answers, target: requests.Target, entity: str | None, decided_by: str | None) -> None:
    """The label is credited to whoever decided it, and not to whoever imports it."""
    answers.put(target, entity, channel=CHANNEL, unclear=entity is None)
    label = answers.labels[target.doc][target.mention]
    if label["seq"] == answers.context.seq:
        label["actor"] = decided_by or UNKNOWN_ACTOR


def _known_as(context: Context, answers: Answers, person: requests.ImportedPerson) -> str | None:
    """A person of the project with the same name, and with the same id or a shared mention."""
    shared = {answers.stored_labels.get(target.mention, {}).get("entity") for target in person.mentions}
    for entity in (person.id, *sorted(filter(None, shared))):
        row = context.person(entity)
        if row and not row["merged_into"] and plain(row["name"]) == plain(person.dossier.name or ""):
            return entity
    return None


def import_decisions(connection: Connection) -> set[int]:
    """The numbers of the imports that started a name."""
    log = decisions.c
    return set(
        connection.scalars(select(log.seq).where(log.seq.in_(select(names.c.seq)), log.kind == "import"))
    )
