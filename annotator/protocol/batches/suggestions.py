"""Who some rows may be, and why."""

from collections import Counter

import numpy as np
from msgspec import Struct
from sqlalchemy import Connection

from annotator.corpus.connections import as_json
from annotator.protocol.answers import label_counts
from annotator.protocol.batches.matching import Clusters
from annotator.protocol.batches.model import BARE, BARE_MISSED, NOBODY, NameModel
from annotator.protocol.context import Floats, Integers, best_words, shared_reason

SHOWN = 9  # one for each digit key
_WORDS = 4
_WORTH_SHOWING = 1.2  # evidence
_ROWS_READ = 300
_FULL_NAME_VOTES = 3
_OTHER_SPELLING = 1e-4  # the prior of a full name for a person who has had another
_FIRST_FULL_NAME = 0.003  # and for one who has only had the bare name


class Suggestion(Struct):
    id: str
    name: str
    mentions: int
    words: list[str]
    reason: str = ""
    likely: bool = False  # whether this is a better guess than a new person


def _clue_counts(model: NameModel, rows: Integers) -> tuple[Integers, Integers]:
    bounds, clues = model.matrix.indptr, model.matrix.indices
    found = [clues[:0], *(clues[bounds[row] : bounds[row + 1]] for row in rows[:_ROWS_READ])]
    return np.unique(np.concatenate(found), return_counts=True)


def _telling_clues(model: NameModel, rows: Integers) -> dict[str, float]:
    """The clues of a person's rows, each weighed by how often it comes and how much it says."""
    clues, counts = _clue_counts(model, rows)
    posts = min(len(rows), _ROWS_READ)
    evidence = model.reliability.evidence(
        model.classes[clues], counts.astype(float), posts, model.shares[clues]
    )
    telling = evidence > _WORTH_SHOWING
    return {
        model.clues[clue]: weight
        for clue, weight in zip(clues[telling], (counts * evidence)[telling], strict=True)
    }


def _votes(model: NameModel, rows: Integers, owner: Integers) -> tuple[Floats, float]:
    """How many of the rows each person is expected to be, and how many nobody yet known."""
    clusters, full = Clusters(model, owner), model.kind[rows] > BARE_MISSED
    people = np.arange(clusters.count)
    priors = {kind: clusters.prior(np.full(clusters.count, kind), people) for kind in set(model.kind[rows])}
    weights = np.array([priors[kind] for kind in model.kind[rows]])
    named = np.bincount(owner[(owner != NOBODY) & (model.kind > BARE_MISSED)], minlength=clusters.count)
    weights[full] += np.where(named, _OTHER_SPELLING, _FIRST_FULL_NAME) * (clusters.sizes > 0)
    scores = clusters.likelihood(rows)
    # Context alone must not outvote a full name that the person has never had.
    ceiling = np.where(weights[scores.row, scores.col] <= _OTHER_SPELLING, 100, np.inf)
    weights[scores.row, scores.col] *= np.minimum(scores.data, ceiling)
    newcomer = clusters.newcomer(rows)
    votes = np.where(full, _FULL_NAME_VOTES, 1) / (weights.sum(axis=1) + newcomer)
    return votes @ weights, float(votes @ newcomer)


def _named_so(connection: Connection, model: NameModel, written: str) -> list[str]:
    """People with this name or alias who have had no full name here: only bare ones, or another name's."""
    found = connection.exec_driver_sql(
        "SELECT id FROM entities WHERE (name LIKE ?1 OR aliases LIKE ?1) AND merged_into IS NULL "
        "ORDER BY seq DESC LIMIT 200",
        (f"%{written}%",),
    )
    in_full = set(model.person[model.kind > BARE_MISSED].tolist()) - {NOBODY}
    return [entity for entity in found.scalars() if model.numbers.get(entity) not in in_full][:3]


def _ruled_out(connection: Connection, model: NameModel, rows: Integers, people: list[str]) -> set[str]:
    """Those for whom half of the rows or more were rejected."""
    mentions = {model.rows[row][0].mention for row in rows}
    rejected = connection.exec_driver_sql(
        'SELECT r.entity, r.doc, r.start, r."end" FROM json_each(?) p CROSS JOIN json_each(?) d '
        "CROSS JOIN rejections r ON r.entity = p.value AND r.doc = d.value",
        (as_json(people), as_json({mention.doc for mention in mentions})),
    )
    counts = Counter(row[0] for row in rejected if tuple(row[1:]) in mentions)
    return {entity for entity, count in counts.items() if 2 * count >= len(mentions)}


def _usual_spelling(model: NameModel, rows: Integers) -> str:
    full = [row for row in rows if model.kind[row] > BARE_MISSED] or list(rows)
    return Counter(model.rows[row][0].written for row in full).most_common(1)[0][0]


def _described(
    connection: Connection, model: NameModel, people: list[str], owner: Integers, rows: Integers | None
) -> list[Suggestion]:
    """With `rows`, each has the reason for those rows to be that person."""
    in_rows = set() if rows is None else {model.clues[clue] for clue in _clue_counts(model, rows)[0]}
    described = []
    for entity, name, mentions in label_counts(connection, people)[:SHOWN]:
        own = np.flatnonzero(owner == model.numbers.get(entity, len(model.people)))
        clues = _telling_clues(model, own)
        person = Suggestion(entity, name, mentions, best_words(clues, _WORDS))
        if rows is not None:
            kinds = model.kind[rows]
            same = np.isin(kinds[kinds > BARE_MISSED], model.kind[own]).any() or not len(own)
            shared = shared_reason(sorted(in_rows & clues.keys(), key=lambda clue: (-clues[clue], clue)))
            person.reason = "; ".join(["same name"] * bool(same) + shared) or (
                "" if kinds.max() > BARE_MISSED else "has this first name"
            )
        described.append(person)
    return described


def by_size(connection: Connection, model: NameModel) -> list[Suggestion]:
    sizes = np.bincount(model.person[model.person > 0], minlength=1)
    largest = [model.people[number] for number in np.argsort(-sizes, kind="stable")[:SHOWN] if sizes[number]]
    return _described(connection, model, largest, model.person, None)


def suggest(connection: Connection, model: NameModel, rows: Integers) -> list[Suggestion]:
    """The likeliest people first. The labels of the rows themselves are not looked at."""
    if not len(rows):
        return by_size(connection, model)
    owner = model.person.copy()
    owner[rows[model.undecided[rows] == 0]] = NOBODY
    votes, new = _votes(model, rows, owner)
    order = [number for number in np.argsort(-votes, kind="stable")[: 2 * SHOWN] if number and votes[number]]
    people = [model.people[number] for number in order]
    likely = {model.people[number] for number in order if votes[number] > max(new, votes[0])}
    namesakes = _named_so(connection, model, _usual_spelling(model, rows))
    families = set(model.kind[rows]) - {BARE, BARE_MISSED}
    likely = {p for p in likely if families <= set(model.kind[owner == model.numbers[p]])}
    if not likely and len(families) == 1:
        people, likely = namesakes + people, set(namesakes)
    else:
        people += namesakes
    ruled_out = _ruled_out(connection, model, rows, people)
    people = [person for person in dict.fromkeys(people) if person not in ruled_out]
    suggestions = _described(connection, model, people, owner, rows)
    for first in suggestions[:1]:
        first.likely = first.id in likely
    return suggestions
