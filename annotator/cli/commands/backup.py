from pathlib import Path

import click


@click.command()
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path),
    help="The file to write. By default a new one in the project's backups folder.",
)
@click.option("--corpus", is_flag=True, help="Copy the posts too. The output is then a new project folder.")
@click.pass_obj
def command(folder: Path, output: Path | None, corpus: bool) -> None:
    """Copy the annotations to one file, and print its path. Safe while serving."""
    from annotator.store.backups import back_up, copy_project
    from annotator.store.project import Project

    if corpus and output is None:
        raise click.UsageError("--corpus needs -o FOLDER, as the copy is as large as the project.")
    with Project(folder) as project:
        click.echo(copy_project(project, output) if corpus and output else back_up(project, output))
