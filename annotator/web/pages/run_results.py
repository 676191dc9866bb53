"""One run's scores, two runs side by side, the posts behind each error, and their tables as files."""

import io
from typing import Annotated, Literal

from flask import Blueprint, Response, render_template, request, send_file
from msgspec import Meta, Struct, json

from annotator.actors import Role
from annotator.corpus.documents import documents_by_id
from annotator.errors import NotFound, Refusal
from annotator.evaluation.comparing import Compared, ScoredRun, baselines, compare_runs, scored_run
from annotator.evaluation.responses import resolved_of
from annotator.evaluation.runs import get_run, latest_jobs, list_runs, may_delete, response_file
from annotator.evaluation.scores import analysis_of, is_current
from annotator.proposals.sources import active_names
from annotator.web.access import allow, current_actor
from annotator.web.requests import current_project, parse_fields
from cdc_core.errors import setting_label
from cdc_core.metrics import tables
from cdc_core.metrics.analysis import KINDS
from cdc_core.metrics.evaluation import interval_note
from cdc_core.metrics.scores import HEADLINE_METRICS
from cdc_core.resolvers.methods import TRAINED_METHODS
from cdc_core.tables import Table

blueprint = Blueprint("run_results", __name__, url_prefix="/runs")

PAGE_SIZE = 50
PIECES_SHOWN = 12
Page = Annotated[int, Meta(ge=1, le=10**9)]


class Paging(Struct):
    page: Page = 1

    def rows(self) -> slice:
        return slice((self.page - 1) * PAGE_SIZE, self.page * PAGE_SIZE)


class ErrorChoice(Paging):
    kind: Literal["split", "merged", "missing", "right"] | None = None


def _scored(run_id: str) -> ScoredRun:
    run = get_run(current_project(), run_id)
    score = scored_run(current_project(), run)
    if score is None:
        raise NotFound(f"The run “{run.title}” has no score yet.")
    return score


def _file(content: bytes, name: str) -> Response:
    return send_file(io.BytesIO(content), as_attachment=True, download_name=name)


def _table_file(table: Table, name: str, kind: str) -> Response:
    return _file((table.to_csv() if kind == "csv" else table.to_latex()).encode(), f"{name}.{kind}")


@blueprint.get("/table.<any(csv, tex):kind>")
@allow(Role.ANNOTATOR)
def runs_table(kind: str) -> Response:
    scores = [score for run in list_runs(current_project()) if (score := scored_run(current_project(), run))]
    if not scores:
        raise NotFound("No run has a score yet.")
    results = [score.result for score in scores] + [result for result, _ in baselines(scores)]
    return _table_file(tables.responses_table(results, HEADLINE_METRICS), "runs", kind)


@blueprint.get("/<run_id>")
@allow(Role.ANNOTATOR)
def run_page(run_id: str) -> str:
    project, paging = current_project(), parse_fields(Paging)
    run = get_run(project, run_id)
    # The job first: if it has ended, its score is already there to be read.
    job, score = latest_jobs(project).get(run.id), scored_run(project, run)
    details = {}
    if score:
        scored = score.scored
        details = {
            "scored": scored,
            "scores": tables.scores_table(scored.result, tables.shown_metrics(scored.result)),
            "interval_note": interval_note(scored.gold),
            "breakdowns": tables.breakdown_tables(scored.breakdowns),
            "people": tables.worst_first(analysis_of(project, run, scored).people)[paging.rows()],
        }
    return render_template(
        "runs/run.html",
        run=run,
        job=job if job and job.state != "done" else None,
        score=score,
        resolved=resolved_of(project, run),
        has_response=response_file(project, run).exists(),
        setting_label=setting_label,
        gives_proposals=run.source in active_names(project),
        current=score.current if score else is_current(project, run, None),
        page=paging.page,
        page_size=PAGE_SIZE,
        deletable=may_delete(current_actor(), run),
        **details,
    )


@blueprint.get("/<run_id>/tables/<name>.<any(csv, tex):kind>")
@allow(Role.ANNOTATOR)
def run_table(run_id: str, name: str, kind: str) -> Response:
    score = _scored(run_id)
    result, people = score.result, analysis_of(current_project(), score.run, score.scored).people
    others = tables.breakdown_tables(score.scored.breakdowns)
    others["people"] = tables.people_table(tables.worst_first(people))
    found = {key: tables.marked(table, result.marks) for key, table in others.items()}
    found["scores"] = tables.scores_table(result, tables.shown_metrics(result), result.marks)
    if name not in found:
        raise NotFound(f"A run has no table {name!r}. Its tables are {', '.join(found)}.")
    return _table_file(found[name], name, kind)


