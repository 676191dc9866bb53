"""The options of every command that reads gold or responses."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, fields
from functools import cached_property, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from annotator.cli.terminal import warn
from cdc_core.formats.clustering_forms import ENTITY_SCOPES, FORMS, INPUT_FORMS
from cdc_core.tables import Table

if TYPE_CHECKING:
    from cdc_core.documents import Document
    from cdc_core.formats.clusterings.clustering import Clustering, TextOf
    from cdc_core.metrics.scored_gold import ScoredGold
    from cdc_core.metrics.settings import Settings
    from cdc_core.metrics.shared_posts import SharedPosts

FILE = click.Path(exists=True, dir_okay=False, allow_dash=True)
FORM = click.Choice(tuple(FORMS))
INPUT_FORM = click.Choice(tuple(INPUT_FORMS))


@dataclass
class Reader:
    encoding: str | None
    repeats: str
    documents: str | None
    entity_ids: str | None

    def read_documents(self) -> Iterable["Document"]:
        if self.documents is None:
            return ()
        from cdc_core.formats.documents import read_documents

        return read_documents(self.documents) if Path(self.documents).is_file() else self._piped

    @cached_property
    def _piped(self) -> list["Document"]:
        from cdc_core.formats.documents import read_documents

        return list(read_documents(str(self.documents)))

    @cached_property
    def _texts(self) -> dict[str, str]:
        return {document.id: document.text for document in self.read_documents()}

    @property
    def text_of(self) -> "TextOf | None":
        """The texts are read only if one is asked for."""
        return None if self.documents is None else lambda doc: self._texts.get(doc)

    def read(self, path: str, format: str | None, as_gold: bool = False) -> "Clustering":
        from cdc_core.formats.clusterings import read_clustering

        return read_clustering(
            path,
            format,
            encoding=self.encoding,
            keep_first=self.repeats == "first",
            warn=warn,
            text_of=self.text_of,
            entity_ids=self.entity_ids,
            as_gold=as_gold,
        )


encoding_option = click.option(
    "--encoding", metavar="NAME", help="Such as windows-1252 or utf-16.  [default: utf-8]"
)
entity_ids_option = click.option(
    "--entity-ids",
    type=click.Choice(ENTITY_SCOPES),
    help="Whether an id means one entity in all documents, or starts afresh in each.  [default: global]",
)
repeats_option = click.option(
    "--repeats",
    type=click.Choice(["refuse", "first"]),
    default="refuse",
    show_default=True,
    help="What to do with a mention that is in two entities.",
)


def reader_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the options, and hands them to the command as `reader: Reader`."""

    @repeats_option
    @encoding_option
    @entity_ids_option
    @click.option("--documents", type=FILE, help="The stream, for the mentions' texts and to place words.")
    @wraps(command)
    def with_reader(
        *args: Any,
        encoding: str | None,
        repeats: str,
        documents: str | None,
        entity_ids: str | None,
        **given: Any,
    ) -> None:
        command(*args, reader=Reader(encoding, repeats, documents, entity_ids), **given)

    return with_reader


def _metric_names(context: click.Context, option: click.Parameter, text: str | None) -> tuple[str, ...]:
    from cdc_core.metrics.scores import base_metrics

    names = tuple(dict.fromkeys((text or "").lower().replace(",", " ").split()))
    base_metrics(names)  # refuses an unknown name before any file is read
    return names


@dataclass
class Scoring:
    """How the gold and the responses are read and matched."""

    reader: Reader
    metrics: tuple[str, ...]  # none: the user did not choose
    match: str
    spans: str | None
    provisional: bool
    posts: tuple[str, ...]
    format: str | None
    gold_format: str | None
    seed: int

    def settings(self, complete: bool = False, resamples: int = 0) -> "Settings":
        from cdc_core.metrics.scores import METRICS
        from cdc_core.metrics.settings import Settings

        spans = self.spans or ("annotated" if self.match == "overlap" else "stream")
        metrics = self.metrics or METRICS
        return Settings(complete, self.match, metrics, resamples, self.seed, self.provisional, spans)

    def recorded(self) -> dict[str, Any]:
        """What a report keeps besides the settings."""
        reading = {
            name: getattr(self.reader, name) for name in ("repeats", "encoding", "documents", "entity_ids")
        }
        return reading | {"format": self.format, "gold_format": self.gold_format, "posts": self.posts or None}

    def gold(self, path: str, settings: "Settings", with_texts: bool = False) -> "ScoredGold":
        from cdc_core.metrics.scored_gold import scored_gold

        labels = self.reader.read(path, self.gold_format, as_gold=True)
        if with_texts and self.reader.text_of:
            labels = labels.with_texts(self.reader.text_of)
        gold = scored_gold(self._shared.gold(labels) if self.posts else labels, settings)
        for warning in gold.summary.warnings:
            warn(warning)
        return gold

    def response(self, path: str) -> "Clustering":
        return self._on_shared_posts(self.reader.read(path, self.format))

    def baseline(self, gold: "ScoredGold", response: "Clustering", complete: bool) -> "Clustering | None":
        from cdc_core.formats.clusterings.numbering import per_document
        from cdc_core.metrics.baseline import baseline_for

        found = baseline_for(gold.labels, response, self.reader.read_documents, complete)
        if found and self.reader.entity_ids == "per-document":
            found = per_document(found)
        return found and self._on_shared_posts(found)

    def _on_shared_posts(self, response: "Clustering") -> "Clustering":
        return self._shared.response(response) if self.posts else response

    @cached_property
    def _shared(self) -> "SharedPosts":
        from cdc_core.metrics.shared_posts import SharedPosts

        return SharedPosts.listed_in(self.posts)


def scoring_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the options, and hands the command `scoring: Scoring` and `as_json`."""

    @click.option(
        "--metrics",
        metavar="A,B",
        callback=_metric_names,
        help="Among ceafe, bcubed_people, muc, bcubed, ceafm, lea, blanc and conll.  [default: all, of which "
        "the score's tables show the first two on partial gold]",
    )
    @click.option("--provisional", is_flag=True, help="Also count the people whose hunt is unfinished.")
    @click.option(
        "--spans",
        type=click.Choice(["stream", "annotated"]),
        help="Score on the stream's spans, or on the annotators' for a system that finds its own mentions.  "
        "[default: stream, or annotated with --match overlap]",
    )
    @click.option(
        "--match",
        type=click.Choice(["exact", "overlap"]),
        default="exact",
        show_default=True,
        help="overlap pairs mentions one to one, for systems that find their own spans.",
    )
    @click.option(
        "--posts",
        type=click.Path(exists=True, dir_okay=False),
        multiple=True,
        help="Score on the posts listed in this file, one id a line. If repeated, on those that all list.",
    )
    @click.option("--format", type=INPUT_FORM, help="The responses' format, if it is not recognised.")
    @click.option("--gold-format", type=INPUT_FORM, help="Likewise for the gold.")
    @click.option("--seed", type=click.IntRange(0), default=0, show_default=True, help="Of the random draws.")
    @click.option("--json", "as_json", is_flag=True, help="Print the report as JSON.")
    @reader_options
    @wraps(command)
    def with_scoring(**given: Any) -> None:
        scoring = Scoring(**{field.name: given.pop(field.name) for field in fields(Scoring)})
        command(scoring=scoring, **given)

    return with_scoring


def write_tables(folder: Path, tables: Mapping[str, Table]) -> None:
    from cdc_core.files import atomic_folder
    from cdc_core.metrics import tables as reports

    with atomic_folder(folder) as draft:
        reports.write_tables(draft, tables)
