"""The tables of the dataset report. docs/report.md defines each figure in them."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from annotator.corpus.documents import Totals
from annotator.corpus.history import ImportRecord
from annotator.decisions.imported import CHANNEL as IMPORTED
from annotator.publishing.report.counts import Effort, LabelKind
from cdc_core.experiments.dataset import Ambiguity, ambiguity_shares
from cdc_core.extraction.extractors import extractor_title
from cdc_core.formats.documents.times import format_time
from cdc_core.suggest.hunting.reasons import CHANNELS
from cdc_core.tables import Cell, Table
from cdc_core.text.folding import WORD, holds_name, plain

_CHANNELS: dict[str | None, str] = {
    None: "Not recorded",
    "name": "Labelling the name",
    "search": "Corpus search",
    "selection": "Text selected on screen",
    IMPORTED: "Imported gold",
    "review": "Settled in a review",
    **{channel: f"Hunt: {label}" for channel, label in CHANNELS.items()},
}


@dataclass(frozen=True)
class Facts:
    """What the tables are made from, all from one snapshot of the annotations."""

    corpus: Totals
    imports: Sequence[ImportRecord]
    names: Sequence[Any]  # rows of the names table, in the order they were started
    open_names: set[str]
    import_decisions: set[int]  # the seq of each import of gold that started a name
    people: Mapping[str, Any]  # rows of the entities table, without the merged
    finished: set[str]
    labels: Counter[LabelKind]
    rejections: int
    effort: Mapping[str, Effort]
    gold: Mapping[str, Ambiguity]  # the people who are not discarded and have a mention
    annotators: Mapping[str, str] = field(default_factory=dict)  # what to call accounts, if not by name

    @cached_property
    def called_by(self) -> dict[str, set[str]]:
        """For each name, the people with a label that holds it as a word, discarded or not."""
        by_word: dict[str, list[tuple[str, str]]] = {}
        for entity, text in {(kind.entity, kind.text) for kind in self.labels if kind.entity}:
            for word in WORD.findall(spelling := plain(text)):
                by_word.setdefault(word, []).append((entity, spelling))
        return {
            name.key: {
                entity
                for word in WORD.findall(name.key)[:1]
                for entity, spelling in by_word.get(word, ())
                if holds_name(spelling, name.key)
            }
            for name in self.names
        }

    def languages(self) -> list[str]:
        """Those of the posts, if every import was filtered by language."""
        filters = [record.languages for record in self.imports]
        return sorted(set().union(*filters)) if all(filters) and not self.unrecorded_posts() else []

    def unrecorded_posts(self) -> int:
        return max(self.corpus.documents - sum(record.documents for record in self.imports), 0)

    def imported_mentions(self) -> int:
        return sum(count for kind, count in self.gold_labels() if kind.channel == IMPORTED)

    def gold_labels(self) -> list[tuple[LabelKind, int]]:
        return [(kind, count) for kind, count in self.labels.items() if kind.entity in self.gold]


def _percent(part: float, whole: float) -> float | None:
    return 100 * part / whole if whole else None


def names_table(facts: Facts) -> Table:
    def row(label: str, people: Collection[str]) -> list[Cell]:
        linked = sum(bool(facts.people[key].wikipedia) for key in people)
        finished = len(facts.finished.intersection(people))
        mentions = sum(facts.gold[key].mentions for key in people)
        return [label, mentions, len(people), _percent(linked, len(people)), finished]

    called = {key: people & facts.gold.keys() for key, people in facts.called_by.items()}
    rows = [row(name.name, called[name.key]) for name in facts.names]
    if others := facts.gold.keys() - set().union(*called.values()):
        rows.append(row("No started name", others))
    columns = ["Name", "Mentions", "People", "On Wikipedia (%)", "Hunts finished"]
    return Table("Mentions and people by name", columns, [*rows, row("All", facts.gold)])


def ambiguity_table(facts: Facts) -> Table:
    kinds = (
        "One spelling, theirs alone",
        "One spelling, shared with another person",
        "Several spellings (synonymy)",
        "Any shared spelling (polysemy)",
    )
    shares = ambiguity_shares(list(facts.gold.values()))
    rows: list[list[Cell]] = [
        [kind, round(share * len(facts.gold)), 100 * share]
        for kind, share in zip(kinds, shares or (), strict=False)
    ]
    return Table("Synonymy and polysemy", ["People with", "People", "Share (%)"], rows)


def corpus_table(facts: Facts) -> Table:
    corpus = facts.corpus
    days = [
        None if time is None else format_time(time)[:10] for time in (corpus.first_time, corpus.last_time)
    ]
    row = [corpus.documents, corpus.mentions, *days]
    return Table("The corpus", ["Posts", "Mentions", "First day", "Last day"], [row])


def imports_table(facts: Facts) -> Table:
    """No file is named, and no folder of a model, as a release carries this table."""
    alike: dict[tuple[str, str], list[ImportRecord]] = defaultdict(list)
    for record in facts.imports:
        extractor = extractor_title(record.extractor) if record.extractor else "None"
        alike[", ".join(record.languages) or "None", extractor].append(record)
    rows: list[list[Cell]] = []
    for how, records in alike.items():
        kept, dropped = sum(each.documents for each in records), sum(each.other_language for each in records)
        rows.append([*how, len(records), kept, dropped, _percent(dropped, kept + dropped)])
    if unrecorded := facts.unrecorded_posts():
        rows.append(["Not recorded", "Not recorded", None, unrecorded, None, None])
    columns = ["Language filter", "Extractor", "Files", "Posts kept", "Dropped by the filter", "Dropped (%)"]
    return Table("How the posts were imported", columns, rows)


def draws_table(facts: Facts) -> Table:
    def row(name: Any) -> list[Cell]:
        draw, imported = name.draw, name.seq in facts.import_decisions
        how: list[Cell] = ["Imported" if imported else "By hand", None, None, None, None, None]
        if draw:
            band = f"{draw['low']:,}–{draw['high']:,}"
            how = ["Drawn", str(draw["seed"]), band, draw["pool"], draw["gazetteer"], draw["documents"]]
        people = facts.called_by[name.key]
        discarded = sum(facts.people[key].discarded for key in people)
        closing = [None, None] if name.name in facts.open_names else [len(people) - discarded, discarded]
        return [name.name, *how, None if imported else "On" if name.suggestions else "Off", *closing]

    columns = ["Name", "Chosen", "Seed", "Band", "Names in band", "Gazetteer", "Posts then", "Proposals"]
    return Table("How the names were chosen", [*columns, "Kept", "Discarded"], list(map(row, facts.names)))


def discards_table(facts: Facts) -> Table:
    mentions: Counter[str | None] = Counter()
    for kind, count in facts.labels.items():
        mentions[kind.entity] += count
    discarded = {key for key, person in facts.people.items() if person.discarded and mentions[key]}
    singletons = discarded & {key for name in facts.names for key in name.discarded}
    rows: list[list[Cell]] = [
        [label, len(people), sum(mentions[key] for key in people)]
        for label, people in (
            ("Singletons, discarded on closing a name", singletons),
            ("Discarded by an annotator", discarded - singletons),
        )
    ]
    unclear = sum(count for kind, count in facts.labels.items() if kind.unclear)
    rows.append(["No person", None, mentions[None] - unclear])
    rows.append(["Cannot be told", None, unclear])
    rows.append(["Candidates rejected for a person", None, facts.rejections])
    return Table("Left out of the gold", ["What", "People", "Mentions"], rows)


def effort_table(facts: Facts) -> Table:
    decided: Counter[str] = Counter()
    for kind, count in facts.labels.items():
        if kind.channel != IMPORTED:
            decided[kind.actor] += count

    def row(label: str, actors: Collection[str]) -> list[Cell]:
        efforts = [facts.effort[actor] for actor in actors]
        made = sum(effort.decisions.total() for effort in efforts)
        undos = sum(effort.decisions["undo"] for effort in efforts)
        seconds, mentions = sum(effort.seconds for effort in efforts), sum(decided[each] for each in actors)
        each_mention = [made / mentions, seconds / mentions] if mentions else [None, None]
        return [label, seconds / 3_600, made, undos, mentions, *each_mention]

    called = {facts.annotators.get(actor, actor): actor for actor in facts.effort}
    rows = [row(label, [called[label]]) for label in sorted(called)]
    if len(rows) > 1:
        rows.append(row("All", facts.effort))
    columns = ["Annotator", "Hours", "Decisions", "Undos", "Mentions decided"]
    return Table("Time and decisions", [*columns, "Decisions a mention", "Seconds a mention"], rows, digits=2)


def _shares_table(title: str, what: str, counts: Mapping[str, int], whole: int) -> Table:
    rows: list[list[Cell]] = [[label, count, _percent(count, whole)] for label, count in counts.items()]
    return Table(title, [what, "Mentions", "Share (%)"], rows)


def channels_table(facts: Facts) -> Table:
    counts: Counter[str] = Counter()
    for kind, count in facts.gold_labels():
        counts[_CHANNELS.get(kind.channel) or str(kind.channel)] += count
    ranked = dict(sorted(counts.items(), key=lambda item: (-item[1], item[0])))
    return _shares_table("Gold mentions by how they were found", "Channel", ranked, counts.total())


def suggestions_table(facts: Facts) -> Table:
    followed: Counter[bool | None] = Counter()
    unread = 0
    for kind, count in facts.gold_labels():
        followed[kind.suggested] += count
        unread += count * kind.unread
    counts = {
        "Followed the proposal": followed[True],
        "Went against the proposal": followed[False],
        "Had no proposal recorded": followed[None],
        "Went unread (among the above)": unread,
    }
    return _shares_table("Gold mentions by how they were decided", "Labels that", counts, followed.total())


FINDINGS = {"names": names_table, "ambiguity": ambiguity_table}
DATASHEET = {
    "corpus": corpus_table,
    "imports": imports_table,
    "draws": draws_table,
    "effort": effort_table,
    "channels": channels_table,
    "suggestions": suggestions_table,
    "discards": discards_table,
}
