"""What can be decided. These are the bodies of `POST /api/v1/decisions`, told apart by `kind`."""

from typing import Annotated, Any, Literal
from uuid import uuid4

from msgspec import Meta, Struct

from cdc_core.documents import Mention

MAX_MENTIONS = 500_000
SKIPPED = "skipped"
REJECTED = "rejected"

DecisionId = Annotated[str, Meta(min_length=1, max_length=200)]
Name = Annotated[str, Meta(pattern=r"\S", max_length=200)]
Offset = Annotated[int, Meta(ge=0, lt=2**31)]
Channel = Annotated[str, Meta(max_length=40)]
Step = Literal["research", "aliases", "near", "context"]


def new_id() -> str:
    return str(uuid4())


class Target(Struct, omit_defaults=True, gc=False):
    """A mention. `was` is the answer that its sender means to replace: an entity id, skipped or rejected."""

    doc: str
    start: Offset
    end: Offset
    was: str | None = None
    channel: Channel | None = None

    @property
    def mention(self) -> Mention:
        return Mention(self.doc, self.start, self.end)


Targets = Annotated[list[Target], Meta(max_length=MAX_MENTIONS)]
SomeTargets = Annotated[list[Target], Meta(min_length=1, max_length=MAX_MENTIONS)]


class Dossier(Struct, omit_defaults=True):
    """A person's details. A field that is left out stays as it is."""

    name: Name | None = None
    description: Annotated[str, Meta(max_length=2_000)] | None = None
    aliases: Annotated[list[Name], Meta(max_length=500)] | None = None
    wikipedia: Annotated[str, Meta(max_length=2_000)] | None = None
    notes: Annotated[str, Meta(max_length=50_000)] | None = None
    steps: Annotated[list[Step], Meta(max_length=4)] | None = None
    complete: bool | None = None


class Decision(Struct, tag_field="kind", omit_defaults=True):
    id: DecisionId


class Label(Decision, tag="label"):
    """These mentions are that person. A span that overlaps another of theirs corrects it."""

    entity: str
    mentions: SomeTargets
    create: Name | None = None  # the name of a new person, who gets the id `entity`
    rejected: Targets = []  # the rest of a hunt's batch, so that one undo reverses the whole
    replaces: Targets = []  # labels to take away, such as another person's overlapping span
    channel: Channel | None = None
    suggested: bool | None = None  # whether it followed the first suggestion; null if none was showing
    unread: bool = False


class Reject(Decision, tag="reject"):
    """These mentions are not that person."""

    entity: str
    mentions: SomeTargets
    channel: Channel | None = None


class Skip(Decision, tag="skip"):
    """No person, or cannot be told."""

    mentions: SomeTargets


class Unlabel(Decision, tag="unlabel"):
    """Makes mentions undecided again. Each needs `was`."""

    mentions: SomeTargets


class Create(Decision, tag="create"):
    """A new person with no mentions."""

    name: Name


class Edit(Decision, tag="edit"):
    """Changes a dossier. `was` holds what the sender saw of the fields; a field not in it must be unset."""

    entity: str
    set: Dossier
    was: Dossier | None = None


class Merge(Decision, tag="merge"):
    """`entity` lives on as `into`. `size` is how many mentions the sender saw `entity` have."""

    entity: str
    into: str
    size: int | None = None


class Split(Decision, tag="split"):
    """These mentions of `entity` are a new person, who gets the id `into`."""

    entity: str
    mentions: SomeTargets
    into: str
    name: Name


class Discard(Decision, tag="discard"):
    """Leaves a person out of the gold. Their labels are kept."""

    entity: str


class Restore(Decision, tag="restore"):
    """Takes a discarded person back into the gold."""

    entity: str


class CloseName(Decision, tag="close"):
    """Discards the people who are called by this name once."""

    name: Name


class ReopenName(Decision, tag="reopen"):
    """Restores those whom closing the name discarded."""

    name: Name


class SetSuggestions(Decision, tag="suggestions"):
    """Turns suggestions on or off for a name."""

    name: Name
    shown: bool


class Undo(Decision, tag="undo"):
    """Reverses that decision whole."""

    decision: DecisionId


ClientDecision = (
    Label
    | Reject
    | Skip
    | Unlabel
    | Create
    | Edit
    | Merge
    | Split
    | Discard
    | Restore
    | CloseName
    | ReopenName
    | SetSuggestions
    | Undo
)

# The rest are made by the application alone, so that a client cannot forge the record of a draw.


class StartName(Decision, tag="start"):
    name: Name
    suggestions: bool = True
    draw: dict[str, Any] | None = None


class ImportedPerson(Struct):
    id: str
    dossier: Dossier
    mentions: list[Target]


class ImportGold(Decision, tag="import"):
    source: str
    names: list[str]
    people: list[ImportedPerson]


class RemovePosts(Decision, tag="remove"):
    docs: list[str]
