from contextlib import ExitStack
from pathlib import Path

import click

from annotator.cli.scoring import FILE, Scoring, scoring_options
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
    as_json: bool,
    scoring: Scoring,
) -> None:
    """Score responses against gold, which counts as partial unless --complete.

    With --documents, each is also compared with the baseline that joins mentions of the same name.
    """
    from cdc_core.files import atomic_folder, atomic_output
    from cdc_core.metrics.analysis import analyse
    from cdc_core.metrics.evaluation import evaluate
    from cdc_core.metrics.report import Report
    from cdc_core.metrics.tables import errors_csv, write_tables

    settings = scoring.settings(complete, resamples)
    gold = scoring.gold(gold_file, settings, with_texts=why)
    report = Report(gold.summary, settings, scoring.recorded(), all_counted=bool(scoring.metrics))
    baseline = None
    with ExitStack() as stack:
        error_file = stack.enter_context(atomic_output(errors)) if errors else None
        for number, path in enumerate(responses):
            evaluation = evaluate(gold, scoring.response(path), settings)
            for warning in evaluation.result.warnings:
                warn(warning)
            analysis = analyse(evaluation) if why or error_file else None
            report.add(evaluation, analysis if why else None)
            if analysis and error_file:
                error_file.writelines(errors_csv(path, analysis, header=not number))
            if not number:
                baseline = scoring.baseline(gold, evaluation.matching.response, complete)
            del evaluation, analysis  # before the next response is read
        if baseline:
            report.add_baseline(evaluate(gold, baseline, settings))
        if tables:
            with atomic_folder(tables) as folder:
                write_tables(folder, report.tables())
                (folder / "report.json").write_text(report.to_json(), encoding="utf-8")
    if as_json:  # the text report says these itself
        for omission in gold.summary.omissions():
            warn(omission)
    click.echo(report.to_json() if as_json else report.to_text())
    if gold.summary.unfinished_left_out:
        click.echo("Add --provisional to count everyone.", err=True)
    if not as_json and scoring.reader.documents is None and not baseline:
        click.echo("Give the stream as --documents to compare with the same-name baseline.", err=True)
