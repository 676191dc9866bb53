from pathlib import Path

import click


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="Any other address needs accounts.")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=5000, show_default=True, help="0 takes a free one."
)
@click.option(
    "--allow-host",
    "allowed_hosts",
    metavar="NAME",
    multiple=True,
    help="A further name or address that people type to reach this server. May be repeated.",
)
@click.option(
    "--behind-proxy",
    "proxy",
    metavar="[ADDRESS]",
    is_flag=False,
    flag_value="127.0.0.1",
    help="Requests come through an HTTPS proxy at this address, or at 127.0.0.1 if none is given.",
)
@click.pass_obj
def command(folder: Path, host: str, port: int, allowed_hosts: tuple[str, ...], proxy: str | None) -> None:
    """Serve the web app."""
    from annotator.store.project import Project
    from annotator.web.server import serve

    def announce(url: str) -> None:
        click.echo(f"Serving {folder} at {url} (Ctrl-C stops it)")

    with Project(folder) as project:
        serve(project, host, port, allowed_hosts=allowed_hosts, proxy=proxy, on_ready=announce)
