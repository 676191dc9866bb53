"""Cutting a name's undecided rows into batches, the clear cases first."""

from collections.abc import Iterable, Iterator
from itertools import count

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from annotator.protocol.batches.matching import Clusters
from annotator.protocol.batches.model import BARE, BARE_MISSED, NOBODY, NameModel
from annotator.protocol.context import Integers
from annotator.protocol.rows import BATCH_ROWS

SURE = 0.5
CERTAIN = 0.8
_OFTEN_SHARED = 0.2  # past this rate, a full name is not taken to be one person
_ALIKE = 0.25  # the mean cosine that makes a group of bare rows
_LINKED = 0.6  # over the root of the number of clues, the cosine that links two rows of a full name
_MOST_COMPARED = 400
_NAMED_CHANCE, _LESS_CLEAR_CHANCE, _GROUP_CHANCE = 0.97, 0.85, 0.6
_HOPELESS = 0.03
_SELDOM_PEOPLE = 6  # skips for each label


def _by_full_name(model: NameModel) -> Integers:
    """Each row's cluster: its person if labelled, else that of its full name where that means one person."""
    owner = model.person.copy()
    labelled = owner != NOBODY
    kinds, people = np.divmod(
        np.unique(model.kind[labelled] * len(model.people) + owner[labelled]), len(model.people)
    )
    cluster = len(model.people) + np.arange(model.kinds)
    cluster[kinds] = people
    cluster[np.bincount(kinds, minlength=model.kinds) > 1] = NOBODY
    cluster[[BARE, BARE_MISSED]] = NOBODY
    if model.shared_names < _OFTEN_SHARED:
        owner[~labelled] = cluster[model.kind[~labelled]]
    return owner


def _like_groups(model: NameModel, rows: Integers, method: str, least: float) -> Iterator[Integers]:
    """Clusters by the cosine of tf-idf, which is the resolver's similarity of contexts."""
    vectors = model.matrix[rows] @ sparse.diags_array(-np.log(model.shares))
    products = (vectors @ vectors.T).toarray()
    lengths = np.sqrt(products.diagonal() + 1e-9)
    distances = squareform(np.clip(1 - products / np.outer(lengths, lengths), 0, 1), checks=False)
    labels = fcluster(linkage(distances, method), 1 - least, "distance")
    for label in np.flatnonzero(np.bincount(labels) > 1):
        yield rows[labels == label]


def _further_bearers(model: NameModel, loose: Integers) -> Iterator[Integers]:
    """Under a full name that several people share: rows that are linked to each other, and to no label."""
    kinds, counts = np.unique(model.kind[loose[~model.missed[loose]]], return_counts=True)
    for kind in kinds[(kinds > BARE_MISSED) & (counts > 1)]:
        rows = np.flatnonzero((model.kind == kind) & ~model.missed)
        if len(rows) <= _MOST_COMPARED:
            least = _LINKED / np.sqrt(model.length[rows].mean() + 1)  # short texts are alike by chance
            groups = _like_groups(model, rows, "single", least)
            yield from (group for group in groups if (model.person[group] == NOBODY).all())


def _strangers(model: NameModel, unsure: Integers) -> Iterator[Integers]:
    """Bare rows that fit no cluster but are like each other: someone who is never named in full."""
    for kind in (BARE, BARE_MISSED):
        rows = unsure[model.kind[unsure] == kind][:_MOST_COMPARED]
        if len(rows) > 1:
            yield from _like_groups(model, rows, "average", _ALIKE)


