import random

import numpy as np
import pytest
from click.testing import CliRunner
from scipy.optimize import minimize

from annotator.actors import LOCAL
from annotator.cli import namesake
from annotator.proposals.acceptance import source_summaries
from annotator.proposals.evidence import outside_evidence
from annotator.proposals.forgetting import forget_posts
from annotator.proposals.sources import add_response
from annotator.store.project import Project
from cdc_core.documents import Mention
from cdc_core.errors import InputError
from cdc_core.formats.clusterings import Clustering
from cdc_core.suggest.trust import FEATURES, NEW, NOBODY, PRIOR, Example, fit_weights, softmax
from tests.support.annotating import add_posts
from tests.support.protocol import post

POSTS = 120


def response(entities):
    return Clustering.from_rows((str(doc), 3, 8, entity) for doc, entity in enumerate(entities, 1))


@pytest.fixture
def m(project):
    return add_posts(project, *["go [Roger] go"] * POSTS)


def test_the_fit_is_the_optimum_that_a_general_solver_finds():
    chance = np.random.default_rng(0)
    examples = [
        Example(
            chance.normal(size=n).tolist(),
            chance.random((n, len(FEATURES))).tolist(),
            int(chance.integers(n)),
        )
        for n in chance.integers(2, 6, 80)
    ]

    def loss(weights):
        fit = sum(np.log(softmax(each.offsets + each.features @ weights)[each.right]) for each in examples)
        return ((weights - PRIOR) ** 2).sum() / 18 - fit

    assert fit_weights(examples) == pytest.approx(minimize(loss, PRIOR).x, abs=0.01)


@pytest.mark.parametrize("right", [True, False])
def test_a_right_source_earns_trust_and_a_shuffled_one_loses_it(project, api, m, right):
    truth = [random.Random(doc).choice("ab") for doc in range(POSTS)]
    add_response(project, LOCAL, "mine", response(truth if right else random.Random(1).sample(truth, POSTS)))
    for person in "ab":
        api.decide("label", entity=person, create=person, mentions=[m[truth.index(person)]])

    def revised(project, at):
        even = {"a": 0.45, "b": 0.45, NEW: 0.05, NOBODY: 0.05}
        return outside_evidence(project).revise("label", {Mention(**m[at]): even}, "ab")[Mention(**m[at])]

    for at in range(10, POSTS - 1):
        revised(project, at)
        api.decide("label", entity=truth[at], mentions=[m[at]])
    last = revised(project, POSTS - 1)
    candidates = {mention.doc for mention in outside_evidence(project).candidates(["a"])}
    (summary,) = source_summaries(project)
    if right:
        assert last.chances[truth[-1]] > 0.97
        assert (last.proposed_by, last.span) == ({truth[-1]: ["mine"]}, (3, 8))
        spans = [last.span_in(post(POSTS, text)) for text in ("go [Roger] go", "go [Roger go]")]
        assert spans == [None, (3, 8)]
        assert candidates == {str(doc) for doc, who in enumerate(truth, 1) if who == "a"}
        assert summary.accepted == summary.answered
    else:
        assert last.chances[truth[-1]] == pytest.approx(0.5, abs=0.15)
        assert candidates == set()
        assert summary.accepted < 0.65 * summary.answered
    with Project(project.folder) as restarted:
        assert revised(restarted, POSTS - 1).chances == pytest.approx(last.chances)


def test_the_commands_add_list_and_withdraw_without_touching_the_gold(project, api, m, tmp_path):
    def run(*line):
        return CliRunner().invoke(
            namesake, ["--project", str(project.folder), *map(str, line)], catch_exceptions=False
        )

    file = tmp_path / "response.tsv"
    file.write_text(
        "doc\tstart\tend\tentity\n1\t3\t8\tSecret Name\n2\t3\t8\tSecret Name\nother\t0\t1\tx\n1\t3\t99\tx\n"
    )
    assert (
        "Took 2 mentions of 1 entities as proposals. 2 that"
        in run("propose", file, "--source", "mine").stdout
    )
    assert api.gold() == {}
    assert not any(b"Secret" in path.read_bytes() for path in (project.folder / "proposals").iterdir())
    with pytest.raises(InputError, match="already a source"):
        run("propose", file, "--source", "mine")
    api.person("Roger", m[0] | {"proposed_by": ["mine"]})
    forget_posts(project, {"2"})
    assert run("sources", "list").stdout.split()[-6:] == ["mine", "1", "1", "1", "100.0", "1"]
    run("sources", "withdraw", "mine")
    assert [(each["withdrawn"], each["credited"]) for each in api.get("sources")["sources"]] == [(True, 1)]
    assert outside_evidence(project) is None


@pytest.mark.parametrize(
    ("name", "docs", "message"),
    [("Namesake", "1", "other than"), ("a; b", "1", "semicolon"), ("x", "none", "No mention of")],
)
def test_a_refused_source_leaves_nothing_behind(project, m, name, docs, message):
    with pytest.raises(InputError, match=message):
        add_response(project, LOCAL, name, Clustering.from_rows([(docs, 3, 8, "a")]))
    assert source_summaries(project) == list(project.folder.glob("proposals/*")) == []
