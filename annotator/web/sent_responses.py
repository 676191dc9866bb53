"""A system's response as a form sends it, to be scored or taken as proposals."""

from typing import IO, Literal

from flask import request
from msgspec import Struct

from annotator.evaluation.runs import ResponseUpload
from annotator.web.requests import parse_fields
from cdc_core.errors import InputError

MAX_UPLOAD_BYTES = 4 << 30


class ReadingForm(Struct):
    format: str | None = None
    encoding: str | None = None
    repeats: Literal["refuse", "first"] = "refuse"
    entity_ids: Literal["global", "per-document"] | None = None
    by_overlap: bool = False


def sent_response() -> tuple[IO[bytes], ResponseUpload]:
    """Call it before any field is read, as it raises the limit on the request's size."""
    request.max_content_length = MAX_UPLOAD_BYTES
    form, file = parse_fields(ReadingForm), request.files.get("response")
    if file is None or not file.filename:
        raise InputError("No file came with the form. Choose a response to upload.")
    name = " ".join(file.filename.replace("\\", "/").rpartition("/")[2].split()) or "response"
    return file.stream, ResponseUpload(
        name, form.format, form.encoding, form.repeats == "first", form.by_overlap, form.entity_ids
    )
