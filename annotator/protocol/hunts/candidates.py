"""The spans of a post that may be the person."""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from annotator.corpus.tokens import SIGILS, Token, spaced_terms, tokens
from annotator.protocol.hunts.forms import Form, Forms, squeezed
from annotator.protocol.rows import Occurrence
from cdc_core.documents import PERSON, Document
from cdc_core.names.gazetteer import first_names, ordinary_words
from cdc_core.text.folding import plain

Phrases = Mapping[str, list[tuple[str, ...]]]


class Candidate(NamedTuple):
    occurrence: Occurrence
    spelling: str  # with its sign, if it is a handle or a hashtag
    form: Form | None  # None for a mention that is nothing like their names


def _sign(text: str, start: int) -> str:
    return next((sign for sign in SIGILS if text.startswith(sign, max(0, start - 1), start + 1)), "")


def _name_inside(text: str, token: Token, forms: Forms) -> tuple[int, int]:
    """The name in a hashtag such as #RIPBowie. A handle is a name as a whole."""
    written = text[token.start : token.end].lower()
    if token.term[0] == "#" and len(written) == token.end - token.start:
        for part in map(squeezed, forms.joined + forms.surnames + forms.own_words):
            if len(part) > 3 and (at := written.find(part)) >= 0:
                return token.start + at, token.start + at + len(part)
    return token.start + 1, token.end


def _with_first_name(text: str, before: Token, token: Token, forms: Forms) -> int:
    """Where a surname's mention starts: an unmarked first name in front belongs to it."""
    if token.term in forms.surnames and text[before.end : token.start] == " ":
        named = before.term in first_names() and before.term not in ordinary_words()
        if (named and text[before.start].isupper()) or (len(before.term) > 2 and forms.is_first(before.term)):
            return before.start
    return token.start


def _unmarked(post: Document, forms: Forms, phrases: Phrases) -> Iterator[tuple[int, int, str]]:
    if phrases.keys().isdisjoint(spaced_terms(post.text).split()):
        return
    found = list(tokens(post.text))
    terms = tuple(token.term for token in found)
    taken = [(span.start, span.end) for span in post.mentions or () if span.type == PERSON]
    # The longest first, so that "Dave Cameron" is not cut short at "Dave".
    spans = []
    for at, token in enumerate(found):
        wanted = next(
            (each for each in phrases.get(token.term, ()) if terms[at : at + len(each)] == each), None
        )
        if wanted is None:
            continue
        if token.term.startswith(SIGILS):
            spans.append((*_name_inside(post.text, token, forms), token.term))
            continue
        start = _with_first_name(post.text, found[at - 1], token, forms) if at else token.start
        end = found[at + len(wanted) - 1].end
        spans.append((start, end, plain(post.text[start:end])))
        if start != token.start:
            spans.append((token.start, end, plain(post.text[token.start : end])))
    for start, end, spelling in sorted(spans, key=lambda span: span[0] - span[1]):
        if not any(start < other_end and other_start < end for other_start, other_end in taken):
            taken.append((start, end))
            yield start, end, spelling


def candidates_in(
    post: Document, forms: Forms, phrases: Phrases, form_of: Callable[[str], Form | None]
) -> Iterator[Candidate]:
    """Every person mention that is marked, and every unmarked place where one of the phrases stands."""
    for span in post.mentions or ():
        if span.type == PERSON:
            occurrence = Occurrence(post, span.start, span.end)
            spelling = _sign(post.text, span.start) + occurrence.spelling.lstrip("#@")
            yield Candidate(occurrence, spelling, form_of(spelling))
    for start, end, spelling in _unmarked(post, forms, phrases):
        if form := form_of(spelling):
            yield Candidate(Occurrence(post, start, end, missed=True), spelling, form)
