from pathlib import Path

import click

from annotator.cli.terminal import warn


@click.command()
@click.argument("backup", type=click.Path(exists=True, path_type=Path))
@click.pass_obj
def command(folder: Path, backup: Path) -> None:
    """Replace the annotations with a backup's. Safe while serving.

    The annotations that it replaces are kept among the project's backups.
    """
    from annotator.review.integrity import check_project
    from annotator.store.backups import restore
    from annotator.store.project import Project

    kept = restore(folder, backup)
    click.echo(f"Restored {backup}." + (f" The annotations that it replaced are in {kept}." if kept else ""))
    with Project(folder) as project:
        problems = [problem for found in check_project(project).values() for problem in found]
    if problems:
        warn(f"`namesake check` finds problems, {len(problems):,} in all. The first: {problems[0]}")
