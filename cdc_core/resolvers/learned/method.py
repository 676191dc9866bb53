"""The settings of `--method learned`."""

from collections.abc import Iterable
from typing import Any

from msgspec.structs import replace

from cdc_core.documents import Document
from cdc_core.progress import Progress
from cdc_core.resolvers.learned.model import LearnedModel
from cdc_core.resolvers.settings import Answers, Method, Setting
from cdc_core.resolvers.streaming.method import RUN_SETTINGS, STREAM_SETTINGS, StreamSettings

_SETTINGS = (
    Setting("model", "file", None, "A model that `namesake train` wrote. By default the shipped one."),
    Setting(
        "threshold",
        "number",
        None,
        "A mention joins its likeliest entity above this probability. By default the model's own.",
    ),
    *(setting for setting in STREAM_SETTINGS if setting.name not in ("link_threshold", "context_weight")),
    *RUN_SETTINGS,
)


def _sampling(values: dict[str, Any]) -> StreamSettings:
    return StreamSettings.pick(values | {"link_threshold": 0})


def _run(documents: Iterable[Document], values: dict[str, Any], progress: Progress) -> Answers:
    from cdc_core.resolvers.learned.resolver import LearnedResolver
    from cdc_core.resolvers.streaming.resolver import run_stream

    model = LearnedModel.load(values["model"])
    if values["threshold"] is not None:
        model = replace(model, threshold=values["threshold"])
    return run_stream(LearnedResolver(_sampling(values), model), documents, values, progress)


METHOD = Method(
    "learned",
    "Streaming, with a trained scorer that both joins spellings and tells namesakes apart. Constant memory.",
    _SETTINGS,
    _run,
    _sampling,
)
