"""Methods and their settings as data, from which both the command's options and the web form are drawn."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from cdc_core.documents import Document, Mention
from cdc_core.errors import InputError
from cdc_core.progress import Progress

Answers = Iterator[tuple[Mention, str]]


class ResolverNotice(UserWarning):
    """Something that the user should know about a run that goes on."""


def option_name(name: str) -> str:
    return "--" + name.replace("_", "-")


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

    @property
    def option(self) -> str:
        return option_name(self.name)

    @property
    def label(self) -> str:
        return self.name.replace("_", " ").capitalize()

    def parse(self, value: object) -> Any:
        """The value of the right type, from itself or from text. None and empty text mean the default."""
        if value is None or value == "":
            return self.default
        text = str(value).strip()
        if self.kind == "text":
            return text
        if self.kind == "file":
            return Path(str(value))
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
        raise InputError(f"{self.option} is {text[:60]!r}, but must be {wanted}.")


@dataclass(frozen=True)
class Method:
    """`run` and `check` get a value for every setting. `check` refuses values that clash."""

    name: str
    summary: str
    settings: tuple[Setting, ...]
    run: Callable[[Iterable[Document], dict[str, Any], Progress], Answers]
    check: Callable[[dict[str, Any]], object] | None = None

    def parse(self, given: Mapping[str, object]) -> dict[str, Any]:
        """Every setting's value, with the defaults filled in."""
        known = {setting.name for setting in self.settings}
        for name, value in given.items():
            # A seed is harmless to a method that draws nothing, and scripts pass one to all.
            if name not in known and name != "seed" and value is not None:
                options = ", ".join(setting.option for setting in self.settings)
                raise InputError(
                    f"{option_name(name)} is not an option of --method {self.name}, which takes {options}."
                )
        values = {setting.name: setting.parse(given.get(setting.name)) for setting in self.settings}
        if self.check:
            self.check(values)
        return values
