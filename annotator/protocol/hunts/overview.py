"""Where a hunt stands, so that an annotator knows what to try and when to stop."""

from collections import Counter

from msgspec import Struct, field
from sqlalchemy import Connection

from annotator.corpus.connections import reading
from annotator.corpus.vocabulary import term_counts
from annotator.protocol.hunts.forms import CHANNELS, NEAR_METHODS
from annotator.protocol.hunts.pool import Pool, Scope
from annotator.protocol.hunts.searches import LoggedSearch, searches_made
from annotator.protocol.hunts.serving import fill, open_pool
from annotator.protocol.hunts.timeline import timeline
from annotator.protocol.rows import BatchRow
from annotator.protocol.tidying.outliers import outliers
from annotator.store.project import Project
from cdc_core.formats.documents import format_time
from cdc_core.text.similarity import edit_similarity

STEPS = {
    "aliases": ("alias", "surname", "nickname", "initials", "joined"),
    "near": NEAR_METHODS,
    "context": ("resolver", "thread", "author", "context", "burst"),
}
_RECENT = 10
_SHOWN = 30
_COUNTED = 200  # likely candidates, beyond which posts are counted unread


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
    outliers: list[BatchRow]


def _by_channel(connection: Connection, table: str, entity: str) -> Counter[str]:
    query = f"SELECT channel, count(*) FROM {table} WHERE entity = ? GROUP BY channel"
    return Counter({row[0]: row[1] for row in connection.exec_driver_sql(query, (entity,))})


def _recent(connection: Connection, entity: str) -> list[BatchYield]:
    """Counts mentions. A rejection straight after a label is the rest of the same batch."""
    decisions = connection.exec_driver_sql(
        "SELECT sum(found), count(*) FROM ("
        "SELECT seq, 1 AS found FROM labels WHERE entity = ?1 AND channel IS NOT 'name' "
        "UNION ALL SELECT seq, 0 FROM rejections WHERE entity = ?1) JOIN decisions d USING (seq) "
        "WHERE d.kind IN ('label', 'reject') "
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


def _aliases(pool: Pool) -> list[HuntTerm]:
    forms = pool.profile.forms
    terms = dict.fromkeys(forms.typed + forms.surnames + forms.own_words)
    tagged = (lead for lead in pool.leads if lead.form.channel == "joined" and not lead.form.weak)
    terms |= dict.fromkeys(lead.text for lead in sorted(tagged, key=lambda lead: -lead.documents))
    with reading(pool.project) as db:
        counts = {term: len(pool.searcher.rows(db, (term,), marked=False)) for term in list(terms)[:_SHOWN]}
    return [HuntTerm(term, documents) for term, documents in counts.items() if documents]


def _near_terms(pool: Pool) -> list[HuntNearTerm]:
    forms = pool.profile.forms
    near = [HuntNearTerm(term, *found) for term, found in pool.searcher.near(forms).items()]
    near.sort(key=lambda each: (each.of in forms.firsts, -edit_similarity(each.term.lstrip("#@"), each.of)))
    return near[:_SHOWN]


def hunt_overview(project: Project, entity: str) -> HuntOverview:
    """A step is done once the hunt has begun and has nothing more to offer from that step's channels."""
    with open_pool(project, entity, Scope()) as pool:
        offered = Counter(each.channel for each in fill(pool, _COUNTED)[0])
        unreviewed = Counter(each.channel for each in pool.ranked()) + Counter(pool.unread_by_channel())
        with project.reading() as connection:
            found, rejected = (_by_channel(connection, table, entity) for table in ("labels", "rejections"))
            recent, searches = _recent(connection, entity), searches_made(connection, entity)
        profile = pool.profile
        words = profile.context_words(_SHOWN)
        counts = term_counts(project, words)
        times = (
            time for mention in profile.labels if (time := profile.places.get(mention.doc, (0, None))[1])
        )
        return HuntOverview(
            [
                ChannelState(name, label, unreviewed[name], offered[name], found[name], rejected[name])
                for name, label in CHANNELS.items()
            ],
            recent,
            {
                step: bool(searches) and not any(offered[name] for name in names)
                for step, names in STEPS.items()
            },
            _aliases(pool),
            _near_terms(pool),
            [ContextWord(word, counts[word]) for word in words if word in counts],
            [
                HuntPeriod(format_time(start), format_time(end), mentions, busy)
                for start, end, mentions, busy in timeline(project, times)
            ],
            searches,
            outliers(profile),
        )
