"""The one error that callers are expected to show to a user."""


class InputError(ValueError):
    """Bad input or settings. The message gives the bad value, the likely cause and the fix."""
