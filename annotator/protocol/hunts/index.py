"""What hunts ask of the corpus's index. Answers are remembered, as people share names and topics."""

import sqlite3
import threading
from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from annotator.corpus.connections import as_json, reading
from annotator.corpus.postings import NO_ROWS, Rows, estimate_matches, matching_any, phrase, select_rows
from annotator.corpus.tokens import author_token
from annotator.corpus.vocabulary import load_term_counts, spelling_counts
from annotator.store.project import Project
from cdc_core.pacing import paced
from cdc_core.suggest.hunting.profile import AUTHOR, THREAD
from cdc_core.suggest.hunting.usage import Usage

T = TypeVar("T")

_MOST_REMEMBERED = 8_000_000  # corpus rows, with `_OVERHEAD` for each answer
_OVERHEAD = 100
_MOST_COUNTS = 500_000
_SAMPLE = 50  # posts from which a word's usage is judged
_SAMPLED_FROM = 3_000
_FEW_POSTS = 3  # a guess for threads and links, which are not counted


class Index:
    """Holds for one version of the corpus. A thread uses it inside `opened`."""

    def __init__(self, project: Project) -> None:
        self.project, self._thread, self._lock = project, threading.local(), threading.Lock()
        self._answers: OrderedDict[object, tuple[Any, int]] = OrderedDict()
        self._size = 0
        self._posts: dict[str, int] = {}
        self._marked: dict[str, int] = {}
        with self.opened():
            (self.posts,) = self.db.execute("SELECT documents FROM totals").fetchone()
            days = self.db.execute("SELECT day, documents FROM days")
            self.day_shares: dict[int | None, float] = {day: n / max(1, self.posts) for day, n in days}

    @property
    def db(self) -> sqlite3.Connection:
        db: sqlite3.Connection = self._thread.db
        return db

    @contextmanager
    def opened(self) -> Iterator[None]:
        with reading(self.project) as self._thread.db:
            yield
        if max(len(self._posts), len(self._marked)) > _MOST_COUNTS:
            self._posts, self._marked = {}, {}  # another thread may still read the old ones

    def remembered(self, key: object, find: Callable[[], T]) -> T:
        with self._lock:
            if key in self._answers:
                self._answers.move_to_end(key)
                return self._answers[key][0]
        answer: Any = find()
        size = _OVERHEAD + (len(answer) if hasattr(answer, "__len__") else 0)
        with self._lock:
            self._size += size - self._answers.get(key, (None, 0))[1]
            self._answers[key] = answer, size
            while self._size > _MOST_REMEMBERED:
                self._size -= self._answers.popitem(last=False)[1][1]
        return answer

    def post_counts(self, terms: Iterable[str]) -> dict[str, int]:
        """How many posts hold each term, author or thread. The result may have other keys too."""
        posts = self._posts
        if new := {term for term in terms if term not in posts}:
            counted = load_term_counts(self.db, new)
            for term in paced(new):
                posts[term] = counted.get(term) or self._uncounted(term)
        return posts

    def _uncounted(self, term: str) -> int:
        if term.startswith(AUTHOR):
            return estimate_matches(self.db, phrase(author_token(term[1:])))
        return _FEW_POSTS if term.startswith(THREAD) or "://" in term or term.isdigit() else 0

    def mention_counts(self, spellings: Iterable[str]) -> dict[str, int]:
        """How many person mentions have each spelling. The result may have other keys too."""
        marked = self._marked
        if new := {spelling for spelling in spellings if spelling not in marked}:
            marked |= dict.fromkeys(new, 0) | spelling_counts(self.db, new)
        return marked

    def rows_holding(self, *phrases: str) -> Rows:
        """A phrase is terms with spaces between them, or an author."""
        wanted = [author_token(each[1:]) if each.startswith(AUTHOR) else each for each in phrases if each]
        return self.remembered(phrases, lambda: matching_any(self.db, wanted)) if wanted else NO_ROWS

    def rows_marked(self, *spellings: str) -> Rows:
        query = (
            "SELECT DISTINCT m.row FROM json_each(?) j CROSS JOIN mentions m "
            "ON m.spelling = j.value AND m.type = 'PER' ORDER BY m.row"
        )
        return self.remembered(("marked", spellings), lambda: select_rows(self.db, query, as_json(spellings)))

    def rows_in_threads(self, threads: Iterable[str]) -> Rows:
        parts = (
            f"SELECT row FROM documents WHERE {column} IN (SELECT value FROM json_each(?1))"
            for column in ("id", "thread", "reply_to")
        )
        return select_rows(self.db, " UNION ".join(parts) + " ORDER BY row", as_json(threads))

    def rows_in_period(self, start: float, end: float, most: int) -> Rows:
        query = "SELECT row FROM documents WHERE time >= ? AND time < ? LIMIT ?"
        rows = select_rows(self.db, query, start, end, most).copy()
        rows.sort()
        return rows

    def starting_with(self, table: str, starts: Iterable[str], longer_by: int) -> dict[str, int]:
        """The `terms` or `spellings` that begin so and are little longer, with their counts."""
        text, count = ("term", "documents") if table == "terms" else ("spelling", "mentions")
        query = (
            f"SELECT {text}, {count} FROM json_each(?) j CROSS JOIN {table} ON {text} >= j.value "
            f"AND {text} < j.value || char(1114111) AND length({text}) <= length(j.value) + ?"
        )
        return dict(self.db.execute(query, (as_json(starts), longer_by)))

    def texts(self, rows: Rows) -> list[str]:
        query = "SELECT text FROM json_each(?) j CROSS JOIN documents ON row = j.value"
        return [text for (text,) in self.db.execute(query, (as_json(rows.tolist()),))]

    def usage(self, word: str) -> Usage:
        def sampled() -> Usage:
            query = "SELECT rowid AS row FROM search WHERE search MATCH ? LIMIT ?"
            rows = select_rows(self.db, query, phrase(word), _SAMPLED_FROM)
            return Usage(word, self.texts(rows[:: 1 + len(rows) // _SAMPLE]))

        return self.remembered(("usage", None, word), sampled)
