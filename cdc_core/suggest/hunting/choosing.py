"""Which candidates are worth asking about, and what to propose for them."""

import math
from collections import Counter
from collections.abc import Callable, Hashable, Sequence

import numpy as np
from numpy.typing import NDArray

from cdc_core.suggest.hunting.features import FEATURES, SpanFeatures
from cdc_core.suggest.hunting.forms import UNRELATED, Match, is_first_name
from cdc_core.suggest.hunting.profile import Context, Profile
from cdc_core.suggest.hunting.spotting import Spot
from cdc_core.suggest.model import Floats

WORTH_ASKING = 0.015  # below this chance, one find costs more than 66 rows of reading
LIKELY = 0.7  # from here the person is proposed
UNLIKELY = 0.42  # up to here "none of them" is proposed
_SURE = 0.9
_TELLING_CONTEXT = 6.0
_LABELS_FOR_A_USE = 0.3  # of the spelling. With a bare surname to four labels, one use in 13 is theirs
_NEVER_FOUND = 7  # refusals
_LONG_UNFOUND = 0.04  # the share lately found, which it takes about 20 refusals to fall to
_USUAL_IN_TAG = 0.3
_MOSTLY_THEIRS = math.log(0.6)
_GOOD_COMPANY = 0.2
_LABELS_FOR_A_PROBE = (5, 25, 100, 400)


def share_out(chances: Sequence[float]) -> list[float]:
    """Each person's chance was found alone, but one mention can be only one of them."""
    odds = [chance / max(1 - chance, 1e-3) for chance in chances]
    return [each / (1 + sum(odds)) for each in odds]


def may_be_nickname(
    spot: Spot, doc: str, context_of: Callable[[int, int], Context], profile: Profile
) -> bool:
    """For a span unlike their names: whether it stands in their company, and is no one's full name."""
    first, _, rest = spot.terms.partition(" ")
    if rest and is_first_name(first):
        return False
    context = context_of(spot.start, spot.end)
    shared = sum(profile.weights.get(term, 0) for term in context.terms)
    return shared >= _TELLING_CONTEXT or profile.is_own_post(doc, context)


def is_worth_trying(span: SpanFeatures) -> bool:
    """A mention with both names, however loosely, or a tag with a name that something else ties to them."""
    if span.other_name:
        return False
    if span.both_names:
        return bool(span.marked)
    in_tag = (span.hashtag or span.handle) and span.match == Match.EXACT
    rare_first_name = span.first_name and span.share_of_namesakes >= _MOSTLY_THEIRS and span.other_letters
    return bool(in_tag and (span.rest_of_tag >= _USUAL_IN_TAG or (rare_first_name and span.company)))


def heeding_refusals(table: Floats, chances: Floats) -> Floats:
    """A long shot whose spelling keeps being refused is given up. The model has seen too few such runs."""
    column = dict(zip(FEATURES, table.T, strict=True))
    never = (column["spelling_found"] == 0) & (column["spelling_refused"] >= _NEVER_FOUND)
    given_up = (never | (column["spelling_lately"] < _LONG_UNFOUND)) & (chances < UNLIKELY)
    return np.where(given_up, np.minimum(chances, WORTH_ASKING / 2), chances)


def is_owed_by_counts(table: Floats) -> NDArray[np.bool_]:
    """For each row of features: whether it is their surname or alias, marked alone, and theirs often enough.

    The model was fitted on tweets that were collected by topic, where a mention without its person's topic is
    seldom them. In a random stream that is less so, and the counts get a say of their own.
    """
    column = dict(zip(FEATURES, table.T, strict=True))
    plain_use = (column["marked"] > column["other_name"] + column["namesake_in_post"]) & (
        column["first_name"] == 0
    )
    share = np.exp(np.minimum(0, column["size_against_spelling"])) * np.minimum(
        1, 2 * column["spelling_lately"]
    )
    plain_use &= column["spelling_refused"] < _NEVER_FOUND * (1 + column["spelling_found"])
    return plain_use & (column["match"] == Match.EXACT) & (share >= _LABELS_FOR_A_USE)


def probes(candidates: Sequence[tuple[str, SpanFeatures, float]], profile: Profile) -> set[int]:
    """The places of the candidates that try out a spelling, given each one's spelling and chance.

    Such a row may be a long shot, but one that is right leads to all the rest of its spelling. Every
    spelling that `is_worth_trying` is tried. So are a few possible nicknames: more for a person with more
    labels, and another for each success.
    """
    tried = profile.record_of_kind(UNRELATED)
    allowed = sum(profile.size >= labels for labels in _LABELS_FOR_A_PROBE) + tried.found - tried.refused
    named: dict[str, tuple[float, float, int]] = {}
    unknown: dict[str, tuple[float, float, int]] = {}
    for at, (spelling, span, chance) in enumerate(candidates):
        company = span.company + span.beside
        if is_worth_trying(span):
            best = named
        elif span.match or span.first_name_bearers or span.surname_bearers or not span.marked_share:
            continue
        elif company >= _GOOD_COMPANY:
            best = unknown
        else:
            continue
        if not any(profile.record(spelling)):
            best[spelling.lower()] = max(best.get(spelling.lower(), (0, 0, 0)), (company, chance, at))
    return {at for *_, at in (*named.values(), *sorted(unknown.values(), reverse=True)[: max(0, allowed)])}


class Trials:
    """Lets a few rows of a doubtful spelling onto a sheet, so that their answers can speak for the rest."""

    def __init__(self, all_in_doubt: bool = False) -> None:
        self._all_in_doubt = all_in_doubt
        self._asked: Counter[Hashable] = Counter()

    def admit(self, spelling: Hashable, chance: float, found: int, refused: int) -> bool:
        """`found` and `refused` count the answers about this spelling so far. Each earns it a further row."""
        self._asked[spelling] += 1
        if chance >= _SURE and not self._all_in_doubt:
            return True
        return self._asked[spelling] <= (3 if chance > UNLIKELY else 2) + 2 * found + refused // 2
