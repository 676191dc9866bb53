"""Correcting the span of a row that has copies folded in behind it."""

from annotator.corpus.documents import documents_by_id
from annotator.errors import NotFound
from annotator.store.project import Project
from cdc_core.documents import Mention


def carry_span(project: Project, mentions: list[Mention], start: int, end: int) -> list[Mention]:
    """The first mention becomes `start`–`end`. A copy moves with it if that gives it the same text."""
    documents = documents_by_id(project, {mention.doc for mention in mentions})
    if missing := [mention.doc for mention in mentions if mention.doc not in documents]:
        raise NotFound(f"There is no post with the id {missing[0]!r} in this project.")
    first = mentions[0]
    wanted = documents[first.doc].text[start:end].casefold()

    def carried(mention: Mention) -> Mention:
        shift = mention.start - first.start
        moved = Mention(mention.doc, start + shift, end + shift)
        same = moved.start >= 0 and documents[moved.doc].text[moved.start : moved.end].casefold() == wanted
        return moved if same else mention

    return [carried(mention) for mention in mentions]
