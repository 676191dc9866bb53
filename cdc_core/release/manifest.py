"""A release's manifest: what it is, how it was split, and the hash of each of its files."""

import hashlib
import json
import re
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from cdc_core.errors import InputError
from cdc_core.release.options import SplitBy

FORMAT = "namesake-release"
FORMAT_VERSION = 1
MANIFEST = "manifest.json"
POSTS, MENTIONS = "data/posts.parquet", "data/mentions.parquet"
PEOPLE, BASELINES = "data/people.parquet", "data/baselines.parquet"

Split = Literal["train", "dev", "test"]

Count = Annotated[int, Meta(ge=0)]


class About(Struct, frozen=True):
    """What the publisher says of the dataset."""

    name: str
    version: str
    description: str = ""
    license: str = ""  # an identifier such as cc-by-4.0
    authors: tuple[str, ...] = ()
    url: str = ""
    date: str = ""  # the day of the last decision, so that no clock changes the bytes


class Counts(Struct):
    """Of the stream, and of the gold on it."""

    posts: Count
    stream_mentions: Count
    mentions: Count
    people: Count


class SplitRecord(Counts):
    """Splits by time each have a part of the stream; the others have all of it."""

    names: list[str] = []
    held_back: bool = False


class BaselineScore(Struct):
    baseline: str
    split: str  # or "all"
    metrics: dict[str, list[float | None]]  # F1 and the ends of its interval, as fractions
    trained_on_gold: bool = False


class Manifest(Struct, kw_only=True):
    format: str = FORMAT
    format_version: int = FORMAT_VERSION
    made_with: str
    about: About
    counts: Counts  # without gold that is held back
    outside_stream: Count  # gold mentions that stand for no mention of the stream
    has_text: bool
    split_by: SplitBy
    seed: int
    cuts: list[float] = []  # by time: where dev and test begin, in seconds since 1970
    splits: dict[Split, SplitRecord]
    weaknesses: list[str]
    baselines: list[BaselineScore] = []
    files: dict[str, str] = {}  # path → SHA-256

    @property
    def title(self) -> str:
        return f"{self.about.name} {self.about.version}"

    @property
    def stem(self) -> str:
        """For a file's name."""
        return re.sub(r"[^\w.-]", "-", self.title, flags=re.ASCII)

    def open_splits(self) -> list[Split]:
        """Those whose gold is in the release."""
        return [split for split, record in self.splits.items() if not record.held_back]


def gold_file(split: str | None = None) -> str:
    return f"gold-{split}.json" if split else "gold.json"


def labels_file(split: str) -> str:
    return f"data/labels-{split}.parquet"


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def json_bytes(value: object) -> bytes:
    """Indented, for files that people read and compare."""
    return (json.dumps(msgspec.to_builtins(value), indent=2, ensure_ascii=False) + "\n").encode()


class _Header(Struct):
    format: str
    format_version: int


class Release:
    """A release's folder. Each file is checked against the manifest when it is first asked for."""

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder)
        self.manifest = _read_manifest(self.folder)
        self._checked: set[str] = set()

    def file(self, name: str) -> Path:
        path = self.folder / name
        if name not in self._checked:
            if not path.is_file():
                raise InputError(f"The release lacks {path}. Fetch the whole folder again.")
            if file_hash(path) != self.manifest.files.get(name):
                raise InputError(
                    f"{path} is not the file that was released: its hash differs from the manifest's. It may "
                    "be cut short, edited, or a Git LFS pointer, or Git may have changed its line ends. "
                    "Fetch it again; with Git, use `git -c core.autocrlf=false clone`."
                )
            self._checked.add(name)
        return path


def _read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    if not path.is_file():
        raise InputError(
            f"{folder} is not a release, as it has no {MANIFEST}. Name the folder that has one, "
            "and unpack an archive first."
        )
    content = path.read_bytes()
    try:
        header = msgspec.json.decode(content, type=_Header)
        if header.format == FORMAT and header.format_version > FORMAT_VERSION:
            raise InputError(f"{folder} was released by a newer Namesake. Upgrade this one.")
        return msgspec.json.decode(content, type=Manifest)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise InputError(f"{path} is not a release's manifest: {error}.") from None
