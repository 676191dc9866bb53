"""How many mentions each gold entity shares with each response entity."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from cdc_core.errors import InputError
from cdc_core.metrics.alignment import align

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]

ABSENT = -1
"""The label of a mention that one side does not have."""


@dataclass(frozen=True)
class Overlap:
    """A sparse table with a row for each gold entity and a column for each response entity that counts."""

    rows: Integers  # of each cell, ascending
    columns: Integers
    shared: Integers
    gold_sizes: Integers
    response_sizes: Integers
    gold_labels: Integers  # what the caller calls each row
    response_labels: Integers

    @classmethod
    def count(cls, gold: Integers, found: Integers, response_sizes: Integers, complete: bool) -> Self:
        """`gold` and `found` give each gold mention's label on either side; sizes are indexed by label."""
        if not len(gold):
            raise InputError("The gold has no mentions, so there is nothing to score against.")
        in_both = found != ABSENT
        width = max(len(response_sizes), 1)
        cells, shared = np.unique(gold[in_both] * width + found[in_both], return_counts=True)
        rows, columns = np.divmod(cells, width)
        gold_sizes = np.bincount(gold)
        # Against partial gold, an entity with no gold mention is unknown rather than wrong.
        counted = (response_sizes if complete else np.bincount(columns, minlength=len(response_sizes))) > 0
        return cls(
            rows=(np.cumsum(gold_sizes > 0) - 1)[rows],
            columns=(np.cumsum(counted) - 1)[columns],
            shared=shared,
            gold_sizes=gold_sizes[gold_sizes > 0],
            response_sizes=response_sizes[counted],
            gold_labels=np.flatnonzero(gold_sizes),
            response_labels=np.flatnonzero(counted),
        )

    def keeping(self, kept_rows: NDArray[np.bool_]) -> Self:
        """The table that partial gold of just these entities would have given."""
        cells = kept_rows[self.rows]
        kept_columns, columns = np.unique(self.columns[cells], return_inverse=True)
        return type(self)(
            rows=(np.cumsum(kept_rows) - 1)[self.rows[cells]],
            columns=columns,
            shared=self.shared[cells],
            gold_sizes=self.gold_sizes[kept_rows],
            response_sizes=self.response_sizes[kept_columns],
            gold_labels=self.gold_labels[kept_rows],
            response_labels=self.response_labels[kept_columns],
        )

    @cached_property
    def similarity(self) -> Floats:
        """CEAFe's score for each cell: the Dice coefficient of the two entities."""
        return 2 * self.shared / (self.gold_sizes[self.rows] + self.response_sizes[self.columns])

    @cached_property
    def aligned(self) -> Integers:
        """The cells of CEAFe's best alignment."""
        return align(self.rows, self.columns, self.similarity)

    @cached_property
    def column_totals(self) -> Floats:
        """The gold mentions in each response entity."""
        return np.bincount(self.columns, self.shared, len(self.response_sizes)).astype(np.float64)

    def by_row(self, cell_values: Floats | Integers, cells: Integers | slice = slice(None)) -> Floats:
        return np.bincount(self.rows[cells], cell_values[cells], len(self.gold_sizes)).astype(np.float64)

    def apportioned(self, column_values: Floats | Integers) -> Floats:
        """Share out a value of each response entity among the gold entities in it, keeping the total."""
        shares = self.by_row(self._column_shares * column_values[self.columns])
        return shares + column_values[self.column_totals == 0].sum() / len(shares)

    @cached_property
    def _column_shares(self) -> Floats:
        return self.shared / self.column_totals[self.columns]
