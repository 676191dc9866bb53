"""What the sheets ask of the outside sources: further candidates, and revised chances."""

import math
import threading
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import Literal, NamedTuple

import numpy as np
from sqlalchemy import Connection

from annotator.corpus.connections import as_json
from annotator.decisions.changes import changes_since, position, rows_in, rows_where
from annotator.proposals.alignment import Alignment
from annotator.proposals.files import KEPT_EXAMPLES, ProposalFile, Proposed, over
from annotator.proposals.sources import Source, SourceKind, file_of, read_sources
from annotator.store.project import Project
from cdc_core.documents import Document, Mention
from cdc_core.suggest.trust import (
    FEATURES,
    NEW,
    NOBODY,
    Example,
    Floats,
    Vote,
    features_of,
    fit_weights,
    softmax,
)

Stage = Literal["label", "hunt"]
Chances = Mapping[str, float]  # of each answer: a person's id, `NEW` or `NOBODY`

MOST_CANDIDATES = 20_000  # of one entity of one source
_UNSEEN = 0.02  # the least chance of an answer that a trusted source gives, however the sheet rated it
_LEAST = 1e-4
_TRUSTED = 1.0  # the weight of agreeing from which a source adds answers and candidates
_GROUPING = 4.0  # and that from which its word groups new people
_REMEMBERED_POSTS = 20_000


class Revised(NamedTuple):
    """`same_as` is equal for rows that a well trusted source takes for one person with no label yet."""

    chances: dict[str, float]
    proposed_by: dict[str, list[str]]  # for each answer, the sources that give it
    span: tuple[int, int] | None  # as marked by a source whose spans the annotators agree with
    same_as: str | None

    def span_in(self, post: Document) -> tuple[int, int] | None:
        """A source that repeats the extractor's span has most likely taken it over unchecked."""
        return None if any((each.start, each.end) == self.span for each in post.mentions or ()) else self.span


class _Offer(NamedTuple):
    stage: Stage
    answers: list[str]
    seq: int  # of the log when it was made; a person who came later was new
    examples: dict[str, tuple[list[float], list[list[float]]]]  # each source's offsets and features


class _Heeded:
    """A source, with the trust that it has earned."""

    def __init__(self, source: Source, file: ProposalFile) -> None:
        self.name, self.file, self.alignment = source.name, file, Alignment(source.kind, file)
        self.is_assistant = source.kind is SourceKind.ASSISTANT
        self.examples: dict[Stage, list[Example]] = {
            "label": file.examples("label"),
            "hunt": file.examples("hunt"),
        }
        self.weights: dict[Stage, Floats] = {}
        self._fit("label")

    def learn(self, stage: Stage, examples: list[Example]) -> None:
        self.file.add_examples(stage, examples)
        self.examples[stage] = (self.examples[stage] + examples)[-KEPT_EXAMPLES:]
        self._fit(stage)

    def _fit(self, stage: Stage) -> None:
        """Hunts start from what labelling has taught."""
        if stage == "label":
            self.weights["label"] = fit_weights(self.examples["label"])
        self.weights["hunt"] = fit_weights(self.examples["hunt"], self.weights["label"])

    def trust(self, stage: Stage) -> float:
        """The log odds by which its word favours its person over any other answer."""
        weights = dict(zip(FEATURES, self.weights[stage], strict=True))
        return float(weights["agrees"] - max(weights["differs"], weights["marked"]))


