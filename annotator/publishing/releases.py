"""Freeze a project's finished gold as a release."""

import hashlib
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import msgspec
from sqlalchemy import Connection, func, select

from annotator.actors import Actor
from annotator.corpus.documents import corpus_totals, corpus_version
from annotator.corpus.soundness import require_labelled_posts
from annotator.decisions.gold import has_gold, read_gold
from annotator.errors import Conflict, Refusal
from annotator.jobs.queue import start_job
from annotator.jobs.records import Job
from annotator.publishing.exports import labelled_posts, project_stream
from annotator.publishing.report.building import public_report
from annotator.publishing.report.files import datasheet_text
from annotator.publishing.versions import Version, open_release, remember, version_called
from annotator.publishing.weaknesses import weaknesses
from annotator.store.project import Project
from annotator.store.tables.decisions import decisions, labels
from cdc_core.documents import Document
from cdc_core.files import atomic_folder, atomic_path
from cdc_core.formats.documents import format_time
from cdc_core.progress import Progress, no_progress
from cdc_core.release.baselines import chosen_baselines
from cdc_core.release.checksums import checksum
from cdc_core.release.gold import Gold, anonymous
from cdc_core.release.manifest import MANIFEST, Manifest, Release
from cdc_core.release.options import ReleaseOptions
from cdc_core.release.splits import require_keepable, split_gold
from cdc_core.release.writing import Contents, option_weaknesses, write_release, write_split_gold

JOB_KIND = "release"
_NOBODY_FINISHED = "There is nothing to release, as nobody's hunt is finished. Finish a hunt first."


@dataclass(frozen=True)
class Draft:
    """A release that is ready to be written, so that its weaknesses can be shown first."""

    contents: Contents
    fingerprint: str
    corpus_version: int


def draft_release(project: Project, options: ReleaseOptions, earlier: Release | None = None) -> Draft:
    """Names and people stay in the splits that they have in `earlier`."""
    options.check()
    chosen_baselines(options.baselines)
    version = corpus_version(project)
    require_labelled_posts(project)
    with project.reading() as connection:  # one snapshot, as annotators may be at work
        gold = read_gold(project, connection)
        annotators = _annotators(connection)
        report = public_report(project, connection, annotators)
        last_decision = connection.scalar(select(func.max(decisions.c.time))) or 0
    finished = [person for person in gold["entities"] if person["complete"]]
    if not finished:
        raise Refusal(_NOBODY_FINISHED)
    gold = anonymous(gold | {"entities": finished}, annotators)
    times, gold["checksums"] = {}, {}
    for post in labelled_posts(project, gold):
        times[post.id], gold["checksums"][post.id] = post.time, checksum(post.text)
    splits = split_gold(gold, times, options, earlier)
    contents = Contents(
        options,
        gold,
        splits,
        [*weaknesses(report), *option_weaknesses(options, splits)],
        datasheet_text(report, level=2),
        report.facts.languages(),
        format_time(last_decision)[:10],
    )
    draft = Draft(contents, _fingerprint(project, gold), version)
    _require_free_version(project, draft)
    return draft


def _annotators(connection: Connection) -> dict[str, str]:
    """A number for each account, in order of first appearance."""
    found: dict[str, None] = {}
    for table in (decisions, labels):
        first = select(table.c.actor).group_by(table.c.actor).order_by(func.min(table.c.seq), table.c.actor)
        found |= dict.fromkeys(connection.scalars(first))
    return {actor: f"annotator-{number}" for number, actor in enumerate(found, 1)}


def _fingerprint(project: Project, gold: Gold) -> str:
    return hashlib.sha256(msgspec.json.encode([gold, corpus_totals(project)])).hexdigest()


def _require_free_version(project: Project, draft: Draft) -> None:
    """The same gold may be written again, as with its text or its test split for the publisher's own use."""
    taken = version_called(project, draft.contents.options.title)
    if taken and taken.fingerprint != draft.fingerprint:
        where = f" to {taken.folder}" if taken.folder else ""
        raise Conflict(
            f"{taken.title} was released{where}, and the gold or the posts have changed since. Give a new "
            "version, or delete that release if nobody has it yet."
        )


def _require_new_version(project: Project, options: ReleaseOptions) -> None:
    if taken := version_called(project, options.title):
        raise Conflict(f"{taken.title} has been released, and is never overwritten. Give a new version.")


def write_draft(
    project: Project, actor: str, draft: Draft, folder: Path | None, progress: Progress = no_progress
) -> Manifest:
    """With no folder, the release is kept in the project."""
    options = draft.contents.options
    outside = str(folder.resolve()) if folder else None
    version = Version(options.title, draft.fingerprint, actor, time.time(), outside)
    if folder is None:
        _require_new_version(project, options)
        remember(project, version)  # first, so that no folder is ever without its record
    elif (folder / MANIFEST).exists():
        raise Conflict(f"{folder} holds a release, which is never overwritten. Name a new folder.")

    def stream(stage: str, everything: bool) -> Iterator[Document]:
        return project_stream(project, everything, lambda _, done, total: progress(stage, done, total))

    with atomic_folder(folder or version.path(project), fresh=True) as scratch:
        manifest = write_release(scratch, draft.contents, stream, progress)
        if corpus_version(project) != draft.corpus_version:
            raise Conflict(
                "The posts changed while the release was being written. Try again when that is over."
            )
        if folder is None and options.hold_back_test:  # the browser cannot make a second, whole copy
            with atomic_path(version.held_back_file(project)) as private:
                write_split_gold(private, manifest, "test", draft.contents.splits.gold["test"])
    if not version_called(project, options.title):
        with suppress(OSError):  # the project may be read-only
            remember(project, version)
    return manifest


def release_in_project(
    project: Project,
    actor: str,
    options: ReleaseOptions,
    splits_from: str | None = None,
    progress: Progress = no_progress,
) -> Manifest:
    """A whole release in the caller's process, for the Releases page. `splits_from` is a version's id."""
    progress("Reading the gold", 0, None)
    earlier = open_release(project, splits_from) if splits_from else None
    return write_draft(project, actor, draft_release(project, options, earlier), None, progress)


def start_release(project: Project, actor: Actor, options: ReleaseOptions, splits_from: str | None) -> Job:
    options.check()
    _require_new_version(project, options)
    if not has_gold(project, complete_only=True):
        raise Refusal(_NOBODY_FINISHED)
    if splits_from:
        require_keepable(open_release(project, splits_from), options)
    settings = {"actor": actor.name, "options": msgspec.to_builtins(options), "splits_from": splits_from}
    return start_job(project, actor, JOB_KIND, settings, f"Release {options.title}")
