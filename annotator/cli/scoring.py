"""The options of every command that reads gold or responses."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from annotator.cli.terminal import warn
from cdc_core.formats.clustering_forms import FORMS
from cdc_core.tables import Table

if TYPE_CHECKING:
    from cdc_core.formats.clusterings.clustering import Clustering, TextOf

FILE = click.Path(exists=True, dir_okay=False, allow_dash=True)
FORM = click.Choice(tuple(FORMS))


@dataclass
class Reader:
    encoding: str | None
    repeats: str
    documents: str | None

    @cached_property
    def text_of(self) -> "TextOf | None":
        if self.documents is None:
            return None
        from cdc_core.formats.documents import read_documents

        return {document.id: document.text for document in read_documents(self.documents)}.get

    def read(self, path: str, format: str | None) -> "Clustering":
        from cdc_core.formats.clusterings import read_clustering

        keep_first = self.repeats == "first"
        return read_clustering(
            path, format, encoding=self.encoding, keep_first=keep_first, warn=warn, text_of=self.text_of
        )


encoding_option = click.option(
    "--encoding", metavar="NAME", help="Such as windows-1252 or utf-16.  [default: utf-8]"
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
    @click.option("--documents", type=FILE, help="The documents, for CoNLL's words and for mentions' texts.")
    @wraps(command)
    def with_reader(
        *args: Any, encoding: str | None, repeats: str, documents: str | None, **given: Any
    ) -> None:
        command(*args, reader=Reader(encoding, repeats, documents), **given)

    return with_reader


def _metric_names(context: click.Context, option: click.Parameter, text: str | None) -> tuple[str, ...]:
    from cdc_core.metrics.scores import METRICS, base_metrics

    names = tuple(dict.fromkeys((text or "").lower().replace(",", " ").split())) or METRICS
    base_metrics(names)  # refuses an unknown name before any file is read
    return names


def scoring_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds `metrics`, `match`, `format`, `gold_format`, `seed`, `as_json` and `reader`."""
    options = (
        click.option(
            "--metrics",
            metavar="A,B",
            callback=_metric_names,
            help="Among ceafe, muc, bcubed, ceafm, lea, blanc and conll.  [default: all]",
        ),
        click.option(
            "--match",
            type=click.Choice(["exact", "overlap"]),
            default="exact",
            show_default=True,
            help="overlap pairs mentions one to one, for systems that find their own spans.",
        ),
        click.option("--format", type=FORM, help="The responses' format, if it is not recognised."),
        click.option("--gold-format", type=FORM, help="Likewise for the gold."),
        click.option(
            "--seed", type=click.IntRange(0), default=0, show_default=True, help="Of the random draws."
        ),
        click.option("--json", "as_json", is_flag=True, help="Print the report as JSON."),
        reader_options,
    )
    for option in reversed(options):
        command = option(command)
    return command


def write_tables(folder: Path, tables: Mapping[str, Table]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, table in tables.items():
        (folder / f"{name}.csv").write_text(table.to_csv(), encoding="utf-8", newline="")
        (folder / f"{name}.tex").write_text(table.to_latex(), encoding="utf-8")