class Evidence:
    """Get it with `outside_evidence`."""

    def __init__(self, project: Project) -> None:
        self._project, self._lock = project, threading.Lock()
        self._sources: dict[str, _Heeded] = {}  # by file
        self._seq = 0
        self._offers: dict[str, dict[Mention, _Offer]] = {}

    @property
    def version(self) -> tuple[str, ...]:
        """Changes when a source comes or goes, so that rankings can be made again."""
        return tuple(self._sources)

    @property
    def assisted(self) -> int:
        """The proposals of assistants, which are the only sources that grow."""
        return sum(each.file.count() for each in list(self._sources.values()) if each.is_assistant)

    def catch_up(self) -> bool:
        """Whether there is any source."""
        with self._lock, self._project.reading() as connection:
            files = {
                source.file: (source, file)
                for source in read_sources(connection)
                if source.file and (file := file_of(self._project, source))
            }
            now = position(connection)
            kept = {name: each for name, each in self._sources.items() if name in files and now >= self._seq}
            if kept and now > self._seq:
                docs = {change.doc for _, change in changes_since(connection, self._seq) if change.doc}
                self._learn(connection, docs, kept.values())
                labels = _people_in(rows_in(connection, "labels", "doc", docs))
                for heeded in kept.values():
                    heeded.alignment.follow(docs, labels)
            if added := files.keys() - kept.keys():
                labels = _people_in(rows_where(connection, "labels"))
                for name in sorted(added):
                    kept[name] = _Heeded(*files[name])
                    kept[name].alignment.follow(labels, labels)
            self._sources, self._seq = kept, now
            return bool(kept)

    def candidates(self, people: Collection[str], assistants_only: bool = False) -> dict[Mention, set[str]]:
        """The mentions that a trusted source takes for any of these people, decided or not."""
        found = defaultdict(set)
        with self._lock:
            for heeded in self._sources.values():
                if heeded.trust("hunt") >= _TRUSTED and (heeded.is_assistant or not assistants_only):
                    for entity, person in heeded.alignment.entities_of(people).items():
                        for proposed in heeded.file.of_entity(entity, MOST_CANDIDATES):
                            found[proposed.mention].add(person)
        return dict(found)

    def revise(
        self, stage: Stage, rows: Mapping[Mention, Chances], people: Collection[str]
    ) -> dict[Mention, Revised]:
        """A source may add any of `people` as an answer. The rows are kept, to learn from their answers."""
        with self._lock:
            docs = {mention.doc for mention in rows}
            proposals = [(heeded, heeded.file.in_posts(docs)) for heeded in self._sources.values()]
            revised = {
                mention: self._revise(
                    stage,
                    mention,
                    chances,
                    people,
                    [(heeded, over(mention, found.get(mention.doc, ()))) for heeded, found in proposals],
                )
                for mention, chances in rows.items()
            }
            for doc in list(self._offers)[: -max(_REMEMBERED_POSTS, len(docs))]:
                del self._offers[doc]
            return revised

    def _revise(
        self,
        stage: Stage,
        mention: Mention,
        given: Chances,
        people: Collection[str],
        said: list[tuple[_Heeded, Proposed | None]],
    ) -> Revised:
        chances, proposed_by = dict(given), defaultdict(list)
        votes: list[tuple[_Heeded, Vote]] = []
        span = same_as = None
        for heeded, proposed in said:
            if (vote := heeded.alignment.vote(proposed)) is None:
                continue
            votes.append((heeded, vote))
            if proposed is None:
                continue
            answer = vote.person or (NEW if vote.marked else NOBODY)
            proposed_by[answer].append(heeded.name)
            if (answer in chances or answer in people) and heeded.trust(stage) >= _TRUSTED:
                chances[answer] = max(chances.get(answer, 0), _UNSEEN * vote.strength)
            if heeded.alignment.has_good_spans:
                span = proposed.start, proposed.end
            if answer == NEW and proposed.entity != NEW and heeded.trust(stage) >= _GROUPING:
                same_as = f"{heeded.file.path.stem}-{proposed.entity}"
        answers = list(chances)
        features = {heeded: [features_of(answer, vote) for answer in answers] for heeded, vote in votes}
        shifts = {heeded: rows @ heeded.weights[stage] for heeded, rows in features.items()}
        odds = sum(shifts.values(), np.array([math.log(max(chances[answer], _LEAST)) for answer in answers]))
        examples = {heeded.name: ((odds - shifts[heeded]).tolist(), features[heeded]) for heeded in features}
        offers = self._offers[mention.doc] = self._offers.pop(mention.doc, {})
        offers[mention] = _Offer(stage, answers, self._seq, examples)
        return Revised(
            dict(zip(answers, softmax(odds).tolist(), strict=True)), dict(proposed_by), span, same_as
        )

    def _learn(self, connection: Connection, docs: set[str], sources: Iterable[_Heeded]) -> None:
        answered: dict[Stage, list[tuple[_Offer, int]]] = defaultdict(list)
        for doc in docs & self._offers.keys():
            for mention, offer in list(self._offers[doc].items()):
                if (answer := _answer(connection, mention, offer)) is not None:
                    del self._offers[doc][mention]
                    if answer in offer.answers:
                        answered[offer.stage].append((offer, offer.answers.index(answer)))
        for heeded in sources:
            for stage, offers in answered.items():
                examples = [
                    Example(*offer.examples[heeded.name], right)
                    for offer, right in offers
                    if heeded.name in offer.examples
                ]
                if examples:
                    heeded.learn(stage, examples)


def _people_in(
    labels: Mapping[tuple[object, ...], Mapping[str, object]],
) -> dict[str, list[tuple[Mention, str]]]:
    """Labels that nobody read are left out: they could only echo a proposal."""
    found = defaultdict(list)
    for key, row in labels.items():
        if row["entity"] and not row["unread"]:
            mention = Mention._make(key)
            found[mention.doc].append((mention, str(row["entity"])))
    return found


def _answer(connection: Connection, mention: Mention, offer: _Offer) -> str | None:
    """What the annotator said of an offered row. None while undecided, and "" if it teaches nothing."""
    label = connection.exec_driver_sql(
        "SELECT l.entity, e.seq, l.unread OR l.unclear FROM labels l LEFT JOIN entities e ON e.id = l.entity "
        'WHERE l.doc = ? AND l.start < ? AND l."end" > ? AND l.seq > ?',
        (mention.doc, mention.end, mention.start, offer.seq),
    ).first()
    if label:
        person, created, untold = label
        if untold:
            return ""
        if person is None or person in offer.answers:
            return str(person or NOBODY)
        return NOBODY if offer.stage == "hunt" else NEW if created > offer.seq else ""
    refused = connection.exec_driver_sql(
        "SELECT 1 FROM json_each(?) j CROSS JOIN rejections r ON r.entity = j.value "
        'WHERE r.doc = ? AND r.start < ? AND r."end" > ? AND r.seq > ?',
        (as_json(offer.answers), mention.doc, mention.end, mention.start, offer.seq),
    ).first()
    return NOBODY if refused and offer.stage == "hunt" else None


def outside_evidence(project: Project) -> Evidence | None:
    """Up to date with the log. None, at the cost of one small query, in a project with no source."""
    evidence = project.held(Evidence)
    return evidence if evidence.catch_up() else None
