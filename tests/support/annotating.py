"""A few posts, and a short way to send decisions about them."""

from itertools import count

from annotator.corpus.writing import add_documents
from cdc_core.documents import Document, Span


def add_posts(project, *texts):
    """Square brackets mark the mentions that extraction found. The ids are 1, 2, 3…"""
    documents = []
    for number, marked in enumerate(texts, 1):
        text, spans = "", []
        for at, part in enumerate(marked.replace("]", "[").split("[")):
            if at % 2:
                spans.append(Span(len(text), len(text) + len(part)))
            text += part
        documents.append(Document(str(number), text, 1.3e9 + number * 3600, f"user{number}", spans))
    add_documents(project, documents)
    return [
        {"doc": document.id, "start": span.start, "end": span.end}
        for document in documents
        for span in document.mentions
    ]


class Api:
    _ids = count(1)

    def __init__(self, client):
        self.client = client

    def get(self, path):
        reply = self.client.get(f"/api/v1/{path}")
        assert reply.status_code == 200, reply.json
        return reply.json

    def post(self, path, status=200, **body):
        reply = self.client.post(f"/api/v1/{path}", json=body)
        assert reply.status_code == status, reply.json
        return reply.json if status == 200 else reply.json["error"]

    def decide(self, kind, status=200, **fields):
        return self.post("decisions", status, **{"id": f"d{next(self._ids)}", "kind": kind} | fields)

    def undo(self, receipt, status=200):
        return self.decide("undo", status, decision=receipt["id"])

    def person(self, name, *mentions):
        entity = self.post("entities", name=name)["id"]
        if mentions:
            self.decide("label", entity=entity, mentions=list(mentions))
        return entity

    def gold(self):
        """Each person's name → their mentions, as `doc:text`."""
        return {
            entity["name"]: [f"{mention['doc']}:{mention['text']}" for mention in entity["mentions"]]
            for entity in self.get("gold")["entities"]
        }
