"""The hunts' sheet, one person's batch, and where all open hunts stand."""

from collections.abc import Collection, Sequence, Set
from contextlib import suppress

from msgspec import Struct, structs

from annotator.actors import Actor
from annotator.protocol.hunts.hunt import Hunt
from annotator.protocol.hunts.open_hunts import OpenHunts, current_hunts
from annotator.protocol.hunts.people import Person, live_people, live_person
from annotator.protocol.hunts.rows import choose, shown_rows
from annotator.protocol.hunts.scope import WHOLE, Scope
from annotator.protocol.hunts.searcher import Searcher
from annotator.protocol.hunts.searches import log_searches
from annotator.protocol.leases import Holder, Leases
from annotator.protocol.rows import Occurrence
from annotator.protocol.sheet import BATCH_ROWS, SHEET_ROWS, Sheet, SheetRow, grouped, people_of, sheet_row
from annotator.store.project import Project
from cdc_core.documents import Document, Mention
from cdc_core.errors import InputError

_LOOK_AGAIN = 0.05  # seconds, while there is no row to show
_OFTEN_MENTIONED = 15


class HuntRow(SheetRow, kw_only=True):
    likely: bool = False  # whether the person is proposed


class HuntBatch(Struct):
    rows: list[HuntRow]
    suggestions: list[str]
    remaining: int  # among the posts read so far
    unread_posts: int  # that the searches lead to, and that later batches draw on


class HuntState(Struct):
    id: str
    name: str
    mentions: int
    rows: int  # candidates that are worth reading, among the posts read so far
    likely_left: float
    nothing_left: bool
    research: str  # why the person is worth researching, if they are


class HuntStates(Struct):
    posts: int  # that the searches have covered. A `finish` decision takes it
    unsearched: int  # hunts that are not listed yet. They are being searched
    likely_left: float
    hunts: list[HuntState]


def _people(state: OpenHunts, entities: Collection[str] | None) -> list[Person]:
    """One person is hunted whether or not their hunt is open."""
    if entities is None:
        return list(state.people.values())
    if len(entities) == 1:
        return [live_person(state.connection, *entities)]
    return [state.people[entity] for entity in dict.fromkeys(entities) if entity in state.people]


def _likely_left(hunts: Sequence[Hunt], unsearched: Sequence[Person]) -> float:
    """Hunts that have not been searched are taken to be like the others, label for label."""
    left = sum(hunt.likely_left for hunt in hunts)
    at_first = sum(hunt.likely_at_first for hunt in hunts) / max(1, sum(hunt.person.size for hunt in hunts))
    return round(left + at_first * sum(person.size for person in unsearched if not person.covered), 1)


def _blank_row(post: Document) -> SheetRow:
    return structs.replace(sheet_row([Occurrence(post, 0, 0)], "burst"), mentions=[])


def _begin_search(state: OpenHunts, people: Sequence[Person], due: list[Person], leased: int = 0) -> None:
    """One person is searched at once. Many are left to the `Searcher`."""
    if len(people) == 1:
        state.search(due, leased)
    else:
        wanted = {person.id: leased for person in due}
        state.backlog = wanted | state.backlog | wanted  # these first, as someone waits for them
        state.project.held(Searcher).wake()


class _StillSearching(Exception):
    pass


class _Request:
    def __init__(
        self, state: OpenHunts, people: list[Person], scope: Scope, count: int, waited: bool = False
    ) -> None:
        self.waited = waited
        self.state, self.people, self.scope, self.count = state, people, scope, count
        self.hunts: list[Hunt] = []

    def rows(self, taken: Set[Mention], patient: bool = True) -> list[SheetRow]:
        state = self.state
        if self.scope != WHOLE:
            self.hunts = [state.scoped(self.people[0], self.scope)]
            return shown_rows(state, self.hunts, choose(self.hunts, taken, self.count, patient=False))
        while True:
            self.hunts, unsearched = state.searched(self.people, len(taken)), state.unsearched(self.people)
            chosen = choose(self.hunts, taken, self.count, patient, hurried=bool(unsearched))
            due = state.due(self.people, self.hunts, len(chosen), len(taken))
            if not due or (chosen and self.waited):
                _begin_search(state, self.people, unsearched, len(taken))
                return shown_rows(state, self.hunts, chosen, unsearched)
            _begin_search(state, self.people, due, len(taken))
            if len(self.people) > 1:
                raise _StillSearching
            self.waited = True

    def blank_rows(self, seen: int, rows: int) -> list[SheetRow]:
        if self.scope == WHOLE:
            return []
        return list(
            map(
                _blank_row, self.state.scoped(self.people[0], self.scope).blank_posts(seen, self.count - rows)
            )
        )

    def all_open(self, mentions: Collection[Mention]) -> bool:
        offered = {each.document.id for hunt in self.state.hunts.values() for each in hunt.offers}
        offered.update(each.document.id for hunt in self.hunts for each in hunt.offers)
        return all(mention.doc in offered for mention in mentions)

    @property
    def remaining(self) -> int:
        return len({each.mention for hunt in self.hunts for each in hunt.offers})


