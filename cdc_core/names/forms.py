"""The other ways in which posts are likely to write a name."""

from collections import defaultdict
from enum import StrEnum
from functools import cache, lru_cache

from cdc_core.names.gazetteer import first_names
from cdc_core.names.nicknames import name_variants
from cdc_core.names.parsing import Name

_SHORTEST_CUT = 3  # letters of a first name that may stand for it


class FormKind(StrEnum):
    FULL = "full"  # robert valdane
    JOINED = "joined"  # robertvaldane
    NICKNAME = "nickname"  # bob valdane, bobvaldane
    INITIAL = "initial"  # r valdane, rvaldane
    SURNAME = "surname"
    FIRST_NAME = "first name"
    INITIALS = "initials"  # rv


@cache
def _first_names_by_start() -> dict[str, list[str]]:
    found = defaultdict(list)
    for name in first_names():
        found[name[:_SHORTEST_CUT]].append(name)
    return dict(found)


@lru_cache(maxsize=1 << 10)
def longer_names(first: str) -> frozenset[str]:
    """The first names that it may be short for. No list of nicknames has them all."""
    alike = _first_names_by_start().get(first[:_SHORTEST_CUT], ()) if len(first) >= _SHORTEST_CUT else ()
    return frozenset(name for name in alike if name != first and name.startswith(first))


def likely_forms(name: Name) -> dict[str, FormKind]:
    """Spellings in plain form to look for, each with the first kind that gives it."""
    forms = [(" ".join(name.words), FormKind.FULL), (name.letters, FormKind.JOINED)]
    if name.first and name.last:
        first, last = name.first, name.last
        starts = [
            (first, FormKind.FULL),
            *((other, FormKind.NICKNAME) for other in sorted(name_variants(first))),
        ]
        for start, kind in [*starts, (first[0], FormKind.INITIAL)]:
            forms += [(f"{start} {last}", kind), (start + last, FormKind.JOINED if start == first else kind)]
        forms += [(last, FormKind.SURNAME), (first, FormKind.FIRST_NAME)]
        forms += [(name.initials, FormKind.INITIALS), (first[0] + last[0], FormKind.INITIALS)]
    found: dict[str, FormKind] = {}
    for form, kind in forms:
        if len(form) > 1 or not form.isascii():
            found.setdefault(form, kind)
    return found
