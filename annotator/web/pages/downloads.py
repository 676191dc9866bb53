"""The gold and the stream as downloads, sent while they are made."""

import tempfile
from typing import Literal

from flask import Blueprint, Response, send_file
from msgspec import Struct

from annotator.actors import Role
from annotator.errors import Refusal
from annotator.publishing.exports import GoldChoice, export_gold, export_stream
from annotator.web.access import allow
from annotator.web.requests import current_project, parse_fields

blueprint = Blueprint("downloads", __name__, url_prefix="/downloads")


class GoldForm(GoldChoice):
    unfinished: Literal["include", "omit"] | None = None  # one menu for two opposite choices


class StreamChoice(Struct):
    all: bool = False


@blueprint.get("/gold")
@allow(Role.REVIEWER)
def gold() -> Response:
    choice = parse_fields(GoldForm)
    choice.provisional |= choice.unfinished == "include"
    choice.complete_only |= choice.unfinished == "omit"
    export = export_gold(current_project(), choice, "choose “Include them in any format”")
    if export.empty:  # a download has nowhere to show a warning
        raise Refusal(export.warnings[0])
    # Made whole first, as a format can refuse a mention and a download cannot be called back.
    whole = tempfile.TemporaryFile()  # noqa: SIM115
    whole.writelines(export.content)
    whole.seek(0)
    return _attached(send_file(whole, "application/octet-stream"), "gold" + choice.suffix)


@blueprint.get("/stream")
@allow(Role.REVIEWER)
def stream() -> Response:
    return _attached(
        Response(export_stream(current_project(), parse_fields(StreamChoice).all)), "stream.jsonl"
    )


def _attached(response: Response, name: str) -> Response:
    response.mimetype = "application/octet-stream"
    response.headers.set("Content-Disposition", "attachment", filename=name)
    return response
