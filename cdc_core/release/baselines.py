"""Run the baselines on a release's stream, and score their answers on all of it or on what is left."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import groupby
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from cdc_core.documents import Document
from cdc_core.errors import InputError
from cdc_core.formats.clusterings import Clustering
from cdc_core.formats.clusterings.clustering import ROWS
from cdc_core.formats.clusterings.gold_json import gold_from_json
from cdc_core.metrics.baseline import same_name_rows
from cdc_core.metrics.evaluation import Settings, evaluate
from cdc_core.metrics.scores import HEADLINE_METRICS, TITLES
from cdc_core.release.gold import Gold, labelled_docs
from cdc_core.release.manifest import BASELINES, MENTIONS, BaselineScore, Manifest
from cdc_core.release.splits import split_at
from cdc_core.release.tables import read_batches, schema, table_writer
from cdc_core.resolvers.methods import DEFAULT_METHOD, METHOD_NAMES, TRAINED_METHODS, resolve_documents
from cdc_core.tables import Cell, Table

ALL = "all"
SAME_NAME = "same-name"

_PLACE = ("doc", "start", "end")
Integers = NDArray[np.int64]


def chosen_baselines(names: Sequence[str] | None) -> list[str]:
    known = (SAME_NAME, *METHOD_NAMES)
    if unknown := [name for name in names or () if name not in known]:
        raise InputError(
            f"There is no baseline {unknown[0][:60]!r}. Choose among {', '.join(known)}, or none."
        )
    return [SAME_NAME, DEFAULT_METHOD] if names is None else list(dict.fromkeys(names))


def baseline_entities(method: str, documents: Iterable[Document], cuts: Sequence[float]) -> Integers:
    """A number for each mention's entity, as ids may hold names. Each split by time is resolved afresh."""
    resolve: Callable[[Iterable[Document]], Iterable[tuple[object, ...]]] = (
        same_name_rows if method == SAME_NAME else partial(resolve_documents, method=method)
    )

    def keys() -> Iterator[int]:
        for split, period in groupby(documents, lambda post: split_at(cuts, post.time)):
            yield from (hash((split, answer[-1])) for answer in resolve(period))

    _, first, entities = np.unique(np.fromiter(keys(), np.int64), return_index=True, return_inverse=True)
    return first[entities]


def write_baselines(folder: Path, answers: Mapping[str, Integers]) -> None:
    columns = pa.schema([*schema(_PLACE), *((method, pa.int64()) for method in answers)])
    done = 0
    with table_writer(folder / BASELINES, columns) as writer:
        for batch in read_batches(folder / MENTIONS, _PLACE):
            entities = [each[done : done + len(batch)] for each in answers.values()]
            writer.write_batch(pa.record_batch([*batch.columns, *entities], schema=columns))
            done += len(batch)


def _response(path: Path, method: str, docs: set[str], kept: NDArray[np.bool_]) -> Clustering:
    """The entities that reach into these posts, whole. Partial gold says nothing of the others."""
    wanted = pa.array(list(docs), pa.string())
    reaching = [
        batch[method].filter(pc.is_in(batch["doc"], wanted)).to_numpy()
        for batch in read_batches(path, ["doc", method])
    ]
    entities, parts, done = np.unique(np.concatenate(reaching)), [], 0
    for batch in read_batches(path, [*_PLACE, method]):
        chosen = kept[done : done + len(batch)] & np.isin(batch[method].to_numpy(), entities)
        parts.append(batch.filter(chosen).rename_columns(ROWS.names).cast(ROWS))
        done += len(batch)
    return Clustering.from_table(pa.Table.from_batches(parts, ROWS), method)


def score_baselines(
    path: Path,
    methods: Iterable[str],
    manifest: Manifest,
    golds: Mapping[str, Gold],
    kept: NDArray[np.bool_] | None = None,
) -> list[BaselineScore]:
    """`golds` is by split, or `ALL`. `kept` says which of the stream's mentions count, if not all."""
    if kept is None:
        kept = np.ones(manifest.counts.stream_mentions, bool)
    if manifest.split_by == "time":  # periods have entities of their own, so they have no joint score
        golds = {split: gold for split, gold in golds.items() if split != ALL}
    docs = set().union(*map(labelled_docs, golds.values()))
    scores = []
    for method in methods:
        response = _response(path, method, docs, kept)
        model = TRAINED_METHODS[method].load() if method in TRAINED_METHODS else None
        for split, gold in golds.items():
            if spans := [
                (mention["doc"], span["start"], span["end"])
                for person in gold["entities"]
                for mention in person["mentions"]
                if (span := mention["stream"])
            ]:
                seen = model is not None and model.learnt_from(spans)
                scores.append(BaselineScore(method, split, _metrics(gold, response), seen))
    return scores


def _metrics(gold: Gold, response: Clustering) -> dict[str, list[float | None]]:
    result = evaluate(gold_from_json(gold, "The gold"), response, Settings(metrics=HEADLINE_METRICS)).result

    def figures(metric: str) -> list[float | None]:
        interval = result.intervals.get(metric, {}).get("f1", (None, None))
        # Rounded, as the last bits of a sum differ between machines.
        return [value and round(value, 6) for value in (result.metrics[metric]["f1"], *interval)]

    return {metric: figures(metric) for metric in HEADLINE_METRICS}


def baselines_table(scores: Sequence[BaselineScore], released: Sequence[BaselineScore] = ()) -> Table:
    """With `released`, the card's figures stand beside these in place of the intervals."""
    on_card = {(score.baseline, score.split): score.metrics for score in released}
    beside = ["On the card"] if released else ["From", "To"]

    def row(score: BaselineScore) -> list[Cell]:
        figures: list[float | None] = []
        for metric in HEADLINE_METRICS:
            f1, *interval = score.metrics[metric]
            figures += [f1, *(on_card[score.baseline, score.split][metric][:1] if released else interval)]
        name = score.baseline + " (trained on this gold)" * score.trained_on_gold
        return [name, score.split, *(None if each is None else 100.0 * each for each in figures)]

    columns = [title for metric in HEADLINE_METRICS for title in (TITLES[metric], *beside)]
    return Table(
        "Baselines: F1, with its 95% interval", ["Baseline", "Split", *columns], list(map(row, scores))
    )
