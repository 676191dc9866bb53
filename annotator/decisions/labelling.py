"""Verbs on mentions. None replaces an answer that its sender has not seen."""

from collections.abc import Sequence

import msgspec

from annotator.decisions import requests
from annotator.decisions.answers import Answers
from annotator.decisions.changes import Change, rows_in
from annotator.decisions.context import Context
from annotator.decisions.people import new_person
from annotator.decisions.requests import Dossier, Target
from annotator.errors import Conflict, Refusal

Answer = requests.Label | requests.Reject | requests.Skip | requests.Unlabel | requests.AnyPart


def _lists(part: Answer) -> dict[str, list[Target]]:
    return {field: getattr(part, field) for field in requests.TARGET_LISTS if hasattr(part, field)}


def _give(answers: Answers, part: Answer) -> None:
    match part:
        case requests.Label() | requests.LabelPart():
            if {target.mention for target in part.mentions} & {target.mention for target in part.rejected}:
                raise Refusal("A mention is in both `mentions` and `rejected`.")
            for target in part.replaces:
                answers.remove(target)
            # A sheet's rows were undecided when it was served, so any label there is someone's later work.
            corrects = isinstance(part, requests.Label)
            for target in part.mentions:
                answers.put(target, part.entity, part.channel, part.suggested, part.unread, corrects=corrects)
            for target in part.rejected:
                answers.reject(target, part.entity, part.channel)
        case requests.Reject() | requests.RejectPart():
            for target in part.mentions:
                answers.reject(target, part.entity, part.channel)
        case requests.Skip() | requests.SkipPart():
            for target in part.mentions:
                answers.put(target, None, part.channel, unclear=part.unclear)
        case _:
            for target in part.mentions:
                answers.remove(target)


def _answered(context: Context, parts: Sequence[Answer]) -> tuple[list[Change], Answers]:
    """The new people, and the answers as given."""
    people = dict.fromkeys(part.entity for part in parts if hasattr(part, "entity"))
    labelling = (part for part in parts if isinstance(part, requests.Label | requests.LabelPart))
    new = {part.entity: part.create for part in labelling if part.create is not None}
    created = [new_person(context, entity, Dossier(name=name)) for entity, name in new.items()]
    for entity in people:
        if entity not in new:
            context.live_person(entity)
    answers = Answers(context, *people)
    for part in parts:
        _give(answers, part)
    return created, answers


def answer(context: Context, decision: Answer) -> list[Change]:
    """Labels, rejects, skips or unlabels."""
    created, answers = _answered(context, [decision])
    return created + answers.changes(**_lists(decision))


def answer_sheet(context: Context, decision: requests.AnswerSheet) -> list[Change]:
    _refuse_merged(context, decision.parts)
    created, answers = _answered(context, decision.parts)
    if answers.blocked:
        mine, theirs = (
            [msgspec.structs.replace(part, **way(_lists(part))) for part in decision.parts]
            for way in (answers.insisting, answers.yielding)
        )
        raise answers.conflict({"parts": mine}, {"parts": [part for part in theirs if part.mentions]})
    return created + answers.changes()


def _refuse_merged(context: Context, parts: Sequence[requests.AnyPart]) -> None:
    """The offer to follow a merge has to be made in terms of the whole sheet."""
    named = (part.entity for part in parts if hasattr(part, "entity"))
    people = rows_in(context.connection, "entities", "id", named)
    merged = {key: person for key, person in people.items() if person["merged_into"]}
    for person in merged.values():
        followed = [
            msgspec.structs.replace(part, entity=row["merged_into"])
            if (row := merged.get((getattr(part, "entity", None),)))
            else part
            for part in parts
        ]
        raise Conflict(
            f"{person['name']} has been merged into {context.name_of(person['merged_into'])}.",
            use_mine={"parts": msgspec.to_builtins(followed)},
        )
