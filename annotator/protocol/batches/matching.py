"""How likely each row is to belong to each cluster of rows."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from annotator.protocol.batches.model import BARE, BARE_MISSED, NOBODY, NameModel
from annotator.protocol.context import Floats, Integers

_BARE_PER_FULL = 0.25  # until labels say otherwise, a full name brings this many bare ones
_FLATTEN = 0.75  # a small person's batch has room to spare, and will not come again
_TRUST = 6.0  # rows after which a person's own habit counts for as much as that guess
_NEW_BARE = 0.02  # the share of bare names that are somebody not yet seen
_LEAST_EVIDENCE = 0.2
_SHARPNESS = 1.0
_UNMATCHED = 0.12  # what each clue that a cluster lacks says against it


class Match(NamedTuple):
    cluster: Integers  # the likeliest for each row, or NOBODY
    chance: Floats


class Clusters:
    """`owner` gives each row's cluster, or NOBODY. Known people come first, under their own numbers."""

    def __init__(self, model: NameModel, owner: Integers) -> None:
        self.model, self.owner = model, owner
        self.count = max(len(model.people), int(owner.max(initial=0)) + 1)
        members = owner != NOBODY
        self.sizes = np.bincount(owner[members], minlength=self.count)
        self._pairs, self._pair_counts = np.unique(
            model.kind[members] * self.count + owner[members], return_counts=True
        )
        bare, missed = (np.bincount(owner[members & (model.kind == k)], minlength=self.count) for k in (0, 1))
        full = self.sizes - bare - missed
        full[0] = 0  # skipped rows are nobody
        guess = _BARE_PER_FULL * full * _TRUST / (_TRUST + np.minimum(bare / _BARE_PER_FULL, full))
        people = (bare + guess) ** _FLATTEN
        missed_rate = (missed[1:].sum() + 0.5) / (missed.sum() + 1)
        self._bare = {BARE: people, BARE_MISSED: missed + missed_rate * people / max(1, people.sum())}
        self._bare[BARE_MISSED][0] += 1 - missed_rate

    def prior(self, kinds: Integers, clusters: Integers) -> Floats:
        """How many rows of that kind the cluster is expected to have."""
        wanted = kinds * self.count + clusters
        weights = np.zeros(len(wanted))
        if len(self._pairs):
            at = np.minimum(np.searchsorted(self._pairs, wanted), len(self._pairs) - 1)
            weights += np.where(self._pairs[at] == wanted, self._pair_counts[at], 0)
        for kind, expected in self._bare.items():
            weights[kinds == kind] = expected[clusters[kinds == kind]]
        return weights

    def newcomer(self, rows: Integers) -> Floats:
        """The weight of each row being in none of the clusters, to set against `prior` × `likelihood`."""
        model = self.model
        prior = np.where(
            model.kind[rows] == BARE, 0.5 + _NEW_BARE * self._bare[BARE].sum(), 0.05 + 5 * model.shared_names
        )
        return prior * np.exp(_UNMATCHED * model.length[rows] * model.temper[rows] * _SHARPNESS) / 3

    def _sightings(self, clues: Integers) -> tuple[sparse.csr_array, Integers]:
        """How many rows of each cluster have each of these clues, and the clue of each of its entries."""
        found = self.model.by_clue[:, clues].tocoo()
        held = self.owner[found.row] != NOBODY
        table = sparse.csr_array(
            (found.data[held], (found.col[held], self.owner[found.row[held]])), (len(clues), self.count)
        )
        return table, np.repeat(clues, np.diff(table.indptr))

    def teach(self) -> None:
        model = self.model
        table, of = self._sightings(np.arange(len(model.clues)))
        people = table.indices > 0  # skipped rows are nobody
        of, posts = of[people], self.sizes[table.indices[people]]
        model.reliability.learn(model.classes[of], table.data[people], posts, model.shares[of])

    def weights(self, clues: Integers) -> sparse.csr_array:
        """The evidence of each of these clues for each cluster."""
        model = self.model
        table, of = self._sightings(clues)
        posts = self.sizes[table.indices]
        table.data = model.reliability.evidence(model.classes[of], table.data, posts, model.shares[of])
        table.data[table.data < _LEAST_EVIDENCE] = 0
        table.eliminate_zeros()
        return table

    def likelihood(self, rows: Integers) -> sparse.coo_array:
        """Rows by clusters. A pair that shares nothing is left out, and stands for 1."""
        part = self.model.matrix[rows]
        clues = np.unique(part.indices)
        scores = (part[:, clues] @ self.weights(clues)).tocoo()
        scores.data = np.exp(np.minimum(_SHARPNESS * scores.data * self.model.temper[rows][scores.row], 200))
        return scores

    def _by_kind(self) -> tuple[Floats, Integers, Floats]:
        """For each kind, the sum of its priors, the cluster with the greatest, and that prior."""
        kinds, clusters = np.divmod(self._pairs, self.count)
        totals = np.bincount(kinds, self._pair_counts, self.model.kinds).astype(float)
        best, most = _greatest(kinds, clusters, self._pair_counts.astype(float), self.model.kinds)
        for kind, expected in self._bare.items():
            totals[kind], most[kind] = expected.sum(), expected.max()
            best[kind] = expected.argmax() if expected.any() else NOBODY
        return totals, best, most

    def match(self, rows: Integers) -> Match:
        kinds, scores = self.model.kind[rows], self.likelihood(rows)
        prior = self.prior(kinds[scores.row], scores.col.astype(np.int64))
        totals, usual, usual_weight = (values[kinds] for values in self._by_kind())
        totals = totals + np.bincount(scores.row, prior * (scores.data - 1), len(rows)) + self.newcomer(rows)
        best, weight = _greatest(scores.row, scores.col, prior * scores.data, len(rows))
        cluster = np.where(weight > usual_weight, best, usual).astype(np.int64)
        return Match(cluster, np.maximum(weight, usual_weight) / totals)


def _greatest(groups: Integers, names: Integers, values: Floats, count: int) -> tuple[Integers, Floats]:
    """For each group, the name of its greatest value, and that value."""
    most, best = np.zeros(count), np.full(count, NOBODY)
    np.maximum.at(most, groups, values)
    top = (values == most[groups]) & (values > 0)
    best[groups[top]] = names[top]
    return best, most
