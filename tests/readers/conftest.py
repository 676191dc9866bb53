import json

import pytest

from cdc_core.formats.documents import ReadOptions, read_documents


@pytest.fixture
def saved(tmp_path):
    """Writes bytes, text, or a list of records as JSON Lines."""

    def save(content, name="posts"):
        if isinstance(content, list):
            content = "".join(json.dumps(record) + "\n" for record in content)
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def read(saved):
    """The documents and the problems of a file with this content."""

    def read_saved(content, name="posts", **options):
        problems = []
        return list(read_documents(saved(content, name), ReadOptions(**options), problems.append)), problems

    return read_saved
