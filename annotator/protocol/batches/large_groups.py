"""Labelling the rest of a very large group unread, once a fair sample of it has all been one person."""

from hashlib import sha256
from typing import NamedTuple

import numpy as np

from annotator.protocol.batches.model import BARE_MISSED, NOBODY, NameModel
from annotator.protocol.context import Integers

SAMPLE_ROWS = 40
LEAST_REST = 100


class Rest(NamedTuple):
    token: str
    entity: str
    rows: Integers


def rest_of(model: NameModel, kind: int) -> Rest | None:
    """Only a full name's usual spelling qualifies, and one skip or other person rules it out."""
    family = model.kind == kind
    rows = np.flatnonzero(family & (model.person == NOBODY) & ~model.missed)
    people = np.unique(model.person[family & (model.person != NOBODY)])
    if kind <= BARE_MISSED or len(rows) < LEAST_REST or len(people) != 1 or people[0] == 0:
        return None
    read = [model.spellings[row] for row in np.flatnonzero(family & (model.person > 0) & ~model.unread)]
    spelling = max(sorted(set(read)), key=read.count, default="")
    rows = rows[[model.spellings[row] == spelling for row in rows]]
    if read.count(spelling) < SAMPLE_ROWS or len(rows) < LEAST_REST:
        return None
    entity = model.people[people[0]]
    return Rest(sha256(f"{entity} {spelling}".encode()).hexdigest()[:16], entity, rows)


def find_rest(model: NameModel, token: str) -> Rest | None:
    large = np.flatnonzero(np.bincount(model.kind) >= SAMPLE_ROWS + LEAST_REST).tolist()
    return next((rest for kind in large if (rest := rest_of(model, kind)) and rest.token == token), None)
