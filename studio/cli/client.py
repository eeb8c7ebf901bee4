"""A studio's API, as the command line calls it."""

import os
import time
from types import TracebackType
from typing import Any, Self
from urllib.parse import quote

import httpx2
import orjson

from judging.formats.summary import one_line
from studio.cli.exits import NoAnswer, WrongCall
from studio.hosting.network import is_loopback

FIRST_PATIENCE = 10  # seconds: an address that has never answered is more likely wrong than down
LONGEST_PAUSE = 3
PLAIN_HTTP = "GREENROOM_PLAIN_HTTP"


class ApiRefusal(WrongCall):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class Client:
    def __init__(self, server: str, patience: float) -> None:
        self.patience = patience
        self._server = _address(server)
        self._has_answered = False
        self._http = httpx2.Client(
            base_url=f"{self._server}/api/v1/",
            headers={"Authorization": f"Bearer {_token()}", "Content-Type": "application/json"},
            timeout=httpx2.Timeout(300, connect=5),  # a large report takes a while to put together
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, trace: TracebackType | None) -> None:
        self._http.close()

    def get(self, path: str, **more: Any) -> dict[str, Any]:
        return self._json(self._send("GET", path, **more))

    def post(self, path: str, body: dict[str, Any], **more: Any) -> dict[str, Any]:
        return self._json(self._send("POST", path, content=orjson.dumps(body), **more))

    def suite_file(self, name: str) -> bytes:
        response = self._send("GET", f"suites/{quote(name, safe='')}/file")
        if "yaml" not in response.headers.get("Content-Type", ""):
            raise self._no_studio(response)
        return response.content

    def _send(self, method: str, path: str, **more: Any) -> httpx2.Response:
        """Every call that is made here is safe to repeat, a run's start by its idempotency key."""
        down_since, pause = None, 0.25
        while True:
            try:
                response = self._http.request(method, path, **more)
                if response.status_code < 500 and response.status_code != 429:
                    self._has_answered = True
                    return self._unless_refused(response)
                trouble = f"HTTP {response.status_code}. {_detail(response)}".strip()
            except httpx2.RequestError as error:
                trouble = one_line(str(error)) or type(error).__name__
            if down_since is None:
                from studio.cli import terminal  # which loads the whole engine

                down_since = time.monotonic()
                terminal.warn(f"No answer from {self._server} ({trouble}). Trying again.")
            patience = self.patience if self._has_answered else min(self.patience, FIRST_PATIENCE)
            if time.monotonic() - down_since >= patience:
                raise NoAnswer(f"The studio at {self._server} cannot be reached: {trouble}")
            time.sleep(pause := min(pause * 2, LONGEST_PAUSE))

    def _unless_refused(self, response: httpx2.Response) -> httpx2.Response:
        status = response.status_code
        if response.is_success:
            return response
        if status == 401:
            raise ApiRefusal(status, f"{self._server} refused the token in GREENROOM_TOKEN.")
        if detail := _detail(response):
            raise ApiRefusal(status, f"{self._server} refused this: {detail}")
        raise self._no_studio(response)

    def _json(self, response: httpx2.Response) -> dict[str, Any]:
        if (document := _document(response)) is None:
            raise self._no_studio(response)
        return document

    def _no_studio(self, response: httpx2.Response) -> ApiRefusal:
        # A redirect is not followed, since the token and the suite's secrets would go along.
        moved = one_line(response.headers.get("Location", ""))
        said = f"HTTP {response.status_code}" + (f", pointing to {moved}" if moved else "")
        message = f"{self._server} did not answer as a studio does ({said}). Check --server."
        return ApiRefusal(response.status_code, message)


def _document(response: httpx2.Response) -> dict[str, Any] | None:
    try:
        document = orjson.loads(response.content)
    except orjson.JSONDecodeError:
        return None
    return document if isinstance(document, dict) else None


def _detail(response: httpx2.Response) -> str:
    detail = (_document(response) or {}).get("detail", "")
    return "\n  - ".join(map(one_line, str(detail).splitlines()))


def _address(server: str) -> str:
    try:
        url = httpx2.URL(server.strip())
    except httpx2.InvalidURL:
        url = httpx2.URL()
    if url.scheme not in ("http", "https") or not url.host or url.userinfo or url.query:
        raise WrongCall("--server: Give the studio's address, such as https://qa.example.com.")
    if url.scheme == "http" and not is_loopback(url.host) and os.environ.get(PLAIN_HTTP) != "1":
        raise WrongCall(
            "--server: Over http://, the token and the file's secrets would travel unencrypted. "
            f"Use https://, or on a network that you trust set {PLAIN_HTTP}=1."
        )
    return str(url).rstrip("/").removesuffix("/api/v1")


def _token() -> str:
    token = os.environ.get("GREENROOM_TOKEN", "").strip()
    if not (token and token.isascii() and token.isprintable()):
        raise WrongCall("Set GREENROOM_TOKEN to an API token. `greenroom token` makes one.")
    return token
