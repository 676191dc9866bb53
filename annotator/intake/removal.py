"""Removing posts from everything in a project that holds their words.

Tables are covered by their `doc` column. A package that keeps such words in files has a module
`forgetting`, whose `forget_posts(project, ids)` erases them and returns lines for the report.
"""

import os
from collections.abc import Collection, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path

from annotator.actors import Actor
from annotator.corpus.removing import (
    Deletion,
    delete_documents,
    needs_scrub,
    plan_deletion,
    removed_ids,
    scrub,
)
from annotator.decisions.log import take_in_new_posts
from annotator.decisions.removal import LostLabel, forget_documents, labels_to_lose, remember_removed
from annotator.intake.quotations import erase_from_jobs, uploads_holding
from annotator.intake.uploads import discard_upload
from annotator.store.layout import BACKUPS_FOLDER
from annotator.store.project import Project
from cdc_core.files import clear_drafts
from cdc_core.progress import Progress, no_progress


@dataclass
class Removal:
    deletion: Deletion
    labels: list[LostLabel]
    copies: list[str] = field(default_factory=list)  # uploads and copies of the corpus that were deleted
    notes: list[str] = field(default_factory=list)  # what else was erased, in sentences


def preview_removal(project: Project, ids: Collection[str]) -> Removal:
    deletion = plan_deletion(project, ids)
    return Removal(deletion, labels_to_lose(project, deletion.ids))


def remove_posts(
    project: Project, actor: Actor, ids: Collection[str], progress: Progress = no_progress
) -> Removal:
    """Takes the posts and their traces out. `erase_removed` must follow.

    It also finishes any earlier removal that was cut short, or that a restored backup did not know of.
    """
    deletion = plan_deletion(project, ids, remember_removed(project, removed_ids(project)))
    removal = Removal(deletion, labels_to_lose(project, deletion.ids))
    if not deletion.ids:
        return removal
    forget_documents(project, actor, deletion.ids)
    # What is found by the posts' words comes before the words go, so that a second try finds it too.
    erase_from_jobs(project, deletion)
    for upload in uploads_holding(project, deletion):
        discard_upload(project, upload.id)
        removal.copies.append(f"the upload {upload.title}")
    delete_documents(project, deletion, progress)
    forget_documents(project, actor, ())  # a label may have been saved meanwhile
    for module in _forgetting_modules():
        removal.notes += import_module(module).forget_posts(project, deletion.ids)
    take_in_new_posts(project)
    if needs_scrub(project):
        for copy in (project.folder / BACKUPS_FOLDER).glob("*-corpus-format-*.sqlite"):
            copy.unlink()
            removal.copies.append(f"{BACKUPS_FOLDER}/{copy.name}")
    for folder, _, _ in os.walk(project.folder):  # which lets a running job's drafts vanish under it
        clear_drafts(Path(folder))
    with closing(project.annotations.raw_connection()) as raw:
        raw.cursor().execute("PRAGMA wal_checkpoint(TRUNCATE)")  # the old pages still hold the words
    return removal


def erase_removed(project: Project, progress: Progress = no_progress) -> None:
    """The slow part, which rewrites the corpus if any removal has left text in it."""
    if needs_scrub(project):
        scrub(project, progress)


def _forgetting_modules() -> Iterator[str]:
    for file in sorted(Path(__file__).parents[1].glob("*/forgetting.py")):
        yield f"annotator.{file.parent.name}.forgetting"
