"""What the benchmarks of a served project share. They start their own server, on loopback."""

import csv
import http.client
import json
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from measure import NAMESAKE

from annotator.corpus.writing import add_documents
from annotator.store.project import Project
from cdc_core.documents import Mention
from cdc_core.formats.documents import read_documents


def load_corpus(project: Project, corpus: Path, posts: int) -> dict[Mention, str]:
    """Adds the corpus's first posts, and returns the truth about them."""
    documents = list(islice(read_documents(corpus / "documents.jsonl"), posts))
    add_documents(project, documents)
    ids = {document.id for document in documents}
    with (corpus / "truth.tsv").open(encoding="utf-8", newline="") as file:
        rows = islice(csv.reader(file, delimiter="\t"), 1, None)
        return {Mention(doc, int(start), int(end)): entity for doc, start, end, entity in rows if doc in ids}


@contextmanager
def served(folder: Path) -> Iterator[tuple[subprocess.Popen[str], int]]:
    """The process of `namesake serve`, and its port."""
    command = [*NAMESAKE, "--project", str(folder), "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            url = next(word for word in server.stdout.readline().split() if word.startswith("http://"))
            yield server, urlsplit(url).port or 0
        finally:
            server.kill()


class Client:
    def __init__(self, port: int, token: str | None = None) -> None:
        self.connection = http.client.HTTPConnection("127.0.0.1", port, timeout=120)
        self.headers = {"Content-Type": "application/json"} | (
            {"Authorization": f"Bearer {token}"} if token else {}
        )

    def request(self, address: str, body: object = None) -> tuple[int, bytes]:
        """With a body, a POST."""
        sent = None if body is None else json.dumps(body).encode()
        self.connection.request("POST" if sent else "GET", address, sent, self.headers)
        reply = self.connection.getresponse()
        return reply.status, reply.read()

    def call(self, path: str, body: object = None) -> tuple[int, Any]:
        status, reply = self.request(f"/api/v1/{path}", body)
        return status, json.loads(reply)
