"""The append-only log, the state that follows from it, and undo."""