@blueprint.get("/<run_id>/report.json")
@allow(Role.ANNOTATOR)
def report(run_id: str) -> Response:
    score = _scored(run_id)
    record = {
        "run": score.run,
        "resolved": resolved_of(current_project(), score.run),
        "scored": score.scored,
        "marks": score.marks,
        "verdict": score.against_baseline(),
    }
    return _file(json.format(json.encode(record)), "report.json")


@blueprint.get("/<run_id>/errors.csv")
@allow(Role.REVIEWER)
def errors_file(run_id: str) -> Response:
    run, scored, _ = _scored(run_id)
    rows = tables.errors_csv(run.title, analysis_of(current_project(), run, scored))
    return Response(
        rows, mimetype="text/csv", headers={"Content-Disposition": "attachment; filename=errors.csv"}
    )


@blueprint.get("/<run_id>/response")
@allow(Role.REVIEWER)
def response(run_id: str) -> Response:
    run = get_run(current_project(), run_id)
    path = response_file(current_project(), run)
    if not path.exists():
        raise NotFound(f"The run “{run.title}” has no response yet.")
    return send_file(path, as_attachment=True)


@blueprint.get("/<run_id>/people/<person_id>")
@allow(Role.ANNOTATOR)
def person_page(run_id: str, person_id: str) -> str:
    project, choice = current_project(), parse_fields(ErrorChoice)
    run, scored, _ = score = _scored(run_id)
    analysis = analysis_of(project, run, scored)
    people = {person.id: person for person in analysis.people}
    if person_id not in people:
        raise NotFound(f"The gold had no person {person_id!r} when this run was scored.")
    person = people[person_id]
    kind: str = choice.kind or next(kind for kind in KINDS if getattr(person, kind))
    mentions = analysis.placed(analysis.places(person, kind)[choice.rows()])
    pieces = analysis.largest_pieces(person, PIECES_SHOWN) if kind == "split" else []
    anchor = analysis.placed(analysis.places(person, "right")[:1])
    return render_template(
        "runs/person.html",
        run=run,
        marks=score.marks,
        person=person,
        people=people,
        explains=run.method in TRAINED_METHODS and bool(scored.baseline),
        kind=kind,
        mentions=mentions,
        pieces=pieces,
        anchor=anchor[0] if anchor else None,
        posts=documents_by_id(
            project, {mention.doc for mention in mentions + anchor + [piece.first for piece in pieces]}
        ),
        page=choice.page,
        page_size=PAGE_SIZE,
    )


def _pair() -> tuple[ScoredRun, ScoredRun]:
    chosen = request.args.getlist("run")
    if len(chosen) != 2:
        raise Refusal(f"A comparison takes two runs, not {len(chosen)}. Go back and tick two.")
    return _scored(chosen[0]), _scored(chosen[1])


def _side_by_side(pair: tuple[ScoredRun, ScoredRun], compared: Compared) -> Table:
    results = [each.result for each in pair] + [result for result, _ in baselines(pair)]
    return tables.side_by_side_table(results, compared.tests)


@blueprint.get("/compare")
@allow(Role.ANNOTATOR)
def compare() -> str:
    project, pair = current_project(), _pair()
    compared = compare_runs(project, *pair)
    people = [analysis_of(project, each.run, each.scored).people for each in pair if compared.same_gold]
    differing = [both for both in zip(*people, strict=True) if both[0].score != both[1].score]
    differing.sort(key=lambda both: -abs(both[0].score - both[1].score))
    return render_template(
        "runs/compare.html",
        pair=pair,
        compared=compared,
        table=_side_by_side(pair, compared),
        interval_note=interval_note(pair[0].scored.gold),
        differing=differing,
        shown=PAGE_SIZE,
    )


@blueprint.get("/compare.<any(csv, tex):kind>")
@allow(Role.ANNOTATOR)
def compare_table(kind: str) -> Response:
    pair = _pair()
    compared = compare_runs(current_project(), *pair)
    marks = [f"{each.run.title}: {', '.join(each.marks)}" for each in pair if each.marks]
    table = tables.marked(_side_by_side(pair, compared), [*marks, compared.verdict.text])
    return _table_file(table, "comparison", kind)
