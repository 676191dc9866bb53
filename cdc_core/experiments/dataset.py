"""How ambiguous a dataset's names are, and how its mentions are spread over time."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from cdc_core.text.folding import fold

Entity = TypeVar("Entity", bound=Hashable)
Floats = NDArray[np.float64]

HOUR, DAY = 3_600, 86_400
MAX_RATE_STEPS = 5_000


class Ambiguity(NamedTuple):
    """One entity's spellings, which are its mentions' texts once folded."""

    mentions: int
    spellings: int
    synonymy: float  # one minus the mean share of its mentions that a spelling has
    polysemy: float  # the mean chance, over its mentions, that the same spelling means another entity


class Shares(NamedTuple):
    """Fractions of the entities. The first three add up to 1; the last cuts across them."""

    one_own_spelling: float
    one_shared_spelling: float
    several_spellings: float
    any_shared_spelling: float


def entity_ambiguity(texts: Mapping[Entity, Mapping[str, int]]) -> dict[Entity, Ambiguity]:
    """`texts` says how often each entity is mentioned by each text. Those with no mention are left out."""
    spellings: dict[Entity, Counter[str]] = {}
    everyone: Counter[str] = Counter()
    for entity, counts in texts.items():
        for text, count in counts.items():
            spellings.setdefault(entity, Counter())[spelling := fold(text)] += count
            everyone[spelling] += count
    found = {}
    for entity, own in spellings.items():
        mentions = own.total()
        others = sum(count * (1 - count / everyone[spelling]) for spelling, count in own.items())
        found[entity] = Ambiguity(mentions, len(own), 1 - 1 / len(own), others / mentions)
    return found


def ambiguity_shares(entities: Sequence[Ambiguity]) -> Shares | None:
    if not entities:
        return None
    kinds = Counter((entity.spellings > 1, entity.polysemy > 0) for entity in entities)
    counts = (
        kinds[False, False],
        kinds[False, True],
        kinds[True, False] + kinds[True, True],
        kinds[False, True] + kinds[True, True],
    )
    return Shares(*(count / len(entities) for count in counts))


def gap_counts(times: Sequence[Floats]) -> dict[int, int]:
    """How often so many whole days lie between an entity's successive mentions. One array an entity."""
    gaps = np.concatenate([np.empty(0), *(np.diff(np.sort(each)) for each in times)])
    days, counts = np.unique((gaps // DAY).astype(np.int64), return_counts=True)
    return dict(zip(days.tolist(), counts.tolist(), strict=True))


def window_shares(chosen: Sequence[Floats], everyone: Floats) -> tuple[Floats, list[Floats]]:
    """Every hour, each chosen entity's share of the mentions of the last 24 hours; NaN where there are none.

    `everyone` holds the times of all mentions. Only hours whose window holds a mention, or has just
    emptied, are given, and at most `MAX_RATE_STEPS` of them, evenly thinned.
    """
    busy = np.unique(np.ceil(everyone / HOUR))
    hours = np.unique(busy[:, None] + np.arange(DAY // HOUR + 1))
    hours = hours[hours <= busy.max(initial=-np.inf)]
    ends = hours[:: max(1, -(-len(hours) // MAX_RATE_STEPS))] * HOUR

    def in_window(times: Floats) -> NDArray[np.intp]:
        ordered = np.sort(times)
        return np.searchsorted(ordered, ends, "right") - np.searchsorted(ordered, ends - DAY, "right")

    total = in_window(everyone)
    return ends, [np.where(total > 0, in_window(times) / np.maximum(total, 1), np.nan) for times in chosen]
