"""A job that cannot possibly start is refused at once, and leaves no failed job behind."""

import io

import pytest

from annotator.assistant import client as assistant
from annotator.evaluation.runs import list_runs
from annotator.jobs.queue import list_jobs
from tests.support.annotating import add_posts

EXPERIMENT = {"policies": "window"}
ASSISTANT = {"url": "http://model.invalid/v1", "model": "small", "name": "Roger"}


@pytest.fixture
def refusal(client, project):
    def refused(path, form, status=400):
        upload = {"response": (io.BytesIO(b"doc,start,end,entity\n1,0,5,a\n"), "mine.csv")}
        reply = client.post(path, data=form | (upload if path.endswith("upload") else {}))
        assert (reply.status_code, list_jobs(project), list_runs(project)) == (status, [], [])
        return reply.text.replace("&#39;", "'")

    return refused


@pytest.mark.parametrize(
    ("path", "form", "said"),
    [
        ("/review", {"kind": "labels"}, "no labels to audit"),
        ("/review", {"kind": "completeness"}, "no labels to audit"),
        ("/runs", {}, "no posts yet"),
        ("/runs/upload", {}, "no posts yet"),
        ("/proposals/upload", {"source": "mine"}, "no posts yet"),
        ("/experiments", EXPERIMENT, "no posts yet"),
        ("/models", {}, "no labels to train on"),
        ("/releases", {"version": "1.0"}, "nothing to release"),
    ],
)
def test_in_an_empty_project(refusal, path, form, said):
    assert said in refusal(path, form)


def test_with_posts_but_no_mentions(refusal, project, api):
    add_posts(project, "nobody is here")
    api.post("names", name="Roger")
    assert "no mentions to resolve" in refusal("/runs", {})
    assert "No post has the name Roger" in refusal("/review", {"kind": "double", "name": "Roger"})
    assert "no labels to audit" in api.post("reviews", 400, kind="labels")["message"]


def test_with_no_finished_hunt(refusal, project, api):
    mentions = add_posts(project, "[Roger] wins")
    assert "no labels to score against" in refusal("/experiments", EXPERIMENT)
    api.person("Roger Valdane", *mentions)
    assert "or tick “Provisional”" in refusal("/experiments", EXPERIMENT)
    assert "or audit everyone" in refusal("/review", {"kind": "completeness", "complete_only": "true"})
    assert "nobody's hunt is finished" in refusal("/releases", {"version": "1.0"})


def test_with_a_name_that_is_not_started(refusal, monkeypatch):
    monkeypatch.setattr(assistant, "is_installed", lambda: True)
    assert "Roger" in refusal("/review", {"kind": "double", "name": "Roger"}, 404)
    assert "Roger" in refusal("/assistant/start", ASSISTANT, 404)
    assert "Copy it again" in refusal("/assistant/start", ASSISTANT | {"key": "sk-\N{HORIZONTAL ELLIPSIS}"})
