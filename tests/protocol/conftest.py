import pytest

from tests.support.protocol import Worker


@pytest.fixture
def worker(project, client):
    return Worker(project, client)
