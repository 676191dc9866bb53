"""The OpenAPI description, made from the routes' own annotations."""

import inspect
import re
from typing import Any, get_type_hints

import msgspec
from flask import Blueprint, Flask, current_app

from annotator.actors import Role
from annotator.web.access import allow, required_role
from annotator.web.requests import json_api
from cdc_core.version import __version__

blueprint = Blueprint("openapi", __name__)

PREFIX = "/api/v1"


class ErrorDetail(msgspec.Struct):
    code: str
    message: str


class ErrorReply(msgspec.Struct):
    error: ErrorDetail


@blueprint.get("/openapi.json")
@allow(Role.ANNOTATOR)
@json_api
def openapi() -> dict[str, Any]:
    """This description."""
    return describe(current_app)


def describe(app: Flask) -> dict[str, Any]:
    components: dict[str, Any] = {}

    def schema(shape: Any) -> dict[str, Any]:
        (found,), named = msgspec.json.schema_components([shape], ref_template="#/components/schemas/{name}")
        for name, definition in named.items():
            if components.setdefault(name, definition) != definition:
                raise TypeError(f"Two types of the API are called {name}.")
        return found

    def content(shape: Any) -> dict[str, Any]:
        return {"content": {"application/json": {"schema": schema(shape)}}}

    paths: dict[str, dict[str, Any]] = {}
    for rule in sorted(app.url_map.iter_rules(), key=lambda rule: rule.rule):
        if not rule.rule.startswith(PREFIX):
            continue
        view = app.view_functions[rule.endpoint]
        shapes = get_type_hints(view, include_extras=True)
        summary, _, details = (inspect.getdoc(view) or "").partition("\n")
        parameters = [
            {"name": name, "in": "path", "required": True, "schema": schema(shapes[name])}
            for name in sorted(rule.arguments)
        ]
        parameters += [
            {
                "name": field.encode_name,
                "in": "query",
                "required": field.required,
                "schema": schema(field.type),
            }
            for field in (msgspec.structs.fields(shapes["query"]) if "query" in shapes else ())
        ]
        operation = {
            "operationId": rule.endpoint.removeprefix("api_").replace(".", "_"),
            "summary": summary,
            "description": details.strip(),
            "x-role": Role(required_role(view) or Role.ANNOTATOR).name.lower(),
            "parameters": parameters,
            "responses": {
                "200": {"description": "Done."} | content(shapes["return"]),
                "default": {"description": "Refused."} | content(ErrorReply),
            },
        }
        if "body" in shapes:
            operation["requestBody"] = {"required": True} | content(shapes["body"])
        path = re.sub(r"<(?:\w+:)?(\w+)>", r"{\1}", rule.rule.removeprefix(PREFIX))
        for method in (rule.methods or set()) - {"HEAD", "OPTIONS"}:
            paths.setdefault(path, {})[method.lower()] = operation
    return {
        "openapi": "3.1.0",
        "info": {"title": "Namesake", "version": __version__},
        "servers": [{"url": PREFIX}],
        "security": [{}, {"token": []}],
        "paths": paths,
        "components": {
            "schemas": components,
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }
