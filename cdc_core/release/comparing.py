"""What changed between two releases. People are matched by their mentions, as their ids may differ."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain
from typing import Literal

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from cdc_core.release.gold import Record, part_of, place, read_gold
from cdc_core.release.manifest import POSTS, Release
from cdc_core.release.tables import read_batches, read_stream
from cdc_core.tables import Cell, Table

Change = Literal[
    "added", "removed", "split", "merged", "mentions changed", "renamed", "moved to another split"
]


class PersonChange(Struct):
    change: Change
    id: str  # in the later release, unless removed or split
    name: str  # empty for someone who may be private
    doc: str  # the post of their first mention
    start: int
    end: int


class Difference(Struct):
    """Counts of one kind of thing. `changed` is of those that both releases have."""

    before: int
    after: int
    added: int
    removed: int
    changed: int


class Comparison(Struct):
    before: str
    after: str
    posts: Difference  # changed: the text, the time or the marked mentions
    mentions: Difference  # changed: given to someone else, or paired with another span of the stream
    people: Difference
    names: Difference  # changed: in another split
    changes: list[PersonChange]
    notes: list[str]

    def table(self) -> Table:
        kinds = {
            "Posts": self.posts,
            "Gold mentions": self.mentions,
            "People": self.people,
            "Names": self.names,
        }
        rows: list[list[Cell]] = [
            [kind, each.before, each.after, each.added, each.removed, each.changed]
            for kind, each in kinds.items()
        ]
        return Table("What changed", ["What", self.before, self.after, "Added", "Removed", "Changed"], rows)

    def people_table(self, most: int) -> Table:
        rows = [
            [each.change.capitalize(), each.id, each.name or "(not named)", each.doc]
            for each in self.changes[:most]
        ]
        return Table("People who changed", ["Change", "Id", "Name", "First post"], rows)


def _splits(release: Release) -> dict[str, str]:
    """The split of each mention that the release shows."""
    return {
        place(mention): split
        for split in release.manifest.open_splits()
        for person in read_gold(release, split)["entities"]
        for mention in person["mentions"]
    }


def _maybe_held_back(splits: dict[str, str], other: Release, shown: dict[str, str]) -> set[str]:
    """Test gold that only one release shows would count as added or removed."""
    if not other.manifest.splits["test"].held_back:
        return set()
    return {key for key, split in splits.items() if split == "test" and key not in shown}


class _Labels:
    def __init__(self, release: Release, splits: dict[str, str], left_out: set[str]) -> None:
        self.split = splits
        gold = part_of(read_gold(release), lambda each: place(each) not in left_out)
        self.people: dict[str, Record] = {person["id"]: person for person in gold["entities"]}
        self.owner = {place(each): key for key, person in self.people.items() for each in person["mentions"]}
        self.spans = {
            place(each): each["stream"] for person in gold["entities"] for each in person["mentions"]
        }
        dealt = {name: split for split, record in release.manifest.splits.items() for name in record.names}
        self.names = dict.fromkeys(gold["names"]) | dealt

    def name(self, key: str) -> str:
        return "" if self.people[key]["name"] == key else self.people[key]["name"]

    def change(self, change: Change, key: str) -> PersonChange:
        first = self.people[key]["mentions"][0]
        return PersonChange(change, key, self.name(key), first["doc"], first["start"], first["end"])

    def places(self, key: str) -> set[str]:
        return set(map(place, self.people[key]["mentions"]))


def compare_releases(before: Release, after: Release) -> Comparison:
    earlier, later = _splits(before), _splits(after)
    old = _Labels(before, earlier, _maybe_held_back(earlier, after, later))
    new = _Labels(after, later, _maybe_held_back(later, before, earlier))
    common = [key for key in old.owner if key in new.owner]
    overlaps = Counter((old.owner[key], new.owner[key]) for key in common)
    successor: dict[str, str] = {}
    predecessor: dict[str, str] = {}
    for (was, now), _ in overlaps.most_common():
        if was not in successor and now not in predecessor:
            successor[was], predecessor[now] = now, was
    moved = {key for key in common if old.split[key] != new.split[key]}
    changes = _changes(old, new, overlaps, successor, moved)
    changed_people = {
        successor.get(each.id) if each.change == "split" else each.id
        for each in changes
        if each.change not in ("added", "removed")
    }
    relabelled = sum(
        successor.get(old.owner[key]) != new.owner[key] or old.spans[key] != new.spans[key] for key in common
    )
    names = old.names.keys() & new.names.keys()
    return Comparison(
        before.manifest.title,
        after.manifest.title,
        _posts(before, after),
        _difference(len(old.owner), len(new.owner), len(common), relabelled),
        _difference(
            len(old.people), len(new.people), len(successor), len(changed_people & predecessor.keys())
        ),
        _difference(
            len(old.names), len(new.names), len(names), sum(old.names[n] != new.names[n] for n in names)
        ),
        changes,
        _notes(before, after, sum(old.split[key] != "test" and new.split[key] == "test" for key in moved)),
    )


def _difference(before: int, after: int, common: int, changed: int) -> Difference:
    return Difference(before, after, after - common, before - common, changed)


def _changes(
    old: _Labels, new: _Labels, overlaps: Counter[tuple[str, str]], successor: dict[str, str], moved: set[str]
) -> list[PersonChange]:
    heirs, sources = Counter(was for was, _ in overlaps), Counter(now for _, now in overlaps)
    changes = [new.change("added", key) for key in new.people if not sources[key]]
    changes += [old.change("removed", key) for key in old.people if not heirs[key]]
    changes += [old.change("split", key) for key in old.people if heirs[key] > 1]
    changes += [new.change("merged", key) for key in new.people if sources[key] > 1]
    for was, now in successor.items():
        found: dict[Change, bool] = {
            "mentions changed": heirs[was] == sources[now] == 1 and old.places(was) != new.places(now),
            "renamed": old.name(was) != new.name(now),
            "moved to another split": not moved.isdisjoint(new.places(now)),
        }
        changes += [new.change(change, now) for change, holds in found.items() if holds]
    return changes


def _posts(before: Release, after: Release) -> Difference:
    def keys(release: Release) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        pairs = (
            (hash(post.id), hash((checksum, post.time, *(post.mentions or ()))))
            for post, checksum in zip(read_stream(release), checksums(release), strict=True)
        )
        both = np.fromiter(chain.from_iterable(pairs), np.int64).reshape(-1, 2)
        return both[:, 0], both[:, 1]

    def checksums(release: Release) -> Iterator[str]:
        for batch in read_batches(release.file(POSTS), ["checksum"]):
            yield from batch["checksum"].to_pylist()

    (old_ids, old), (new_ids, new) = keys(before), keys(after)
    _, in_old, in_new = np.intersect1d(old_ids, new_ids, assume_unique=True, return_indices=True)
    return _difference(len(old), len(new), len(in_old), int(np.count_nonzero(old[in_old] != new[in_new])))


def _notes(before: Release, after: Release, into_test: int) -> list[str]:
    holding = {
        each.manifest.title: None for each in (before, after) if each.manifest.splits["test"].held_back
    }
    notes = [
        f"{title} holds back its test gold, so test gold counts here only where both releases show it."
        for title in holding
    ]
    if into_test:
        notes.append(
            f"{into_test:,} mentions have moved from train or dev into test, so a model that was fitted on "
            f"{before.manifest.title} has seen test gold of {after.manifest.title}."
        )
    return notes
