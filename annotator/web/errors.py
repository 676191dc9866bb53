"""Errors as JSON under /api, and as a page elsewhere."""

import errno
from typing import Any

from flask import Flask, current_app, make_response, render_template, request
from werkzeug import Response
from werkzeug.exceptions import HTTPException, MethodNotAllowed, NotFound

from annotator.errors import Refusal
from annotator.store.faults import Damaged, StorageError
from annotator.web.requests import json_reply
from cdc_core.errors import InputError, field_label


def install(app: Flask) -> None:
    app.register_error_handler(Exception, _report)


def _is_api() -> bool:
    return request.path.startswith("/api/")


def _describe(error: Exception) -> tuple[int, str, str, dict[str, Any]]:
    if isinstance(error, Refusal):
        return error.status, error.code, str(error), error.details
    if isinstance(error, InputError):
        return 400, "bad_request", error.worded(field_label), {}
    if isinstance(error, MethodNotAllowed) and request.method == "GET" and not _is_api():
        return 405, "method_not_allowed", "This address takes a form, and has no page to show.", {}
    if isinstance(error, NotFound) and not _is_api():
        return 404, "not_found", "There is no page at this address.", {}
    if isinstance(error, HTTPException):
        return error.code or 500, error.name.lower().replace(" ", "_"), error.description or "", {}
    if isinstance(error, Damaged):  # the cure is a command, so it goes to whoever has the terminal
        current_app.logger.error("%s", error)
        message = "A file of the project is damaged or gone. The server's log says what to do."
        return error.status, error.code, message, {}
    if isinstance(error, StorageError):
        return error.status, error.code, str(error), {}
    if isinstance(error, OSError) and error.errno == errno.ENOSPC:
        return 507, "disk_full", "The server's disk is full, so nothing was saved. Free some space there.", {}
    current_app.logger.exception("%s %s failed", request.method, request.path)
    return 500, "internal_error", "Namesake failed on this request. The server's log has the details.", {}


def _report(error: Exception) -> Response:
    status, code, message, details = _describe(error)
    if _is_api():
        return json_reply({"error": {"code": code, "message": message} | details}, status)
    return make_response(render_template("error.html", status=status, message=message), status)
