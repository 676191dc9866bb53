"""What every verb is given. Verbs read the state and return changes; they write nothing."""

from collections.abc import Mapping
from dataclasses import dataclass

from sqlalchemy import Connection

from annotator.actors import Actor
from annotator.decisions.changes import Fields, rows_in
from annotator.errors import Conflict, NotFound
from cdc_core.documents import Document, Mention


@dataclass(frozen=True)
class Context:
    connection: Connection
    actor: Actor
    seq: int
    documents: Mapping[str, Document]  # those that the decision points at

    def person(self, entity: str) -> Fields | None:
        return rows_in(self.connection, "entities", "id", [entity]).get((entity,))

    def live_person(self, entity: str, field: str = "entity") -> Fields:
        """`field` is where the request names the person, for the offer to follow a merge."""
        row = self.person(entity)
        if row is None:
            raise NotFound(f"There is no person with the id {entity!r}. Their creation may have been undone.")
        if row["merged_into"]:
            raise Conflict(
                f"{row['name']} has been merged into {self.name_of(row['merged_into'])}.",
                use_mine={field: row["merged_into"]},
            )
        return row

    def name_of(self, entity: str) -> str:
        row = self.person(entity)
        return row["name"] if row else entity

    def text_of(self, mention: Mention) -> str:
        return self.documents[mention.doc].text[mention.start : mention.end]
