"""The settings of `--method pairwise`."""

from collections.abc import Iterable
from typing import Any

from cdc_core.documents import Document
from cdc_core.progress import Progress
from cdc_core.resolvers.settings import Answers, Method, Setting

CLUSTERINGS = ("average", "components")
CLASSIFIERS = ("svm", "tree")
TRAINED_METHODS = ("pairwise", "learned")

RESOURCE_SETTINGS = (
    Setting(
        "aliases", "file", None, "A table of known aliases, with the columns name and alias.", in_form=False
    ),
    Setting(
        "knowledge_base",
        "file",
        None,
        "Articles as JSON Lines: title, text, aliases, categories.",
        in_form=False,
    ),
    Setting("thesaurus", "file", None, "A table with the columns category and word.", in_form=False),
    Setting(
        "dossiers",
        "file",
        None,
        "Gold JSON, whose people serve as aliases and articles. This inflates a score against that gold.",
        in_form=False,
    ),
)
NEIGHBOURS = Setting(
    "neighbours",
    "integer",
    None,
    "The most partners that one mention may pick. By default 20, and more for a small input.",
    low=2,
    high=2000,
)


def _run(documents: Iterable[Document], values: dict[str, Any], progress: Progress) -> Answers:
    from cdc_core.resolvers.pairwise.resolver import run_pairwise

    return run_pairwise(documents, values, progress)


METHOD = Method(
    "pairwise",
    "Scores likely pairs of mentions with a trained classifier, then clusters them. Holds all in memory.",
    (
        Setting("model", "file", None, "A model from `namesake train`, in place of the shipped one."),
        Setting(
            "clustering",
            "choice",
            "average",
            "Average link, or the connected components of the pairs above the threshold.",
            CLUSTERINGS,
        ),
        Setting(
            "threshold", "number", None, "The score above which mentions are joined. By default the model's."
        ),
        NEIGHBOURS,
        *RESOURCE_SETTINGS,
        Setting("seed", "integer", 0, "Seed of the pairs that average link samples.", high=10**15 - 1),
        Setting(
            "workers",
            "integer",
            None,
            "Local processes to use. By default one a core.",
            low=1,
            high=256,
            in_form=False,
        ),
        Setting("scheduler", "text", None, "Run on the Dask cluster at this address.", in_form=False),
    ),
    _run,
)
