"""Rebuild a release's task from a reader's own posts, for the posts that still match."""

import hashlib
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from itertools import chain, starmap
from pathlib import Path
from typing import Any

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from cdc_core.documents import Document
from cdc_core.errors import InputError
from cdc_core.files import atomic_folder
from cdc_core.formats.documents import encode_document
from cdc_core.formats.documents.fields import is_made_up
from cdc_core.formats.files import UNDECODABLE, open_text
from cdc_core.progress import Progress, no_progress
from cdc_core.release.baselines import ALL, score_baselines
from cdc_core.release.gold import (
    Gold,
    Record,
    gold_counts,
    part_of,
    read_gold,
    release_note,
    with_mentions,
    write_gold,
)
from cdc_core.release.manifest import BASELINES, POSTS, BaselineScore, Release, Split, gold_file, json_bytes
from cdc_core.release.matching import Found, Matcher, TextMatcher
from cdc_core.release.splits import SPLITS, split_at
from cdc_core.release.tables import read_batches, read_stream
from cdc_core.tables import Cell, Table

POST_LIST = "posts.txt"
COVERAGE = "coverage.json"


class Rehydrated(Struct):
    """What survived. `coverage` is by split, and `all`: posts, mentions and people, each as [kept, of]."""

    name: str
    version: str
    posts: dict[str, int]  # the stream's: absent, changed, not_shared, repaired and same
    coverage: dict[str, dict[str, list[int]]]
    posts_digest: str  # two readers who have the same posts get the same
    baselines: list[BaselineScore]  # the release's own answers, scored on those posts

    def table(self) -> Table:
        def cells(kept: int, of: int) -> list[Cell]:
            return [kept, 1000 * kept // of / 10 if of else None]  # rounded down, so that 100 means all

        rows = [[split, *chain(*starmap(cells, parts.values()))] for split, parts in self.coverage.items()]
        return Table("What survived", ["Split", "Posts", "%", "Gold mentions", "%", "People", "%"], rows)


class _Written:
    """What writing the stream finds out."""

    def __init__(self, labelled: Iterable[str]) -> None:
        self.posts: Counter[Split] = Counter()
        self.spans: Counter[Split] = Counter()
        self.texts: dict[str, str | None] = dict.fromkeys(labelled)


def rehydrate(
    release: Release,
    readings: Sequence[Iterable[Document]],
    folder: Path,
    shared_with: Sequence[Iterable[str]] = (),
    by_text: bool = False,
    progress: Progress = no_progress,
) -> Rehydrated:
    """Writes the stream and the gold. With no `readings`, the release's own texts are used.

    Each reading is the reader's posts, and a later one is tried only if some text has not matched.
    `shared_with` has the ids of the posts that each other reader has. `by_text` ignores the
    posts' ids.
    """
    if not readings and not release.manifest.has_text:
        raise InputError(
            f"{release.manifest.title} holds no text. Name the files that have your copy of the posts."
        )
    # An id that an import made up follows from the text as it was written, escapes and all.
    by_text = bool(readings) and (by_text or is_made_up(_first_id(release)))
    # Any other folder may hold a gold.json that cannot be made again.
    is_repeat = (folder / COVERAGE).is_file()
    with atomic_folder(folder, fresh=not is_repeat) as draft:
        result = _fill(draft, release, readings, shared_with, by_text, progress)
        written = {path.name for path in draft.iterdir()}
    for name in {name for split in SPLITS for name in (gold_file(split), _stream_file(split))} - written:
        (folder / name).unlink(missing_ok=True)  # of another release
    return result


def _stream_file(split: Split) -> str:
    return f"stream-{split}.jsonl"


def _fill(
    folder: Path,
    release: Release,
    readings: Sequence[Iterable[Document]],
    shared_with: Sequence[Iterable[str]],
    by_text: bool,
    progress: Progress,
) -> Rehydrated:
    manifest = release.manifest
    golds = {split: read_gold(release, split) for split in (None, *manifest.open_splits())}
    checksums = golds[None]["checksums"]
    with tempfile.TemporaryFile(dir=folder) as spool:
        progress("Reading the release", 0, None)
        matcher = (TextMatcher if by_text else Matcher)(release, checksums, spool)
        offered = matcher.offer(readings[0] if readings else read_stream(release))
        for another in readings[1:]:
            if (matcher.found == Found.CHANGED).any():
                matcher.offer(another)
        _require_matches(matcher, release, offered)
        for ids in shared_with:
            matcher.keep_only(ids)
        kept = matcher.kept()[: manifest.counts.posts]
        if not kept.any():
            raise InputError("The other reader's list has none of your posts. It may be of another release.")
        written = _write_stream(release, matcher, checksums, folder, progress)

    # A release with texts has these mentions' own, and needs no post to vouch for them.
    vouched = set(matcher.outside_stream if not readings else ())

    def survives(mention: Record) -> bool:
        return written.texts[mention["doc"]] is not None or mention["doc"] in vouched

    def with_text(mention: Record) -> Record:
        text = written.texts[mention["doc"]]
        if text is None:
            return mention
        doc, start, end = mention["doc"], mention["start"], mention["end"]
        return {"doc": doc, "start": start, "end": end, "text": text[start:end]} | mention

    digest = hashlib.sha256(np.packbits(kept).tobytes()).hexdigest()[:12]
    parts: dict[str, Gold] = {}
    for split, gold in golds.items():
        part = with_mentions(part_of(gold, survives), with_text)
        own = [split] if split and manifest.cuts else SPLITS
        counts = gold_counts(
            part, sum(written.posts[each] for each in own), sum(written.spans[each] for each in own)
        )
        part["release"] = release_note(manifest, split, counts) | {"posts_digest": digest}
        del part["checksums"]
        write_gold(folder / gold_file(split), part)
        parts[split or ALL] = part

    progress("Scoring the baselines", 0, None)
    found = np.bincount(matcher.found[: manifest.counts.posts], minlength=len(Found))
    del matcher  # it is the larger part of the memory
    result = Rehydrated(
        manifest.about.name,
        manifest.about.version,
        {state.name.lower(): int(found[state]) for state in Found},
        {split: part["release"]["coverage"] for split, part in parts.items()},
        digest,
        _baselines(release, parts, kept),
    )
    (folder / COVERAGE).write_bytes(json_bytes(result))
    return result


def _require_matches(matcher: Matcher, release: Release, offered: int) -> None:
    if matcher.kept().any():
        return
    if not offered:
        raise InputError("No post could be read from your files. They may be empty, or every row at fault.")
    if matcher.found.any():
        cause = (
            f"{np.count_nonzero(matcher.found):,} have its ids, but other texts. They may have been cleaned "
            "or shortened, or the wrong column was read as the text."
        )
    elif isinstance(matcher, TextMatcher):
        cause = "None has one of its texts. Check which column was read as the text."
    else:
        cause = (
            f"None has one of its ids, which look like {_first_id(release)!r}. Check which column was read "
            "as the id, or give --by-text if the posts have no lasting ids."
        )
    raise InputError(f"None of the {offered:,} posts that were read is in {release.manifest.title}. {cause}")


def _first_id(release: Release) -> str:
    return str(next(read_batches(release.file(POSTS), ["id"]))["id"][0])


def _write_stream(
    release: Release, matcher: Matcher, labelled: Iterable[str], folder: Path, progress: Progress
) -> _Written:
    manifest, written = release.manifest, _Written(labelled)
    outside = set(matcher.outside_stream)
    posts = chain(read_stream(release), (Document(doc, "") for doc in matcher.outside_stream))
    total = int(matcher.kept().sum())
    with ExitStack() as stack:

        def opened(name: str) -> Any:
            return stack.enter_context((folder / name).open("wb"))

        stream, listed = opened("stream.jsonl"), opened(POST_LIST)
        periods = {split: opened(_stream_file(split)) for split in SPLITS if manifest.cuts}
        for done, post in enumerate(matcher.filled(posts)):
            if done % 10_000 == 0:
                progress("Writing the stream", done, total)
            listed.write(f"{post.id}\n".encode())
            if post.id in written.texts:
                written.texts[post.id] = post.text
            if post.id in outside:
                continue
            split, line = split_at(manifest.cuts, post.time), encode_document(post)
            written.posts[split] += 1
            written.spans[split] += len(post.mentions or ())
            stream.write(line)
            if periods:
                periods[split].write(line)
    return written


def _baselines(release: Release, parts: dict[str, Gold], kept: NDArray[np.bool_]) -> list[BaselineScore]:
    methods = dict.fromkeys(score.baseline for score in release.manifest.baselines)
    if not methods:
        return []
    sizes = [batch["mentions"].to_numpy() for batch in read_batches(release.file(POSTS), ["mentions"])]
    mentions = np.repeat(kept, np.concatenate(sizes))
    return score_baselines(release.file(BASELINES), methods, release.manifest, parts, mentions)


def read_post_list(path: Path) -> Iterator[str]:
    """Another reader's `posts.txt`."""
    with open_text(path, None) as lines:
        for line in lines:
            if UNDECODABLE.search(line):
                raise InputError(f"{path} is not UTF-8 text. Use the {POST_LIST} that `rehydrate` wrote.")
            yield from {line.rstrip("\r\n"), line.strip()}  # an id may itself end in a space
