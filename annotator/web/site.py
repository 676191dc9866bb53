"""What the server serves: a project's app or, until there is a project, the offer to create it."""

import threading
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from flask import Flask, redirect, render_template, request
from werkzeug import Response

from annotator.errors import NotFound
from annotator.store.faults import StorageError
from annotator.store.layout import holds_project
from annotator.store.project import Project
from annotator.web.access import may_send_large_body, require_this_machine
from annotator.web.app import bare_app, create_app
from annotator.web.requests import is_save
from cdc_core.errors import InputError
from cdc_core.pacing import REQUESTS, SAVES


class Site:
    """A WSGI application. Nothing is created unasked, as the folder's name may be mistyped."""

    def __init__(
        self, project: Project | Path, hosts: Sequence[str] = (), behind_proxy: bool = False
    ) -> None:
        self._options: dict[str, Any] = {"hosts": hosts, "behind_proxy": behind_proxy}
        self._opening, self._saving = threading.Lock(), threading.Lock()
        self._opened_here = isinstance(project, Path)
        self.project: Project | None = None
        if isinstance(project, Project):
            self._folder, self._app, self.project = (
                project.folder,
                create_app(project, **self._options),
                project,
            )
        else:
            self._folder = project.resolve()
            self._app = self._welcome_app()
            if holds_project(project):
                self._open(create=False)

    def __call__(self, environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:
        with REQUESTS.held():
            if is_save(environ):
                # They are written one at a time anyway, and side by side each would slow the other.
                with SAVES.held(), self._saving:
                    return self._app(environ, start_response)
            SAVES.give_way()
            return self._app(environ, start_response)

    def wants_body(self, environ: dict[str, Any]) -> bool:
        try:
            with self._app.request_context(environ):
                return self.project is not None and may_send_large_body(self.project)
        except (InputError, StorageError):
            return False

    def close(self) -> None:
        if self.project and self._opened_here:
            self.project.close()

    def _open(self, create: bool) -> None:
        with self._opening:
            if self.project is None:
                project = Project(self._folder, create=create)
                self._app, self.project = create_app(project, **self._options), project

    def _welcome_app(self) -> Flask:
        app = bare_app(self._folder, **self._options)

        @app.before_request
        def welcome() -> Response | str | None:
            if request.endpoint == "static":
                return None
            require_this_machine()
            if holds_project(self._folder):  # made meanwhile, as by an import in the terminal
                self._open(create=False)
                if request.path != "/start":
                    return redirect(request.url, 307)
            if request.path.startswith("/api/"):
                raise NotFound("There is no project here yet. Create it on the first page.")
            if (request.method, request.path) == ("POST", "/start"):
                self._open(create=True)
            if self.project:
                return redirect("/import", 303)
            return render_template("start.html", folder=self._folder)

        return app
