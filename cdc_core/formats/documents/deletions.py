"""The ids of posts to remove, from platforms' deletion notices or a plain list."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

from cdc_core.errors import InputError
from cdc_core.formats.delimited import UNCLOSED, Unclosed
from cdc_core.formats.documents import platforms
from cdc_core.formats.documents.columns import choose_columns, listed
from cdc_core.formats.documents.fields import is_rounded, label
from cdc_core.formats.documents.folders import document_files
from cdc_core.formats.documents.json_splitting import load_json
from cdc_core.formats.documents.options import OnProblem, Problem, ReadOptions, refuse
from cdc_core.formats.documents.recognising import Sheet, recognise
from cdc_core.formats.files import LineError, Source, content_suffix, open_text

_DEFAULTS = ReadOptions()


def read_deletions(
    source: Source, options: ReadOptions = _DEFAULTS, on_problem: OnProblem | None = None
) -> Iterator[str]:
    """Posts that stand between the notices, as in a saved stream, are passed over."""
    report = on_problem or refuse
    for path in document_files([source]):
        with open_text(path, options.encoding) as file:
            found = recognise(file, content_suffix(path), options, main_field="id")
            records = _id_cells(found, options) if isinstance(found, Sheet) else found.raw
            try:
                for line, raw in records:
                    try:
                        value = _deleted_id(load_json(raw)) if found.format == "json" else _listed_id(raw)
                        if is_rounded(value):
                            raise InputError(f"A spreadsheet has rounded the id {value}. Save ids as text.")
                        name = label(value, "id")
                    except InputError as error:
                        report(Problem(file.name, line, str(error)))
                    except (AttributeError, KeyError, TypeError) as error:
                        report(Problem(file.name, line, f"The notice lacks its id ({error!r:.100})."))
                    else:
                        if name:
                            yield name
            except LineError as fault:
                report(Problem(fault.file, fault.line, fault.message))


def _listed_id(cell: str | Unclosed) -> str:
    if isinstance(cell, Unclosed):
        raise InputError(UNCLOSED)
    return cell.strip()


def _id_cells(sheet: Sheet, options: ReadOptions) -> Iterator[tuple[int, Any]]:
    rows = sheet.rows
    place = choose_columns(sheet.headers, options.columns()).get("id")
    if place is None:
        if len(sheet.headers) > 1:
            raise InputError(
                f"{sheet.file.name}: No column is known to hold the ids. The columns are "
                f"{listed(sheet.headers)}. Name one with --id-column."
            )
        place, rows = 0, chain([(1, sheet.headers)] if options.header else [], rows)  # a bare list
    for line, cells in rows:
        if isinstance(cells, Unclosed):
            yield line, cells
        elif place < len(cells):
            yield line, cells[place]


def _deleted_id(record: Any) -> object:
    if not isinstance(record, dict):
        return record  # an array of ids
    if isinstance(record.get("data"), dict):  # Twitter's v2 compliance stream
        record = record["data"]
    if notice := record.get("delete"):
        post = notice.get("status") or notice.get("tweet") or {}  # a deleted like has neither
        return post.get("id_str") or post.get("id")
    if record.get("action") == "delete":  # the result of a Twitter batch compliance job
        return record["id"]
    if record.get("event") == "delete":  # Mastodon's stream
        return record["payload"]
    commit = record.get("commit") or {}
    if commit.get("operation") == "delete" and commit.get("collection") == platforms.BLUESKY_POST:
        return platforms.jetstream_uri(record)
    if "created_utc" in record and (record.get("body") or record.get("selftext")) in platforms.REDDIT_GONE:
        return platforms.reddit_id(record)
    return record["id"] if record.keys() == {"id"} else None
