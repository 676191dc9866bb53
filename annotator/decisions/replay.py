"""Replays the log from nothing, and compares the result with the stored state."""

from collections.abc import Iterator

from sqlalchemy import Connection

from annotator.decisions.changes import STATE, Fields, Key, holds, logged_changes, rows_where


def replay_problems(connection: Connection) -> Iterator[str]:
    state: dict[str, dict[Key, Fields]] = {target: {} for target in STATE}
    for seq, change in logged_changes(connection):
        rows = state[change.target]
        if not holds(rows.get(change.key), change.before):
            yield f"Decision {seq} changes {change.target} {change.key} from a value that it did not have."
        if change.after is None:
            rows.pop(change.key, None)
        else:
            rows[change.key] = rows.get(change.key, {}) | change.after
    for target, replayed in state.items():
        stored = rows_where(connection, target)
        for key in sorted(stored.keys() | replayed.keys()):
            if stored.get(key) != replayed.get(key):
                yield f"{target} {key} is stored as {stored.get(key)}, but the log gives {replayed.get(key)}."
