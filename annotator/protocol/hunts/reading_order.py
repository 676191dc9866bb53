"""Which posts a hunt reads, and in what order: by the chance that the index alone gives each."""

from collections.abc import Sequence

import numpy as np

from annotator.corpus.postings import NO_ROWS, Rows, among
from annotator.protocol.hunts.candidates import Candidate, Describer
from annotator.protocol.hunts.contexts import Likeness, Post
from annotator.protocol.hunts.leads import Lead
from cdc_core.documents import Document, Span
from cdc_core.pacing import paced
from cdc_core.suggest.hunting.choosing import heeding_refusals
from cdc_core.suggest.hunting.features import FEATURES, ContextFeatures
from cdc_core.suggest.model import Floats, Model

_SECOND_CHANCE = 3  # posts that a spent lead gets after a new search
# The index knows only some of a post's terms, so a post is taken to have the next level's likeness.
_LEVELS = np.array([1.0, 4, 6, 8, 11, 15, 24])
_CONTEXTS = np.array(
    [*(ContextFeatures(each, each, same_day=0.5) for each in _LEVELS), ContextFeatures(own_post=1)]
)


def typical_candidates(leads: Sequence[Lead], describer: Describer) -> list[Candidate | None]:
    """For each lead, its spelling as a candidate with nothing around it that speaks against it."""
    found = {}
    for at, lead in paced(enumerate(leads)):
        text = lead.spelling.upper() if len(lead.spelling) <= 3 else lead.spelling.title()
        post = Post(Document("", text, mentions=[Span(0, len(text))] if lead.marked else []))
        if spots := describer.spots(post):
            found[at] = 0, post, max(spots, key=lambda spot: spot.form.surname)._replace(whole_words=True)
    described = dict(zip(found, describer.describe(list(found.values())), strict=True))
    return [described.get(at) for at in range(len(leads))]


def promises(typical: Floats, model: Model) -> Floats:
    """For each lead's features, its chance at each level of likeness, and last in the person's own post."""
    table = np.repeat(typical, len(_CONTEXTS), axis=0)
    table[:, len(FEATURES) - _CONTEXTS.shape[1] :] = np.tile(_CONTEXTS, (len(typical), 1))
    return heeding_refusals(table, model.chances(table)).reshape(len(typical), len(_CONTEXTS))


class ReadingOrder:
    """The unread rows of a hunt's leads, the most promising first."""

    def __init__(
        self,
        leads: Sequence[Rows],
        promised: Floats,
        likeness: Likeness,
        own_rows: Rows,
        least: float,
        barren: np.ndarray,
    ) -> None:
        kept: list[int] = np.flatnonzero(promised.max(axis=1) >= least).tolist()
        rows = np.concatenate([NO_ROWS, *(leads[at] for at in kept)])
        lead = np.repeat(np.array(kept, int), [len(leads[at]) for at in kept])
        weights = likeness.of(rows)
        levels = np.minimum(np.searchsorted(_LEVELS, weights, "right"), len(_LEVELS) - 1)
        promise = promised[lead, np.where(among(rows, own_rows), len(_LEVELS), levels)]
        order = np.flatnonzero(promise >= least)
        order = order[np.argsort(-promise[order] * (1 + 1e-4 * weights[order]), kind="stable")]
        order = order[np.sort(np.unique(rows[order], return_index=True)[1])]
        self.rows, self.leads, self.promise = rows[order], lead[order], promise[order]
        self._barren = barren  # for each lead, the posts since it last gave anything
        self._taken: dict[int, int] = {}

    def __len__(self) -> int:
        return len(self.rows)

    def keep(self, kept: np.ndarray | slice) -> None:
        self.rows, self.leads, self.promise = self.rows[kept], self.leads[kept], self.promise[kept]

    def take(self, count: int) -> tuple[list[int], float]:
        """The next rows, and the finds that they promise."""
        self._taken = dict(zip(self.rows[:count].tolist(), self.leads[:count].tolist(), strict=True))
        promised = float(self.promise[:count].sum())
        self.keep(slice(count, None))
        return list(self._taken), promised

    def note_yield(self, fruitful: set[int], answered: set[int], patience: float) -> None:
        """Of the rows last taken. Those that were answered before say nothing about their lead."""
        for row, lead in self._taken.items():
            if row in fruitful:
                self._barren[lead] = 0
            elif row not in answered:
                self._barren[lead] += 1
        if (spent := self._barren >= patience).any():
            self.keep(~spent[self.leads])
            self._barren[spent] = patience - _SECOND_CHANCE
