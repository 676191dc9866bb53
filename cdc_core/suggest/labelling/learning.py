"""Correcting the labelling model by how its guesses were answered."""

import threading
from collections import deque
from collections.abc import Iterable

import numpy as np

from cdc_core.suggest.labelling.answered import FIRST_FAMILY, NEW_PERSON, NO_PERSON, Answered
from cdc_core.suggest.labelling.ranking import Guess
from cdc_core.suggest.model import Floats, Model

ROWS_REMEMBERED = 1_000
_REFIT_AFTER = 50  # rows
_STIFFNESS = 100.0


def right_options(answered: Answered, asked: Guess) -> list[bool]:
    """For each option of a guess whose row has since been answered, whether it was the right one."""
    answer, options = int(answered.answer[asked.row]), asked.options
    if answer == NO_PERSON or answer - answered.first_person < asked.people_known:
        return [option == answer for option in options]
    families = (each for each in options if FIRST_FAMILY <= each < answered.first_person)
    right = min(
        (each for each in families if answered.leading[each - FIRST_FAMILY] == answer), default=NEW_PERSON
    )
    return [option == right for option in options]


class Learner:
    """Shared by all names, so that what holds for a corpus is learnt once."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._examples: deque[tuple[Floats, list[bool]]] = deque(maxlen=ROWS_REMEMBERED)
        self._unlearnt = 0
        self._models: tuple[Model, Model] | None = None  # as fitted, and as taught
        self._odds: Floats = np.empty(0)  # the fitted trees', for the options of the last lesson
        self._new_options = 0

    def learn(self, answered: Answered, asked: Iterable[Guess]) -> None:
        examples = [
            (one.values, right_options(answered, one)) for one in asked if answered.answer[one.row] >= 0
        ]
        with self._lock:
            self._examples += examples
            self._unlearnt += len(examples)
            self._new_options += sum(len(right) for _, right in examples)

    def taught(self, fitted: Model) -> Model:
        with self._lock:
            is_another = self._models is None or self._models[0] is not fitted
            if self._models is None or is_another or self._unlearnt >= _REFIT_AFTER:
                self._models = fitted, self._lesson(fitted, is_another) if self._examples else fitted
                self._unlearnt = self._new_options = 0
            return self._models[1]

    def _lesson(self, fitted: Model, is_another: bool) -> Model:
        values, right = map(np.concatenate, zip(*self._examples, strict=True))
        known = 0 if is_another else max(0, len(values) - self._new_options)
        self._odds = np.append(self._odds[len(self._odds) - known :], fitted.tree_odds(values[known:]))
        return fitted.taught(values, right, _STIFFNESS, self._odds)
