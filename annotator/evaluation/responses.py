"""Make a run's response, by a resolver or from an upload, and record what it was made from."""

import time
import warnings
from collections.abc import Iterator
from pathlib import Path

import msgspec

from annotator.corpus.documents import corpus_version
from annotator.evaluation.models import stored_model
from annotator.evaluation.runs import (
    ResponseUpload,
    Run,
    read_record,
    require_mentions,
    response_file,
    run_folder,
    upload_file,
    write_record,
)
from annotator.intake.advice import in_response_form_words
from annotator.publishing.exports import project_stream, project_texts
from annotator.store.project import Project
from cdc_core.documents import Document
from cdc_core.errors import InputError, field_label
from cdc_core.files import atomic_output
from cdc_core.formats.clusterings import Clustering, read_clustering, write_response
from cdc_core.formats.clusterings.clustering import Row
from cdc_core.formats.clusterings.gold import on_stream_spans
from cdc_core.progress import Progress
from cdc_core.resolvers.methods import TRAINED_METHODS, resolve_documents
from cdc_core.resolvers.model import Model
from cdc_core.resolvers.settings import ResolverNotice
from cdc_core.version import __version__

_RESOLVED = "resolved.json"


class Resolved(msgspec.Struct):
    version: str
    corpus_version: int
    seconds: float
    notices: list[str]
    stream: str = ""  # for an upload, the digest of the stream's mentions when it came
    trained_on: list[str] = []


def resolved_of(project: Project, run: Run) -> Resolved | None:
    return read_record(run_folder(project, run) / _RESOLVED, Resolved)


def make_response(project: Project, run: Run, stream: str, progress: Progress) -> Resolved:
    """An upload is kept as ids and offsets alone, so that no run holds the text of a post."""
    began, version = time.monotonic(), corpus_version(project)
    notices: list[str] = []
    model = _model(project, run)
    with atomic_output(response_file(project, run)) as out:
        if run.upload:
            progress("Reading the upload", 0, None)
            write_response(_uploaded_rows(project, run, run.upload, notices), out)
        else:
            write_response(_resolved_rows(project, run, model, progress, notices), out)
    trained_on = [
        data.name + (f" ({data.mentions:,} mentions)" if data.mentions else "")
        for data in (model.trained_on if model else ())
    ]
    seconds = time.monotonic() - began
    resolved = Resolved(__version__, version, seconds, notices, stream if run.upload else "", trained_on)
    write_record(run_folder(project, run) / _RESOLVED, resolved)
    upload_file(project, run).unlink(missing_ok=True)
    return resolved


def _model(project: Project, run: Run) -> Model | None:
    if run.model:
        return stored_model(project, run.model)
    return TRAINED_METHODS[run.method].load() if run.method in TRAINED_METHODS else None


def read_upload(project: Project, path: Path, upload: ResponseUpload, notices: list[str]) -> Clustering:
    """Its faults are told in the words of the form that it came from."""
    try:
        return read_clustering(
            path,
            upload.format,
            encoding=upload.encoding,
            keep_first=upload.keep_first,
            warn=notices.append,
            text_of=project_texts(project),
            name=upload.name,
            entity_ids=upload.entity_ids,
        )
    except InputError as error:
        raise InputError(in_response_form_words(error.worded(field_label))) from None


def _uploaded_rows(project: Project, run: Run, upload: ResponseUpload, notices: list[str]) -> Iterator[Row]:
    if not upload_file(project, run).exists():
        raise InputError(f"{upload.name} was deleted, as it held a post that was removed. Upload it again.")
    response = read_upload(project, upload_file(project, run), upload, notices)
    return (response if upload.by_overlap else on_stream_spans(response)).rows()


def _resolved_rows(
    project: Project, run: Run, model: Model | None, progress: Progress, notices: list[str]
) -> Iterator[Row]:
    require_mentions(project)
    reading = True

    def resolver_progress(stage: str, done: int, total: int | None) -> None:
        # A resolver cannot know how long the stream is, so until that ends its place says more.
        if total is not None or not reading:
            progress(stage, done, total)

    def documents() -> Iterator[Document]:
        nonlocal reading
        yield from project_stream(project, progress=lambda _, done, total: progress("Resolving", done, total))
        reading = False

    settings = run.settings | ({"model": model} if model else {})
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", ResolverNotice)
        for mention, entity in resolve_documents(documents(), run.method, settings, resolver_progress):
            yield *mention, entity
    notices += dict.fromkeys(str(notice.message) for notice in caught if notice.category is ResolverNotice)
