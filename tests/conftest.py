import math
import os
import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from annotator.protocol.hunts import searcher
from annotator.protocol.labelling import occurrences
from annotator.store.project import Project
from annotator.web.app import create_app
from tests.support.annotating import Api
from tests.support.serving import Served

pytest_plugins = ["tests.support.accessibility", "tests.support.wikidata"]

settings.register_profile("seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_data():
    """The public corpora that docs/contributing.md lists. They are not part of the project."""
    folder = os.environ.get("NAMESAKE_TEST_DATA")
    if not folder:
        pytest.skip("NAMESAKE_TEST_DATA is not set")
    return Path(folder)


@pytest.fixture(autouse=True)
def unhurried(monkeypatch):
    """What a sheet holds does not depend on how slow the machine is."""
    monkeypatch.setattr(occurrences, "HURRIED_SECONDS", math.inf)
    monkeypatch.setattr(searcher, "PATIENCE", 600)


@pytest.fixture
def project(tmp_path):
    with Project(tmp_path / "project", create=True) as empty:
        yield empty


@pytest.fixture
def client(project):
    return create_app(project).test_client()


@pytest.fixture
def api(client):
    return Api(client)


@pytest.fixture
def server(project):
    served = Served(project)
    served.start()
    yield served
    served.stop()


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    names = (os.environ.get("NAMESAKE_TEST_BROWSER", ""), "chromium", "chromium-browser", "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None)
    with sync_playwright() as playwright:
        if program is None and not Path(playwright.chromium.executable_path).exists():
            (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on PATH")
        chromium = playwright.chromium.launch(
            executable_path=program, args=["--disable-gpu", "--disable-quic"]
        )
        yield chromium
        chromium.close()


@pytest.fixture
def page(browser, server):
    """A tab on the served project. A script error or a breach of the security policy fails the test."""
    from playwright.sync_api import expect

    expect.set_options(timeout=30_000)
    context = browser.new_context(base_url=server.url, viewport={"width": 1366, "height": 768})
    faults = []
    context.on("weberror", lambda error: faults.append(str(error.error)))
    context.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
    yield context.new_page()
    context.close()
    assert faults == []
