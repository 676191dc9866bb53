"""English nicknames, from the `nicknames` package."""

from collections import defaultdict
from functools import cache

from nicknames import name_triplets


def nickname_pairs() -> list[tuple[str, str]]:
    """Each full name with each of its nicknames."""
    return [(name, other) for name, relationship, other in name_triplets() if relationship == "has_nickname"]


@cache
def _relations() -> tuple[dict[str, frozenset[str]], dict[str, frozenset[str]]]:
    shorter, longer = defaultdict(set), defaultdict(set)
    for full_name, nickname in nickname_pairs():
        shorter[full_name].add(nickname)
        longer[nickname].add(full_name)
    return (
        {name: frozenset(others) for name, others in shorter.items()},
        {name: frozenset(others) for name, others in longer.items()},
    )


def nicknames_of(name: str) -> frozenset[str]:
    """`robert` → `bob`, `rob`…"""
    return _relations()[0].get(name, frozenset())


def full_names_of(nickname: str) -> frozenset[str]:
    """`bob` → `robert`…"""
    return _relations()[1].get(nickname, frozenset())


def name_variants(name: str) -> frozenset[str]:
    """Its nicknames and the names it is short for."""
    return nicknames_of(name) | full_names_of(name)
