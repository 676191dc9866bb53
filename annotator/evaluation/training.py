"""The project's gold as training data, and how well a model trained on it does."""

import random
from collections.abc import Mapping

from annotator.corpus.soundness import require_labelled_posts
from annotator.decisions.gold import require_gold
from annotator.evaluation.gold import project_gold
from annotator.publishing.exports import project_stream
from annotator.store.project import Project
from cdc_core.documents import Document, Mention
from cdc_core.experiments.folds import score_held_out, split_people, without_people
from cdc_core.formats.labelled import labelled_corpus
from cdc_core.labelled import LabelledCorpus
from cdc_core.progress import Progress, no_progress
from cdc_core.resolvers.methods import resolve_documents, train_model, trained_method
from cdc_core.resolvers.model import Model

OTHER_POSTS = 30_000
FOLDS = 3


def project_corpus(project: Project, progress: Progress = no_progress) -> LabelledCorpus:
    """The posts with a gold mention, and a uniform sample of the other posts with a mention."""
    require_labelled_posts(project)
    require_gold(project, "to train on")
    gold = project_gold(project)
    labelled = {mention.doc for mention in gold.mentions()}
    kept: list[tuple[int, Document]] = []
    others: list[tuple[int, Document]] = []
    rng = random.Random(0)
    for number, document in enumerate(project_stream(project, progress=progress)):
        if document.id in labelled:
            kept.append((number, document))
        elif len(others) < OTHER_POSTS:
            others.append((number, document))
        elif (slot := rng.randrange(number + 1 - len(kept))) < OTHER_POSTS:
            others[slot] = number, document
    return labelled_corpus(project.folder.name, (document for _, document in sorted(kept + others)), gold)


def compare_with_shipped(
    method: str, training: Mapping[str, object], corpus: LabelledCorpus, progress: Progress
) -> dict[str, float]:
    """F1 on held-out first names, of a model trained on the other names and of the shipped model."""
    folds = split_people(corpus, FOLDS)
    finished = 0

    def still_here(stage: str, done: int, total: int | None) -> None:
        progress("Comparing with the shipped model", finished, FOLDS + 1)

    def respond(model: Model | None) -> dict[Mention, str]:
        nonlocal finished
        response = dict(resolve_documents(corpus.documents, method, {"model": model}, still_here))
        finished += 1
        if corpus.unfinished:  # an unannotated mention may yet prove to be a gold person's
            return {mention: response[mention] for mention in corpus.entities}
        return response

    shipped = respond(None)
    models = (train_model([without_people(corpus, people)], method, training, still_here) for people in folds)
    responses = {"held_out": map(respond, models), "shipped": [shipped] * FOLDS}
    found: dict[str, float] = {"shipped_saw_gold": trained_method(method).load().learnt_from(corpus.entities)}
    for name, by_fold in responses.items():
        scores = score_held_out(corpus.entities, zip(folds, by_fold, strict=True))
        found |= {name: scores["ceafe"].f1, f"{name}_bcubed": scores["bcubed_people"].f1}
    return found
