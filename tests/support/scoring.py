"""Small clusterings written as `ab|cd`, and the command run in this process."""

import sys

import pytest

from annotator.cli import main
from cdc_core.formats.clusterings import Clustering


def letter_rows(entities):
    """Each letter is a mention at 0–4 of the document of that name."""
    return [(doc, 0, 4, f"e{number}") for number, entity in enumerate(entities.split("|")) for doc in entity]


def letters(entities):
    return Clustering.from_rows(letter_rows(entities), entities)


def write_rows(path, rows):
    lines = ["doc\tstart\tend\tentity", *("\t".join(map(str, row)) for row in rows)]
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return path


@pytest.fixture
def namesake(monkeypatch, capfd):
    """Returns the exit status, standard output and standard error."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["namesake", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capfd.readouterr()

    return run
