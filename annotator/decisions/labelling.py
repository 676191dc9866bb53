"""Verbs on mentions. None replaces an answer that its sender has not seen."""

from collections import defaultdict
from collections.abc import Iterable

import msgspec

from annotator.decisions import requests
from annotator.decisions.changes import Change, Fields, Key, rows_in
from annotator.decisions.context import Context
from annotator.decisions.people import new_person
from annotator.decisions.requests import REJECTED, SKIPPED, Dossier, Target
from annotator.errors import Conflict, Refusal
from annotator.store.tables.decisions import rejections
from cdc_core.documents import Document, Mention


def clash(document: Document, one: Mention, other: Mention) -> bool:
    """Whether two labels cannot both stand. Nested mentions that came with the document can."""
    if one == other or one.start >= other.end or other.start >= one.end:
        return False
    given = {(span.start, span.end) for span in document.mentions or ()}
    return not {one[1:], other[1:]} <= given


class Answers:
    """The labels and rejections in a decision's documents, edited in memory."""

    def __init__(self, context: Context, entity: str | None = None) -> None:
        self.context = context
        self.stored_labels = rows_in(context.connection, "labels", "doc", context.documents)
        self.stored_rejections = rows_in(
            context.connection,
            "rejections",
            "doc",
            context.documents if entity else (),
            rejections.c.entity == entity,
        )
        self.labels: dict[str, dict[Mention, Fields]] = defaultdict(dict)
        for key, row in self.stored_labels.items():
            self.labels[key[0]][Mention(*key)] = row
        self.rejections = dict(self.stored_rejections)
        self.unseen: dict[Mention, str] = {}  # target → the `was` that would let it through
        self.in_the_way: list[Target] = []
        self.blocked: set[Mention] = set()
        self.reasons: list[str] = []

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
    ) -> None:
        """With no entity, a skip."""
        mention, answer = target.mention, self.answer(target.mention)
        if answer == (entity or SKIPPED):
            if unread or not self.labels[mention.doc][mention]["unread"]:
                return
        else:
            rejected = self.rejections.pop((entity, *mention), None)
            self._require_seen(target, answer or (REJECTED if rejected else None))
        if entity:
            self._clear_overlaps(mention, entity)
        self.labels[mention.doc][mention] = {
            "entity": entity,
            "text": self.context.text_of(mention),
            "channel": target.channel or channel,
            "suggested": suggested,
            "unread": unread,
            "actor": self.context.actor.name,
            "seq": self.context.seq,
        }

    def _clear_overlaps(self, mention: Mention, entity: str) -> None:
        labels = self.labels[mention.doc]
        for other, row in list(labels.items()):
            if row["entity"] and clash(self.context.documents[mention.doc], mention, other):
                if row["entity"] != entity:
                    self.in_the_way.append(Target(*other, was=row["entity"]))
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
            raise self._conflict(lists)
        labels: dict[Key, Fields] = {
            tuple(mention): row for rows in self.labels.values() for mention, row in rows.items()
        }
        return [
            *_differences("labels", self.stored_labels, labels),
            *_differences("rejections", self.stored_rejections, self.rejections),
        ]

    def _conflict(self, lists: dict[str, list[Target]]) -> Conflict:
        def seen(target: Target) -> Target:
            return msgspec.structs.replace(target, was=self.unseen.get(target.mention, target.was))

        mine = {field: [seen(target) for target in targets] for field, targets in lists.items()}
        if self.in_the_way:
            mine["replaces"] = mine.get("replaces", []) + self.in_the_way
        theirs = {
            field: [target for target in targets if target.mention not in self.blocked]
            for field, targets in lists.items()
        }
        others = len(self.blocked) - 1
        return Conflict(
            self.reasons[0]
            + (f", and {others:,} more of these mentions were decided" if others else "")
            + ". Nothing was changed.",
            use_mine=msgspec.to_builtins(mine),
            keep_theirs=msgspec.to_builtins(theirs),
        )


def _differences(target: str, before: dict[Key, Fields], after: dict[Key, Fields]) -> Iterable[Change]:
    for key in sorted(before.keys() | after.keys()):
        if before.get(key) != after.get(key):
            yield Change(target, key, before.get(key), after.get(key))


def label(context: Context, decision: requests.Label) -> list[Change]:
    entity, created = decision.entity, []
    if decision.create is None:
        context.live_person(entity)
    else:
        created = [new_person(context, entity, Dossier(name=decision.create))]
    if {target.mention for target in decision.mentions} & {target.mention for target in decision.rejected}:
        raise Refusal("A mention is in both `mentions` and `rejected`.")
    answers = Answers(context, entity)
    for target in decision.replaces:
        answers.remove(target)
    for target in decision.mentions:
        answers.put(target, entity, decision.channel, decision.suggested, decision.unread)
    for target in decision.rejected:
        answers.reject(target, entity, decision.channel)
    lists = {"mentions": decision.mentions, "rejected": decision.rejected, "replaces": decision.replaces}
    return created + answers.changes(**lists)


def reject(context: Context, decision: requests.Reject) -> list[Change]:
    context.live_person(decision.entity)
    answers = Answers(context, decision.entity)
    for target in decision.mentions:
        answers.reject(target, decision.entity, decision.channel)
    return answers.changes(mentions=decision.mentions)


def skip(context: Context, decision: requests.Skip) -> list[Change]:
    answers = Answers(context)
    for target in decision.mentions:
        answers.put(target, None)
    return answers.changes(mentions=decision.mentions)


def unlabel(context: Context, decision: requests.Unlabel) -> list[Change]:
    answers = Answers(context)
    for target in decision.mentions:
        answers.remove(target)
    return answers.changes(mentions=decision.mentions)
