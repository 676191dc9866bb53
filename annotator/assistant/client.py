"""Requests to an OpenAI-compatible server: capped, retried, and checked for the shape asked for."""

import ipaddress
import re
import time
from importlib.util import find_spec
from typing import Annotated, Any, TypeVar
from urllib.parse import urlsplit

import msgspec
from msgspec import Meta, Struct

from cdc_core.errors import InputError

MAX_REQUESTS = 100_000
DEFAULT_REQUESTS = 200
DEFAULT_TIMEOUT = 120.0
_TRIES = 3
_LONGEST_WAIT = 60.0
_LONGEST_REPLY = 100_000
_JSON_OBJECT = re.compile(r"\{[^{}]*\}")  # models wrap it in a code fence, or in their reasoning

T = TypeVar("T")


class Endpoint(Struct):
    """Where to ask. It is stored with the job, so it holds no key."""

    url: Annotated[str, Meta(max_length=2_000)]
    model: Annotated[str, Meta(pattern=r"\S", max_length=80)]
    max_requests: Annotated[int, Meta(ge=1, le=MAX_REQUESTS)] = DEFAULT_REQUESTS
    timeout: Annotated[float, Meta(gt=0, le=3_600)] = DEFAULT_TIMEOUT

    def __post_init__(self) -> None:
        self.url, self.model = self.url.strip(), self.model.strip()
        parts = urlsplit(self.url)
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise InputError("The address must be a URL, such as http://localhost:11434/v1")
        if parts.username or parts.password or parts.query or parts.fragment:
            raise InputError("The address is stored in the project, so it cannot hold a key or a query")

    @property
    def destination(self) -> str:
        host = urlsplit(self.url).hostname or ""
        try:
            local = host == "localhost" or ipaddress.ip_address(host).is_loopback
        except ValueError:
            local = False
        plain = "" if self.url.startswith("https") else ", unencrypted"
        return f"{self.model} at {self.url}, " + (
            "on this machine" if local else f"outside this machine{plain}"
        )


class OutOfRequests(Exception):
    pass


def is_installed() -> bool:
    return find_spec("openai") is not None


def require_usable(key: str) -> None:
    if not is_installed():
        raise InputError(
            'The assistant needs the openai package. In the clone, run pip install ".[assistant]".'
        )
    if not (key.isascii() and key.isprintable()):
        raise InputError("The key has characters that no key has. Copy it again.")


class Assistant:
    def __init__(self, endpoint: Endpoint, key: str = "") -> None:
        require_usable(key)
        import openai

        self.endpoint, self.requests = endpoint, 0
        # Nothing comes from OPENAI_* variables, which are meant for another address. Nor is a redirect
        # followed, as the posts may go only where the user was told.
        self._client = openai.OpenAI(
            base_url=endpoint.url,
            api_key=key.strip() or "none",
            organization="",
            project="",
            timeout=endpoint.timeout,
            max_retries=0,
            http_client=openai.DefaultHttpxClient(follow_redirects=False),
        )

    def ask(self, instructions: str, data: object, schema: dict[str, Any], shape: type[T]) -> T | None:
        """None if the reply is not of that shape. `data` goes as JSON, in a message of its own."""
        reply = self._complete(
            model=self.endpoint.model,
            messages=[
                {"role": "system", "content": instructions},
                {"role": "user", "content": msgspec.json.encode(data).decode()},
            ],
            response_format={
                "type": "json_schema",
                "json_schema": {"name": "reply", "strict": True, "schema": schema},
            },
        )
        try:
            content = msgspec.json.decode(reply, type=_Completion).choices[0].message.content or ""
            return msgspec.json.decode(_JSON_OBJECT.findall(content[-_LONGEST_REPLY:])[-1], type=shape)
        except (msgspec.MsgspecError, IndexError, UnicodeError, RecursionError):
            return None

    def _complete(self, **request: Any) -> bytes:
        """Every try counts against the cap. No message quotes the server, which may echo the key."""
        import openai

        url = self.endpoint.url
        for attempt in range(1, _TRIES + 1):
            if self.requests >= self.endpoint.max_requests:
                raise OutOfRequests
            self.requests += 1
            wait = 2.0**attempt
            try:
                return bytes(self._client.chat.completions.with_raw_response.create(**request).content)
            except openai.APITimeoutError:
                fault, wait = f"did not answer within {self.endpoint.timeout:g} seconds", 0
            except openai.APIConnectionError:
                raise InputError(f"Nothing answers at {url}. Is the model's server running?") from None
            except openai.APIStatusError as error:
                status = error.status_code
                if status != 429 and status < 500:
                    raise InputError(
                        f"{url} refused the request with status {status}. {_advice(status)}"
                    ) from None
                fault = (
                    "is limiting the rate of requests" if status == 429 else f"failed with status {status}"
                )
                if (told := error.response.headers.get("retry-after", "")).isdecimal():
                    wait = float(told)
            if attempt < _TRIES:
                time.sleep(min(wait, _LONGEST_WAIT))
        raise InputError(
            f"{url} {fault}, {_TRIES} times in a row. The answers so far are kept; run it again later."
        )

    def close(self) -> None:
        self._client.close()


class _Message(Struct):
    content: str | None = None


class _Choice(Struct):
    message: _Message


class _Completion(Struct):
    choices: list[_Choice]


def _advice(status: int) -> str:
    if status in (401, 403):
        return "Check the key."
    if status < 400 or status == 404:
        return "Check the model's name, and the address, which usually ends in /v1."
    return "Check the model's name, and that the server takes a JSON schema as the response format."
