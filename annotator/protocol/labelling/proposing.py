"""Turning a name's rows into sheet rows, by the project's model and its outside sources."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from annotator.decisions.requests import BUILT_IN
from annotator.proposals.evidence import Revised, outside_evidence
from annotator.protocol.labelling.state import NameState
from annotator.protocol.sheet import CANDIDATES, NO_PERSON, Proposal, SheetRow, sheet_row
from annotator.protocol.sheet_models import sheet_model
from annotator.store.project import Project
from cdc_core.pacing import paced
from cdc_core.suggest.labelling.features import FEATURES
from cdc_core.suggest.labelling.learning import Learner
from cdc_core.suggest.labelling.ranking import Guess, guess
from cdc_core.suggest.labelling.reasons import reason
from cdc_core.suggest.labelling.table import BARE, Integers
from cdc_core.suggest.trust import NEW, NOBODY

CHANNEL = "name"
_LIKELY = 0.05  # the chance from which a candidate is listed before the name's largest people
_LONGEST_NEW_NAME = 200


def _learner(_: Project) -> Learner:
    return Learner()


def _as_a_name(written: str) -> str:
    name = " ".join(written.split())[:_LONGEST_NEW_NAME]
    return name.title() if name.islower() or name.isupper() else name


def largest_people(state: NameState) -> list[str]:
    answered = state.answered
    largest = answered.sizes.most_common(CANDIDATES + 1)
    return [answered.person(number) for number, _ in largest if number >= answered.first_person][:CANDIDATES]


def unproposed_row(state: NameState, number: int) -> SheetRow:
    """It depends on no guess of who is meant, so it serves a name whose suggestions are off."""
    span = state.answered.spans.proposed(state.table.rows[number])
    part = state.open_part(number, span)
    row = sheet_row(part, CHANNEL)
    row.new_name = _as_a_name(part[0].written)
    row.candidates = largest_people(state)
    return row


class Proposer:
    """Lasts for one request."""

    def __init__(self, project: Project, state: NameState) -> None:
        self._project, self._state = project, state
        learner = project.held(_learner)
        answered = [row for row in state.asked if not state.undecided[row]]
        learner.learn(state.answered, [state.asked.pop(row) for row in answered])
        self._model = learner.taught(sheet_model(project, "labelling", FEATURES))
        self._evidence = outside_evidence(project)
        self._sources: dict[int, dict[str, list[str]]] = {}  # for each row, who gives each answer
        self._everyone: set[str] = set()
        if self._evidence:
            with project.reading() as connection:
                query = "SELECT id FROM entities WHERE merged_into IS NULL"
                self._everyone = set(connection.exec_driver_sql(query).scalars())

    def guesses(self, rows: Integers) -> list[Guess]:
        found = guess(self._state.answered, self._model, rows)
        if self._evidence:
            mentions = [self._state.rows[one.row][0].mention for one in found]
            own = {mention: one.chances for mention, one in zip(mentions, found, strict=True)}
            revised = self._evidence.revise("label", own, self._everyone)
            for mention, one in zip(mentions, found, strict=True):
                self._revise(one, revised[mention])
        return found

    def _revise(self, one: Guess, revised: Revised) -> None:
        sources = self._sources[one.row] = {
            answer: list(names) for answer, names in revised.proposed_by.items()
        }
        sources.setdefault(one.best, []).insert(0, BUILT_IN)
        refused = self._state.answered.refused.get(one.row, ())
        one.rate({answer: chance for answer, chance in revised.chances.items() if answer not in refused})
        one.grounded.update(revised.proposed_by)
        if span := revised.span_in(one.span.document):
            one.span = one.span.moved(*span)
        one.new_key = revised.same_as or one.new_key

    def rows(self, guesses: Iterable[Guess]) -> list[SheetRow]:
        largest = largest_people(self._state)
        return [self._row(one, largest) for one in paced(guesses)]

    def _row(self, one: Guess, largest: list[str]) -> SheetRow:
        state = self._state
        part = state.open_part(one.row, one.span)
        row = sheet_row(part, CHANNEL)
        row.chance, row.why = round(one.chance, 3), reason(state.answered, one)
        row.new_name = self._new_name(one) or _as_a_name(part[0].written)
        ranked = sorted(one.chances, key=one.chances.__getitem__, reverse=True)
        likely = [each for each in ranked if one.chances[each] >= _LIKELY]
        unwanted = {NEW, NOBODY, *state.answered.refused.get(one.row, ())}
        row.candidates = [
            each for each in dict.fromkeys(likely + largest[:3] + ranked + largest) if each not in unwanted
        ][:CANDIDATES]
        named = Proposal(new=one.new_key) if one.best == NEW else Proposal(entity=one.best)
        best = NO_PERSON if one.best == NOBODY else named
        if one.proposal is None:
            row.guess = best
        else:
            row.proposal, row.proposed_by = best, self._sources.get(one.row, {}).get(one.best, [BUILT_IN])
        return row

    def _new_name(self, one: Guess) -> str:
        """A new person is called by their family's usual spelling, with capitals if any row has them."""
        table = self._state.table
        if one.new_family == BARE or (one.proposal != NEW and one.new_family != table.family[one.row]):
            return ""
        key, members = table.family_names[one.new_family].key, table.members[one.new_family][:50]
        written = Counter(
            table.rows[row].written
            for row in members
            if table.names[row].key == key and not table.misspelt[row]
        )
        usual = max(
            written, key=lambda each: (each not in (each.lower(), each.upper()), written[each]), default=key
        )
        return _as_a_name(usual)

    def likely_people(self, rows: list[int]) -> list[tuple[str, Guess]]:
        """The people whom these rows most likely are, each with the row that speaks most for them."""
        guesses = self.guesses(np.array(rows, np.int64))
        votes: dict[str, float] = {}
        for one in guesses:
            for answer, chance in one.chances.items():
                votes[answer] = votes.get(answer, 0) + chance
        refused = {NEW, NOBODY}.union(*(self._state.answered.refused.get(row, ()) for row in rows))
        people = sorted(votes.keys() - refused, key=lambda person: (-votes[person], person))[:CANDIDATES]
        return [(person, max(guesses, key=lambda one: one.chances.get(person, 0))) for person in people]
