"""What a person's labels, rejections and dossier say about where else they may be."""

from collections import Counter
from collections.abc import Iterable

import numpy as np
from sqlalchemy import Connection

from annotator.corpus.connections import as_json, reading
from annotator.corpus.documents import documents_by_id
from annotator.corpus.tokens import spaced_terms
from annotator.decisions.changes import rows_in
from annotator.errors import NotFound
from annotator.protocol.context import (
    Reliability,
    best_words,
    clue_classes,
    clues_of,
    common_share,
    usual_shares,
)
from annotator.protocol.hunts.forms import Forms
from annotator.protocol.rows import Occurrence, body
from annotator.store.project import Project
from cdc_core.documents import Document, Mention
from cdc_core.text.folding import plain

EXAMPLES = 600  # the latest labels, and the latest rejections, whose posts are read
_DESCRIBED = 2  # a word of the dossier counts as this many sightings


class Profile:
    """`refresh` reads only the posts that are new to it."""

    def __init__(self, project: Project, entity: str) -> None:
        self.project, self.entity = project, entity
        self.posts: dict[str, Document] = {}
        self.places: dict[str, tuple[int, float | None]] = {}  # each labelled post's row and time
        self._clues: dict[Mention, list[str]] = {}
        self.shares: dict[str, float] = {}
        self._common = common_share(project)

    def refresh(self, connection: Connection) -> None:
        self.dossier = rows_in(connection, "entities", "id", [self.entity]).get((self.entity,)) or {}
        if not self.dossier:
            raise NotFound(
                f"There is no person with the id {self.entity!r}. Their creation may have been undone."
            )
        if self.dossier["merged_into"]:
            raise NotFound(
                f"{self.dossier['name']} has been merged into the person {self.dossier['merged_into']!r}.",
                merged_into=self.dossier["merged_into"],
            )
        labels = connection.exec_driver_sql(
            'SELECT doc, start, "end", text FROM labels WHERE entity = ? ORDER BY seq DESC', (self.entity,)
        ).all()
        rejections = connection.exec_driver_sql(
            'SELECT doc, start, "end" FROM rejections WHERE entity = ? ORDER BY seq DESC', (self.entity,)
        ).all()
        self.labels = {Mention(doc, start, end): text for doc, start, end, text in labels}
        self.rejected = [Mention(*row) for row in rejections]
        spellings: Counter[str] = Counter()
        for text, count in Counter(self.labels.values()).items():
            spellings[plain(text)] += count
        self.forms = Forms([self.dossier["name"], *self.dossier["aliases"]], spellings)
        self._locate({mention.doc for mention in self.labels})
        self.examples = self.occurrences(list(self.labels)[:EXAMPLES])
        self.counter_examples = self.occurrences(self.rejected[:EXAMPLES])
        self.bodies = {body(each.document.text) for each in self.examples}
        self._weigh()

    def _locate(self, docs: set[str]) -> None:
        self.places = {doc: place for doc, place in self.places.items() if doc in docs}
        if new := docs - self.places.keys():
            query = "SELECT d.id, d.row, d.time FROM json_each(?) j CROSS JOIN documents d ON d.id = j.value"
            with reading(self.project) as db:
                self.places |= {doc: (row, time) for doc, row, time in db.execute(query, (as_json(new),))}

    def occurrences(self, mentions: list[Mention]) -> list[Occurrence]:
        """Those whose post the corpus has."""
        if new := {mention.doc for mention in mentions} - self.posts.keys():
            self.posts |= documents_by_id(self.project, new)
        return [Occurrence(self.posts[doc], start, end) for doc, start, end in mentions if doc in self.posts]

    def clues(self, occurrence: Occurrence) -> list[str]:
        mention = occurrence.mention
        if mention not in self._clues:
            self._clues[mention] = clues_of(occurrence)
        return self._clues[mention]

    def _sightings(self, occurrences: Iterable[Occurrence]) -> tuple[Counter[str], int]:
        """Copies of one text count once."""
        distinct = {body(each.document.text): each for each in occurrences}
        return Counter(clue for each in distinct.values() for clue in self.clues(each)), len(distinct)

    def _evidence(self, sightings: Counter[str], posts: int, learn: bool) -> dict[str, float]:
        if new := [clue for clue in sightings if clue not in self.shares]:
            self.shares |= zip(new, usual_shares(self.project, new).tolist(), strict=True)
        clues = [clue for clue in sightings if self.shares[clue] <= self._common]
        shares = np.array([self.shares[clue] for clue in clues])
        counts = np.array([sightings[clue] for clue in clues], float)
        classes, reliability = clue_classes(clues, shares), Reliability()
        if learn:
            reliability.learn(classes, counts, np.maximum(posts, counts).astype(np.int64), shares)
        weights = reliability.evidence(classes, counts, posts, shares)
        return {clue: weight for clue, weight in zip(clues, weights.tolist(), strict=True) if weight > 0.2}

    def _weigh(self) -> None:
        self.sightings, posts = self._sightings(self.examples)
        own_names = set(spaced_terms(" ".join(self.forms.firsts + self.forms.surnames)).split())
        described = set(spaced_terms(f"{self.dossier['name']} {self.dossier['description']}").split())
        sightings = self.sightings + Counter(dict.fromkeys(described - own_names, _DESCRIBED))
        self.weights = self._evidence(sightings, posts, learn=True)
        self._own_names = own_names
        # Words that keep coming with rejected candidates, and never with the person, count against.
        against, rejected = self._sightings(self.counter_examples)
        recurring = Counter({clue: n for clue, n in against.items() if n > 1 and clue not in sightings})
        self.weights |= {clue: -weight for clue, weight in self._evidence(recurring, rejected, False).items()}

    def worth(self) -> dict[str, float]:
        """Each clue in the person's favour, weighed by how often it comes and how much it says."""
        weights = self.weights.items()
        return {clue: weight * self.sightings.get(clue, _DESCRIBED) for clue, weight in weights if weight > 0}

    def context_words(self, count: int) -> list[str]:
        return best_words(self.worth(), count, self._own_names)
