"""Turns the candidates of many hunts into the rows of one sheet."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from itertools import islice
from typing import NamedTuple

import msgspec

from annotator.decisions.requests import BUILT_IN
from annotator.proposals.evidence import Revised
from annotator.protocol.hunts.candidates import Candidate, feature_table
from annotator.protocol.hunts.hunt import Hunt, sorted_rows
from annotator.protocol.hunts.open_hunts import OpenHunts
from annotator.protocol.hunts.people import Person, settled_in
from annotator.protocol.rows import fold_copies
from annotator.protocol.sheet import CANDIDATES, NO_PERSON, Proposal, SheetRow, sheet_row
from cdc_core.documents import Mention
from cdc_core.names.parsing import parse_name
from cdc_core.suggest.hunting.choosing import LIKELY, UNLIKELY, WORTH_ASKING, Trials, share_out
from cdc_core.suggest.hunting.reasons import why
from cdc_core.suggest.spans import SpanHabits, carried
from cdc_core.suggest.trust import NOBODY

_RETWEET_LEAD = 80  # characters by which a mention may be shifted in a copy
_DOUBTFUL = (LIKELY + UNLIKELY) / 2


class Offer(NamedTuple):
    hunt: Hunt
    candidate: Candidate


def _is_hearsay(hunt: Hunt, candidate: Candidate) -> bool:
    """Only a source takes this spelling for them. A resolver that has joined two people is wrong in bulk."""
    unlike = candidate.proposed and not candidate.spot.form.is_related
    return unlike and not hunt.profile.record(candidate.spelling).found


def _priority(offer: Offer) -> float:
    return -max(offer.candidate.chance, _DOUBTFUL * offer.candidate.proposed)


class _Used:
    """The spans that a row covers already."""

    def __init__(self, mentions: Iterable[Mention] = ()) -> None:
        self._spans: dict[str, list[Mention]] = defaultdict(list)
        self.update(mentions)

    def update(self, mentions: Iterable[Mention]) -> None:
        for mention in mentions:
            self._spans[mention.doc].append(mention)

    def __contains__(self, mention: Mention) -> bool:
        others = self._spans.get(mention.doc, ())
        return any(other.start < mention.end and mention.start < other.end for other in others)

    def move(self, mention: Mention, moved: Mention) -> bool:
        """Whether there was room: two labels cannot overlap, so such a row could never be saved."""
        self._spans[mention.doc].remove(mention)
        free = moved not in self
        self.update([moved if free else mention])
        return free


def _with_copies(offer: Offer, used: _Used) -> list[Candidate]:
    first = offer.candidate
    alike = {
        each.mention: each
        for each in offer.hunt.candidates
        if each.context.wording == first.context.wording
        and each.document is not first.document
        and each.spelling == first.spelling
        and abs(each.spot.start - first.spot.start) <= _RETWEET_LEAD
        and each.mention not in used
    }
    if not alike:
        return [first]
    rows = fold_copies([first.occurrence, *(each.occurrence for each in alike.values())])
    copies = next(row for row in rows if any(each.mention == first.mention for each in row))
    return [first, *(alike[each.mention] for each in copies if each.mention != first.mention)]


def _in_order(
    hunts: Sequence[Hunt], taken: Set[Mention], patient: bool, hurried: bool
) -> Iterator[tuple[Hunt, list[Candidate]]]:
    """The likeliest first, each mention once. Past its few rows, a doubtful spelling comes last or waits."""
    offers = (sorted((Offer(hunt, each) for each in hunt.offers), key=_priority) for hunt in hunts)
    trials, used, leased, waiting = Trials(hurried), _Used(), _Used(taken), []
    for offer in heapq.merge(*offers, key=_priority):
        hunt, first = offer
        if first.mention in used:
            continue
        record = hunt.profile.record(first.spelling)[:2]
        admitted = trials.admit((hunt.person.id, first.spelling), first.chance, *record)
        if not admitted and (not first.proposed or _is_hearsay(hunt, first)):
            waiting.append(offer)
            continue
        copies = _with_copies(offer, used)
        used.update(each.mention for each in copies)
        if not any(each.mention in leased for each in copies):
            yield hunt, copies
    for offer in () if patient else waiting:
        if offer.candidate.mention not in used:
            copies = _with_copies(offer, used)
            used.update(each.mention for each in copies)
            if not any(each.mention in leased for each in copies):
                yield offer.hunt, copies


def choose(
    hunts: Sequence[Hunt], taken: Set[Mention], count: int, patient: bool, hurried: bool = False
) -> list[tuple[Hunt, list[Candidate]]]:
    """Each row's hunt and its copies. If `patient`, the other rows of a doubtful spelling wait.

    If `hurried`, others are still to be searched. These few must not fill the sheet with one untried
    spelling, or with doubtful rows that later answers would have settled, while any row is likely.
    """
    chosen = list(islice(_in_order(hunts, taken, patient, hurried), count))
    likely = [(hunt, copies) for hunt, copies in chosen if copies[0].chance >= LIKELY]
    return likely if hurried and likely else chosen


def _rivals(hunts: Sequence[Hunt], chosen: Sequence[Candidate]) -> list[dict[Hunt, Candidate]]:
    """For each row, everyone for whom it is a candidate too."""
    rows = {each.row for each in chosen}
    here = defaultdict(list)
    for hunt in hunts:
        if not hunt.read.isdisjoint(rows):
            for each in hunt.candidates:
                if each.row in rows:
                    here[each.row].append(Offer(hunt, each))
    return [
        {
            hunt: other
            for hunt, other in reversed(here[first.row])
            if other.spot.start < first.spot.end and first.spot.start < other.spot.end
            if other.spot.form.is_related or other.chance >= WORTH_ASKING / 3 or other.proposed
        }
        for first in chosen
    ]


def _chances(offers: dict[Hunt, Candidate]) -> dict[str, float]:
    # An annotator has already judged a singleton to be someone else, so it is never simply proposed.
    alone = [min(each.chance, _DOUBTFUL) if each.singleton else each.chance for each in offers.values()]
    chances = dict(zip((hunt.person.id for hunt in offers), share_out(alone), strict=True))
    return chances | {NOBODY: 1 - sum(chances.values())}


def _answer(chances: dict[str, float]) -> str | None:
    best = max(chances, key=chances.__getitem__)
    return best if chances[best] >= (1 - UNLIKELY if best == NOBODY else LIKELY) else None


def _heeded(
    offers: dict[Hunt, Candidate], own: dict[str, float], revised: Revised | None
) -> tuple[dict[str, float], str | None]:
    """The chances, and the proposal. Hearsay needs an answer, and once refused it no longer counts."""
    chances = revised.chances if revised else own
    answer = _answer(chances)
    for hunt, candidate in offers.items():
        if hunt.person.id == answer != _answer(own) and _is_hearsay(hunt, candidate):
            return (own, _answer(own)) if hunt.profile.record(candidate.spelling).refused else (chances, None)
    return chances, answer


def _shown(
    hunt: Hunt,
    copies: list[Candidate],
    offers: dict[Hunt, Candidate],
    own: dict[str, float],
    revised: Revised | None,
) -> SheetRow:
    first = copies[0]
    row = sheet_row([each.occurrence for each in copies], hunt.channel(first))
    row.mentions = [
        msgspec.structs.replace(target, was=each.singleton)
        for target, each in zip(row.mentions, copies, strict=True)
    ]
    row.why = why(first.spot, first.spelling, first.document.id, first.context, hunt.profile)
    if first.singleton:
        row.why += "; labelled as someone who was discarded for having one mention"
    chances, answer = _heeded(offers, own, revised)
    if answer is None:
        best = max(chances, key=chances.__getitem__)
        row.guess = NO_PERSON if best == NOBODY else Proposal(entity=best)
    else:
        row.proposal = NO_PERSON if answer == NOBODY else Proposal(entity=answer)
        row.proposed_by = [BUILT_IN] * (answer == _answer(own))
        row.proposed_by += revised.proposed_by.get(answer, ()) if revised else ()
    row.chance = round(max(chances.values()), 4)
    row.asked = sorted(chances.keys() - {NOBODY}, key=lambda entity: (-chances[entity], entity))
    row.candidates = row.asked[:CANDIDATES]
    return row


def _mend_span(
    row: SheetRow, copies: list[Candidate], revised: Revised | None, habits: SpanHabits, used: _Used
) -> None:
    """Gives the row a likelier span, in the copies too where that gives the same text."""
    first = copies[0].occurrence
    start, end = (revised and revised.span_in(first.document)) or habits.proposed(first)[1:3]
    if copies[0].singleton or (start, end) == first[1:3]:
        return
    for target, copy in zip(row.mentions, copies, strict=True):
        moved = carried(first, start, end, copy.occurrence)
        if used.move(copy.mention, moved.mention):
            target.start, target.end = moved.start, moved.end


def shown_rows(
    state: OpenHunts,
    hunts: Sequence[Hunt],
    chosen: Sequence[tuple[Hunt, list[Candidate]]],
    unsearched: Sequence[Person] = (),
) -> list[SheetRow]:
    """With their proposals. A row asks about everyone whom it may be, so that it need not come back."""
    firsts = [copies[0] for _, copies in chosen]
    rows = sorted_rows(first.row for first in firsts)
    for hunt in hunts:
        hunt.read_early(rows, state.model)
    offers = [
        rivals | {hunt: copies[0]}
        for rivals, (hunt, copies) in zip(_rivals(hunts, firsts), chosen, strict=True)
    ]
    namesakes = defaultdict(list)
    for person in unsearched:
        namesakes[parse_name(person.name).last].append(person.id)
    own = {first.mention: _chances(each) for first, each in zip(firsts, offers, strict=True)}
    for first in firsts:
        if first.spot.form.surname and not first.spot.form.given:
            others = namesakes[first.spot.form.meant][:CANDIDATES]
            own[first.mention] = dict.fromkeys(others, 0.0) | own[first.mention]
    revised = state.evidence.revise("hunt", own, ()) if state.evidence else {}
    for each in offers:
        for hunt, candidate in each.items():
            (features,) = feature_table([candidate], hunt.profile, hunt.index)
            state.learner.asked(hunt.person.id, candidate.occurrence, features)
    used = _Used(each.mention for _, copies in chosen for each in copies)
    settled = settled_in(state.connection, {each.document.id for _, copies in chosen for each in copies})
    used.update(Mention(doc, each.start, each.end) for doc, labels in settled.items() for each in labels)
    shown = []
    for (hunt, copies), first, offered in zip(chosen, firsts, offers, strict=True):
        shown.append(_shown(hunt, copies, offered, own[first.mention], revised.get(first.mention)))
        _mend_span(shown[-1], copies, revised.get(first.mention), state.learner.spans, used)
    return shown
