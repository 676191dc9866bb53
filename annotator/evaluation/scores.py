"""Score a run. What pages need is saved, so none of them reads the response."""

import secrets
import shutil
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from filelock import FileLock

from annotator.actors import Actor
from annotator.corpus.soundness import require_labelled_posts
from annotator.evaluation.gold import GoldDigests, baseline_response, corpus_state, gold_for_run, project_gold
from annotator.evaluation.models import trained_on_gold
from annotator.evaluation.responses import Resolved, make_response, resolved_of
from annotator.evaluation.runs import (
    Run,
    read_record,
    remembered_runs,
    resolver_run,
    response_file,
    run_folder,
    save_run,
    write_record,
)
from annotator.store.project import Project
from cdc_core.files import atomic_folder
from cdc_core.formats.clusterings import Clustering, read_clustering
from cdc_core.metrics.analysis import Analysis, analyse
from cdc_core.metrics.breakdowns import Group, breakdowns
from cdc_core.metrics.comparing import Comparison, Contender, compare
from cdc_core.metrics.evaluation import Result, evaluate, mentions_digest
from cdc_core.metrics.scored_gold import GoldSummary
from cdc_core.metrics.settings import Settings
from cdc_core.metrics.uncertainty import Tallies
from cdc_core.progress import Progress, no_progress
from cdc_core.resolvers.methods import DEFAULT_METHOD
from cdc_core.version import __version__

_SCORED = "scored.json"
_TALLIES = ("tally.npz", "tally-by-name.npz")


class Scored(msgspec.Struct):
    """Release 1.0.0 wrote only the fields that have no default. Its scores always count as out of date."""

    version: str
    time: float
    settings: Settings
    gold: GoldSummary
    gold_fingerprint: str
    result: Result
    breakdowns: dict[str, list[Group]]
    analysis: str  # the name of its folder
    corpus: str = ""  # its state at the time
    stream: str = ""  # the digest of the mentions that the response was made for
    baseline: Result | None = None  # on the stream at the time
    against_baseline: list[Comparison] = []
    trained_on_gold: bool = False
    proposed: int = 0  # gold mentions that were accepted as this system proposed them


def scored_of(project: Project, run: Run) -> Scored | None:
    scored = read_record(run_folder(project, run) / _SCORED, Scored)
    if scored and not scored.corpus:
        scored.result.answered = scored.result.gold_mentions_found / scored.gold.mentions
        scored.trained_on_gold, scored.gold.warnings = bool(run.model), []
    return scored


def analysis_of(project: Project, run: Run, scored: Scored) -> Analysis:
    return Analysis.load(run_folder(project, run) / scored.analysis)


def tallies_of(project: Project, run: Run, scored: Scored) -> Tallies:
    paths = (run_folder(project, run) / scored.analysis / name for name in _TALLIES)
    return [_load_tally(path) for path in paths if path.exists()]


def _load_tally(path: Path) -> dict[str, Any]:
    with np.load(path) as saved:
        return dict(saved)


def is_current(project: Project, run: Run, scored: Scored | None) -> bool:
    """Whether scoring again would change nothing."""
    digest = project.held(GoldDigests).current(_settings(run))
    if scored is None:
        return digest is None
    return (scored.gold_fingerprint, scored.corpus) == (digest, corpus_state(project))


def resolve_and_score(
    project: Project,
    actor: Actor,
    method: str = DEFAULT_METHOD,
    settings: Mapping[str, Any] | None = None,
    title: str = "",
    progress: Progress = no_progress,
) -> Run:
    """A whole run in the caller's process."""
    run = save_run(project, resolver_run(project, actor, method, settings or {}, title))
    carry_out(project, run, progress)
    return run


def carry_out(project: Project, run: Run, progress: Progress) -> Scored | None:
    """None if there is no gold yet. The response is kept, to be scored later."""
    require_labelled_posts(project)
    with FileLock(run_folder(project, run) / "lock"):
        corpus, baseline = corpus_state(project), baseline_response(project, progress)
        resolved = resolved_of(project, run) or make_response(
            project, run, mentions_digest(baseline), progress
        )
        progress("Scoring", 0, None)
        scored = _score(project, run, resolved, baseline, corpus)
        keep_score(project, run, scored)
        return scored


def keep_score(project: Project, run: Run, scored: Scored | None) -> None:
    """In place of any earlier one."""
    folder = run_folder(project, run)
    if scored:
        write_record(folder / _SCORED, scored)
    else:
        (folder / _SCORED).unlink(missing_ok=True)
    for older in folder.glob("analysis-*"):
        if not scored or older.name != scored.analysis:
            shutil.rmtree(older, ignore_errors=True)


def _settings(run: Run) -> Settings:
    if run.upload and run.upload.by_overlap:
        return Settings(match="overlap", spans="annotated", provisional=run.provisional)
    return Settings(provisional=run.provisional)


def _score(
    project: Project, run: Run, resolved: Resolved, baseline: Clustering, corpus: str
) -> Scored | None:
    settings, labels = _settings(run), project_gold(project)
    gold = gold_for_run(labels, settings)
    if gold is None:
        return None
    evaluation = evaluate(gold, read_clustering(response_file(project, run), name="The response"), settings)
    result = msgspec.structs.replace(evaluation.result, file=run.title)
    analysis, analysis_name = analyse(evaluation), f"analysis-{secrets.token_hex(4)}"
    with atomic_folder(run_folder(project, run) / analysis_name) as folder:
        analysis.save(folder)
        for name, tally in zip(_TALLIES, evaluation.tallies, strict=False):
            np.savez(folder / name, **tally)  # type: ignore[arg-type]
    same_name = evaluate(gold, baseline, settings)
    pair = Contender(result, evaluation.tallies), Contender(same_name.result, same_name.tallies)
    mentions, sources = list(gold.labels.mentions()), _sources_like(project, run)
    made = gold.labels.provenance
    return Scored(
        version=__version__,
        time=time.time(),
        settings=settings,
        gold=gold.summary,
        gold_fingerprint=gold.summary.digest,
        result=result,
        breakdowns=breakdowns(gold.labels, analysis.people),
        analysis=analysis_name,
        corpus=corpus,
        stream=resolved.stream or result.digest,
        baseline=same_name.result,
        against_baseline=compare([pair], settings)[0],
        trained_on_gold=trained_on_gold(run.method, run.model, mentions),
        proposed=sum(each in made and not sources.isdisjoint(made[each].proposed_by) for each in mentions),
    )


def _sources_like(project: Project, run: Run) -> set[str]:
    """The names under which this run, or another of the same resolver and model, gives proposals."""
    twins = [run] if run.upload else remembered_runs(project)
    return {twin.source for twin in twins if (twin.method, twin.model) == (run.method, run.model)}
