import json
from pathlib import Path

import click

from annotator.cli.reading import reading_options
from annotator.cli.terminal import progress_bars
from cdc_core.errors import InputError
from cdc_core.formats.documents import ReadOptions, read_documents

_INPUT = click.Path(exists=True, path_type=Path)


@click.command("train-extractor")
@click.argument("files", nargs=-1, required=True, type=_INPUT)
@click.option(
    "-o", "--output", required=True, type=click.Path(dir_okay=False, path_type=Path), help="The model's file."
)
@click.option(
    "--unlabelled",
    multiple=True,
    type=_INPUT,
    help="Posts in which to count how each word is used. Repeatable.  [default: the shipped counts]",
)
@click.option("--test", type=_INPUT, help="Marked posts on which to score the model afterwards.")
@click.option("--credit", default="", help="A note on the training data, kept in the model.")
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
@reading_options
def command(
    files: tuple[Path, ...],
    output: Path,
    unlabelled: tuple[Path, ...],
    test: Path | None,
    credit: str,
    as_json: bool,
    reading: ReadOptions,
) -> None:
    """Train a person extractor on posts in which every person is marked.

    Use it with `--extractor crf:FILE`.
    """
    from cdc_core.extraction.crf.tagger import CrfExtractor
    from cdc_core.extraction.crf.training import train_crf
    from cdc_core.extraction.scoring import score_spans

    if not output.parent.is_dir():
        raise InputError(f"There is no folder {output.parent} to write the model in.")
    held_out = list(read_documents(test, reading)) if test else []
    if test and not any(document.mentions for document in held_out):
        raise InputError(f"{test} has no mentions to score against. Give --test posts with `mentions`.")
    marked = (document for path in files for document in read_documents(path, reading))
    texts = (document.text for path in unlabelled for document in read_documents(path, reading))
    with progress_bars() as progress:
        model = train_crf(marked, texts, credit=credit, progress=progress)
    model.save(output)

    figures = None
    if test:
        score = score_spans(held_out, CrfExtractor(model).extract([document.text for document in held_out]))
        figures = {"precision": score.precision, "recall": score.recall, "f1": score.f1}
    if as_json:
        click.echo(json.dumps({"model": str(output), "test": figures}))
        return
    click.echo(f"Wrote {output}. Use it with --extractor crf:{output}")
    if figures:
        click.echo(
            "Exact spans: precision {precision:.3f}, recall {recall:.3f}, F1 {f1:.3f}".format(**figures)
        )
