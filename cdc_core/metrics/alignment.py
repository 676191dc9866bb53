"""The heaviest one-to-one alignment in a sparse table of positive weights."""

from heapq import heappop, heappush
from math import inf

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]

_WORTHWHILE_SHARE = 0.02  # of the cells: a round that removes fewer costs more than the search it saves
_SEARCH_PASSES = 20  # over the cells, before a table counts as tangled
_SEARCH_ALLOWANCE = 500_000  # cells read in about the time that importing SciPy takes


def align(rows: Integers, columns: Integers, weights: Floats) -> Integers:
    """The indices of the chosen cells. `rows` is ascending."""
    cells = np.arange(len(rows))
    chosen = [cells[:0]]
    while len(cells):
        fixed = _dominant(rows, columns, weights)
        chosen.append(cells[fixed])
        free = _untouched(rows, fixed) & _untouched(columns, fixed)
        cells, rows, columns, weights = cells[free], rows[free], columns[free], weights[free]
        if len(cells) > len(free) * (1 - _WORTHWHILE_SHARE):
            found = _augment(rows.tolist(), columns.tolist(), weights.tolist())
            chosen.append(cells[_solve_tangled(rows, columns, weights) if found is None else found])
            break
    return np.concatenate(chosen)


def _dominant(rows: Integers, columns: Integers, weights: Floats) -> Integers:
    """A cell as heavy as its best rivals in row and column together is in some best alignment."""
    cells = np.flatnonzero(weights >= _best_rival(rows, weights) + _best_rival(columns, weights))
    return _one_each(columns, _one_each(rows, cells))


def _best_rival(lines: Integers, weights: Floats) -> Floats:
    best = np.zeros(lines.max() + 1)
    np.maximum.at(best, lines, weights)
    rivals = best[lines]
    leaders = _one_each(lines, np.flatnonzero(weights == rivals))
    others = weights.copy()
    others[leaders] = 0
    best[:] = 0
    np.maximum.at(best, lines, others)
    rivals[leaders] = best[lines[leaders]]
    return rivals


def _one_each(lines: Integers, cells: Integers) -> Integers:
    """The first of these cells in each line."""
    first = np.full(lines.max() + 1, len(lines))
    np.minimum.at(first, lines[cells], cells)
    return first[first < len(lines)]


def _untouched(lines: Integers, cells: Integers) -> NDArray[np.bool_]:
    free = np.ones(lines.max() + 1, dtype=bool)
    free[lines[cells]] = False
    return free[lines]


def _augment(rows: list[int], columns: list[int], weights: list[float]) -> list[int] | None:
    """The Hungarian method, adding one row at a time along a shortest path.

    A search touches only the rows that compete with the new one, where SciPy's solver takes time in the
    square of the table's size. None if the searches grow long, as they do for a random response.
    """
    cells_of: dict[int, list[int]] = {}
    for cell, row in enumerate(rows):
        cells_of.setdefault(row, []).append(cell)
    prices = dict.fromkeys(columns, 0.0)
    holder: dict[int, int] = {}  # column: its cell
    held: dict[int, int] = {}  # row: its cell
    budget = _SEARCH_PASSES * len(rows) + _SEARCH_ALLOWANCE
    for new_row in cells_of:
        if budget < 0:
            return None
        distances: dict[int, float] = {}
        settled: dict[int, float] = {}
        reached_by: dict[int, int] = {}
        queue: list[tuple[float, int]] = []
        # A path ends at a free column, or at a row that goes without.
        shortest, last_cell, dropped_row = inf, None, new_row
        row, distance = new_row, 0.0
        while True:
            if distance < shortest:
                shortest, last_cell, dropped_row = distance, None, row
            budget -= len(cells_of[row])
            for cell in cells_of[row]:
                column = columns[cell]
                through = distance - weights[cell] + prices[column]
                if through >= shortest or column in settled:
                    continue
                if column not in holder:
                    shortest, last_cell = through, cell
                elif through < distances.get(column, inf):
                    distances[column], reached_by[column] = through, cell
                    heappush(queue, (through, column))
            while queue and queue[0][1] in settled:
                heappop(queue)
            if not queue or queue[0][0] >= shortest:
                break
            distance, column = heappop(queue)
            settled[column] = distance
            row = rows[holder[column]]
            distance += weights[holder[column]] - prices[column]
        for column, distance in settled.items():
            prices[column] += shortest - distance
        if last_cell is None and dropped_row != new_row:
            last_cell = reached_by[columns[held.pop(dropped_row)]]
        while last_cell is not None:
            given_up = held.get(rows[last_cell])
            held[rows[last_cell]] = holder[columns[last_cell]] = last_cell
            last_cell = None if given_up is None else reached_by[columns[given_up]]
    return list(held.values())


def _solve_tangled(rows: Integers, columns: Integers, weights: Floats) -> Integers:
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import min_weight_full_bipartite_matching

    rows, columns = (np.unique(lines, return_inverse=True)[1] for lines in (rows, columns))
    # The solver matches every row, so each has a spare column that is worth nothing.
    spare = np.arange(rows.max() + 1)
    costs = weights.max() + 1 - np.append(weights, np.zeros(len(spare)))
    places = np.array([np.append(rows, spare), np.append(columns, columns.max() + 1 + spare)], dtype=np.int32)
    _, matched = min_weight_full_bipartite_matching(csr_array((costs, tuple(places))))
    return np.flatnonzero(matched[rows] == columns)
