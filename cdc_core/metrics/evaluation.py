"""Score a response against gold, with everything that a report says of it."""

from dataclasses import dataclass

import msgspec
import numpy as np

from cdc_core.formats.clusterings import Clustering
from cdc_core.formats.clusterings.gold import on_stream_spans
from cdc_core.formats.clusterings.words import require_same_words
from cdc_core.metrics import uncertainty
from cdc_core.metrics.matching import Matching
from cdc_core.metrics.overlap import ABSENT, Overlap
from cdc_core.metrics.scored_gold import GoldSummary, ScoredGold, scored_gold
from cdc_core.metrics.scores import HEADLINE_METRICS, score_totals
from cdc_core.metrics.settings import Settings
from cdc_core.metrics.uncertainty import FEW_NAMES, Interval, Tallies

FEW_ENTITIES = 30  # below this, the simulation finds that intervals miss too often


class Result(msgspec.Struct):
    """One response's part of a report."""

    file: str
    metrics: dict[str, dict[str, float]]
    intervals: dict[str, dict[str, Interval]]
    undefined: list[str]
    notes: dict[str, str]
    mentions: int
    entities: int
    entities_scored: int
    gold_mentions_found: int
    warnings: list[str]
    answered: float = 1.0  # the share of the gold mentions that it has
    singletons: int = 0
    digest: str = ""  # of its mentions, whatever their entities and order
    marks: list[str] = []  # what must go with its scores wherever they are copied


@dataclass(frozen=True)
class Evaluation:
    result: Result
    tallies: Tallies
    matching: Matching
    table: Overlap


def matched(gold: ScoredGold, response: Clustering, settings: Settings) -> tuple[Matching, Overlap]:
    """An omitted mention of the stream is a singleton, with a label past the response's own."""
    require_same_words(gold.labels, response)
    if settings.spans == "stream":  # a response may be Gold JSON too
        response = on_stream_spans(response)
    matching = Matching(gold.labels, response, settings.match == "overlap", gold.ignored)
    found, entities = matching.labels(), len(response.entity_ids)
    sizes = np.bincount(response.labels, minlength=entities)
    np.subtract.at(sizes, response.labels[matching.ignored], 1)
    omitted = np.flatnonzero((found == ABSENT) & gold.in_stream)
    found[omitted] = entities + np.arange(len(omitted))
    sizes = np.append(sizes, np.ones_like(omitted))
    return matching, Overlap.count(gold.labels.labels, found, sizes, settings.complete)


def mentions_digest(response: Clustering) -> str:
    return f"{response.mention_hashes().sum():016x}"


def evaluate(gold: Clustering | ScoredGold, response: Clustering, settings: Settings) -> Evaluation:
    if isinstance(gold, Clustering):
        gold = scored_gold(gold, settings)
    matching, table = matched(gold, response, settings)
    response = matching.response
    tallies = uncertainty.tally(table, settings.metrics, settings.seed, gold.name_groups)
    scores = score_totals(uncertainty.totals(tallies[0]), settings.metrics)
    intervals = {}
    if settings.resamples and len(table.gold_sizes) > 1:
        intervals = uncertainty.intervals(tallies, settings.metrics, settings.resamples, settings.seed)
    parts = {name: ("f1",) if name == "conll" else ("precision", "recall", "f1") for name in scores}
    notes = {name: _note(name, score.defined, settings.complete) for name, score in scores.items()}
    result = Result(
        file=response.source,
        metrics={
            name: {part: getattr(score, part) for part in parts[name]} for name, score in scores.items()
        },
        intervals={name: {part: found[part] for part in parts[name]} for name, found in intervals.items()},
        undefined=[name for name, score in scores.items() if not score.defined],
        notes={name: note for name, note in notes.items() if note},
        mentions=len(response),
        entities=len(response.entity_ids),
        entities_scored=int((table.response_labels < len(response.entity_ids)).sum()),
        gold_mentions_found=matching.found,
        warnings=_warnings(gold, matching, settings),
        answered=matching.found / len(gold.labels),
        singletons=int((np.bincount(response.labels) == 1).sum()),
        digest=mentions_digest(response),
        marks=gold.summary.marks(),
    )
    return Evaluation(result, tallies, matching, table)


def _note(metric: str, defined: bool, complete: bool) -> str:
    undefined = [] if defined else ["undefined: the gold has no links"]
    biased = [] if complete or metric in HEADLINE_METRICS else ["biased on partial gold"]
    return "; ".join(undefined + biased)


def _warnings(gold: ScoredGold, matching: Matching, settings: Settings) -> list[str]:
    warnings = []
    if missing := matching.warning():
        known = gold.in_stream[matching.places == ABSENT].any()
        unknown = " The gold does not say that the stream has them, so leaving them out can raise CEAFe."
        warnings.append(missing + (" They count as singletons." if known else unknown * bool(matching.found)))
    release, response = gold.summary.release, matching.response
    limit = release.stream_mentions if release and settings.spans == "stream" else None
    if limit is not None and len(response) > limit:
        warnings.append(
            f"{response.source} has {len(response):,} mentions, and this gold's stream has {limit:,}. It was "
            "made on other posts, which count against it. Score it on the posts that both have."
        )
    return warnings


def interval_note(gold: GoldSummary) -> str:
    """What the intervals and tests allow for."""
    if gold.first_names > 1:
        note = f"Intervals allow for the luck of drawing these people and their {gold.first_names:,} names."
    else:
        note = "Intervals allow for the luck of drawing these people, but not of drawing whole first names."
    if 0 < gold.first_names < FEW_NAMES:
        note += f" With fewer than {FEW_NAMES} names, a verdict holds for these names only."
    if gold.entities < FEW_ENTITIES:
        note += f" With fewer than {FEW_ENTITIES} people, no interval can be relied on."
    return note
