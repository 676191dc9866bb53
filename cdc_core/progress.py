"""How long work tells its caller where it stands."""

from collections.abc import Callable

Progress = Callable[[str, int, int | None], None]
"""Called with the stage's name, the amount done and the total if known. It may raise to cancel."""


def no_progress(stage: str, done: int, total: int | None) -> None:
    """The default for callers that show nothing."""
