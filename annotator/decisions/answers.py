"""The labels and rejections of some posts, edited in memory so that none is replaced unseen."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable

import msgspec
from sqlalchemy import func, select

from annotator.decisions.changes import Change, Fields, Key, rejections_of, rows_in, updating
from annotator.decisions.context import Context
from annotator.decisions.requests import REJECTED, SKIPPED, Target
from annotator.errors import Conflict, Refusal
from annotator.store.tables.decisions import labels
from cdc_core.documents import Document, Mention

_BLOCK = 256  # characters


def clash(document: Document, one: Mention, other: Mention) -> bool:
    """Whether two labels cannot both stand. Nested mentions that came with the document can."""
    if one == other or one.start >= other.end or other.start >= one.end:
        return False
    return not (_is_marked(document, one) and _is_marked(document, other))


def _is_marked(document: Document, mention: Mention) -> bool:
    """The corpus gives a document's mentions in order."""
    spans = document.mentions or []
    at = bisect_left(spans, mention[1:], key=lambda span: (span.start, span.end))
    return at < len(spans) and (spans[at].start, spans[at].end) == mention[1:]


def _blocks(mention: Mention) -> list[tuple[str, int]]:
    return [(mention.doc, block) for block in range(mention.start // _BLOCK, mention.end // _BLOCK + 1)]


class Answers:
    """The labels and rejections in a decision's documents, edited in memory.

    `people` are those whose rejections it may touch.
    """

    def __init__(self, context: Context, *people: str) -> None:
        self.context = context
        self.stored_labels = rows_in(context.connection, "labels", "doc", context.documents)
        self.stored_rejections = rejections_of(context.connection, people, context.documents)
        self.labels: dict[str, dict[Mention, Fields]] = defaultdict(dict)
        # Every span that has had a label, by where it stands, as one long text may have thousands.
        self._near: dict[tuple[str, int], set[Mention]] = defaultdict(set)
        for key, row in self.stored_labels.items():
            self._set(Mention(*key), row)
        self.rejections = dict(self.stored_rejections)
        self.unseen: dict[Mention, str] = {}  # target → the `was` that would let it through
        self.in_the_way: dict[Mention, list[Target]] = defaultdict(list)  # target → the labels it overlaps
        self.blocked: set[Mention] = set()
        self.reasons: list[str] = []

    def _set(self, mention: Mention, row: Fields) -> None:
        self.labels[mention.doc][mention] = row
        for block in _blocks(mention):
            self._near[block].add(mention)

    def answer(self, mention: Mention) -> str | None:
        row = self.labels[mention.doc].get(mention)
        return None if row is None else row["entity"] or SKIPPED

    def _explain(self, target: Mention, mention: Mention) -> None:
        self.blocked.add(target)
        if self.reasons:
            return
        row = self.labels[mention.doc].get(mention)
        if row is None:
            what = "was rejected for this person"
        elif row["entity"] is None:
            what = f"was skipped by {row['actor']}"
        else:
            what = f"was labelled {self.context.name_of(row['entity'])} by {row['actor']}"
        self.reasons.append(f"“{self.context.text_of(mention)}” in post {mention.doc} {what}")

    def _require_seen(self, target: Target, answer: str | None) -> None:
        if answer is not None and target.was != answer:
            self.unseen[target.mention] = answer
            self._explain(target.mention, target.mention)

    def remove(self, target: Target) -> None:
        self._require_seen(target, self.answer(target.mention))
        self.labels[target.doc].pop(target.mention, None)

    def put(
        self,
        target: Target,
        entity: str | None,
        channel: str | None = None,
        suggested: bool | None = None,
        unread: bool = False,
        *,
        unclear: bool = False,
        corrects: bool = True,
    ) -> None:
        """With no entity, a skip. With `corrects` it takes the place of that person's label on a marked
        mention that it overlaps, as that span is the extractor's and nobody's own work."""
        mention, answer = target.mention, self.answer(target.mention)
        if answer == (entity or SKIPPED):
            row = self.labels[mention.doc][mention]
            if row["unclear"] != unclear:
                self._require_seen(target, answer)
            elif unread or not row["unread"]:
                return
        else:
            rejected = self.rejections.pop((entity, *mention), None)
            self._require_seen(target, answer or (REJECTED if rejected else None))
        if entity:
            self._clear_overlaps(mention, entity, corrects)
        row = {
            "entity": entity,
            "text": self.context.text_of(mention),
            "channel": target.channel or channel,
            "suggested": suggested,
            "unread": unread,
            "actor": self.context.actor.name,
            "seq": self.context.seq,
            "unclear": unclear,
            "proposed_by": sorted(set(target.proposed_by)),
        }
        self._set(mention, row)

    def _clear_overlaps(self, mention: Mention, entity: str, corrects: bool) -> None:
        labels, document = self.labels[mention.doc], self.context.documents[mention.doc]
        for other in sorted(
            {other for block in _blocks(mention) for other in self._near[block] if other in labels}
        ):
            row = labels[other]
            if not row["entity"] or not clash(document, mention, other):
                continue
            if row["seq"] == self.context.seq and row["entity"] != entity:
                raise Refusal(
                    f"“{self.context.text_of(mention)}” and “{row['text']}” overlap in post {mention.doc}, "
                    "so they cannot be two people. Correct one of the spans."
                )
            marked = _is_marked(document, other)
            if row["seq"] != self.context.seq and not (row["entity"] == entity and corrects and marked):
                self.in_the_way[mention].append(Target(*other, was=row["entity"]))
                self._explain(mention, other)
            del labels[other]

    def reject(self, target: Target, entity: str, channel: str | None) -> None:
        if self.answer(target.mention) == entity:
            self.remove(target)
        row = {"channel": target.channel or channel, "seq": self.context.seq}
        self.rejections.setdefault((entity, *target.mention), row)

    def changes(self, **lists: list[Target]) -> list[Change]:
        """`lists` are the request's lists of mentions, from which a refusal offers two ways to go on."""
        if self.blocked:
            raise self.conflict(self.insisting(lists), self.yielding(lists))
        labels: dict[Key, Fields] = {
            tuple(mention): row for rows in self.labels.values() for mention, row in rows.items()
        }
        changed = list(_differences("labels", self.stored_labels, labels))
        return [
            *changed,
            *_differences("rejections", self.stored_rejections, self.rejections),
            *_no_longer_singletons(self.context, changed),
        ]

    def insisting(self, lists: dict[str, list[Target]]) -> dict[str, list[Target]]:
        """The lists to send in order to replace what stands."""

        def seen(target: Target) -> Target:
            return msgspec.structs.replace(target, was=self.unseen.get(target.mention, target.was))

        mine = {field: [seen(target) for target in targets] for field, targets in lists.items()}
        overlapped = {
            other.mention: other
            for target in (lists["mentions"] if "replaces" in lists else ())
            for other in self.in_the_way.get(target.mention, ())
        }
        return mine | {"replaces": [*mine["replaces"], *overlapped.values()]} if overlapped else mine

    def yielding(self, lists: dict[str, list[Target]]) -> dict[str, list[Target]]:
        """The lists to send in order to keep what stands."""
        return {
            field: [target for target in targets if target.mention not in self.blocked]
            for field, targets in lists.items()
        }

    def conflict(self, mine: object, theirs: object) -> Conflict:
        others = len(self.blocked) - 1
        return Conflict(
            self.reasons[0]
            + (f", and {others:,} more of these mentions were decided" if others else "")
            + ". Nothing was changed.",
            use_mine=msgspec.to_builtins(mine),
            keep_theirs=msgspec.to_builtins(theirs),
        )


def _no_longer_singletons(context: Context, changed: list[Change]) -> Iterable[Change]:
    """A second label brings a discarded person back."""
    gained = Counter(change.after["entity"] for change in changed if change.after)
    gained.subtract(change.before["entity"] for change in changed if change.before)
    gaining = (entity for entity, count in gained.items() if entity and count > 0)
    for key, person in rows_in(context.connection, "entities", "id", gaining).items():
        if not person["discarded"]:
            continue
        had = context.connection.scalar(select(func.count()).where(labels.c.entity == key[0])) or 0
        if had <= 1 < had + gained[key[0]]:
            yield from updating("entities", key, person, discarded=False)


def _differences(target: str, before: dict[Key, Fields], after: dict[Key, Fields]) -> Iterable[Change]:
    for key in sorted(before.keys() | after.keys()):
        if before.get(key) != after.get(key):
            yield Change(target, key, before.get(key), after.get(key))
