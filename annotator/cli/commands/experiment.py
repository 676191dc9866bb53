import click

from annotator.cli.groups import PackageGroup


@click.group("experiment", cls=PackageGroup, package="annotator.cli.experiments")
def command() -> None:
    """Run the experiments of the two papers on your own data."""
