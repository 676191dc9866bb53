"""Puts the application together."""

import hashlib
import mimetypes
import pkgutil
from collections.abc import Sequence
from datetime import UTC, datetime
from importlib import import_module
from pathlib import Path
from types import ModuleType

from flask import Flask, g, request
from werkzeug.exceptions import RequestEntityTooLarge

from annotator.assets import ASSETS
from annotator.decisions.log import take_in_new_posts
from annotator.store.project import Project
from annotator.web import access, api, errors, guards, pages
from annotator.web.bodies import BODY_REFUSED
from annotator.web.requests import MAX_JSON_BYTES, is_save
from cdc_core.version import __version__

# Windows takes these from its registry, where other programs set them wrongly.
_STATIC_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


def create_app(project: Project, *, hosts: Sequence[str] = (), behind_proxy: bool = False) -> Flask:
    app = bare_app(project.folder, hosts=hosts, behind_proxy=behind_proxy)
    app.extensions["project"] = project
    access.install(app, project)

    @app.before_request
    def catch_up() -> None:
        if BODY_REFUSED in request.headers:
            raise RequestEntityTooLarge
        # A decision takes them in itself.
        if g.get("actor") and not project.read_only and not is_save(request.environ):
            take_in_new_posts(project)

    _register(app, api, prefix="/api/v1", name_prefix="api_")
    _register(app, pages, prefix=None, name_prefix="")
    return app


def bare_app(folder: Path, *, hosts: Sequence[str] = (), behind_proxy: bool = False) -> Flask:
    """Templates, static files, guards and error pages: what needs no open project."""
    for suffix, kind in _STATIC_TYPES.items():
        mimetypes.add_type(kind, suffix)
    app = Flask("annotator", template_folder=ASSETS / "templates", static_folder=ASSETS / "static")
    app.config.update(
        NAMESAKE_HOSTS=hosts,
        NAMESAKE_BEHIND_PROXY=behind_proxy,
        # Browsers keep unsaved decisions by address, and the next project may be served at the same one.
        NAMESAKE_PROJECT_KEY=hashlib.sha256(bytes(folder)).hexdigest()[:16],
        MAX_CONTENT_LENGTH=MAX_JSON_BYTES,
    )
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.jinja_env.globals.update(version=__version__, project_name=folder.name)
    app.jinja_env.filters.update(number="{:,}".format, percent="{:.1%}".format, moment=_moment, count=_count)
    errors.install(app)
    guards.install(app)
    return app


def _register(app: Flask, package: ModuleType, prefix: str | None, name_prefix: str) -> None:
    for module in pkgutil.iter_modules(package.__path__):
        blueprint = import_module(f"{package.__name__}.{module.name}").blueprint
        app.register_blueprint(blueprint, url_prefix=prefix, name=name_prefix + blueprint.name)


def _moment(seconds: float | None) -> str:
    return "" if seconds is None else datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%d %H:%M UTC")


def _count(number: int, one: str, many: str | None = None) -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"
