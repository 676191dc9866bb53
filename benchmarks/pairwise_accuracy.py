"""The pairwise resolver's cross-validated CEAFe F1, and its candidate recall.

python benchmarks/pairwise_accuracy.py NEEL_FOLDER ECB_FOLDER WEPS_FOLDER

The baselines run on the same folds. The thesis's similarity gets, for each corpus, the link threshold
that is best on the very folds that it is scored on.
"""

import argparse
import tempfile
import warnings
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from statistics import mean

from learned_accuracy import LINK_THRESHOLDS
from measure import verdict

from cdc_core.documents import Document, Mention
from cdc_core.executor import Executor
from cdc_core.experiments.folds import held_out_responses, split_folds
from cdc_core.formats.labelled import read_labelled_folder
from cdc_core.labelled import LabelledCorpus
from cdc_core.metrics import score
from cdc_core.resolvers.methods import resolve_documents
from cdc_core.resolvers.pairwise.counting import candidate_table
from cdc_core.resolvers.pairwise.examples import prepare_examples
from cdc_core.resolvers.pairwise.resources import Resources
from cdc_core.resolvers.pairwise.training import train_pairwise
from cdc_core.resolvers.settings import ResolverNotice
from cdc_core.tables import Table

RECALL_TARGETS = {"neel": 0.95, "weps": 0.95}


def ceafe(corpora: Sequence[LabelledCorpus], responses: Sequence[Mapping[Mention, str]]) -> list[float]:
    return [
        100 * score(corpus.entities, response, metrics=["ceafe"])["ceafe"].f1
        for corpus, response in zip(corpora, responses, strict=True)
    ]


def pairwise(model: Path, documents: Sequence[Document], **settings: object) -> dict[Mention, str]:
    return dict(resolve_documents(documents, "pairwise", {"model": model, "workers": 1, **settings}))


def accuracy(corpora: Sequence[LabelledCorpus], seed: int, scratch: Path) -> dict[str, list[float]]:
    folds = split_folds(corpora, seed=seed)
    trained: dict[tuple[str, int], Path] = {}

    def train(classifier: str, parts: Sequence[LabelledCorpus]) -> Path:
        if (classifier, id(parts)) not in trained:
            path = trained[classifier, id(parts)] = scratch / f"{len(trained)}.json"
            train_pairwise(parts, classifier=classifier).save(path)
        return trained[classifier, id(parts)]

    def validated(classifier: str, **settings: object) -> list[float]:
        responses = held_out_responses(
            folds, partial(train, classifier), lambda model, part: pairwise(model, part, **settings).items()
        )
        return ceafe(corpora, responses)

    def thesis(threshold: float) -> list[float]:
        settings = {"sampling": "sequential", "link_threshold": threshold}
        responses = held_out_responses(
            folds, lambda parts: None, lambda _, part: resolve_documents(part, "stream", settings)
        )
        return ceafe(corpora, responses)

    others = [[other for other in corpora if other is not corpus] for corpus in corpora]
    unseen = [
        pairwise(train("svm", rest), corpus.documents) for corpus, rest in zip(corpora, others, strict=True)
    ]
    return {
        "SVM, average link": validated("svm"),
        "SVM, average link, --neighbours 20": validated("svm", neighbours=20),
        "SVM, components": validated("svm", clustering="components"),
        "SVM, components, --threshold 0.95": validated("svm", clustering="components", threshold=0.95),
        "tree, average link": validated("tree"),
        "thesis's similarity, tuned for each": list(map(max, *map(thesis, LINK_THRESHOLDS))),
        "whole corpus, trained on the others only": ceafe(corpora, unseen),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--seed", type=int, default=0, help="of the folds")
    arguments = parser.parse_args()
    if len(arguments.folders) < 2:
        parser.error("give two corpora or more")
    warnings.simplefilter("ignore", ResolverNotice)
    corpora = [read_labelled_folder(folder) for folder in arguments.folders]
    for corpus in corpora:
        examples = prepare_examples(corpus, Resources(), Executor())
        table = candidate_table(examples.corpus.profiles, examples.candidates, examples.chain_gold)
        print(f"{corpus.name}: {table.title}\n{table.to_text()}")
        if target := RECALL_TARGETS.get(corpus.name):
            recall = float(table.rows[-1][-1] or 0)
            verdict(
                f"candidate recall on {corpus.name}", f"{recall:.3f}", f"{target} or more", recall >= target
            )
        print()
    with tempfile.TemporaryDirectory() as scratch:
        results = accuracy(corpora, arguments.seed, Path(scratch))
    columns = ["CEAFe F1", *(corpus.name for corpus in corpora), "mean"]
    print(Table("", columns, [[name, *row, mean(row)] for name, row in results.items()]).to_text())
    headline = mean(results["SVM, average link"])
    verdict("mean CEAFe F1 over 5 folds", f"{headline:.1f}", "72 or more", headline >= 72)


if __name__ == "__main__":
    main()
