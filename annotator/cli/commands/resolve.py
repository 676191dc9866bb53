import csv
import signal
import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Any

import click

from annotator.cli.reading import reading_options, warn_problem
from annotator.cli.terminal import progress_bars, warn
from cdc_core.documents import Document
from cdc_core.errors import InputError
from cdc_core.files import atomic_output
from cdc_core.formats.documents import ReadOptions, read_documents
from cdc_core.progress import no_progress
from cdc_core.resolvers.methods import METHOD_NAMES, load_method, resolve_documents
from cdc_core.resolvers.settings import Setting


def _method_options() -> list[click.Parameter]:
    """One option for each name among the methods' settings. The chosen method checks the values."""
    by_name: dict[str, dict[str, Setting]] = {}
    for method in METHOD_NAMES:
        for setting in load_method(method).settings:
            by_name.setdefault(setting.name, {})[method] = setting
    options: list[click.Parameter] = []
    for settings in by_name.values():
        methods_by_help: dict[str, list[str]] = {}
        for method, setting in settings.items():
            methods_by_help.setdefault(_described(setting), []).append(method)
        options.append(
            click.Option(
                [setting.option],
                is_flag=setting.kind == "flag" or None,
                default=None,
                metavar="NAME" if setting.choices else setting.kind.upper(),
                help=" ".join(f"({', '.join(methods)}) {text}" for text, methods in methods_by_help.items()),
            )
        )
    return options


def _described(setting: Setting) -> str:
    choices = f" One of {', '.join(setting.choices)}." if setting.choices else ""
    default = "" if setting.default is None else f"  [default: {setting.default}]"
    return setting.help + choices + default


@click.command("resolve")
@click.argument("documents", type=click.Path(exists=True, allow_dash=True))
@click.option("-o", "--output", metavar="FILE", default="-", help="The response.  [default: standard output]")
@click.option("--method", type=click.Choice(METHOD_NAMES), default="stream", show_default=True)
@click.option("--skip-bad-lines", is_flag=True, help="Warn of a line that cannot be read, and go on.")
@reading_options
def command(
    documents: str, output: str, method: str, skip_bad_lines: bool, reading: ReadOptions, **settings: Any
) -> None:
    """Say which mentions refer to the same entity.

    Writes one row a mention, in input order. With - for DOCUMENTS, the streaming methods answer each
    line of standard input as it arrives. Needs no project.
    """
    _refuse_overwriting(documents, output, settings["save_state"])
    streams = any(setting.name == "block_size" for setting in load_method(method).settings)
    live = streams and _is_pipe(documents)
    if live and settings["block_size"] is None:
        settings["block_size"] = 1
    bars = nullcontext(no_progress) if output == "-" and sys.stdout.isatty() else progress_bars()
    with bars as progress, warnings.catch_warnings():
        warnings.showwarning = lambda message, *_, **__: warn(str(message))
        read = read_documents(documents, reading, warn_problem if skip_bad_lines else None, progress)
        read = _expecting_mentions(_until_stopped(read) if live else read)
        answers = resolve_documents(read, method, settings, progress)
        with atomic_output(output) as out:
            rows = csv.writer(out, delimiter="\t", lineterminator="\n")
            rows.writerow(("doc", "start", "end", "entity"))
            for (doc, start, end), entity in answers:
                rows.writerow((doc, start, end, entity))
                if live:
                    out.flush()


command.params[3:3] = _method_options()


def _is_pipe(documents: str) -> bool:
    if documents == "-":
        return not sys.stdin.seekable() or sys.stdin.isatty()
    return not (Path(documents).is_file() or Path(documents).is_dir())


def _refuse_overwriting(*paths: str | None) -> None:
    named = [Path(path).resolve() for path in paths if path and path != "-"]
    for path in named:
        if named.count(path) > 1:
            raise InputError(f"{path} is named twice. The documents, -o and --save-state need a file each.")


def _expecting_mentions(documents: Iterable[Document]) -> Iterator[Document]:
    total = unmarked = 0
    for document in documents:
        total += 1
        unmarked += document.mentions is None
        yield document
    advice = "To find their mentions, run `namesake import` and then `namesake export stream`."
    if unmarked and unmarked == total:
        raise InputError(f'No document has a "mentions" field, so there is nothing to resolve. {advice}')
    if unmarked:
        warn(f'{unmarked:,} of {total:,} documents have no "mentions" field. {advice}')


def _until_stopped(documents: Iterator[Document]) -> Iterator[Document]:
    """Ctrl-C and SIGTERM end an endless input between two documents, so the response and state are whole."""
    waiting = stopped = False

    def stop(*_: object) -> None:
        nonlocal stopped
        stopped = True
        if waiting:
            raise KeyboardInterrupt

    earlier = {number: signal.signal(number, stop) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        with suppress(KeyboardInterrupt, StopIteration):
            while not stopped:
                waiting = True
                document = next(documents)
                waiting = False
                yield document
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
