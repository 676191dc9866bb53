import json
from pathlib import Path
from typing import TYPE_CHECKING

import click

from annotator.cli.corpus_work import ProblemWarnings, corpus_progress, counted, give_way_to_annotators
from annotator.cli.parallel import parallel_options
from annotator.cli.reading import reading_options
from annotator.cli.terminal import warn
from cdc_core.errors import InputError
from cdc_core.extraction.extractors import DEFAULT_EXTRACTOR, EXTRACTOR_CHOICES
from cdc_core.formats.documents import ReadOptions, document_files

if TYPE_CHECKING:
    from annotator.corpus.importing import ImportReport

_COUNTS = ("documents", "mentions", "duplicates", "skipped", "errors")


@click.command("import")
@click.argument("files", nargs=-1, required=True, type=click.Path(allow_dash=True, path_type=Path))
@click.option(
    "--extract",
    type=click.Choice(("auto", "always", "never")),
    default="auto",
    show_default=True,
    help="When to look for mentions. auto: only in documents that have no `mentions` field.",
)
@click.option(
    "--extractor", metavar="SPEC", default=DEFAULT_EXTRACTOR, show_default=True, help=f"{EXTRACTOR_CHOICES}."
)
@click.option("--language", metavar="CODES", help="Keep only posts in these languages, such as en or en,fr.")
@reading_options
@click.option("--strict", is_flag=True, help="Import nothing if any row is bad.")
@click.option("--json", "as_json", is_flag=True, help="Print the counts as JSON.")
@parallel_options
@click.pass_obj
def command(
    folder: Path,
    files: tuple[Path, ...],
    extract: str,
    extractor: str,
    language: str | None,
    reading: ReadOptions,
    strict: bool,
    as_json: bool,
    workers: int | None,
    scheduler: str | None,
) -> None:
    """Add posts to the project, creating it if need be.

    FILES are files, folders, or - for standard input. If an import is interrupted, the same command
    carries on where it stopped.
    """
    from annotator.corpus.importing import check_options, import_files
    from annotator.corpus.languages import language_codes
    from annotator.corpus.preparing import ImportOptions
    from annotator.store.project import Project
    from cdc_core.executor import collect_garbage_seldom

    languages = () if language is None else language_codes(language)
    options = ImportOptions(reading, extract, extractor, languages, strict, workers, scheduler)
    # A mistyped command should leave no empty project behind.
    check_options(options)
    paths = document_files(files)
    give_way_to_annotators()
    collect_garbage_seldom()
    with (
        Project(folder, create=True) as project,
        corpus_progress("Run the same command to carry on.") as progress,
    ):
        if project.is_demo:
            warn(f"{folder} is the demo, so these posts join its made-up ones. --project names another.")
        report = import_files(project, paths, options, progress, ProblemWarnings())
    if report.resumed:
        click.echo("Carried on from an interrupted import. The counts are for this part only.", err=True)
    click.echo(json.dumps({name: getattr(report, name) for name in _COUNTS}) if as_json else _summary(report))
    if report.unreadable:
        raise InputError("\n".join([*report.unreadable, "The other files were imported."]))
    if not (report.documents or report.duplicates or report.skipped or report.resumed):
        if report.errors:
            raise InputError("No row could be imported. The warnings above say why.")
        warn("The input holds no posts: it is empty, or has only a header.")


def _summary(report: "ImportReport") -> str:
    left_out = {
        "already in the project": report.duplicates,
        "in another language": report.other_language,
        "removed earlier": report.removed,
        "notices or without text": report.skipped - report.other_language - report.removed,
        "with errors": report.errors,
    }
    reasons = ", ".join(f"{number:,} {reason}" for reason, number in left_out.items() if number)
    imported = f"Imported {counted(report.documents, 'post')} with {counted(report.mentions, 'mention')}."
    return f"{imported} Left out: {reasons}." if reasons else imported
