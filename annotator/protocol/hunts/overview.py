"""Where a hunt stands, so that an annotator knows what to try and when to stop."""

from collections import Counter

from msgspec import Struct, field
from sqlalchemy import Connection, select

from annotator.corpus.tokens import SIGILS, spaced_terms
from annotator.protocol.hunts.hunt import Hunt
from annotator.protocol.hunts.index import Index
from annotator.protocol.hunts.leads import searched_names
from annotator.protocol.hunts.near import all_near_terms
from annotator.protocol.hunts.open_hunts import current_hunts
from annotator.protocol.hunts.people import live_person
from annotator.protocol.hunts.scoped import posts_by_channel
from annotator.protocol.hunts.searches import LoggedSearch, searches_made
from annotator.protocol.hunts.serving import research_reason
from annotator.protocol.hunts.timeline import timeline_of
from annotator.protocol.sheet import SheetRow
from annotator.protocol.tidying.outliers import outliers
from annotator.store.project import Project
from annotator.store.tables.decisions import labels
from cdc_core.formats.documents import format_time
from cdc_core.suggest.hunting.forms import KnownNames
from cdc_core.suggest.hunting.reasons import BY_CONTEXT, CHANNELS, NEAR_METHODS, context_words
from cdc_core.text.similarity import edit_similarity

STEPS = {
    "aliases": ("alias", "surname", "nickname", "initials", "joined"),
    "near": NEAR_METHODS,
    "context": BY_CONTEXT,
}
_RECENT = 10
_SHOWN = 30


class ChannelState(Struct):
    channel: str
    label: str
    unreviewed: int  # with one for each post that is still unread
    offered: int  # those of them that the ranked hunt will offer
    found: int
    rejected: int


class BatchYield(Struct):
    found: int
    rows: int


class HuntTerm(Struct):
    term: str
    documents: int


class HuntNearTerm(Struct):
    term: str
    of: str
    methods: list[str]
    documents: int


class ContextWord(Struct):
    word: str
    documents: int


class HuntPeriod(Struct):
    start: str = field(name="from")
    end: str = field(name="to")
    mentions: int
    busy: bool


class HuntOverview(Struct):
    channels: list[ChannelState]
    recent: list[BatchYield]  # the oldest first
    steps: dict[str, bool]
    aliases: list[HuntTerm]
    near_terms: list[HuntNearTerm]
    context_words: list[ContextWord]
    timeline: list[HuntPeriod]
    searches: list[LoggedSearch]
    outliers: list[SheetRow]
    likely_left: float
    research: str  # why the person is worth researching, if they are


def _by_channel(connection: Connection, table: str, entity: str) -> Counter[str]:
    query = f"SELECT channel, count(*) FROM {table} WHERE entity = ? GROUP BY channel"
    return Counter({row[0]: row[1] for row in connection.exec_driver_sql(query, (entity,))})


def _recent(connection: Connection, entity: str) -> list[BatchYield]:
    """Counts mentions. A rejection straight after a label is the rest of the same batch."""
    decisions = connection.exec_driver_sql(
        "SELECT sum(found), count(*) FROM ("
        "SELECT seq, 1 AS found FROM labels WHERE entity = ?1 AND channel IS NOT 'name' "
        "UNION ALL SELECT seq, 0 FROM rejections WHERE entity = ?1) JOIN decisions d USING (seq) "
        "WHERE d.kind IN ('label', 'reject', 'answers') "
        "AND d.time >= (SELECT min(time) FROM searches WHERE entity = ?1) "
        "GROUP BY seq ORDER BY seq",
        (entity,),
    )
    batches: list[BatchYield] = []
    for found, rows in decisions:
        if not found and batches and batches[-1].found == batches[-1].rows:
            batches[-1].rows += rows
        else:
            batches.append(BatchYield(found, rows))
    return batches[-_RECENT:]


def _aliases(hunt: Hunt) -> list[HuntTerm]:
    index, names = hunt.index, hunt.profile.names
    tags = [sigil + "".join(words) for words in names.full_names + names.phrases for sigil in SIGILS]
    offered = (each.spot for each in hunt.offers if each.spot.form.is_full and " " not in each.spot.terms)
    terms = list(dict.fromkeys([*searched_names(names), *tags, *(spot.terms for spot in offered)]))[:_SHOWN]
    counts = {term: len(index.rows_holding(spaced_terms(term).strip())) for term in terms}
    return [HuntTerm(term, documents) for term, documents in counts.items() if documents]


def _near_terms(index: Index, names: KnownNames) -> list[HuntNearTerm]:
    near = [HuntNearTerm(term, *found) for term, found in all_near_terms(index, names).items()]
    near.sort(key=lambda each: (each.of in names.firsts, -edit_similarity(each.term.lstrip("#@"), each.of)))
    return near[:_SHOWN]


def hunt_overview(project: Project, entity: str) -> HuntOverview:
    """A step is done once the hunt has begun and has nothing more to offer from that step's channels."""
    with current_hunts(project) as state:
        connection, person = state.connection, live_person(state.connection, entity)
        hunts = state.searched([person])
        if not hunts or hunts[0].has_learnt:
            state.search([person])
        hunt = state.hunts[entity]
        periods = timeline_of(
            project, connection.scalars(select(labels.c.doc).where(labels.c.entity == entity))
        )
        offered = Counter(map(hunt.channel, hunt.offers))
        unreviewed = Counter(map(hunt.channel, hunt.candidates)) + posts_by_channel(
            hunt, state.closed, periods
        )
        found, rejected = (_by_channel(connection, table, entity) for table in ("labels", "rejections"))
        recent, searches = _recent(connection, entity), searches_made(connection, entity)
        words = context_words(hunt.profile)[:_SHOWN]
        counts = hunt.index.post_counts(words)
        usual = [ContextWord(word, counts[word]) for word in words if counts[word]]
        aliases, names = _aliases(hunt), hunt.profile.names
        likely_left, research = round(hunt.likely_left, 1), research_reason(hunt, person)
    return HuntOverview(
        [
            ChannelState(name, label, unreviewed[name], offered[name], found[name], rejected[name])
            for name, label in CHANNELS.items()
            if name != "proposal" or unreviewed[name] or found[name]
        ],
        recent,
        {step: bool(searches) and not any(offered[name] for name in each) for step, each in STEPS.items()},
        aliases,
        _near_terms(hunt.index, names),
        usual,
        [
            HuntPeriod(format_time(start), format_time(end), count, busy)
            for start, end, count, busy in periods
        ],
        searches,
        outliers(project, entity),
        likely_left,
        research,
    )
