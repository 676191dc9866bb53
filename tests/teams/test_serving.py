"""Requests here go to a server that the test starts on loopback."""

import http.client
import json
import mimetypes
import os
import socket
import subprocess
import sys
import threading
from contextlib import closing, contextmanager
from typing import Annotated, Literal

import msgspec
import pytest
from waitress.buffers import OverflowableBuffer

from annotator.accounts.users import add_user
from annotator.actors import Role
from annotator.web import server
from annotator.web.app import create_app
from annotator.web.validation import in_plain_words
from cdc_core.errors import InputError
from tests.support.reviewing import PASSWORD, member


@pytest.fixture
def serving(monkeypatch):
    """Serves as the command does, and gives the port."""
    made, create_server = [], server.create_server
    monkeypatch.setattr(
        server, "create_server", lambda *a, **k: made.append(create_server(*a, **k)) or made[0]
    )
    for name in ("_warm_up", "collect_garbage_seldom"):
        monkeypatch.setattr(server, name, lambda *_, **__: None)

    def start(project, **options):
        ready = threading.Event()
        options["on_ready"] = lambda _: ready.set()
        threading.Thread(
            target=server.serve, args=(project, "127.0.0.1", 0), kwargs=options, daemon=True
        ).start()
        assert ready.wait(60)
        return int(made[0].effective_port)

    yield start
    made[0].trigger.pull_trigger(made[0].close)


@contextmanager
def connected(port):
    with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=30)) as connection:
        yield connection


def send(port, method, path, body=None, headers=()):
    with connected(port) as connection:
        connection.request(method, path, body, dict(headers))
        reply = connection.getresponse()
        reply.text = reply.read().decode()
        return reply


def test_serving_beyond_loopback_needs_accounts(project, monkeypatch, tmp_path):
    monkeypatch.setattr(server, "_listen", lambda *_: pytest.fail("It went on to listen."))
    for options in ({"host": "0.0.0.0"}, {"proxy": "127.0.0.1", "allowed_hosts": ["gold.example"]}):
        for served in (project, tmp_path / "new"):
            with pytest.raises(InputError, match="namesake user add"):
                server.serve(served, **options, on_ready=print)


def test_a_port_in_use_is_named(run):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(InputError, match=f"Port {port} is in use"):
            run("serve", "--port", port)


@pytest.mark.parametrize("proxy", ["127.0.0.1", "localhost"])
def test_behind_a_proxy_cookies_are_secure_and_clients_are_told_apart(project, serving, proxy):
    add_user(project, "ann", PASSWORD)
    port = serving(project, allowed_hosts=["gold.example"], proxy=proxy)

    def sign_in(password, client):
        headers = {"Host": "gold.example", "Origin": "https://gold.example", "X-Forwarded-For": client}
        headers["Content-Type"] = "application/x-www-form-urlencoded"
        return send(port, "POST", "/login", f"name=ann&password={password}", headers)

    assert [sign_in("wrong", "192.0.2.1").status for _ in range(6)][-2:] == [401, 429]
    assert "Secure" in sign_in(PASSWORD, "192.0.2.2").headers["Set-Cookie"]


def test_a_large_body_is_stored_only_for_someone_who_may_send_it(project, serving, monkeypatch):
    _, annotator = member(project, "bob", Role.ANNOTATOR)
    port, body = serving(project), b'{"name": "Roger"}' + b" " * 8_000_000
    stored, append = [], OverflowableBuffer.append
    monkeypatch.setattr(
        OverflowableBuffer, "append", lambda self, s: stored.append(len(s)) or append(self, s)
    )
    for path, headers, status in (
        ("/api/v1/entities", {}, 401),
        ("/import/files", annotator, 403),
        ("/login", {}, 413),
        ("/nowhere", annotator, 413),
    ):
        assert send(port, "POST", path, body, headers).status == status
        assert send(port, "POST", path, iter([body]), headers).status == status  # in chunks
    with connected(port) as connection:  # the reply does not wait for the body
        connection.request("POST", "/api/v1/entities", b"{", {"Content-Length": "150000000"})
        assert connection.getresponse().status == 401
    assert sum(stored) < 100_000
    assert send(port, "POST", "/api/v1/entities", body, annotator).status == 200


def test_a_new_user_creates_the_project_in_the_browser(tmp_path, serving, browser):
    folder = tmp_path / "new" / "study"
    port = serving(folder)
    assert send(port, "POST", "/start", headers={"Origin": "http://other.example"}).status == 403
    assert json.loads(send(port, "GET", "/api/v1/gold").text)["error"]["code"] == "not_found"
    with closing(browser.new_page()) as page:
        page.goto(f"http://127.0.0.1:{port}/")
        assert not folder.parent.exists()
        page.get_by_role("button", name="Create the project").click()
        page.wait_for_url("**/import")
        assert page.locator("input[type=file]").count()
    assert json.loads(send(port, "GET", "/api/v1/gold").text)["entities"] == []


def test_a_project_made_meanwhile_in_the_terminal_is_served(tmp_path, serving, run):
    port = serving(tmp_path / "new")
    (tmp_path / "posts.jsonl").write_text('{"text": "Roger", "mentions": []}')
    run("import", tmp_path / "posts.jsonl", folder=tmp_path / "new")
    assert send(port, "GET", "/api/v1/search?q=roger").status == 307
    assert json.loads(send(port, "GET", "/api/v1/search?q=roger").text)["total"] == 1


def test_scripts_keep_their_type_whatever_the_system_says(project, monkeypatch):
    mimetypes.init()
    monkeypatch.setitem(mimetypes.types_map, ".js", "text/plain")
    with create_app(project).test_client().get("/static/js/jobs.js") as reply:
        assert reply.mimetype == "text/javascript"


@pytest.mark.parametrize("code_page", ["cp1252", "cp932"])
def test_redirected_output_is_utf8_under_any_code_page(project, code_page):
    add_user(project, "Łukasz", PASSWORD)
    line = [sys.executable, "-c", "from annotator.cli import main; main()", "--project", project.folder]
    environment = os.environ | {"PYTHONIOENCODING": code_page}
    done = subprocess.run([*line, "user", "list"], capture_output=True, env=environment, check=True)
    assert "Łukasz" in done.stdout.decode()


class Form(msgspec.Struct):
    name: Annotated[str, msgspec.Meta(pattern=r"\S", max_length=3)]
    seed: Annotated[int, msgspec.Meta(ge=0)] | None = None
    band: Literal["rare", "common"] = "rare"


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({}, "“name” is missing."),
        ({"name": " "}, "“name” cannot be blank."),
        ({"name": "Roger"}, "“name” can have at most 3 characters."),
        ({"seed": -1}, "“seed” must be a whole number of at least 0."),
        ({"seed": "x"}, "“seed” must be a whole number."),
        ({"band": "x"}, "“band” cannot be 'x'."),
        ([], "The request must be an object."),
    ],
)
def test_a_wrong_field_is_named_in_plain_words(fields, message):
    with pytest.raises(msgspec.ValidationError) as refusal:
        msgspec.convert(fields, Form, strict=False)
    assert in_plain_words(refusal.value) == message
