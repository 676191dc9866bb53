"""Refusals that the API reports with a status and code of their own. Other input errors are a 400."""

from typing import Any

from cdc_core.errors import InputError


class Refusal(InputError):
    status = 400
    code = "bad_request"

    def __init__(self, message: str, **details: Any) -> None:
        super().__init__(message)
        self.details = details


class Forbidden(Refusal):
    status = 403
    code = "forbidden"


class NotFound(Refusal):
    status = 404
    code = "not_found"


class Conflict(Refusal):
    """The request was made on a view that no longer holds."""

    status = 409
    code = "conflict"
