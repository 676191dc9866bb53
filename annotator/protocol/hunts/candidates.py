"""The spans of a post that may be the person."""

from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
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


class Post:
    """A document with its tokens, as it is searched again whenever the person's forms change."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.plain = plain(document.text)
        self.terms = spaced_terms(document.text).split()
        people = (span for span in document.mentions or () if span.type == PERSON)
        self.marked = [Occurrence(document, span.start, span.end) for span in people]
        self.spellings = [
            _sign(document.text, each.start) + each.spelling.lstrip("#@") for each in self.marked
        ]

    @cached_property
    def tokens(self) -> list[Token]:
        return list(tokens(self.document.text))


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


def _unmarked(post: Post, forms: Forms, phrases: Phrases) -> Iterator[tuple[int, int, str]]:
    if phrases.keys().isdisjoint(post.terms):
        return
    text, found = post.document.text, post.tokens
    terms = tuple(token.term for token in found)
    taken = [(each.start, each.end) for each in post.marked]
    spans = []
    for at in [at for at, term in enumerate(terms) if term in phrases]:
        token = found[at]
        if any(start <= token.start and token.end <= end for start, end in taken):
            continue
        # The longest first, so that "Dave Cameron" is not cut short at "Dave".
        wanted = next((each for each in phrases[token.term] if terms[at : at + len(each)] == each), None)
        if wanted is None:
            continue
        if token.term.startswith(SIGILS):
            spans.append((*_name_inside(text, token, forms), token.term))
            continue
        start = _with_first_name(text, found[at - 1], token, forms) if at else token.start
        end = found[at + len(wanted) - 1].end
        spans.append((start, end, plain(text[start:end])))
        if start != token.start:
            spans.append((token.start, end, plain(text[token.start : end])))
    for start, end, spelling in sorted(spans, key=lambda span: span[0] - span[1]):
        if not any(start < other_end and other_start < end for other_start, other_end in taken):
            taken.append((start, end))
            yield start, end, spelling


def candidates_in(
    post: Post, forms: Forms, phrases: Phrases, form_of: Callable[[str], Form | None]
) -> Iterator[Candidate]:
    """Every person mention that is marked, and every unmarked place where one of the phrases stands."""
    for occurrence, spelling in zip(post.marked, post.spellings, strict=True):
        yield Candidate(occurrence, spelling, form_of(spelling))
    for start, end, spelling in _unmarked(post, forms, phrases):
        if form := form_of(spelling):
            yield Candidate(Occurrence(post.document, start, end, missed=True), spelling, form)
