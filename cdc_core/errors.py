"""The errors that callers are expected to show to a user."""

import re
from collections.abc import Callable


class InputError(ValueError):
    """Bad input or settings. The message gives the bad value, the likely cause and the fix."""

    def worded(self, name_setting: Callable[[str], str]) -> str:
        """The message for users who know a setting by its `option_name` or its `field_label`."""
        return str(self)


class SettingError(InputError):
    """A fault in settings, which the message names in backticks, as Python callers spell them."""

    def worded(self, name_setting: Callable[[str], str]) -> str:
        return re.sub(r"`([a-z_]+)`", lambda found: name_setting(found[1]), str(self))


def option_name(setting: str) -> str:
    """As the command line has it."""
    return "--" + setting.replace("_", "-")


def setting_label(setting: str) -> str:
    """As a page has it."""
    return setting.replace("_", " ").capitalize()


def field_label(setting: str) -> str:
    """As a message about a form has it."""
    return f"“{setting_label(setting)}”"
