"""Typed requests and replies. A view's annotations parse its input and describe it in OpenAPI."""

from collections.abc import Callable, Mapping
from functools import wraps
from typing import Annotated, Any, TypeVar, get_type_hints

import msgspec
from flask import Response, current_app, request

from annotator.errors import Refusal
from annotator.store.project import Project
from annotator.web.validation import in_plain_words

MAX_JSON_BYTES = 64 << 20
_SAVING = ("/api/v1/decisions", "/api/v1/entities")

Page = Annotated[int, msgspec.Meta(ge=1, lt=2**31)]

T = TypeVar("T")


def current_project() -> Project:
    project: Project = current_app.extensions["project"]
    return project


def is_save(environ: Mapping[str, Any]) -> bool:
    """Whether a request makes one of the decisions that annotators send all day."""
    return environ["REQUEST_METHOD"] == "POST" and environ["PATH_INFO"] in _SAVING


def json_reply(value: Any, status: int = 200) -> Response:
    return Response(msgspec.json.encode(value), status, mimetype="application/json")


def parse_fields(shape: type[T]) -> T:
    """The query string and the form as a struct. A field left blank counts as absent."""
    try:
        return msgspec.convert(
            {key: value for key, value in request.values.items() if value}, shape, strict=False
        )
    except msgspec.ValidationError as error:
        raise Refusal(in_plain_words(error)) from None


def _parse_body(shape: Any) -> Any:
    try:
        return msgspec.json.decode(request.get_data() or b"{}", type=shape)
    except msgspec.ValidationError as error:
        raise Refusal(in_plain_words(error)) from None
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise Refusal(f"The body is not JSON that can be read: {error}.") from None


def json_api(view: Callable[..., Any]) -> Callable[..., Any]:
    """Fills the view's `query` and `body` arguments, and encodes what it returns.

    The first line of its docstring is the route's summary.
    """
    shapes = get_type_hints(view, include_extras=True)

    @wraps(view)
    def parsed(**arguments: Any) -> Response:
        if "query" in shapes:
            arguments["query"] = parse_fields(shapes["query"])
        if "body" in shapes:
            arguments["body"] = _parse_body(shapes["body"])
        return json_reply(view(**arguments))

    return parsed
