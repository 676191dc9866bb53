from functools import partial

import pytest
from click.testing import CliRunner
from werkzeug.security import generate_password_hash

from annotator.accounts import users
from annotator.cli import namesake


@pytest.fixture(autouse=True)
def cheap_hashes(monkeypatch):
    monkeypatch.setattr(
        users, "generate_password_hash", partial(generate_password_hash, method="scrypt:256:8:1")
    )


@pytest.fixture
def run(project):
    def run(*arguments, stdin=None, folder=project.folder):
        line = ["--project", *map(str, (folder, *arguments))]
        return CliRunner().invoke(namesake, line, input=stdin, catch_exceptions=False)

    return run
