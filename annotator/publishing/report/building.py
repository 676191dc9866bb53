"""The dataset report: what the gold holds, and how it was made."""

import threading
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
from sqlalchemy import Connection, func, select

from annotator.corpus import connections
from annotator.corpus.documents import corpus_totals, corpus_version
from annotator.corpus.history import import_history
from annotator.decisions.coverage import covers_every_post
from annotator.decisions.gold import IN_GOLD, open_names
from annotator.decisions.imported import import_decisions
from annotator.errors import NotFound
from annotator.proposals.acceptance import acceptance_table
from annotator.publishing.report.counts import LogCounts
from annotator.publishing.report.tables import DATASHEET, FINDINGS, Facts
from annotator.review.results import verification_tables
from annotator.store.project import Project
from annotator.store.tables.decisions import entities, labels, names, rejections
from cdc_core.experiments import dataset_figures as figures
from cdc_core.experiments.dataset import Floats, entity_ambiguity
from cdc_core.experiments.dataset_figures import Chart
from cdc_core.figures import render_figure
from cdc_core.tables import Table

FIGURES = {
    "frequency": "How often people are mentioned.",
    "spellings": "Spellings against mentions. A larger dot is several people.",
    "synonymy-polysemy": "Polysemy against synonymy. A larger dot is several people.",
    "gaps": "Time between successive mentions of a person.",
    "bursts": "The four most mentioned people's share of a moving day.",
}


@dataclass
class Report:
    """One state of a project. Figures are made when first asked for, and then kept."""

    project: Project
    facts: Facts
    findings: dict[str, Table]
    datasheet: dict[str, Table]
    public: bool = False  # it names no account, and no person
    _times: dict[str, Floats] | None = None
    _pictures: dict[tuple[str, str], bytes] = field(default_factory=dict)
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def totals(self) -> dict[str, int]:
        gold = self.facts.gold
        return {
            "names": len(self.facts.names),
            "entities": len(gold),
            "complete": len(self.facts.finished),
            "mentions": sum(entity.mentions for entity in gold.values()),
        }

    def verification(self) -> dict[str, Table]:
        """Audits and double annotation. These change with no decision being logged, so they are not kept."""
        tables = verification_tables(self.project, self.public)
        return {f"review-{at}": table for at, table in enumerate(tables, 1)}

    def proposals(self) -> dict[str, Table]:
        """Each source's acceptance rate. Sources come and go with no decision being logged too."""
        table = acceptance_table(self.project)
        return {"proposals": table} if table else {}

    def tables(self) -> dict[str, Table]:
        return self.findings | self.datasheet | self.proposals() | self.verification()

    def chart(self, key: str) -> Chart:
        gold = self.facts.gold
        called = {entity: person.name for entity, person in self.facts.people.items()}
        match key:
            case "frequency":
                return figures.frequency_chart(list(gold.values()))
            case "spellings":
                return figures.spellings_chart(called, gold)
            case "synonymy-polysemy":
                return figures.ambiguity_chart(called, gold)
            case "gaps":
                return figures.gaps_chart(self._mention_times())
            case "bursts":
                return figures.rates_chart(called, self._mention_times())
        raise NotFound(f"The report has no figure called {key!r}.")

    def picture(self, key: str, kind: Literal["svg", "pdf"]) -> bytes:
        if (key, kind) not in self._pictures:
            self._pictures[key, kind] = render_figure(self.chart(key).plot, kind)
        return self._pictures[key, kind]

    def _mention_times(self) -> dict[str, Floats]:
        with self._lock:
            if self._times is None:
                self._times = _mention_times(self.project, self.facts)
            return self._times


def _mention_times(project: Project, facts: Facts) -> dict[str, Floats]:
    """For each person with a mention in a post that has a time."""
    posts = (
        select(labels.c.entity, func.json_group_array(labels.c.doc))
        .where(labels.c.entity.in_(select(entities.c.id).where(IN_GOLD)))
        .group_by(labels.c.entity)
    )
    query = "SELECT d.time FROM json_each(?) j CROSS JOIN documents d ON d.id = j.value WHERE d.time NOT NULL"
    with project.reading() as connection, connections.reading(project) as db:
        return {
            entity: np.array(times, dtype=float).ravel()
            for entity, docs in connection.execute(posts)
            if entity in facts.gold and (times := db.execute(query, (docs,)).fetchall())
        }


def _facts(project: Project, connection: Connection, counts: LogCounts, finished_only: bool = False) -> Facts:
    shown = select(*(entities.c[name] for name in ("id", "name", "wikipedia", "complete", "discarded")))
    living = shown.where(entities.c.merged_into.is_(None)).order_by(entities.c.seq, entities.c.id)
    people = {person.id: person for person in connection.execute(living)}
    texts: defaultdict[str | None, Counter[str]] = defaultdict(Counter)
    for kind, count in counts.labels.items():
        texts[kind.entity][kind.text] += count
    kept = [key for key, person in people.items() if texts[key] and not person.discarded]
    finished = {key for key in kept if people[key].complete} if covers_every_post(project) else set()
    started = connection.execute(select(names).order_by(names.c.seq, names.c.key)).all()
    return Facts(
        corpus=corpus_totals(project),
        imports=import_history(project),
        names=started,
        open_names=set(open_names(project, started)),
        import_decisions=import_decisions(connection),
        people=people,
        finished=finished,
        labels=counts.labels,
        rejections=connection.scalar(select(func.count()).select_from(rejections)) or 0,
        effort=counts.effort,
        gold=entity_ambiguity({key: texts[key] for key in kept if key in finished or not finished_only}),
    )


def _report(project: Project, facts: Facts, public: bool = False) -> Report:
    findings = {key: make(facts) for key, make in FINDINGS.items()}
    return Report(project, facts, findings, {key: make(facts) for key, make in DATASHEET.items()}, public)


def public_report(project: Project, connection: Connection, annotators: Mapping[str, str]) -> Report:
    """Of the finished people alone, for a release. `annotators` gives what to call each account."""
    counts = LogCounts()
    counts.catch_up(connection)
    facts = replace(_facts(project, connection, counts, finished_only=True), annotators=annotators)
    return _report(project, facts, public=True)


class _Latest:
    def __init__(self, project: Project) -> None:
        self.lock = threading.Lock()
        self.counts = LogCounts()
        self.state: object = None
        self.report: Report | None = None


def dataset_report(project: Project) -> Report:
    """The same report is given again until a decision is made or the corpus changes."""
    latest = project.held(_Latest)
    with latest.lock, project.reading() as connection:
        latest.counts.catch_up(connection)
        state = (latest.counts.position, corpus_version(project))
        if latest.report is None or state != latest.state:
            latest.report, latest.state = _report(project, _facts(project, connection, latest.counts)), state
        return latest.report
