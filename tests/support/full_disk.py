"""Fills the small disk that a test has mounted at the given folder, under a project that is being served."""

import sys
from contextlib import suppress
from pathlib import Path

import pytest

from annotator.intake.restoring import restore
from annotator.review.integrity import check_project
from annotator.store.backups import back_up
from annotator.store.project import Project
from annotator.web.app import create_app
from tests.support.reviewing import add_posts, gold, span

disk = Path(sys.argv[1])
project = Project(disk / "project", create=True)
add_posts(project)
backup = back_up(project)
earlier = backup.read_bytes()
client = create_app(project).test_client()


def label(entity, name, *docs):
    mentions = [{"doc": doc, "start": span(doc)[0], "end": span(doc)[1]} for doc in docs]
    return {"id": entity, "kind": "label", "entity": entity, "create": name, "mentions": mentions}


assert client.post("/api/v1/decisions", json=label("e0", "Earlier", "t3")).status_code == 200
with suppress(OSError):
    (disk / "ballast").write_bytes(bytes(8 << 20))

decision = label("e1", "Roger", "t1", "t2")
reply = client.post("/api/v1/decisions", json=decision)
assert reply.status_code == 507, reply.text
assert "is full" in reply.json["error"]["message"], reply.text
assert gold(project) == {"t3": "Earlier"}
for work in (lambda: back_up(project, backup), lambda: restore(project.folder, backup)):
    with pytest.raises(OSError, match=r"full|No space"):
        work()
assert backup.read_bytes() == earlier
assert client.post("/api/v1/reviews", json={"kind": "labels"}).status_code == 507

(disk / "ballast").unlink()
assert client.post("/api/v1/decisions", json=decision).status_code == 200
assert gold(project) == {"t1": "Roger", "t2": "Roger", "t3": "Earlier"}
assert not any(check_project(project).values())
print("survived")
