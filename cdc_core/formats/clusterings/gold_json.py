"""Gold JSON: people with their names, aliases and mentions."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import groupby
from operator import itemgetter
from typing import Any

import msgspec

from cdc_core.documents import Mention
from cdc_core.errors import InputError
from cdc_core.formats.clusterings.clustering import Clustering, Person, checked_row

FORMAT = "namesake-gold"
VERSION = 1


class _Mention(msgspec.Struct, gc=False):
    doc: str | int
    start: int
    end: int
    text: str | None = None


class _Entity(msgspec.Struct, gc=False):
    id: str | int
    mentions: list[_Mention]
    name: str | None = None
    aliases: list[str] | None = None
    complete: bool = True
    description: str = ""
    wikipedia: str = ""


class _Gold(msgspec.Struct):
    entities: list[_Entity]
    names: list[str] | None = None


def gold_from_json(document: Mapping[str, Any], source: str) -> Clustering:
    if document.get("version", VERSION) not in (VERSION, str(VERSION)):
        raise InputError(
            f"{source} is Gold JSON of version {document['version']!r}, and this Namesake reads "
            f"version {VERSION}. Upgrade Namesake."
        )
    try:
        gold = msgspec.convert(document, _Gold, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"{source} is not valid Gold JSON: {error}.") from None
    people: dict[str, Person] = {}
    for entity in gold.entities:
        if str(entity.id) in people:
            raise InputError(f"{source}: two entities have the id {entity.id!r}. Join them, or rename one.")
        people[str(entity.id)] = Person(
            entity.name or str(entity.id),
            entity.aliases or (),
            entity.complete,
            entity.description,
            entity.wikipedia,
        )
    rows = (
        checked_row(
            str(mention.doc), mention.start, mention.end, str(entity.id), f"{source}, entity {entity.id!r}"
        )
        for entity in gold.entities
        for mention in entity.mentions
    )
    texts = {
        Mention(str(mention.doc), mention.start, mention.end): mention.text
        for entity in gold.entities
        for mention in entity.mentions
        if mention.text is not None
    }
    return replace(Clustering.from_rows(rows, source), people=people, names=gold.names or (), texts=texts)


def gold_json_text(document: Mapping[str, Any]) -> Iterator[str]:
    """One entity a line, so that two exports compare well."""
    head = {key: value for key, value in document.items() if key != "entities"}
    yield json.dumps(head, ensure_ascii=False)[:-1] + ', "entities": ['
    for place, entity in enumerate(document["entities"]):
        yield ("," if place else "") + "\n" + json.dumps(entity, ensure_ascii=False)
    yield "\n]}\n"


def write_gold(clustering: Clustering) -> Iterator[str]:
    def entities() -> Iterator[dict[str, Any]]:
        for entity, rows in groupby(clustering.rows_by_entity(), itemgetter(3)):
            person = clustering.people.get(entity, Person(entity))
            mentions = [
                mention._asdict()
                | ({"text": clustering.texts[mention]} if mention in clustering.texts else {})
                for mention in (Mention(*row[:3]) for row in rows)
            ]
            details = {field: value for field, value in person._asdict().items() if value != ""}
            yield {"id": entity, **details, "mentions": mentions}

    return gold_json_text(
        {"format": FORMAT, "version": VERSION, "names": clustering.names, "entities": entities()}
    )
