"""Settings as data, from which both the commands' options and the web forms are drawn."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from cdc_core.errors import SettingError, option_name, setting_label


class ResolverNotice(UserWarning):
    """Something that the user should know about a run that goes on, and can act on."""


@dataclass(frozen=True)
class Setting:
    name: str
    kind: Literal["integer", "number", "choice", "flag", "file", "text"]
    default: Any
    help: str
    choices: tuple[str, ...] = ()
    low: float = 0  # both bounds are allowed values
    high: float = 1
    in_form: bool = True  # False: it makes sense only on the command line
    is_output: bool = False  # a file that is written, not read

    @property
    def option(self) -> str:
        return option_name(self.name)

    @property
    def label(self) -> str:
        return setting_label(self.name)

    def parse(self, value: object) -> Any:
        """The value of the right type, from itself or from text. None and empty text mean the default."""
        if value is None or value == "":
            return self.default
        if self.kind == "file":
            return Path(value) if isinstance(value, str | os.PathLike) else value  # or what it holds, read
        text = str(value).strip()
        if self.kind == "text":
            return text
        if self.kind == "flag":
            if text.lower() in ("true", "on", "1", "false", "off", "0"):
                return text.lower() in ("true", "on", "1")
            wanted = "true or false"
        elif self.kind == "choice":
            if text in self.choices:
                return text
            wanted = "one of " + ", ".join(self.choices)
        else:
            try:
                number = int(text) if self.kind == "integer" else float(text)
                if self.low <= number <= self.high:
                    return number
            except ValueError:
                pass
            noun = "a whole number, in plain digits," if self.kind == "integer" else "a number"
            wanted = f"{noun} from {self.low:,.15g} to {self.high:,.15g}"
        raise SettingError(f"`{self.name}` is {text[:60]!r}, but must be {wanted}.")


def parse_settings(settings: Sequence[Setting], given: Mapping[str, object], owner: str) -> dict[str, Any]:
    """Every setting's value, with the defaults filled in. `owner` says in an error whose they are."""
    known = [setting.name for setting in settings]
    for name, value in given.items():
        # A seed is harmless to a method that draws nothing, and scripts pass one to all.
        if name not in known and name != "seed" and value is not None:
            listed = ", ".join(f"`{each}`" for each in known)
            raise SettingError(f"`{name}` does not go with {owner}, which takes {listed}.")
    return {setting.name: setting.parse(given.get(setting.name)) for setting in settings}
