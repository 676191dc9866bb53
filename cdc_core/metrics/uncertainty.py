"""Bootstrap intervals and the paired test. The unit that is resampled is the gold entity."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from cdc_core.metrics.overlap import Floats, Overlap
from cdc_core.metrics.scores import base_metrics, values_of
from cdc_core.metrics.terms import BASE_METRICS, Values

LEVEL = 0.95
MAX_UNITS = 2000  # more entities are dealt at random into this many groups, whose sums vary just as much
_BLOCK = 1000  # resamples held at once

Tally = Mapping[str, Floats]
"""For each metric, its counts (rows) for each unit (columns)."""
Interval = tuple[float, float]


class Difference(NamedTuple):
    """In F1, the first response less the second."""

    value: float
    interval: Interval
    p: float


def tally(table: Overlap, metrics: Sequence[str], seed: int) -> Tally:
    """Tallies of one gold and seed have the same units, and so can be paired."""
    entities = len(table.gold_sizes)
    units = np.arange(entities)
    if entities > MAX_UNITS:
        units = np.random.default_rng(seed).permutation(entities) % MAX_UNITS
    return {
        name: np.array([np.bincount(units, counts) for counts in BASE_METRICS[name].terms(table)])
        for name in base_metrics(metrics)
    }


def totals(counts: Tally) -> dict[str, Floats]:
    return {name: terms.sum(axis=1) for name, terms in counts.items()}


def intervals(
    counts: Tally, metrics: Sequence[str], resamples: int, seed: int
) -> dict[str, dict[str, Interval]]:
    """Percentile intervals. A resample in which a metric is undefined does not count towards it."""
    return {
        name: {
            part: _interval(getattr(values, part)[values.defined]) for part in ("precision", "recall", "f1")
        }
        for name, values in _bootstrap(counts, metrics, resamples, seed).items()
        if values.defined.any()
    }


def paired_test(
    first: Tally, second: Tally, metrics: Sequence[str], resamples: int, seed: int
) -> dict[str, Difference]:
    """A paired bootstrap interval, and a two-sided p from swapping each unit's counts at random."""
    observed = [values_of(totals(counts), metrics) for counts in (first, second)]
    resampled = [_bootstrap(counts, metrics, resamples, seed) for counts in (first, second)]
    generator = np.random.default_rng(seed)
    swaps = (generator.integers(2, size=(size, _units(first))) for size in _blocks(resamples))
    moved = _weighted({name: second[name] - first[name] for name in first}, swaps)
    swapped = [
        values_of(
            {name: total[:, None] + sign * moved[name] for name, total in totals(counts).items()}, metrics
        )
        for counts, sign in ((first, 1), (second, -1))
    ]
    differences = {}
    for name in metrics:
        value, samples, by_chance = (
            one[name].f1 - other[name].f1 for one, other in (observed, resampled, swapped)
        )
        if (defined := resampled[0][name].defined).any():
            as_extreme = int((np.abs(by_chance) >= abs(value) - 1e-12).sum())
            differences[name] = Difference(
                float(value), _interval(samples[defined]), (as_extreme + 1) / (resamples + 1)
            )
    return differences


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjust p-values for the number of comparisons made."""
    adjusted, floor = list(p_values), 0.0
    for rank, place in enumerate(np.argsort(p_values)):
        adjusted[place] = floor = min(1.0, max(floor, (len(p_values) - rank) * p_values[place]))
    return adjusted


def _bootstrap(counts: Tally, metrics: Sequence[str], resamples: int, seed: int) -> dict[str, Values]:
    generator, units = np.random.default_rng(seed), _units(counts)
    weights = (
        np.array(
            [np.bincount(draw, minlength=units) for draw in generator.integers(units, size=(size, units))]
        )
        for size in _blocks(resamples)
    )
    return values_of(_weighted(counts, weights), metrics)


def _weighted(counts: Tally, weights: Iterator[np.ndarray]) -> dict[str, Floats]:
    blocks = [
        {name: terms @ block.T.astype(np.float64) for name, terms in counts.items()} for block in weights
    ]
    return {name: np.hstack([block[name] for block in blocks]) for name in counts}


def _units(counts: Tally) -> int:
    return next(iter(counts.values())).shape[1]


def _blocks(resamples: int) -> list[int]:
    return [min(_BLOCK, resamples - done) for done in range(0, resamples, _BLOCK)]


def _interval(samples: Floats) -> Interval:
    low, high = np.quantile(samples, [(1 - LEVEL) / 2, (1 + LEVEL) / 2])
    return float(low), float(high)