class Plan:
    def __init__(self, model: NameModel) -> None:
        self.model = model
        model.news = 0
        owner = _by_full_name(model)
        self.chance = np.where(owner == NOBODY, 0.0, _NAMED_CHANCE)
        self.cluster = owner.copy()
        loose = np.flatnonzero(owner == NOBODY)
        if len(loose):
            self._place(loose, owner)
        less_clear = model.unusual | (model.kind <= BARE_MISSED)  # full names go first: they say who it is
        self.chance[less_clear] = np.minimum(self.chance[less_clear], _LESS_CLEAR_CHANCE)
        self._cut(np.flatnonzero(model.undecided))

    def _place(self, loose: Integers, owner: Integers) -> None:
        model = self.model
        numbers = count(len(model.people) + model.kinds)

        def form_clusters(groups: Iterable[Integers]) -> bool:
            formed = list(groups)
            for group in formed:
                owner[group] = self.cluster[group] = next(numbers)
                self.chance[group] = _GROUP_CHANCE
            return bool(formed)

        def match(rows: Integers) -> None:
            if len(rows := rows[owner[rows] == NOBODY]):
                self.cluster[rows], self.chance[rows] = Clusters(model, owner).match(rows)

        Clusters(model, owner).teach()
        form_clusters(_further_bearers(model, loose))
        match(loose)
        certain = loose[self.chance[loose] >= CERTAIN]
        if len(certain):  # they bring words of their own
            owner[certain] = self.cluster[certain]
            match(loose)
        unsure = loose[self.chance[loose] < SURE]
        if form_clusters(_strangers(model, unsure)):
            match(unsure)
        strays = unsure[(self.cluster[unsure] == NOBODY) | (self.chance[unsure] < _HOPELESS)]
        self.cluster[strays] = next(numbers) + model.kind[strays]

    def _family(self, rows: Integers) -> Integers:
        """Only leftovers mix two full names in a batch. Bare rows go with their cluster's commonest."""
        kind = self.model.kind
        named = rows[(kind[rows] > BARE_MISSED) & ~self.model.missed[rows]]
        of_cluster = np.zeros(self.cluster.max(initial=0) + 1, np.int64)
        named = named[np.argsort(np.bincount(kind)[kind[named]])]
        of_cluster[self.cluster[named]] = kind[named]  # the commonest is written last
        return np.where(self.cluster == 0, 0, np.where(kind > BARE_MISSED, kind, of_cluster[self.cluster]))

    def _cut(self, rows: Integers) -> None:
        # Names that extraction missed are often no person, so they do not dilute the other batches.
        late = self.model.missed
        answers = self.model.person[late]
        if (answers == 0).sum() > _SELDOM_PEOPLE * ((answers > 0).sum() + 1):
            self.cluster[late] = 0  # they are being skipped whatever their spelling
        group = (self.cluster * self.model.kinds + self._family(rows)) * 2 + late
        shuffled = rows * 2654435761 % 2**32  # so that a large group's first batches are a fair sample
        rows = rows[np.lexsort((shuffled, self.model.kind[rows], -self.chance[rows], group[rows]))]
        place = np.arange(len(rows)) - np.searchsorted(group[rows], group[rows])
        starts = np.flatnonzero(place % BATCH_ROWS == 0)
        batch = np.cumsum(place % BATCH_ROWS == 0) - 1
        expected = np.bincount(batch, self.chance[rows])
        unclear = expected < SURE * np.bincount(batch)
        # A person's batches follow each other, as their size does not change while they are labelled.
        size = np.bincount(self.cluster[self.cluster != NOBODY])[self.cluster[rows[starts]]]
        order = np.lexsort(
            (self.cluster[rows[starts]], -size, -expected.round(), unclear, late[rows[starts]])
        )
        self._rows, self._bounds = rows, np.append(starts, len(rows))
        self._order, self._done = order, 0

    @property
    def stale(self) -> bool:
        return self.model.news >= max(1, len(self.model.rows) / 40 - 10)

    def batches(self) -> Iterator[Integers]:
        """The undecided rows of each batch that has any, likeliest row first."""
        for at in range(self._done, len(self._order)):
            batch = self._order[at]
            rows = self._rows[self._bounds[batch] : self._bounds[batch + 1]]
            rows = rows[self.model.undecided[rows] > 0]
            if len(rows):
                yield rows
            elif at == self._done:
                self._done += 1
