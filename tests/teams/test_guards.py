"""Requests here go to the application in this process, or to a server that the test starts on loopback."""

import http.client
import re
import socket
import threading

import pytest

from annotator.accounts.users import add_user
from annotator.actors import Role
from annotator.review import seats
from annotator.review.label_audit import start_label_audit
from annotator.web import server
from annotator.web.access import ANYONE
from annotator.web.app import create_app
from cdc_core.errors import InputError
from tests.support.reviewing import PASSWORD, label_posts, member

OPEN_TO_ANYONE = {"/login", "/logout"}
# Written out, so that a route cannot lose its guard unnoticed. Every other route is an annotator's.
FOR_REVIEWERS = """
    POST /api/v1/reviews   POST /api/v1/reviews/1/finish   GET /api/v1/reviews/1/disputes
    POST /api/v1/reviews/1/settlements   POST /review   POST /review/1/finish   POST /review/1/withdraw
    GET /review/1/settle   GET /downloads/gold   GET /downloads/stream   POST /experiments   POST /models
    POST /names/gazetteer   GET /runs/1/errors.csv   GET /runs/1/response   POST /runs   POST /runs/upload
    POST /runs/score   POST /runs/1/score   POST /runs/1/delete
"""
FOR_ADMINS = "GET /import   POST /import/files   GET /import/1   POST /import/1   POST /import/1/discard"
ABOVE_ANNOTATOR = {
    route: role
    for role, listed in ((Role.REVIEWER, FOR_REVIEWERS), (Role.ADMIN, FOR_ADMINS))
    for route in re.findall(r"[A-Z]+ \S+", listed)
}


def routes(app):
    for rule in app.url_map.iter_rules():
        if rule.endpoint != "static":
            path = re.sub(r"<any\((\w+).*?>", r"\1", rule.rule.replace('"', "").replace("'", ""))
            for method in sorted(rule.methods - {"HEAD", "OPTIONS"}):
                yield method, rule, re.sub("<.*?>", "1", path)


@pytest.fixture
def app(project):
    """Its views only say that they were reached, and keep what they declare."""
    app = create_app(project)
    for endpoint, view in app.view_functions.items():

        def reached(**_):
            return "reached"

        reached.__dict__.update(view.__dict__)
        app.view_functions[endpoint] = reached
    return app


def test_every_route_with_every_role(project, app):
    client = app.test_client()
    senders = {role: member(project, role.name, role)[1] for role in Role}
    senders[ANYONE] = {}
    for method, rule, path in routes(app):
        needed = ABOVE_ANNOTATOR.get(f"{method} {path}", ANYONE if path in OPEN_TO_ANYONE else Role.ANNOTATOR)
        for role, headers in senders.items():
            reply = client.open(path, method=method, headers=headers)
            refusal = 403 if role else 401 if path.startswith("/api/") else 303
            assert reply.status_code == (200 if role >= needed else refusal), (method, rule.rule, role)
            assert (reply.text == "reached") == (role >= needed)
            assert "default-src 'none'" in reply.headers["Content-Security-Policy"]


def test_every_route_refuses_other_sites_without_accounts(app):
    client = app.test_client()
    for method, _, path in routes(app):
        assert client.open(path, method=method).text == "reached"
        for headers in (
            {"Host": "other.example"},
            {"Origin": "http://other.example"},
            {"Sec-Fetch-Site": "cross-site"},
        ):
            assert client.open(path, method=method, headers=headers).status_code == 403, (path, headers)


def test_whoever_answers_blind_reaches_only_the_routes_that_show_no_label(project, app):
    label_posts(project)
    bob, headers = member(project, "bob", Role.ADMIN)
    seats.join(project, bob, start_label_audit(project, bob, 10, 0).id)
    client = app.test_client()
    reached = {
        path
        for method, _, path in routes(app)
        if client.open(path, method=method, headers=headers).text == "reached"
    }
    assert {path for path in reached - OPEN_TO_ANYONE if not path.startswith("/account")} == {
        *(
            f"/api/v1/reviews/{end}"
            for end in ("leave", "1/join", "1/next", "1/people", "1/answers", "1/undo")
        ),
        *(f"/review/1/{end}" for end in ("answer", "leave")),
    }
    assert client.get("/api/v1/gold", headers=headers).status_code == 423
    seats.leave(project, bob)
    assert client.get("/api/v1/gold", headers=headers).text == "reached"


def test_a_route_that_declares_no_role_is_refused(project):
    app = create_app(project)
    app.add_url_rule("/forgotten", view_func=lambda: "reached")
    assert app.test_client().get("/forgotten").status_code == 403


@pytest.mark.parametrize(
    ("method", "headers", "allowed"),
    [
        ("POST", {"Origin": "http://localhost", "Sec-Fetch-Site": "same-origin"}, True),
        ("POST", {"Origin": "http://localhost:8000", "Sec-Fetch-Site": "same-site"}, False),
        ("POST", {"Origin": "null"}, False),
        ("POST", {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}, False),
        ("GET", {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}, True),
        ("GET", {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "iframe"}, False),
        ("GET", {"Host": "[::1]:5000"}, True),
        ("GET", {"Host": "localhost.other.example"}, False),
    ],
)
def test_where_a_request_may_come_from(app, method, headers, allowed):
    assert (app.test_client().open("/review", method=method, headers=headers).text == "reached") == allowed


def test_serving_beyond_loopback_needs_accounts(project, monkeypatch):
    monkeypatch.setattr(server, "_listen", lambda *_: pytest.fail("It went on to listen."))
    for options in ({"host": "0.0.0.0"}, {"proxy": "127.0.0.1", "allowed_hosts": ["gold.example"]}):
        with pytest.raises(InputError, match="namesake user add"):
            server.serve(project, **options, on_ready=print)


def test_a_port_in_use_is_named(run):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(InputError, match=f"Port {port} is in use"):
            run("serve", "--port", port)


def test_behind_a_proxy_cookies_are_secure_and_clients_are_told_apart(project, monkeypatch):
    add_user(project, "ann", PASSWORD)
    made, ready, create_server = [], threading.Event(), server.create_server
    monkeypatch.setattr(
        server, "create_server", lambda *a, **k: made.append(create_server(*a, **k)) or made[0]
    )
    options = {"allowed_hosts": ["gold.example"], "proxy": "127.0.0.1", "on_ready": lambda _: ready.set()}
    threading.Thread(target=server.serve, args=(project, "127.0.0.1", 0), kwargs=options, daemon=True).start()
    assert ready.wait(60)
    connection = http.client.HTTPConnection("127.0.0.1", int(made[0].effective_port))

    def sign_in(password, client):
        headers = {"Host": "gold.example", "Origin": "https://gold.example", "X-Forwarded-For": client}
        headers["Content-Type"] = "application/x-www-form-urlencoded"
        connection.request("POST", "/login", f"name=ann&password={password}", headers)
        reply = connection.getresponse()
        reply.read()
        return reply

    try:
        assert [sign_in("wrong", "192.0.2.1").status for _ in range(6)][-2:] == [401, 429]
        assert "Secure" in sign_in(PASSWORD, "192.0.2.2").headers["Set-Cookie"]
    finally:
        connection.close()
        made[0].trigger.pull_trigger(made[0].close)
