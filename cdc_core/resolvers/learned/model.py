"""The scorer: one weight for each sign that a mention belongs to an entity, and a threshold."""

import math
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

import msgspec

from cdc_core.errors import InputError

SHIPPED_MODEL = Path(__file__).with_name("default.json")
MAX_MODEL_BYTES = 1_000_000


class Sign(NamedTuple):
    """Training starts from `prior`, and keeps the weight on the side of 0 that `direction` gives.

    Small gold has few rivals for a name. Left free, weights that it hardly tests do harm in a long stream.
    """

    name: str
    prior: float
    direction: Literal[-1, 0, 1]


SIGNS = (
    Sign("bias", -1.0, 0),
    Sign("same_name", 0.5, 1),
    Sign("contained", 0.0, 1),
    Sign("same_last_word", 0.5, 1),
    Sign("spelling", 0.5, 1),
    Sign("first_word_differs", -2.0, -1),
    Sign("rarity", 1.0, 1),
    Sign("one_word", 0.0, 0),
    Sign("ambiguity", -1.0, -1),
    Sign("outnamed", -2.0, -1),
    Sign("best_context", 3.0, 1),
    Sign("mean_context", 0.0, 1),
    Sign("context_lead", 3.0, 1),
    Sign("length", -2.0, -1),
    Sign("length_times_context", 4.0, 1),
    Sign("same_document", 1.0, 1),
    Sign("popularity", 0.5, 1),
    Sign("recency", 0.5, 1),
    Sign("other_names", 0.5, 1),
)
SIGN_NAMES = tuple(sign.name for sign in SIGNS)


class LearnedModel(msgspec.Struct, frozen=True, kw_only=True):
    format: Literal["namesake-learned"] = "namesake-learned"
    version: Literal[1] = 1
    trained_on: dict[str, int] = {}  # gold mentions, by corpus
    threshold: Annotated[float, msgspec.Meta(ge=0, le=1)]
    weights: dict[str, Annotated[float, msgspec.Meta(ge=-1000, le=1000)]]

    def save(self, path: Path | str) -> None:
        Path(path).write_bytes(msgspec.json.format(msgspec.json.encode(self)) + b"\n")

    @classmethod
    def load(cls, path: Path | str | None = None) -> "LearnedModel":
        """The shipped model, unless a file is given."""
        advice = "Give a file that `namesake train --method learned` wrote."
        with Path(path or SHIPPED_MODEL).open("rb") as file:
            content = file.read(MAX_MODEL_BYTES)
        try:
            model = msgspec.json.decode(content.decode("utf-8-sig"), type=cls)
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            raise InputError(f"{path} is not a model for --method learned ({error}). {advice}") from error
        if odd := sorted(model.weights.keys() ^ set(SIGN_NAMES)):
            raise InputError(f"{path} has a missing or unknown weight, {odd[0][:60]!r}. {advice}")
        return model


def logit(probability: float) -> float:
    if probability in (0, 1):
        return math.inf if probability else -math.inf
    return math.log(probability / (1 - probability))
