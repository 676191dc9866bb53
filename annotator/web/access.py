"""Who is asking, and whether the route allows them."""

from collections.abc import Callable
from typing import Any, TypeVar
from urllib.parse import unquote

from flask import Flask, current_app, g, redirect, request, url_for
from werkzeug import Response

from annotator.accounts.tokens import holder
from annotator.accounts.users import has_accounts
from annotator.actors import LOCAL, Actor, Role
from annotator.errors import Conflict, Forbidden, Refusal
from annotator.store.project import Project
from annotator.web import guards
from annotator.web.blind import keep_blind

View = TypeVar("View", bound=Callable[..., Any])

ANYONE = 0  # below every role: for the sign-in page


class NotSignedIn(Refusal):
    status = 401
    code = "not_signed_in"


class OtherProject(Conflict):
    code = "other_project"


def allow(role: int) -> Callable[[View], View]:
    """Declares the lowest role that may use a route. A route that declares none is refused."""

    def declare(view: View) -> View:
        view.required_role = role  # type: ignore[attr-defined]
        return view

    return declare


def required_role(view: Callable[..., Any] | None) -> int | None:
    return getattr(view, "required_role", None)


def current_actor() -> Actor:
    return g.actor


def session_cookie() -> str:
    """Cookies ignore ports, so two projects on one machine need two names."""
    port = request.host.rpartition("]")[2].partition(":")[2]
    return f"namesake{port}"


def install(app: Flask, project: Project) -> None:
    """Templates get `actor` (None until someone signs in), `Role` and `has_accounts`."""

    @app.before_request
    def admit() -> Response | None:
        if request.endpoint in (None, "static"):
            return None
        project.require_same_files()
        g.actor = _identify(project)
        view = current_app.view_functions[request.endpoint]
        required = required_role(view)
        if required is None:
            raise Forbidden("This route does not declare who may use it.")
        if required == ANYONE:
            return None
        if request.headers.get("X-Namesake-Project") not in (None, app.config["NAMESAKE_PROJECT_KEY"]):
            raise OtherProject("Another project is now served at this address.")
        if g.actor is None or _meant_for_another(g.actor):
            return _ask_to_sign_in()
        if g.actor.role < required:
            raise Forbidden(
                f"This needs the {Role(required).name.lower()} role, and yours is "
                f"{g.actor.role.name.lower()}. Whoever runs this server can change that."
            )
        return keep_blind(project, g.actor, view)

    @app.context_processor
    def who_is_here() -> dict[str, Any]:
        actor = g.get("actor")
        return {"actor": actor, "Role": Role, "has_accounts": actor is not LOCAL}


def may_send_large_body(project: Project) -> bool:
    """Asked on the headers alone, before the body is received."""
    required = required_role(current_app.view_functions.get(request.endpoint or ""))
    guards.refuse_other_sites()
    actor = _identify(project)
    return bool(required and actor and actor.role >= required)


def _meant_for_another(actor: Actor) -> bool:
    """A page's unsent answers are its reader's, and not those of whoever signs in next on that browser."""
    return unquote(request.headers.get("X-Namesake-Actor", "")) not in ("", actor.name)


def _identify(project: Project) -> Actor | None:
    bearer = request.authorization.token if request.authorization else None
    secret = bearer or request.cookies.get(session_cookie())
    if secret and (actor := holder(project, secret)):
        return actor
    if has_accounts(project):
        return None
    require_this_machine()  # the last account may be removed while serving
    return LOCAL


def require_this_machine() -> None:
    if not guards.from_this_machine():
        raise Forbidden(
            "This project has no accounts, so it is open only on its own machine. "
            "Ask whoever runs it to add an account for you."
        )


def _ask_to_sign_in() -> Response:
    if request.path.startswith("/api/"):
        # A browser sends Sec-Fetch-Site only over HTTPS and on loopback, and no cookie once that has expired.
        of_browsers = ("Sec-Fetch-Site", "Referer", "Cookie", "X-Namesake-Project")
        if request.authorization or not any(header in request.headers for header in of_browsers):
            raise NotSignedIn("Send a valid token in the header `Authorization: Bearer TOKEN`.")
        raise NotSignedIn("You are signed out. Sign in again to go on.", sign_in=url_for("account.login"))
    wanted = request.full_path.removesuffix("?") if request.method == "GET" else None
    return redirect(url_for("account.login", next=wanted), 303)
