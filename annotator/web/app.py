"""Puts the application together."""

import hashlib
import pkgutil
from collections.abc import Sequence
from datetime import UTC, datetime
from importlib import import_module
from types import ModuleType

from flask import Flask

from annotator.assets import ASSETS
from annotator.store.project import Project
from annotator.web import access, api, errors, pages
from annotator.web.requests import MAX_JSON_BYTES
from cdc_core.version import __version__


def create_app(project: Project, *, hosts: Sequence[str] = (), behind_proxy: bool = False) -> Flask:
    app = Flask("annotator", template_folder=ASSETS / "templates", static_folder=ASSETS / "static")
    app.extensions["project"] = project
    app.config.update(
        NAMESAKE_HOSTS=hosts,
        NAMESAKE_BEHIND_PROXY=behind_proxy,
        # Browsers keep unsaved decisions by address, and the next project may be served at the same one.
        NAMESAKE_PROJECT_KEY=hashlib.sha256(bytes(project.folder)).hexdigest()[:16],
        MAX_CONTENT_LENGTH=MAX_JSON_BYTES,
    )
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.jinja_env.globals.update(version=__version__, project_name=project.folder.name)
    app.jinja_env.filters.update(number="{:,}".format, percent="{:.1%}".format, moment=_moment, count=_count)
    errors.install(app)
    access.install(app, project)
    _register(app, api, prefix="/api/v1", name_prefix="api_")
    _register(app, pages, prefix=None, name_prefix="")
    return app


def _register(app: Flask, package: ModuleType, prefix: str | None, name_prefix: str) -> None:
    for module in pkgutil.iter_modules(package.__path__):
        blueprint = import_module(f"{package.__name__}.{module.name}").blueprint
        app.register_blueprint(blueprint, url_prefix=prefix, name=name_prefix + blueprint.name)


def _moment(seconds: float | None) -> str:
    return "" if seconds is None else datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%d %H:%M UTC")


def _count(number: int, one: str, many: str | None = None) -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"
