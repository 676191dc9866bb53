"""The next batch of a hunt."""

import threading
from collections import Counter, OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager

from msgspec import Struct

from annotator.actors import Actor
from annotator.protocol.hunts.forms import CHANNELS
from annotator.protocol.hunts.pool import PAGE, Pool, Scope
from annotator.protocol.hunts.ranking import LIKELY, OFFERED, Ranked
from annotator.protocol.hunts.searches import log_search
from annotator.protocol.rows import BATCH_ROWS, BatchRow, Occurrence, fold_copies, shown_post, shown_row
from annotator.store.project import Project
from cdc_core.documents import Mention
from cdc_core.errors import InputError

MOST_AUDITED = 50_000  # posts
_MOST_POOLS = 12
_REPEAT = 0.5
_AMPLE = 2  # likely candidates for each row wanted, as copies will fold
_MOST_POSTS = 100_000  # in all pools but the one in use
_BARREN_PAGES = 5  # after this many with nothing likely, the less promising pages are not read either


class HuntBatch(Struct):
    rows: list[BatchRow]
    suggestions: list[str]
    remaining: int  # among the posts read so far
    unread_posts: int  # that the searches lead to, and that later batches draw on


class _Pools:
    def __init__(self, project: Project) -> None:
        self._project, self._lock = project, threading.Lock()
        self._pools: OrderedDict[tuple[str, Scope], Pool] = OrderedDict()

    def open(self, entity: str, scope: Scope) -> Pool:
        with self._lock:
            pool = self._pools.pop((entity, scope), None) or Pool(self._project, entity, scope)
            others = self._pools.values()
            while len(others) >= _MOST_POOLS or sum(len(other.posts) for other in others) > _MOST_POSTS:
                self._pools.popitem(last=False)
            self._pools[entity, scope] = pool
            return pool


@contextmanager
def open_pool(project: Project, entity: str, scope: Scope) -> Iterator[Pool]:
    pool = project.held(_Pools).open(entity, scope)
    with pool.lock:
        pool.refresh()
        yield pool


def fill(pool: Pool, wanted: int = BATCH_ROWS) -> tuple[list[Ranked], int]:
    """Reads on until there are enough candidates. Returns those to offer, and how many posts are unread."""
    least = OFFERED if pool.scope == Scope() else 0
    offered: list[Ranked] = []
    barren = 0
    if pool.unread is not None:
        known = pool.ranked(least)
        if sum(each.chance >= LIKELY for each in known) >= _AMPLE * wanted:
            return known, pool.unread
    while True:
        unread, before = pool.read_page(PAGE * (1 + barren)), len(offered)
        offered = pool.ranked(least)
        barren = 0 if len(offered) > before else barren + 1
        if len(offered) >= wanted or not unread:
            return offered, unread
        if barren >= (1 if offered else _BARREN_PAGES) and (least or offered):
            return offered, unread if offered else 0


def _varied(rows: list[tuple[Ranked, list[Occurrence]]]) -> list[tuple[Ranked, list[Occurrence]]]:
    """The likeliest first, but a long shot's spelling gets a few rows only until it has been tried."""
    shown: Counter[str] = Counter()
    places = {}
    for each, _ in sorted(rows, key=lambda item: -item[0].chance):
        spelling, form = each.candidate.spelling, each.candidate.form
        repeats = shown[spelling] if form is None or form.weak else 0
        places[each.candidate.occurrence.mention] = -each.chance * _REPEAT**repeats
        shown[spelling] += 1
    return sorted(rows, key=lambda item: places[item[0].candidate.occurrence.mention])


def _rows(pool: Pool, offered: list[Ranked], seen: int) -> list[BatchRow]:
    """Posts with nothing marked cannot be decided, so they keep their order and `seen` pages through them."""
    marked = {each.candidate.occurrence.mention: each for each in offered if each.candidate.spelling}
    blank = [each for each in offered if not each.candidate.spelling][seen:][:BATCH_ROWS]
    copies = fold_copies(each.candidate.occurrence for each in marked.values())
    best = [
        (max((marked[each.mention] for each in row), key=lambda each: each.chance), row) for row in copies
    ]
    best = _varied(best)
    chances = sorted(
        [(each.chance, False) for each, _ in best[:BATCH_ROWS]] + [(each.chance, True) for each in blank]
    )
    blanks = sum(is_blank for _, is_blank in chances[-BATCH_ROWS:])
    return [
        shown_row(
            row, each.channel or "burst", likely=each.chance >= LIKELY, why=pool.ranker.why(each.candidate)
        )
        for each, row in best[: BATCH_ROWS - blanks]
    ] + [shown_post(each.candidate.occurrence.document, "burst") for each in blank[:blanks]]


def next_candidates(project: Project, actor: Actor, entity: str, scope: Scope, seen: int = 0) -> HuntBatch:
    """The likeliest first. `seen` counts the posts with nothing marked that earlier batches showed."""
    if scope.channel is not None and scope.channel not in CHANNELS:
        raise InputError(f"There is no channel {scope.channel!r}. Use one of: {', '.join(CHANNELS)}.")
    if scope.start is not None and scope.end is not None and scope.end <= scope.start:
        raise InputError("The period ends before it starts. Give a `to` that is later than `from`.")
    with open_pool(project, entity, scope) as pool:
        offered, unread = fill(pool, BATCH_ROWS + seen)
        rows = _rows(pool, offered, seen)
    log_search(project, actor, entity, scope)
    return HuntBatch(rows, [entity], max(len(rows), len(offered) - seen), unread)


def unreviewed_candidates(project: Project, entity: str) -> list[tuple[Mention, float, str]]:
    """Each with its chance and channel, the likeliest first, long shots included."""
    pool = Pool(project, entity, Scope())
    pool.refresh()
    pool.read_page(MOST_AUDITED, everything=True)
    ranked = sorted(pool.ranked(), key=lambda each: -each.chance)
    return [(each.candidate.occurrence.mention, each.chance, each.channel) for each in ranked]
