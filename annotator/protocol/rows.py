"""A row is one text to read: a mention, with the same mention in retweets and copies folded in behind it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from msgspec import Struct

from annotator.corpus.tokens import author_token
from annotator.decisions.requests import Target
from cdc_core.documents import Document, Mention
from cdc_core.formats.documents import format_time
from cdc_core.text.folding import plain

BATCH_ROWS = 20
TELLING_WORDS = 6  # shorter texts, such as "I love Roger", are written by many people about many people

_RETWEET = re.compile(r"(?:RT @(\w+):? +)*")
_LINK = re.compile(r"https?://\S+")


class Occurrence(NamedTuple):
    """A span that may be a mention. It is `missed` if the post does not have it marked."""

    document: Document
    start: int
    end: int
    missed: bool = False

    @property
    def mention(self) -> Mention:
        return Mention(self.document.id, self.start, self.end)

    @property
    def written(self) -> str:
        return self.document.text[self.start : self.end]

    @property
    def spelling(self) -> str:
        return plain(self.written)


Row = Sequence[Occurrence]


def _retweet_lead(text: str) -> re.Match[str]:
    match = _RETWEET.match(text)
    assert match is not None  # it matches the empty string
    return match


def body(text: str) -> str:
    """The text without the `RT @name:` in front."""
    return text[_retweet_lead(text).end() :]


def _is_retweet(document: Document) -> bool:
    return document.retweet_of is not None or document.text.startswith("RT @")


def _by_writer(copies: list[Occurrence]) -> Iterable[list[Occurrence]]:
    """Retweets go with the post that they repeat."""
    originals = {
        post.id: author_token(post.author) if post.author else post.id
        for post in (copy.document for copy in copies)
        if not _is_retweet(post)
    }
    if len(set(originals.values())) <= 1 and len(body(copies[0].document.text).split()) >= TELLING_WORDS:
        return [copies]
    rows = defaultdict(list)
    for copy in copies:
        post = copy.document
        handle = _retweet_lead(post.text)[1]
        writer = originals.get(post.retweet_of or post.id) or (handle and author_token(handle))
        rows[writer or post.retweet_of or post.id].append(copy)
    return rows.values()


def fold_copies(occurrences: Iterable[Occurrence]) -> list[list[Occurrence]]:
    """Two writers' posts fold only around a full name in a telling text, as they could mean two people."""
    alike: dict[tuple[str, str, str, bool], list[Occurrence]] = defaultdict(list)
    for occurrence in occurrences:
        text, name = occurrence.document.text, occurrence.written
        lead = _retweet_lead(text).end()
        before = text[lead if lead <= occurrence.start else 0 : occurrence.start]
        after = text[occurrence.end :]
        certain = " " in name and len(_LINK.sub("", text[lead:]).split()) >= TELLING_WORDS
        if certain:  # each copy of a headline gets a short link of its own
            before, after = _LINK.sub("", before).strip(), _LINK.sub("", after).strip()
        alike[before, name, after, certain].append(occurrence)
    rows: list[list[Occurrence]] = []
    for (*_, certain), copies in alike.items():
        rows += [copies] if certain or len(copies) == 1 else _by_writer(copies)
    return rows


class BatchRow(Struct):
    doc: str
    text: str
    mentions: list[Target]  # none for a post in which nothing is marked
    time: str | None
    author: str | None
    channel: str
    missed: bool = False  # the post does not have it marked
    doubtful: bool = False
    likely: bool = False  # whether it is probably the hunt's person, or the same as the rest of its batch
    why: str = ""


def shown_post(post: Document, channel: str) -> BatchRow:
    time = None if post.time is None else format_time(post.time)
    return BatchRow(post.id, post.text, [], time, post.author, channel)


def shown_row(
    row: Row, channel: str, *, doubtful: bool = False, likely: bool = False, why: str = ""
) -> BatchRow:
    shown = shown_post(row[0].document, channel)
    shown.mentions = [Target(*occurrence.mention) for occurrence in row]
    shown.missed, shown.doubtful, shown.likely, shown.why = row[0].missed, doubtful, likely, why
    return shown
