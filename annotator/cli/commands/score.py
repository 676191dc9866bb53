from contextlib import ExitStack
from pathlib import Path

import click

from annotator.cli.scoring import FILE, Reader, scoring_options, write_tables
from annotator.cli.terminal import warn


@click.command("score")
@click.argument("gold_file", metavar="GOLD", type=FILE)
@click.argument("responses", metavar="RESPONSE...", type=FILE, nargs=-1, required=True)
@click.option(
    "--complete", is_flag=True, help="The gold holds every mention, so every response entity counts."
)
@click.option(
    "--resamples",
    type=click.IntRange(0, 100_000),
    default=1000,
    show_default=True,
    help="For intervals and the paired test; 0 leaves them out.",
)
@click.option("--why", is_flag=True, help="Add each person's errors, and scores by name, size and ambiguity.")
@click.option(
    "--errors", type=click.Path(dir_okay=False), help="Write every mention at fault to this CSV file."
)
@click.option(
    "--tables",
    type=click.Path(file_okay=False, path_type=Path),
    help="Write the report to this folder, with its tables as CSV and LaTeX.",
)
@scoring_options
def command(
    gold_file: str,
    responses: tuple[str, ...],
    complete: bool,
    resamples: int,
    why: bool,
    errors: str | None,
    tables: Path | None,
    metrics: tuple[str, ...],
    match: str,
    format: str | None,
    gold_format: str | None,
    seed: int,
    as_json: bool,
    reader: Reader,
) -> None:
    """Score responses against gold, which counts as partial unless --complete."""
    from cdc_core.files import atomic_output
    from cdc_core.metrics.analysis import analyse
    from cdc_core.metrics.evaluation import Settings, evaluate, summarise_gold
    from cdc_core.metrics.report import Report
    from cdc_core.metrics.tables import errors_csv

    gold = reader.read(gold_file, gold_format)
    if why and reader.text_of:
        gold = gold.with_texts(reader.text_of)
    settings = Settings(complete, match, metrics, resamples, seed)
    reading = {"repeats": reader.repeats, "format": format, "gold_format": gold_format}
    report = Report(
        summarise_gold(gold), settings, reading | {"encoding": reader.encoding, "documents": reader.documents}
    )
    for warning in report.gold.warnings:
        warn(warning)
    with ExitStack() as stack:
        error_file = stack.enter_context(atomic_output(errors)) if errors else None
        for number, response in enumerate(responses):
            evaluation = evaluate(gold, reader.read(response, format), settings)
            for warning in evaluation.result.warnings:
                warn(warning)
            analysis = analyse(evaluation) if why or error_file else None
            report.add(evaluation, analysis if why else None)
            if analysis and error_file:
                error_file.writelines(errors_csv(response, analysis, header=not number))
            del evaluation, analysis  # before the next response is read
    if tables:
        write_tables(tables, report.tables())
        (tables / "report.json").write_text(report.to_json(), encoding="utf-8")
    click.echo(report.to_json() if as_json else report.to_text())
