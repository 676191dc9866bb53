"""The model behind every proposal: named features in, a calibrated chance out.

It is boosted trees, fitted once and shipped as JSON, and a linear correction that a project's answers teach.
"""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Literal

import msgspec
import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit

from cdc_core.errors import InputError
from cdc_core.files import atomic_output
from cdc_core.pacing import paced

Floats = NDArray[np.float64]

MOST_LEAVES = 16  # so that a tree's leaves are the bits of one small integer
_EVERY_LEAF = 2**MOST_LEAVES - 1
_FIRST_LEAF = np.log2(np.maximum(np.arange(2**MOST_LEAVES) & -np.arange(2**MOST_LEAVES), 1)).astype(np.uint8)
_ROWS_AT_ONCE = 2_048  # keeps the work in the processor's cache
_NEWTON_STEPS = 8


class Split(msgspec.Struct, array_like=True, frozen=True):
    """A value of `feature` above `threshold` rules out the leaves from `start` up to `end`."""

    feature: int
    threshold: float
    start: int
    end: int


class Tree(msgspec.Struct, frozen=True):
    """An example belongs to the first leaf that no split rules out."""

    splits: list[Split]
    leaves: list[float]  # log odds, from left to right


class Model(msgspec.Struct, frozen=True, dict=True, omit_defaults=True):
    """`values` has a row for each example and a column for each of `features`, all finite."""

    format: Literal["namesake-sheet-model"]
    features: list[str]
    means: list[float]
    spreads: list[float]
    bias: float
    trees: list[Tree]
    # The constant, the weight of the trees' sum, and that of each standardised feature.
    correction: list[float] = []

    def chances(self, values: ArrayLike) -> Floats:
        return expit(self.log_odds(values))

    def log_odds(self, values: ArrayLike) -> Floats:
        table = self._table(values)
        odds = self.tree_odds(table)
        return odds + self._terms(table, odds) @ self.correction if self.correction else odds

    def taught(
        self, values: ArrayLike, right: ArrayLike, stiffness: float = 20.0, tree_odds: Floats | None = None
    ) -> "Model":
        """This model, corrected by all the answers so far. An earlier correction is replaced.

        `stiffness` is the ridge penalty: the greater it is, the more answers it takes to move a chance.
        `tree_odds` are those of `values`, if the caller has kept them.
        """
        table, answers = self._table(values), np.asarray(right, float)
        odds = self.tree_odds(table) if tree_odds is None else tree_odds
        terms = self._terms(table, odds)

        def loss(weights: Floats) -> float:
            moved = odds + terms @ weights
            return float((np.logaddexp(0, moved) - answers * moved).sum() + stiffness * weights @ weights / 2)

        weights = np.zeros(terms.shape[1])
        for _ in paced(range(_NEWTON_STEPS)):
            chances = expit(odds + terms @ weights)
            curvature = (terms.T * (chances * (1 - chances))) @ terms + stiffness * np.eye(len(weights))
            step = np.linalg.solve(curvature, terms.T @ (answers - chances) - stiffness * weights)
            before = loss(weights)
            while np.abs(step).max() > 1e-3 and loss(weights + step) > before:
                step /= 2
            weights += step
            if np.abs(step).max() <= 1e-3:
                break
        taught = msgspec.structs.replace(self, correction=weights.tolist())
        taught.__dict__["_lookup"] = self._lookup
        return taught

    def save(self, path: Path) -> None:
        with atomic_output(path) as out:
            out.write(msgspec.json.encode(self).decode().replace('{"splits"', '\n{"splits"') + "\n")

    def _table(self, values: ArrayLike) -> Floats:
        return np.asarray(values, float).reshape(-1, len(self.features))

    def _terms(self, table: Floats, odds: Floats) -> Floats:
        standard = np.clip((table - self.means) / self.spreads, -3, 3)
        return np.column_stack([np.ones(len(table)), odds / 4, standard])

    @cached_property
    def _lookup(self) -> tuple[list[tuple[int, Floats, NDArray[np.uint16]]], NDArray[np.float32]]:
        """For each feature its thresholds, and each tree's leaves that are left once the first n are passed.

        This is QuickScorer (Lucchese et al. 2015): no tree is walked, so all go at once.
        """
        splits = [(number, split) for number, tree in enumerate(self.trees) for split in tree.splits]
        by_feature = []
        for feature in sorted({split.feature for _, split in splits}):
            own = [(number, split) for number, split in splits if split.feature == feature]
            thresholds = sorted({split.threshold for _, split in own})
            left = np.full((len(thresholds) + 1, len(self.trees)), _EVERY_LEAF, np.uint16)
            for number, split in own:
                ruled_out = (1 << split.end) - (1 << split.start)
                left[thresholds.index(split.threshold) + 1 :, number] &= _EVERY_LEAF - ruled_out
            by_feature.append((feature, np.array(thresholds), left))
        leaves = np.zeros((len(self.trees), MOST_LEAVES), np.float32)
        for number, tree in enumerate(self.trees):
            leaves[number, : len(tree.leaves)] = tree.leaves
        return by_feature, leaves.ravel()

    def tree_odds(self, table: Floats) -> Floats:
        """The log odds before any correction."""
        by_feature, leaves = self._lookup
        odds = np.full(len(table), self.bias)
        starts = np.arange(len(self.trees)) * MOST_LEAVES
        for first in range(0, len(table), _ROWS_AT_ONCE):
            part = table[first : first + _ROWS_AT_ONCE]
            left = np.full((len(part), len(self.trees)), _EVERY_LEAF, np.uint16)
            for feature, thresholds, masks in paced(by_feature):
                left &= masks.take(thresholds.searchsorted(part[:, feature]), axis=0)
            odds[first : first + len(part)] += leaves.take(_FIRST_LEAF.take(left) + starts).sum(axis=1)
        return odds


def load_model(path: Path, features: Sequence[str]) -> Model:
    """Refuses a model of other `features` than the caller computes."""
    try:
        model = msgspec.json.decode(path.read_bytes(), type=Model)
    except msgspec.DecodeError as error:
        raise InputError(
            f"{path} is not a model for sheets ({error}). Train it again or delete it."
        ) from None
    if model.features != list(features):
        raise InputError(f"{path} has other features than this version uses. Train it again or delete it.")
    return model
