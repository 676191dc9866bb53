"""Make a run's response and score it. What pages need is saved, so none of them reads the response."""

import secrets
import shutil
import time
import warnings
from collections.abc import Iterator, Mapping
from typing import Any

import msgspec
import numpy as np
from filelock import FileLock

from annotator.actors import Actor
from annotator.corpus.documents import corpus_totals, corpus_version
from annotator.decisions.gold import gold_document
from annotator.errors import Conflict
from annotator.runs.exports import GoldFingerprints, fingerprint, project_stream, project_texts
from annotator.runs.run_records import (
    Run,
    Upload,
    new_resolver_run,
    read_record,
    response_file,
    run_folder,
    write_record,
)
from annotator.store.project import Project
from cdc_core.errors import InputError
from cdc_core.files import atomic_output
from cdc_core.formats.clusterings import Clustering, read_clustering, write_response
from cdc_core.formats.clusterings.clustering import Row
from cdc_core.formats.clusterings.gold_json import gold_from_json
from cdc_core.metrics.analysis import Analysis, analyse
from cdc_core.metrics.breakdowns import Group, breakdowns
from cdc_core.metrics.evaluation import (
    Comparison,
    GoldSummary,
    Result,
    Settings,
    compare,
    evaluate,
    summarise_gold,
)
from cdc_core.progress import Progress, no_progress
from cdc_core.resolvers.methods import resolve_documents
from cdc_core.resolvers.settings import ResolverNotice
from cdc_core.version import __version__

_RESOLVED, _SCORED, _TALLY = "resolved.json", "scored.json", "tally.npz"


class Resolved(msgspec.Struct):
    version: str
    corpus_version: int
    seconds: float
    notices: list[str]


class Scored(msgspec.Struct):
    version: str
    time: float
    settings: Settings
    gold: GoldSummary
    gold_fingerprint: str
    result: Result
    breakdowns: dict[str, list[Group]]
    analysis: str  # the name of its folder


def resolved_of(project: Project, run: Run) -> Resolved | None:
    return read_record(run_folder(project, run) / _RESOLVED, Resolved)


def scored_of(project: Project, run: Run) -> Scored | None:
    return read_record(run_folder(project, run) / _SCORED, Scored)


def analysis_of(project: Project, run: Run, scored: Scored) -> Analysis:
    return Analysis.load(run_folder(project, run) / scored.analysis)


def is_current(project: Project, run: Run, scored: Scored | None) -> bool:
    """Whether scoring again would change nothing."""
    was = scored.gold_fingerprint if scored else fingerprint({"entities": []})
    return was == project.held(GoldFingerprints).current(run.complete_only)


def resolve_and_score(
    project: Project,
    actor: Actor,
    method: str = "stream",
    settings: Mapping[str, Any] | None = None,
    title: str = "",
    progress: Progress = no_progress,
) -> Run:
    """A whole run in the caller's process."""
    run = new_resolver_run(project, actor, method, dict(settings or {}), title)
    carry_out(project, run, progress)
    return run


def carry_out(project: Project, run: Run, progress: Progress) -> Scored | None:
    """None if there is no gold yet. The response is kept, to be scored later."""
    with FileLock(run_folder(project, run) / "lock"):
        if run.method and not resolved_of(project, run):
            _resolve(project, run, run.method, progress)
        progress("Reading the response", 0, None)
        notices: list[str] = []
        upload = run.upload or Upload(run.title)
        response = read_clustering(
            response_file(project, run),
            upload.format,
            encoding=upload.encoding,
            keep_first=upload.keep_first,
            warn=notices.append,
            text_of=project_texts(project),
            name=upload.name,
        )
        progress("Scoring", 0, None)
        scored = _score(project, run, response, notices)
        folder = run_folder(project, run)
        if scored:
            write_record(folder / _SCORED, scored)
        else:
            (folder / _SCORED).unlink(missing_ok=True)
        for older in folder.glob("analysis-*"):
            if not scored or older.name != scored.analysis:
                shutil.rmtree(older, ignore_errors=True)
        return scored


def _resolve(project: Project, run: Run, method: str, progress: Progress) -> None:
    began, version = time.monotonic(), corpus_version(project)
    total, written = corpus_totals(project).mentions, 0

    def resolver_progress(stage: str, done: int, of: int | None) -> None:
        if of is not None:  # a resolver cannot know how long a stream is, but the project does
            progress(stage, done, of)

    def rows() -> Iterator[Row]:
        nonlocal written
        documents = project_stream(project, progress=lambda _, done, __: progress("Resolving", done, total))
        for mention, entity in resolve_documents(documents, method, run.settings, resolver_progress):
            written += 1
            yield *mention, entity

    with warnings.catch_warnings(record=True) as caught, atomic_output(response_file(project, run)) as out:
        warnings.simplefilter("always", ResolverNotice)
        write_response(rows(), out)
        if not written:
            raise InputError(
                "The project has no mentions to resolve. Import posts, or run `namesake extract`."
            )
    notices = dict.fromkeys(str(notice.message) for notice in caught if notice.category is ResolverNotice)
    resolved = Resolved(__version__, version, time.monotonic() - began, list(notices))
    write_record(run_folder(project, run) / _RESOLVED, resolved)


def _score(project: Project, run: Run, response: Clustering, notices: list[str]) -> Scored | None:
    document = gold_document(project, run.complete_only)
    gold = gold_from_json(document, "The gold")
    if not len(gold):
        return None
    settings = Settings(match="overlap" if run.upload and run.upload.by_overlap else "exact")
    evaluation = evaluate(gold, response, settings)
    analysis = analyse(evaluation)
    folder = run_folder(project, run) / f"analysis-{secrets.token_hex(4)}"
    folder.mkdir()
    analysis.save(folder)
    np.savez(folder / _TALLY, **evaluation.tally)  # type: ignore[arg-type]
    result = msgspec.structs.replace(
        evaluation.result, file=run.title, warnings=notices + evaluation.result.warnings
    )
    groups = breakdowns(gold, analysis.people)
    return Scored(
        __version__,
        time.time(),
        settings,
        summarise_gold(gold),
        fingerprint(document),
        result,
        groups,
        folder.name,
    )


def paired_test(project: Project, first: tuple[Run, Scored], second: tuple[Run, Scored]) -> list[Comparison]:
    if first[1].gold_fingerprint != second[1].gold_fingerprint:
        raise Conflict(
            "These runs were scored against different gold, so they cannot be tested against each other."
        )
    tallies = []
    for run, scored in (first, second):
        with np.load(run_folder(project, run) / scored.analysis / _TALLY) as saved:
            tallies.append((run.title, dict(saved)))
    return compare(tallies, first[1].settings)
