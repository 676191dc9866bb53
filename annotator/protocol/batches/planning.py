"""Cutting a name's undecided rows into batches, the clear cases first."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from annotator.protocol.batches.matching import Clusters
from annotator.protocol.batches.model import BARE, BARE_MISSED, NOBODY, NameModel
from annotator.protocol.context import Integers
from annotator.protocol.rows import BATCH_ROWS

SURE = 0.5
_OFTEN_SHARED = 0.08  # past this rate, a full name is not taken to be one person
_ALIKE = {True: 0.25, False: 0.06}  # the mean cosine that makes a group of bare rows, and of one full name's
_MOST_COMPARED = 400
_NAMED_CHANCE, _GROUP_CHANCE = 0.97, 0.6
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


def _like_groups(model: NameModel, rows: Integers, least: float) -> Iterator[Integers]:
    """Average-link clusters by the cosine of tf-idf, which is the resolver's similarity of contexts."""
    rows = rows[:_MOST_COMPARED]
    vectors = model.matrix[rows] @ sparse.diags_array(-np.log(model.shares))
    products = (vectors @ vectors.T).toarray()
    lengths = np.sqrt(products.diagonal() + 1e-9)
    distances = np.clip(1 - products / np.outer(lengths, lengths), 0, 1)
    labels = fcluster(linkage(squareform(distances, checks=False), "average"), 1 - least, "distance")
    for label in np.flatnonzero(np.bincount(labels) > 1):
        yield rows[labels == label]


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
        self._cut(np.flatnonzero(model.undecided))

    def _place(self, loose: Integers, owner: Integers) -> None:
        """Rows that fit no cluster well may be like each other, and so make a cluster of their own."""
        model = self.model
        clusters = Clusters(model, owner)
        clusters.teach()
        self.cluster[loose], self.chance[loose] = clusters.match(loose)
        unsure = loose[self.chance[loose] < SURE]
        first = number = len(model.people) + model.kinds
        pool = model.kind[unsure] * 2 + model.missed[unsure]
        pools, counts = np.unique(pool, return_counts=True)
        for each in pools[counts > 1]:
            for group in _like_groups(model, unsure[pool == each], _ALIKE[each // 2 <= BARE_MISSED]):
                owner[group] = self.cluster[group] = number
                self.chance[group] = _GROUP_CHANCE
                number += 1
        rest = unsure[owner[unsure] == NOBODY]
        if number > first and len(rest):
            self.cluster[rest], self.chance[rest] = Clusters(model, owner).match(rest)
        strays = rest[(self.cluster[rest] == NOBODY) | (self.chance[rest] < _HOPELESS)]
        self.cluster[strays] = number + model.kind[strays]

    def _cut(self, rows: Integers) -> None:
        # Names that extraction missed are often no person, so they do not dilute the other batches.
        late = self.model.missed
        answers = self.model.person[late]
        if (answers == 0).sum() > _SELDOM_PEOPLE * ((answers > 0).sum() + 1):
            self.cluster[late] = 0  # they are being skipped whatever their spelling
        group = self.cluster * 2 + late
        shuffled = rows * 2654435761 % 2**32  # so that a large group's first batches are a fair sample
        rows = rows[np.lexsort((shuffled, self.model.kind[rows], -self.chance[rows], group[rows]))]
        place = np.arange(len(rows)) - np.searchsorted(group[rows], group[rows])
        starts = np.flatnonzero(place % BATCH_ROWS == 0)
        batch = np.cumsum(place % BATCH_ROWS == 0) - 1
        expected = np.bincount(batch, self.chance[rows])
        unclear = expected < SURE * np.bincount(batch)
        group_size = np.searchsorted(group[rows], group[rows[starts]], "right") - (starts - place[starts])
        order = np.lexsort((-group_size, -expected.round(), unclear, late[rows[starts]]))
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
