"""Divide gold into train, dev and test."""

import hashlib
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from cdc_core.errors import InputError
from cdc_core.release.gold import Gold, Record, all_mentions, part_of, place, read_gold
from cdc_core.release.manifest import Release, Split
from cdc_core.release.options import ReleaseOptions, SplitBy

SPLITS: tuple[Split, ...] = ("train", "dev", "test")


@dataclass
class Splits:
    by: SplitBy
    gold: dict[Split, Gold]
    cuts: list[float] = field(default_factory=list)  # by time: where dev and test begin


def split_at(cuts: Sequence[float], time: float | None) -> Split:
    """Posts with no time stand first in a stream, and so are in train."""
    return SPLITS[0 if time is None else bisect_right(cuts, time)]


def require_keepable(earlier: Release, options: ReleaseOptions) -> None:
    """Refuses an earlier release whose splits cannot be kept."""
    was = earlier.manifest
    if options.split_by not in (None, was.split_by):
        raise InputError(f"{was.title} is split by {was.split_by}, and not by {options.split_by}.")
    if was.split_by == "person" and was.splits["test"].held_back:
        raise InputError(
            f"{was.title} holds back its test people, so its splits cannot be kept. "
            "Keep those of a release that has them, or none."
        )


def split_gold(
    gold: Gold, times: Mapping[str, float | None], options: ReleaseOptions, earlier: Release | None = None
) -> Splits:
    """`times` has each labelled post's. What was in the `earlier` release stays in its split."""
    if earlier:
        require_keepable(earlier, options)
    names = {person["id"]: person["first_name"] for person in gold["entities"] if "first_name" in person}
    by = options.split_by or (earlier.manifest.split_by if earlier else None)
    by = by or ("name" if len(set(names.values())) >= sum(map(bool, options.shares)) else "person")
    if by == "time":
        cuts = earlier.manifest.cuts if earlier else _time_cuts(gold, times, options.shares)
        return Splits(by, _split_times(gold, times, cuts), cuts)
    fixed = _earlier_splits(gold, earlier) if earlier else {}
    return Splits(by, _split_people(gold, names if by == "name" else {}, options.shares, options.seed, fixed))


def _earlier_splits(gold: Gold, earlier: Release) -> dict[str, Split]:
    """By first name, and by person. A person is known by their mentions, as ids may change."""
    records = earlier.manifest.splits
    was = {
        place(mention): split
        for split in earlier.manifest.open_splits()
        for mention in all_mentions(read_gold(earlier, split))
    }
    fixed = {name: split for split, record in records.items() for name in record.names}
    for person in gold["entities"]:
        if known := [was[key] for key in map(place, person["mentions"]) if key in was]:
            fixed[person["id"]] = Counter(known).most_common(1)[0][0]
    return fixed


def _deal(
    sizes: Mapping[str, int], shares: Sequence[float], seed: int, fixed: Mapping[str, Split]
) -> dict[str, Split]:
    """Each group, in a seeded order, goes to the split that is furthest below its share."""
    dealt = {group: fixed[group] for group in sizes if group in fixed}
    share = dict(zip(SPLITS, shares, strict=True))
    filled: Counter[Split] = Counter()
    for group, split in dealt.items():
        filled[split] += sizes[group]
    wanted = [split for split in reversed(SPLITS) if share[split]]
    # Ordered by hash, which no version of Python or NumPy changes.
    for group in sorted(
        sizes.keys() - dealt, key=lambda key: hashlib.sha256(f"{seed} {key}".encode()).digest()
    ):
        dealt[group] = min(wanted, key=lambda split: filled[split] / share[split])
        filled[dealt[group]] += sizes[group]
    return dealt


def _split_people(
    gold: Gold,
    names: Mapping[str, str],
    shares: Sequence[float],
    seed: int,
    earlier: Mapping[str, Split],
) -> dict[Split, Gold]:
    """People with one of `names` stay together. Names and people that `earlier` has keep their split."""
    group_of = {person["id"]: names.get(person["id"], person["id"]) for person in gold["entities"]}
    dealt = _deal(Counter(group_of.values()), shares, seed, earlier)
    people: dict[Split, list[Record]] = defaultdict(list)
    for person in gold["entities"]:
        people[dealt[group_of[person["id"]]]].append(person)

    def part(split: Split) -> Gold:
        own = [name for name in gold["names"] if dealt.get(name) == split] if names else gold["names"]
        return part_of(gold | {"names": own, "entities": people[split]}, lambda mention: True)

    return {split: part(split) for split in SPLITS}


def _time_cuts(gold: Gold, times: Mapping[str, float | None], shares: Sequence[float]) -> list[float]:
    """Where dev and test begin, so that each split has about its share of the gold mentions."""
    found = [times[mention["doc"]] for mention in all_mentions(gold)]
    known = sorted(time for time in found if time is not None)
    if 2 * len(known) <= len(found) or known[0] == known[-1]:
        raise InputError("Most labelled posts have no time, or all have the same, so time cannot split them.")
    known.append(known[-1] + 1)  # for a last split that is to be empty
    untimed = len(found) + 1 - len(known)
    places = (round(len(found) * sum(shares[:at]) / sum(shares)) - untimed for at in (1, 2))
    return [known[max(place, 0)] for place in places]


def _split_times(gold: Gold, times: Mapping[str, float | None], cuts: Sequence[float]) -> dict[Split, Gold]:
    def part(split: Split) -> Gold:
        return part_of(gold, lambda mention: split_at(cuts, times[mention["doc"]]) == split)

    return {split: part(split) for split in SPLITS}
