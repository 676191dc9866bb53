"""A name's rows, their clues and who each has been labelled as."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

import numpy as np
from scipy import sparse
from sqlalchemy import Connection

from annotator.corpus.versions import settled_version
from annotator.protocol.answers import SKIPPED, Label, Tail, label_over, labels_in
from annotator.protocol.batches.families import find_families, qualifier
from annotator.protocol.batches.occurrences import read_window
from annotator.protocol.context import (
    Integers,
    Reliability,
    clue_classes,
    clues_of,
    common_share,
    temper,
    usual_shares,
)
from annotator.protocol.rows import Row, fold_copies
from annotator.store.project import Project
from cdc_core.documents import Mention

NOBODY = -1
# A row's kind is one of these, or the number of its family.
BARE, BARE_MISSED = 0, 1
_SAMPLE = 5_000
_SURPRISE = 5  # a skip counts as this many labels towards a new plan


def shared_name_rate(connection: Connection) -> float:
    """How often a full name that has been labelled before turns out to be a further person."""
    further, repeats = connection.exec_driver_sql(
        "SELECT total(people - 1), total(labels - 1) FROM (SELECT count(DISTINCT entity) AS people, "
        "min(count(*), 20) AS labels FROM (SELECT entity, text FROM labels WHERE entity IS NOT NULL "
        "AND text LIKE '% %' LIMIT ?) GROUP BY lower(text))",
        (_SAMPLE,),
    ).one()
    return float(further / (repeats + 20))


class NameModel:
    def __init__(self, project: Project, key: str, size: int, hurried: bool = False) -> None:
        self.key, self.version = key, settled_version(project)
        with project.reading() as connection:
            self._tail = Tail(connection)
        self.window = read_window(project, key, size, hurried)
        self.rows: list[Row] = list(fold_copies(self.window.occurrences))
        self.rows_of: dict[str, list[int]] = defaultdict(list)
        for number, row in enumerate(self.rows):
            for occurrence in row:
                self.rows_of[occurrence.document.id].append(number)
        self.missed = np.array([row[0].missed for row in self.rows], bool)
        self._find_kinds()
        self._find_clues(project)

        self.people = [SKIPPED]
        self.numbers = {SKIPPED: 0}
        self.person = np.full(len(self.rows), NOBODY)
        self.undecided = np.array([len(row) for row in self.rows], np.int64)
        self.unread = np.zeros(len(self.rows), bool)
        self.labels: dict[str, list[Label]] = {}
        self.news = 0.0  # how much has been learnt since the batches were planned
        with project.reading() as connection:
            self.shared_names = shared_name_rate(connection)
            self._take_labels(self.rows_of, labels_in(connection, self.rows_of))

    def _find_kinds(self) -> None:
        self.spellings = [row[0].spelling for row in self.rows]
        qualifiers = {spelling: qualifier(spelling, self.key) for spelling in set(self.spellings)}
        heads = find_families(qualifiers[spelling] for spelling in self.spellings)
        numbers = {head: number for number, head in enumerate(dict.fromkeys(heads.values()), BARE_MISSED + 1)}
        kind_of = {words: numbers[head] for words, head in heads.items()}
        unusual = {spelling for spelling, words in qualifiers.items() if heads.get(words, words) != words}
        self.unusual = np.array(
            [spelling in unusual for spelling in self.spellings], bool
        )  # within its family
        self.kinds = len(numbers) + 2
        kinds = (kind_of.get(qualifiers[spelling], BARE) for spelling in self.spellings)
        self.kind = np.fromiter(kinds, np.int64, len(self.rows))
        self.kind[(self.kind == BARE) & self.missed] = BARE_MISSED

    def _find_clues(self, project: Project) -> None:
        lists = [clues_of(row[0]) for row in self.rows]
        counts = Counter(clue for clues in lists for clue in clues)
        shares = usual_shares(project, list(counts), {clue for clue, count in counts.items() if count == 1})
        telling = shares <= common_share(project)
        self.clues = [clue for clue, keep in zip(counts, telling, strict=True) if keep]
        self.shares = shares[telling]
        self.classes = clue_classes(self.clues, self.shares)
        self.reliability = Reliability()
        columns = {clue: column for column, clue in enumerate(self.clues)}
        kept = [[columns[clue] for clue in clues if clue in columns] for clues in lists]
        indices = np.fromiter((column for row in kept for column in row), np.int64)
        self.matrix = sparse.csr_array(
            (np.ones(len(indices)), indices, np.cumsum([0, *map(len, kept)])), (len(kept), len(self.clues))
        )
        self.by_clue = self.matrix.tocsc()
        self.length = np.array([len(clues) for clues in lists], np.int64)
        self.temper = temper(self.length)

    def catch_up(self, connection: Connection) -> bool:
        """False if the model has to be built again."""
        changed = self._tail.advance(connection)
        if changed is None:
            return False
        outside = changed & self.window.decided_outside
        docs = [doc for doc in changed if doc in self.rows_of]
        if docs:
            self._take_labels(docs, labels_in(connection, docs))
        return not outside

    def _take_labels(self, docs: Iterable[str], labels: Mapping[str, list[Label]]) -> None:
        for doc in docs:
            self.labels.pop(doc, None)
        self.labels |= labels
        for number in {number for doc in docs for number in self.rows_of[doc]}:
            found = [label for each in self.rows[number] if (label := label_over(each, self.labels))]
            person = self._number(found[0].person) if found else NOBODY
            undecided = len(self.rows[number]) - len(found)
            if undecided > self.undecided[number] or self.person[number] not in (NOBODY, person):
                self.news = np.inf  # an undo or a merge
            self.news += (person != self.person[number]) * (_SURPRISE if person == 0 else 1)
            self.person[number], self.undecided[number] = person, undecided
            self.unread[number] = any(label.unread for label in found)

    def _number(self, person: str) -> int:
        if person not in self.numbers:
            self.numbers[person] = len(self.people)
            self.people.append(person)
        return self.numbers[person]

    def rows_with(self, mentions: Iterable[Mention]) -> Integers:
        found = (
            number
            for mention in mentions
            for number in self.rows_of.get(mention.doc, ())
            if any(
                each.document.id == mention.doc and each.start < mention.end and mention.start < each.end
                for each in self.rows[number]
            )
        )
        return np.array(list(dict.fromkeys(found)), np.int64)

    def open_part(self, number: int) -> Row:
        return [each for each in self.rows[number] if label_over(each, self.labels) is None]

    def progress(self) -> tuple[int, int]:
        """Decided occurrences, and all. Each document beyond the window counts as one."""
        total = len(self.window.occurrences) + self.window.decided_count + self.window.unseen
        return total - int(self.undecided.sum()) - self.window.unseen, total
