"""Documents and their mentions. Offsets count code points, and `end` is exclusive."""

from typing import NamedTuple

import msgspec

PERSON = "PER"


class Mention(NamedTuple):
    """What gold and responses point at."""

    doc: str
    start: int
    end: int


class Span(msgspec.Struct, frozen=True, gc=False):
    """A mention inside a known document. `chain` ties mentions together within that document."""

    start: int
    end: int
    type: str = PERSON
    chain: str | None = None


class Document(msgspec.Struct, gc=False):
    id: str
    text: str
    time: float | None = None  # seconds since 1970, UTC
    author: str | None = None
    mentions: list[Span] | None = None  # None: nobody has looked for mentions yet
    lang: str | None = None
    reply_to: str | None = None
    retweet_of: str | None = None
    thread: str | None = None
    genre: str | None = None
