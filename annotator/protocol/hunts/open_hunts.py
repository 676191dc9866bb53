"""All of a project's hunts in memory, kept in step with the log."""

import threading
from collections import OrderedDict, defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager

from sqlalchemy import Connection

from annotator.corpus.documents import load_rows
from annotator.corpus.versions import settled_version
from annotator.decisions.changes import Change, changes_since, position
from annotator.proposals.evidence import Evidence, outside_evidence
from annotator.protocol.answers import Tail
from annotator.protocol.hunts.hunt import READY, Hunt
from annotator.protocol.hunts.index import Index
from annotator.protocol.hunts.people import (
    Answers,
    Person,
    Settled,
    answers_about,
    closed_names,
    live_people,
    open_people,
    settled_in,
)
from annotator.protocol.hunts.scope import Scope
from annotator.protocol.hunts.scoped import ScopedHunt
from annotator.protocol.sheet import SHEET_ROWS
from annotator.protocol.sheet_models import sheet_model
from annotator.store.project import Project
from cdc_core.documents import Mention
from cdc_core.pacing import REQUESTS
from cdc_core.suggest.hunting.features import FEATURES
from cdc_core.suggest.hunting.learning import Learner
from cdc_core.suggest.model import Model

_MOST_SCOPED = 12


class OpenHunts:
    """One for a project. Use it inside `current_hunts`."""

    index: Index
    connection: Connection

    def __init__(self, project: Project) -> None:
        self.project, self.lock = project, threading.Lock()
        self.people: dict[str, Person] = {}  # whose hunts are open
        self.hunts: dict[str, Hunt] = {}
        self.backlog: dict[str, int] = {}  # people for the `Searcher`, each with the rows that are leased
        self.evidence: Evidence | None = None
        self.learner = Learner(sheet_model(project, "hunting", FEATURES))
        self._scoped: OrderedDict[tuple[str, Scope], ScopedHunt] = OrderedDict()
        self.closed: set[str] = set()
        self._versions: object = None
        self._tail: Tail | None = None
        self._seq = self._assisted = 0

    @property
    def model(self) -> Model:
        return self.learner.model

    @contextmanager
    def caught_up(self) -> Iterator[None]:
        project = self.project
        self.evidence, model = outside_evidence(project), sheet_model(project, "hunting", FEATURES)
        if model is not self.learner.untaught:
            self.learner, self._tail = Learner(model), None
        versions = settled_version(project), self.evidence and self.evidence.version
        if versions != self._versions:
            self.index, self._versions, self._tail = Index(project), versions, None
        with project.reading() as self.connection, self.index.opened():
            tail, self._tail = self._tail, None  # a fault half way must not leave a hunt half updated
            if tail is None or tail.advance(self.connection) is None:
                tail = Tail(self.connection)
                self._start_afresh()
            else:
                self._follow([change for _, change in changes_since(self.connection, self._seq)])
            if self.evidence and (assisted := self.evidence.assisted) != self._assisted:
                self._take_proposals(self.hunts.keys(), assistants_only=True)
                self._assisted = assisted
            self._tail, self._seq = tail, position(self.connection)
            yield

    def _start_afresh(self) -> None:
        self.people = {person.id: person for person in open_people(self.connection)}
        self.closed = closed_names(self.connection)
        self.hunts.clear()
        self._scoped.clear()

    def _forget(self, entity: str) -> None:
        self.hunts.pop(entity, None)
        for key in [key for key in self._scoped if key[0] == entity]:
            del self._scoped[key]

    def _follow(self, changes: list[Change]) -> None:
        if (
            any(change.target == "names" for change in changes)
            and closed_names(self.connection) != self.closed
        ):
            self._start_afresh()
            return
        answers: dict[str, Answers] = defaultdict(lambda: Answers({}, []))
        labelled, freed = list[Mention](), set[str]()
        for target, key, before, after in changes:
            if target == "labels":
                if before and before.get("entity"):
                    self._forget(before["entity"])
                if after is None:
                    freed.add(key[0])
                    continue
                labelled.append(Mention(*key))
                if entity := after.get("entity"):
                    answers[entity].found[Mention(*key)] = after["text"]
            elif target == "rejections" and before is None:
                answers[key[0]].refused.append(Mention(*key[1:]))
            elif target == "rejections":
                self._forget(key[0])
        self._follow_people({change.key[0] for change in changes if change.target == "entities"})
        self._follow_answers(answers, labelled, freed)

    def _follow_people(self, changed: set[str]) -> None:
        people = live_people(self.connection, changed) if changed else {}
        for entity in changed:
            person = people.get(entity)
            self.people.pop(entity, None)
            if person and person.is_open:
                self.people[entity] = person
            hunt = self.hunts.get(entity)
            if not (person and person.is_open and hunt and hunt.person.is_searched_as(person)):
                self._forget(entity)

    def _follow_answers(self, answers: dict[str, Answers], labelled: list[Mention], freed: set[str]) -> None:
        if not (answers or labelled or freed):
            return
        rows = load_rows(self.index.db, freed.union(mention.doc for mention in labelled))
        touched, freed_rows = set(rows.values()), {rows[doc] for doc in freed if doc in rows}
        taught = self.learner.learn(
            {mention: entity for entity, each in answers.items() for mention in each.found},
            labelled,
            [(entity, mention) for entity, each in answers.items() for mention in each.refused],
        )
        for hunt in (*self.hunts.values(), *self._scoped.values()):
            if hunt.person.id in answers:
                hunt.learn(answers[hunt.person.id])
            if not hunt.read.isdisjoint(touched):
                hunt.shortlist.drop(labelled)
                if again := hunt.read & freed_rows:
                    hunt.read_again(again, self.model)
            if taught:
                hunt.shortlist.rescore(self.model)

    def _settled_in(self, docs: Collection[str]) -> dict[str, list[Settled]]:
        return settled_in(self.connection, docs)

    def new_hunt(self, index: Index, person: Person, answers: Answers) -> Hunt:
        return Hunt(index, person, answers, self._settled_in)

    def search(self, people: Sequence[Person], leased: int = 0, brief: bool = False) -> None:
        """Begins their hunts, or searches again with what these have learnt."""
        for person in people:
            hunt = self.hunts.pop(person.id, None)
            hunt = hunt or self.new_hunt(self.index, person, answers_about(self.connection, person.id))
            if hunt.has_learnt:
                hunt.search(self.model, self.closed, brief)
            hunt.read_on(self.model, READY + leased, brief=brief)
            self.hunts[person.id] = hunt
        self._take_proposals({each.id for each in people})

    def _take_proposals(self, people: Collection[str], assistants_only: bool = False) -> None:
        if self.evidence and people:
            proposed = defaultdict(list)
            for mention, entities in self.evidence.candidates(people, assistants_only).items():
                for entity in entities:
                    proposed[entity].append(mention)
            for entity, mentions in proposed.items():
                self.hunts[entity].take_proposals(mentions, self.model)

    def unsearched(self, people: Sequence[Person]) -> list[Person]:
        """Those with the most labels first, as they have the most to find."""
        waiting = (person for person in people if person.id not in self.hunts)
        return sorted(waiting, key=lambda person: (-person.size, person.id))

    def searched(self, people: Sequence[Person], leased: int = 0) -> list[Hunt]:
        """Ranked as the answers now stand, with candidates ready beyond the rows that are `leased`.

        Little is read or searched here, as every sheet waits for it.
        """
        hunts = [self.hunts[person.id] for person in people if person.id in self.hunts]
        if len(people) == 1:
            self.search([hunt.person for hunt in hunts if hunt.has_new_names or hunt.has_grown])
        idle = [hunt for hunt in hunts if hunt.has_new_labels and not (hunt.offers or hunt.has_new_names)]
        self.search([hunt.person for hunt in idle[:1]], brief=True)
        waited = False  # for a page that gave little
        for hunt in sorted(hunts, key=lambda hunt: -hunt.order.promise[0] if hunt.order else 0):
            hunt.shortlist.rank(self.model)
            waited = waited or hunt.read_on(self.model, READY + leased, brief=True)
        return hunts

    def due(self, people: Sequence[Person], hunts: list[Hunt], rows: int, leased: int = 0) -> list[Person]:
        """Those to search for next. `rows` are what these hunts can offer now.

        Searching takes far longer than ranking, so hunts are searched again only when rows run short.
        """
        if (waiting := self.unsearched(people)) or rows >= SHEET_ROWS:
            return waiting
        return [hunt.person for hunt in hunts if hunt.has_learnt or hunt.wants_more(READY + leased)]

    def scoped(self, person: Person, scope: Scope) -> ScopedHunt:
        hunt = self._scoped.pop((person.id, scope), None)
        if hunt is None:
            answers = answers_about(self.connection, person.id)
            hunt = ScopedHunt(self.index, person, answers, self._settled_in, scope)
        if hunt.has_new_names:
            hunt.search(self.model, self.closed)
        hunt.read_on(self.model)
        self._scoped[person.id, scope] = hunt
        if len(self._scoped) > _MOST_SCOPED:
            self._scoped.popitem(last=False)
        return hunt


@contextmanager
def current_hunts(project: Project) -> Iterator[OpenHunts]:
    hunts = project.held(OpenHunts)
    with REQUESTS.held(), hunts.lock, hunts.caught_up():
        yield hunts
