"""The report of `namesake score`, as JSON, as text and as tables."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import msgspec

from cdc_core.metrics import tables
from cdc_core.metrics.analysis import Analysis, Outcome
from cdc_core.metrics.breakdowns import Group, breakdowns
from cdc_core.metrics.evaluation import (
    FEW_ENTITIES,
    Comparison,
    Evaluation,
    GoldSummary,
    Result,
    Settings,
    compare,
)
from cdc_core.metrics.uncertainty import Tally
from cdc_core.tables import Table
from cdc_core.version import __version__

_ROWS_SHOWN = 20


@dataclass
class _Entry:
    result: Result
    tally: Tally
    people: list[Outcome] = field(default_factory=list)
    breakdowns: dict[str, list[Group]] = field(default_factory=dict)


class Report:
    """Keeps no response, so that many large ones can be scored in turn."""

    def __init__(self, gold: GoldSummary, settings: Settings, reading: dict[str, Any]) -> None:
        self.gold, self.settings = gold, settings
        self.recorded = msgspec.structs.asdict(settings) | reading
        self._entries: list[_Entry] = []

    def add(self, evaluation: Evaluation, analysis: Analysis | None = None) -> None:
        entry = _Entry(evaluation.result, evaluation.tally)
        if analysis:
            entry.people = tables.worst_first(analysis.people)
            entry.breakdowns = breakdowns(evaluation.matching.gold, analysis.people)
        self._entries.append(entry)

    def _comparisons(self) -> list[Comparison]:
        return compare([(entry.result.file, entry.tally) for entry in self._entries], self.settings)

    def to_json(self) -> str:
        responses = [
            msgspec.structs.asdict(entry.result)
            | ({"people": entry.people, "breakdowns": entry.breakdowns} if entry.people else {})
            for entry in self._entries
        ]
        report = {
            "version": __version__,
            "settings": self.recorded,
            "gold": self.gold,
            "responses": responses,
        }
        return msgspec.json.encode(report | {"comparisons": self._comparisons()}).decode()

    def tables(self) -> dict[str, Table]:
        """By file name. Each response's tables carry its number."""
        found = {"responses": tables.responses_table([entry.result for entry in self._entries])}
        if comparisons := self._comparisons():
            found["paired-test"] = tables.comparisons_table(comparisons)
        for number, entry in enumerate(self._entries, 1):
            own = {"scores": tables.scores_table(entry.result), **tables.breakdown_tables(entry.breakdowns)}
            own |= {"people": tables.people_table(entry.people)} if entry.people else {}
            found |= {f"{number}-{name}": table for name, table in own.items()}
        return found

    def to_text(self) -> str:
        return "\n\n".join(self._paragraphs())

    def _paragraphs(self) -> Iterator[str]:
        gold, settings = self.gold, self.settings
        kind = "complete" if settings.complete else "partial"
        yield f"Gold {gold.file}: {gold.entities:,} entities and {gold.mentions:,} mentions, taken as {kind}"
        for entry in self._entries:
            result = entry.result
            yield (
                f"Response {result.file}: {result.gold_mentions_found:,} gold mentions found, "
                f"{result.entities_scored:,} of its {result.entities:,} entities scored\n"
                + tables.scores_table(result).to_text()
            )
            for table in tables.breakdown_tables(entry.breakdowns).values():
                yield f"{table.title}\n{_shortened(table)}"
            if entry.people:
                yield f"People, lowest score first\n{_shortened(tables.people_table(entry.people))}"
        if comparisons := self._comparisons():
            yield f"Paired test, first less second\n{tables.comparisons_table(comparisons).to_text()}"
        if settings.resamples and gold.entities < FEW_ENTITIES:
            yield f"With fewer than {FEW_ENTITIES} gold entities, intervals are too narrow to rely on."
        recorded = {
            name: ",".join(value) if name == "metrics" else value for name, value in self.recorded.items()
        }
        yield f"namesake {__version__}: " + " ".join(
            f"{name}={value}" for name, value in recorded.items() if value is not None
        )


def _shortened(table: Table) -> str:
    text = replace(table, rows=table.rows[:_ROWS_SHOWN]).to_text()
    more = len(table.rows) - _ROWS_SHOWN
    return text + (f"\n… and {more:,} more, which --json and --tables include" if more > 0 else "")
