"""Step 4: classifiers that give a pair's chance of being coreferent. Both are plain data."""

from collections.abc import Sequence

import msgspec
import numpy as np
from scipy.special import expit

from cdc_core.resolvers.pairwise.bags import Array

_REGULARISATION = 3e-4
_TREE_DEPTH = 10
_LEAF_SHARE = 0.002
LEAF = -1


class LinearSvm(msgspec.Struct, tag="svm", tag_field="kind"):
    """The weights are scaled by Platt's method, so their sum is the log odds."""

    bias: float
    weights: list[float]

    def predict(self, values: Array) -> Array:
        # A matrix product would round differently for each size of batch.
        odds = np.full(len(values), self.bias, np.float32)
        for weight, column in zip(self.weights, values.T, strict=True):
            odds += weight * column
        return expit(odds)

    def contributions(self, values: Array) -> tuple[float, Array]:
        """The log odds of one pair: where they start, and what each feature adds."""
        return self.bias, values * self.weights

    def fits(self, features: int) -> bool:
        return len(self.weights) == features


class DecisionTree(msgspec.Struct, tag="tree", tag_field="kind"):
    """One entry a node in each list. A pair goes to `above` if its feature exceeds the `split`."""

    feature: list[int]
    split: list[float]
    below: list[int]
    above: list[int]
    chance: list[float]

    def predict(self, values: Array) -> Array:
        feature, split, below, above = map(np.array, (self.feature, self.split, self.below, self.above))
        node = np.zeros(len(values), np.int64)
        while len(rows := np.flatnonzero(below[node] != LEAF)):
            at = node[rows]
            node[rows] = np.where(values[rows, feature[at]] > split[at], above[at], below[at])
        return np.array(self.chance, np.float32)[node]

    def contributions(self, values: Array) -> tuple[float, Array]:
        """Each step on the way to the leaf credits its change in log odds to the feature that it tested."""
        odds = np.log(self.chance) - np.log1p(np.negative(self.chance))
        added, node = np.zeros(len(values)), 0
        while self.below[node] != LEAF:
            feature = self.feature[node]
            child = self.above[node] if values[feature] > self.split[node] else self.below[node]
            added[feature] += odds[child] - odds[node]
            node = child
        return float(odds[0]), added

    def fits(self, features: int) -> bool:
        nodes = len(self.chance)
        if not nodes or any(
            len(each) != nodes for each in (self.feature, self.split, self.below, self.above)
        ):
            return False
        # Children come after their parent, so every walk ends.
        return all(0 < chance < 1 for chance in self.chance) and all(
            below == LEAF or (node < below < nodes and node < above < nodes and 0 <= feature < features)
            for node, (feature, below, above) in enumerate(
                zip(self.feature, self.below, self.above, strict=True)
            )
        )


def fit_svm(values: Array, same: Array, weights: Array, against: Sequence[bool]) -> LinearSvm:
    """Squared hinge loss. Each weight keeps its feature's intended sign, so that a quirk of the
    training corpus cannot make, say, a shared spouse count against a pair."""
    from scipy.optimize import minimize

    signs, weights = np.where(same, 1.0, -1.0), weights / weights.sum()
    values = np.column_stack([values, np.ones(len(values))])

    def hinge(plane: Array) -> tuple[float, Array]:
        shortfall = np.maximum(0, 1 - signs * (values @ plane))
        penalised = _REGULARISATION * np.append(plane[:-1], 0)
        return weights @ shortfall**2 + penalised @ plane, 2 * (
            penalised - (weights * shortfall * signs) @ values
        )

    bounds = [(None, 0) if negative else (0, None) for negative in against] + [(None, None)]
    plane = minimize(hinge, np.zeros(values.shape[1]), jac=True, method="L-BFGS-B", bounds=bounds).x
    margins = values @ plane
    targets = np.where(same, 0.995, 0.005)  # keeps the scale finite where the classes can be told apart fully

    def log_loss(line: Array) -> tuple[float, Array]:
        odds = line[0] * margins + line[1]
        errors = weights * (expit(odds) - targets)
        return weights @ (np.logaddexp(0, odds) - targets * odds), np.array([errors @ margins, errors.sum()])

    scale, shift = minimize(log_loss, [1, 0], jac=True, method="L-BFGS-B", bounds=[(0, None), (None, None)]).x
    return LinearSvm(round(float(scale * plane[-1] + shift), 4), np.round(scale * plane[:-1], 4).tolist())


def fit_tree(values: Array, same: Array, weights: Array, seed: int) -> DecisionTree:
    """CART with C4.5's entropy criterion."""
    from sklearn.tree import DecisionTreeClassifier

    classifier = DecisionTreeClassifier(
        criterion="entropy",
        max_depth=_TREE_DEPTH,
        min_weight_fraction_leaf=_LEAF_SHARE,
        random_state=seed % 2**32,
    )
    tree = classifier.fit(values, same, sample_weight=weights).tree_
    return DecisionTree(
        tree.feature.tolist(),
        tree.threshold.tolist(),
        tree.children_left.tolist(),
        tree.children_right.tolist(),
        np.round(np.clip(tree.value[:, 0, 1], 0.001, 0.999), 4).tolist(),
    )
