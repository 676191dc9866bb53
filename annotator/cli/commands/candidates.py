from pathlib import Path

import click

from annotator.cli.gold_corpora import FILE, read_resources, resource_options
from annotator.cli.parallel import parallel_options
from annotator.cli.reading import reading_options
from annotator.cli.terminal import progress_bars
from cdc_core.errors import InputError
from cdc_core.formats.documents.options import ReadOptions
from cdc_core.resolvers.pairwise.method import NEIGHBOURS


@click.command("candidates")
@click.argument("documents", type=click.Path(exists=True, allow_dash=True, path_type=Path))
@click.option("--gold", type=FILE, help="Also give each filter's recall of this gold's pairs.")
@click.option("--neighbours", metavar="N", help=NEIGHBOURS.help)
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@resource_options
@parallel_options
@reading_options
def command(
    documents: Path,
    gold: Path | None,
    neighbours: str | None,
    as_json: bool,
    resource_files: dict[str, Path | None],
    workers: int | None,
    scheduler: str | None,
    reading: ReadOptions,
) -> None:
    """Count the pairs that `resolve --method pairwise` would score, by filter."""
    import msgspec

    from cdc_core.executor import open_executor
    from cdc_core.formats.documents import read_documents
    from cdc_core.formats.labelled import read_labelled
    from cdc_core.resolvers.pairwise.candidates import find_candidates
    from cdc_core.resolvers.pairwise.counting import candidate_table
    from cdc_core.resolvers.pairwise.examples import prepare_examples
    from cdc_core.resolvers.pairwise.profiles import profile_corpus

    limit, resources = NEIGHBOURS.parse(neighbours), read_resources(resource_files)
    with progress_bars() as progress, open_executor(workers, scheduler) as executor:
        if gold:
            examples = prepare_examples(
                read_labelled(documents, gold, reading), resources, executor, limit, progress
            )
            table = candidate_table(examples.corpus.profiles, examples.candidates, examples.chain_gold)
        else:
            corpus = profile_corpus(read_documents(documents, reading), resources, executor, progress)
            if not corpus.mentions:
                raise InputError(
                    f"{documents} has no mentions. To find them, run `namesake import` and then "
                    "`namesake export stream`."
                )
            table = candidate_table(corpus.profiles, find_candidates(corpus.profiles, limit, progress))
    records = [dict(zip(map(str.lower, table.columns), row, strict=True)) for row in table.rows]
    click.echo(msgspec.json.encode({"filters": records}) if as_json else f"{table.title}\n{table.to_text()}")