def hunt_sheet(
    project: Project,
    actor: Actor,
    client: str = "",
    *,
    ahead: bool = False,
    entities: Collection[str] | None = None,
    scope: Scope = WHOLE,
    seen: int = 0,
) -> Sheet:
    """Of everyone whose hunt is open, or of `entities`. `seen` counts a period's blank posts so far."""
    if scope != WHOLE and len(entities or ()) != 1:
        raise InputError("A channel, term or period belongs to one person's hunt. Give one id in `people`.")
    searcher, holder = project.held(Searcher), Holder(actor.name, client)
    waited = len(entities or ()) != 1 and searcher.wait_a_while()
    while True:
        with suppress(_StillSearching), current_hunts(project) as state:
            request = _Request(state, _people(state, entities), scope, SHEET_ROWS, waited)
            rows, held = project.held(Leases).deal("hunts", holder, request.rows, request.all_open, ahead)
            rows = grouped(rows) + request.blank_rows(seen, len(rows))
            unsearched = state.unsearched(request.people) if scope == WHOLE else []
            likely_left = _likely_left(request.hunts, unsearched)
            remaining = max(request.remaining, len(rows))
            break
        if waited:
            searcher.wait(_LOOK_AGAIN)
        else:
            searcher.wait_a_while()
        waited = True
    asked = {row.asked[0] for row in rows if row.asked}
    log_searches(project, actor, [request.people[0].id] if len(request.people) == 1 else asked, scope)
    people = people_of(project, rows)
    return Sheet(rows=rows, remaining=remaining, people=people, held_by_others=held, likely_left=likely_left)


def next_candidates(
    project: Project, actor: Actor, entity: str, scope: Scope = WHOLE, seen: int = 0
) -> HuntBatch:
    """One person's rows, the likeliest first."""
    with current_hunts(project) as state:
        request = _Request(state, _people(state, [entity]), scope, BATCH_ROWS)
        rows = request.rows(frozenset(), patient=False)
        rows += request.blank_rows(seen, len(rows))
        remaining, unread = max(request.remaining, len(rows)), len(request.hunts[0].order or ())
    log_searches(project, actor, [entity], scope)
    shown = [
        HuntRow(**structs.asdict(row), likely=bool(row.proposal and row.proposal.entity)) for row in rows
    ]
    return HuntBatch(shown, [entity], remaining, unread)


def research_reason(hunt: Hunt, person: Person) -> str:
    if person.researched:
        return ""
    if not hunt.profile.names.surnames and not hunt.profile.names.aliases and not hunt.profile.names.phrases:
        return "Only a first name is known. With their full name the hunt can find far more."
    if hunt.profile.size >= _OFTEN_MENTIONED and not person.aliases:
        return "Often mentioned, so they may have nicknames and handles that no spelling gives away."
    return ""


def hunt_states(project: Project, entities: Collection[str] | None = None) -> HuntStates:
    """Of the open hunts, those with the most left first."""
    with current_hunts(project) as state:
        people = [person for person in _people(state, entities) if person.is_open]
        doubtful = [hunt.person for hunt in state.searched(people) if hunt.may_have_more]
        _begin_search(state, people, [*state.unsearched(people), *doubtful])
    if len(people) > 1:
        project.held(Searcher).wait_a_while()
    with current_hunts(project) as state:
        people = [person for person in _people(state, entities) if person.is_open]
        hunts = state.searched(people)
        listed = [hunt for hunt in hunts if not hunt.may_have_more]
        now = live_people(state.connection, (hunt.person.id for hunt in listed))
        states = [
            HuntState(
                person.id,
                person.name,
                person.size,
                len(hunt.offers),
                round(hunt.likely_left, 2),
                not hunt.offers,
                research_reason(hunt, person),
            )
            for hunt in listed
            if (person := now[hunt.person.id])
        ]
        likely_left, posts = _likely_left(hunts, state.unsearched(people)), state.index.posts
    states.sort(key=lambda each: (each.nothing_left, -each.likely_left, each.id))
    return HuntStates(posts, len(people) - len(states), likely_left, states)
