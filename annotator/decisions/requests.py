"""What can be decided. These are the bodies of `POST /api/v1/decisions`, told apart by `kind`."""

from typing import Annotated, Any, Literal
from uuid import uuid4

from msgspec import Meta, Struct

from cdc_core.documents import Mention

MAX_MENTIONS = 500_000
SKIPPED = "skipped"
REJECTED = "rejected"
BUILT_IN = "namesake"  # the source of a proposal that the sheet's own model made
TARGET_LISTS = ("mentions", "rejected", "replaces")
MAX_PARTS = 5_000
MAX_ALIASES = 500
MAX_NOTES = 50_000

DecisionId = Annotated[str, Meta(min_length=1, max_length=200)]
Name = Annotated[str, Meta(pattern=r"\S", max_length=200)]
Offset = Annotated[int, Meta(ge=0, lt=2**31)]
Channel = Annotated[str, Meta(max_length=40)]
MAX_SOURCE_NAME = 150  # a run's longest title fits
Source = Annotated[str, Meta(pattern=r"\S", max_length=MAX_SOURCE_NAME)]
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
    proposed_by: Annotated[tuple[Source, ...], Meta(max_length=50)] = ()  # those whose proposal this accepts

    @property
    def mention(self) -> Mention:
        return Mention(self.doc, self.start, self.end)


Targets = Annotated[list[Target], Meta(max_length=MAX_MENTIONS)]
SomeTargets = Annotated[list[Target], Meta(min_length=1, max_length=MAX_MENTIONS)]


class Dossier(Struct, omit_defaults=True):
    """A person's details. A field that is left out stays as it is."""

    name: Name | None = None
    description: Annotated[str, Meta(max_length=2_000)] | None = None
    aliases: Annotated[list[Name], Meta(max_length=MAX_ALIASES)] | None = None
    wikipedia: Annotated[str, Meta(max_length=2_000)] | None = None
    notes: Annotated[str, Meta(max_length=MAX_NOTES)] | None = None
    steps: Annotated[list[Step], Meta(max_length=4)] | None = None
    complete: bool | None = None
    wikidata: Annotated[str, Meta(pattern=r"^(Q[1-9][0-9]{0,15})?$")] | None = None


class SeenDossier(Struct, omit_defaults=True):
    """A dossier as its reader saw it, which may be past the limits that hold for a new one."""

    name: str | None = None
    description: str | None = None
    aliases: list[str] | None = None
    wikipedia: str | None = None
    notes: str | None = None
    steps: list[str] | None = None
    complete: bool | None = None
    wikidata: str | None = None


class Decision(Struct, tag_field="kind", omit_defaults=True):
    id: DecisionId


class Label(Decision, tag="label"):
    """These mentions are that person. A span that overlaps a marked mention of theirs corrects it."""

    entity: str
    mentions: SomeTargets
    create: Name | None = None  # the name of a new person, who gets the id `entity`
    rejected: Targets = []  # the rest of a hunt's batch, so that one undo reverses the whole
    replaces: Targets = []  # labels to take away, such as another person's overlapping span
    channel: Channel | None = None
    suggested: bool | None = None  # whether it followed the proposal; null if none was showing
    unread: bool = False


class Reject(Decision, tag="reject"):
    """These mentions are not that person."""

    entity: str
    mentions: SomeTargets
    channel: Channel | None = None


class Skip(Decision, tag="skip"):
    """No person or, with `unclear`, someone who cannot be told."""

    mentions: SomeTargets
    unclear: bool = False
    channel: Channel | None = None


class Unlabel(Decision, tag="unlabel"):
    """Makes mentions undecided again. Each needs `was`."""

    mentions: SomeTargets


class Part(Struct, tag_field="kind", omit_defaults=True):
    """One answer of a sheet. Its fields are those of the decision of the same kind."""

    mentions: SomeTargets


class LabelPart(Part, tag="label"):
    entity: str
    create: Name | None = None
    rejected: Targets = []
    replaces: Targets = []
    channel: Channel | None = None
    suggested: bool | None = None
    unread: bool = False


class RejectPart(Part, tag="reject"):
    entity: str
    channel: Channel | None = None


class SkipPart(Part, tag="skip"):
    unclear: bool = False
    channel: Channel | None = None


class UnlabelPart(Part, tag="unlabel"):
    pass


AnyPart = LabelPart | RejectPart | SkipPart | UnlabelPart


class AnswerSheet(Decision, tag="answers"):
    """Many answers that are saved, and undone, as one."""

    parts: Annotated[list[AnyPart], Meta(min_length=1, max_length=MAX_PARTS)]


class Create(Decision, tag="create"):
    """A new person with no mentions."""

    name: Name


class Edit(Decision, tag="edit"):
    """Changes a dossier. `was` holds what the sender saw of the fields; a field not in it must be unset."""

    entity: str
    set: Dossier
    was: SeenDossier | None = None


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


class Finish(Decision, tag="finish"):
    """Finishes these people's hunts. `posts` is how many posts the sender saw the project have."""

    entities: Annotated[list[str], Meta(min_length=1, max_length=MAX_MENTIONS)]
    posts: int | None = None


class Distinct(Decision, tag="distinct"):
    """These two are not the same person, and are no longer offered as duplicates."""

    entity: str
    other: str


class CloseName(Decision, tag="close"):
    """Discards the people whose one label is under this name."""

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
    | AnswerSheet
    | Create
    | Finish
    | Distinct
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


class ImportedPerson(Struct, omit_defaults=True):
    id: str
    dossier: Dossier
    mentions: list[Target]
    decided_by: list[str | None] = []  # beside `mentions`, where the file says


class ImportGold(Decision, tag="import"):
    source: str
    names: list[str]
    people: list[ImportedPerson]
    open_names: list[str] = []
    unclear: list[Target] = []


class RemovePosts(Decision, tag="remove"):
    docs: list[str]


class TakeInPosts(Decision, tag="posts"):
    """New posts have reopened the names and hunts that they could touch."""

    posts: int
