"""Who is acting."""

from dataclasses import dataclass
from enum import IntEnum


class Role(IntEnum):
    """Each role may do all that the lower ones may."""

    ANNOTATOR = 1
    REVIEWER = 2
    ADMIN = 3


@dataclass(frozen=True)
class Actor:
    name: str
    role: Role


LOCAL = Actor("local", Role.ADMIN)
"""The one person on loopback while a project has no accounts, and whoever runs a command."""
